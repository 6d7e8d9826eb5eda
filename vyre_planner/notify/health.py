"""The two ways in which delivery itself can fall silent, and how each is made known."""

import asyncio

from vyre_planner.notify.config import Channel
from vyre_planner.notify.delivery import OWNER, id_of
from vyre_planner.notify.message import Message
from vyre_planner.notify.outcome import Outcome
from vyre_planner.notify.worker import Worker
from vyre_planner.when.wall import HOUR, MINUTE

_STALLED_MS = 15 * MINUTE
_STALLED = (
    "Deliveries are waiting, with no pass for 15 minutes. Run planner serve or planner deliver."
)
_WARNING = (
    "The planner cannot save to its store, so rings may not reach you. Check the disk's free space."
)


def is_stalled(worker: Worker) -> bool:
    state, now_ms = worker.config.state, worker.context.clock.now()
    if (
        not state.settings.enabled
        or now_ms - max(state.last_pass or 0, state.enabled_at) < _STALLED_MS
    ):
        return False
    # A daemon's last pass may be long ago, and its next a moment away.
    overdue_ms = now_ms - (MINUTE if worker.automatic else 0)
    return any(
        d.next_attempt is not None and d.next_attempt <= overdue_ms and not d.is_guest
        for d in worker.outbox.queue.pending.values()
    )


def problem(worker: Worker) -> str | None:
    return _STALLED if is_stalled(worker) else None


async def send_notice(worker: Worker, channel: Channel, id: str, words: str) -> Outcome:
    """Send words that are no ring, at once, and with no write to the store."""
    transport, context = worker.config.transport(channel), worker.context
    if transport is None:
        return Outcome("permanent", "the plugin for this type of channel is missing")
    message = Message(
        id=id, person=channel.person, at_ms=context.clock.now(), notice=words, url=context.url
    )
    return await worker.sender.send(transport, message)


class StoreAlarm:
    """One warning for each spell of failed writes. Failures within an hour are the same spell."""

    def __init__(self, worker: Worker) -> None:
        self._pump = worker
        self._failing = False
        self._mended_ms: int | None = None

    def notice(self, failing: bool) -> None:
        worker, now_ms = self._pump, self._pump.context.clock.now()
        was_failing, self._failing = self._failing, failing
        if not failing:
            self._mended_ms = now_ms
            if worker.problem:
                worker.wake()
        elif not was_failing and worker.config.settings.enabled and not self._is_relapse(now_ms):
            # Each cron run finds the failure anew; the id lets a receiver drop the repeats.
            id = f"msg_{id_of(worker.config.state.link_key, worker.gateway.last_event)}"
            worker.context.spawn(self._warn(id))

    def _is_relapse(self, now_ms: int) -> bool:
        return self._mended_ms is not None and abs(now_ms - self._mended_ms) < HOUR

    async def _warn(self, id: str) -> None:
        channels = [c for c in self._pump.config.channels_of(OWNER) if c.enabled]
        await asyncio.gather(*(send_notice(self._pump, c, id, _WARNING) for c in channels))
