"""The two ways in which delivery itself can fall silent, and how each is made known."""

import asyncio

from vyre_planner.host import OWNER
from vyre_planner.notify.compose import notice_of
from vyre_planner.notify.delivery import id_of
from vyre_planner.notify.service import Service
from vyre_planner.notify.worker import Worker
from vyre_planner.when.wall import HOUR

_STALLED = (
    "Deliveries are waiting, with no pass for 15 minutes. Run planner serve or planner deliver."
)
_WARNING = (
    "The planner cannot save to its store, so rings may not reach you. Check the disk's free space."
)


def problem(worker: Worker) -> str | None:
    return _STALLED if worker.is_stalled() else None


class StoreWarning:
    """Tells the owner once that the store takes no writes, and again only after a good hour."""

    def __init__(self, service: Service) -> None:
        self._context, self._gateway, self._config, self._worker = service
        self._failing = False
        self._mended_ms: int | None = None

    def on_writes(self, failing: bool) -> None:
        now_ms = self._context.clock.now()
        was_failing, self._failing = self._failing, failing
        if not failing:
            self._mended_ms = now_ms
            if self._worker.problem:
                self._worker.wake()
        elif not was_failing and self._config.settings.enabled and not self._is_relapse(now_ms):
            # Each cron run finds the failure anew; the id lets a receiver drop the repeats.
            id = f"msg_{id_of(self._config.state.link_key, self._gateway.last_event)}"
            self._context.spawn(self._warn(id))

    def _is_relapse(self, now_ms: int) -> bool:
        return self._mended_ms is not None and abs(now_ms - self._mended_ms) < HOUR

    async def _warn(self, id: str) -> None:
        sends = (
            self._worker.send_now(channel, notice_of(id, _WARNING, channel, self._context))
            for channel in self._config.channels_of(OWNER)
            if channel.enabled
        )
        await asyncio.gather(*sends)
