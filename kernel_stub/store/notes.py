"""The few facts that the kernel keeps about the Space itself, in one hidden record."""

from kernel_stub.store.gateway import Gateway
from kernel_stub.store.rows import Json

_RECORD = "spaceaddress"


async def read_notes(gateway: Gateway) -> Json:
    record = (await gateway.get([_RECORD])).get(_RECORD)
    return record.data if record else {}


async def note(gateway: Gateway, name: str, value: object) -> None:
    """Writes only if the value is news."""
    record = (await gateway.get([_RECORD])).get(_RECORD)
    if value == (record.data.get(name) if record else None):
        return
    transaction = gateway.transaction()
    if record:
        transaction.update("space", _RECORD, {name: value})
    else:
        transaction.create("space", {name: value}, _RECORD)
    await gateway.save(transaction)
