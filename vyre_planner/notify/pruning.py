"""The deliveries that go when the host prunes."""

from collections.abc import Sequence

from vyre_planner.host import Pruning, Record, purge_where
from vyre_planner.model.firing import FiringState
from vyre_planner.model.ring_status import RingStatus
from vyre_planner.notify.delivery import DELIVERY, Delivery, State, delivery_of
from vyre_planner.notify.eligibility import read_statuses
from vyre_planner.notify.service import Service


async def prune(host: Pruning, service: Service, before_ms: int) -> None:
    async def over(records: Sequence[Record]) -> list[Record]:
        old = {record.id: record for record in records if record.updated < before_ms}
        deliveries = [delivery_of(record) for record in old.values()]
        statuses = await read_statuses(service.context, deliveries)
        return [old[one.id] for one in deliveries if not _is_needed(one, statuses[one.id])]

    await purge_where(host, service.gateway, DELIVERY, over)


def _is_needed(delivery: Delivery, status: RingStatus | None) -> bool:
    """A device is still to hear how its ring ends. A failure is shown while its firing is kept."""
    if status is None:
        return delivery.is_pending
    return delivery.state in (State.PENDING, State.FAILED) or status.state is FiringState.RINGING
