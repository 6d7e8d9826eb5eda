"""Delivery's share of an erasure. It stores no words, but a channel's refusal may quote them."""

from collections.abc import Sequence

from vyre_planner.notify.delivery import DELIVERY
from vyre_planner.notify.service import Service

WORDS = ("detail",)
"""The field of its events that may hold such a refusal."""
_ERASED = "its item was erased"


async def erase(service: Service, items: Sequence[str]) -> list[str]:
    """Gives the items' deliveries, by which the Gate names a fallback that it holds."""
    gateway = service.gateway
    async with service.worker.paused():  # Which ends those that were waiting.
        records = (await gateway.find(DELIVERY, {"item": list(items)})).records
        transaction = gateway.transaction()
        for record in records:
            if record.data.get("error") not in (None, _ERASED):
                transaction.update(DELIVERY, record.id, {"error": _ERASED})
        await gateway.save(transaction)
    return [record.id for record in records]
