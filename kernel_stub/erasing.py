"""Taking an item's words from where they were copied: other modules, the Gate, the log, the disk.

The transaction that blanks the item also saves a mark, which is removed last. So an erasure that a
crash cuts short is finished by the next one, or when the Space is next opened.
"""

import asyncio
import logging
import time

from kernel_stub.errors import KernelError
from kernel_stub.space import Space
from kernel_stub.store.history import blank_events
from kernel_stub.store.types import ERASURE

log = logging.getLogger(__name__)

_PATIENCE_S = 10
_POLL_S = 0.1


async def finish_erasing(space: Space) -> None:
    gateway = space.gateway()
    async with space.erasing:
        marks = (await gateway.find(ERASURE)).records
        if not marks:
            return
        items = {mark.data["item"] for mark in marks}
        related, words = set(items), {}
        for name, parts in space.modules.items():
            words[name] = parts.words
            for erase in parts.erasers:
                related.update(await erase(sorted(items)))
        await _drop_from_the_gate(space, related)
        await blank_events(space.store, items, words)
        await _wipe(space)
        if space.failed:
            raise _unfinished("unavailable", f"{next(iter(space.failed))} did not start")
        await gateway.purge(marks)


async def resume_erasing(space: Space) -> None:
    if space.database is None or space.config.kernel.passive or space.failed:
        return
    try:
        await finish_erasing(space)
    except Exception as error:
        log.error("An erasure is not finished. %s", error, exc_info=not hasattr(error, "code"))


async def _drop_from_the_gate(space: Space, ids: set[str]) -> None:
    gateway = space.gateway()
    acts = [
        act
        for act in (await gateway.find("gate")).records
        if any(isinstance(value, str) and value in ids for value in act.data["input"].values())
    ]
    transaction = gateway.transaction()
    for act in acts:
        if act.data["state"] == "held":
            transaction.emit("gate.rejected", {"id": act.id, "tool": act.data["tool"]})
    await gateway.save(transaction)
    await gateway.purge(acts)


async def _wipe(space: Space) -> None:
    deadline = time.monotonic() + _PATIENCE_S
    while True:
        try:
            if await space.store.run(lambda backend: backend.wipe()):
                return
        except KernelError as error:
            cause = "the store could not be written afresh. Check the disk's free space"
            raise _unfinished(error.code, cause) from error
        if time.monotonic() > deadline:
            raise _unfinished("busy", "a backup or another program is reading the store")
        await asyncio.sleep(_POLL_S)


def _unfinished(code: str, cause: str) -> KernelError:
    message = f"The item is gone, but copies of its words may be left, since {cause}."
    return KernelError(code, f"{message} Erase it again, or restart the planner.")
