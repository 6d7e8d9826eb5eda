"""`kernel.keep_days`: once a day, older history goes, a slice at a time so that no ring waits.

A wrong clock must not destroy anything. So age is counted from the look of a day before, unless
the clock has run with no jump since then.
"""

import logging

from kernel_stub.errors import KernelError
from kernel_stub.space import Space
from kernel_stub.store.history import last_event_before, prune_log
from kernel_stub.store.notes import note, read_notes

log = logging.getLogger(__name__)

_DAY_MS = 86_400_000
_RETRY_MS = 3_600_000
_AT_ONCE = 200


class Pruner:
    def __init__(self, space: Space, keep_days: int) -> None:
        self._space, self._kept_ms = space, keep_days * _DAY_MS
        self._jumps_at_look: int | None = None
        self.has_looked = False

    async def prune_if_due(self) -> int:
        """Gives the time to look again."""
        try:
            next_ms = await self._look()
        except Exception as error:
            log.error("Pruning failed. %s", error, exc_info=not hasattr(error, "code"))
            next_ms = self._space.clock.now() + _RETRY_MS
        self.has_looked = True
        return next_ms

    async def _look(self) -> int:
        clock, gateway = self._space.clock, self._space.gateway()
        now, jumps = clock.now(), clock.jumps
        seen: int | None = (await read_notes(gateway)).get("prune_seen")
        if seen is not None and seen <= now:
            if now < seen + _DAY_MS:
                return seen + _DAY_MS
            await self._prune((now if jumps == self._jumps_at_look else seen) - self._kept_ms)
        await note(gateway, "prune_seen", now)
        self._jumps_at_look = jumps
        return now + _DAY_MS

    async def _prune(self, before_ms: int) -> None:
        space = self._space
        if space.failed:
            message = f"{next(iter(space.failed))} did not start, and may need the history."
            raise KernelError("unavailable", message)
        last = await last_event_before(space.store, before_ms, space.clock.now())
        for parts in space.modules.values():
            for saved_cursor in parts.cursors:
                last = min(last, await saved_cursor(last))
        await prune_log(space.store, last)
        for parts in space.modules.values():
            for prune in parts.prunes:
                await prune(before_ms)
        await self._prune_the_gate(before_ms)

    async def _prune_the_gate(self, before_ms: int) -> None:
        gateway, decided = self._space.gateway(), {"state": ["approved", "rejected"]}
        while acts := (await gateway.find("gate", decided, limit=_AT_ONCE)).records:
            if not (old := [act for act in acts if act.updated < before_ms]):
                return
            await gateway.purge(old)
