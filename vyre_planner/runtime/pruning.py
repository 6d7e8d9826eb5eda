"""What the planner gives up when its host prunes: old firings, and notes on items that are gone."""

from collections import Counter
from collections.abc import Sequence

from vyre_planner.engine.change import Change
from vyre_planner.engine.firings import PRUNED
from vyre_planner.host import Gateway, Pruning, Record, purge_where
from vyre_planner.model.firing import FiringState
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.store.codec import FIRING
from vyre_planner.store.state import STATE

KEPT_FIRINGS = 5
"""Each item keeps this many: a repeated answer, an undo and a clock that goes back read them."""


async def prune(host: Pruning, scheduler: Scheduler, before_ms: int) -> None:
    gateway, counts = scheduler.repository.gateway, Counter[str]()

    def note_pruning(change: Change) -> None:
        if change.facts.entry(PRUNED) != {"before": before_ms}:
            change.entries[PRUNED] = {"before": before_ms}

    async def old_firings(newest_first: Sequence[Record]) -> list[Record]:
        surplus: list[Record] = []
        last_few: list[tuple[str, Record]] = []
        for firing in newest_first:
            item = firing.data["item"]
            counts[item] += 1
            if not _was_over_by(firing, before_ms):
                continue
            if counts[item] > KEPT_FIRINGS:
                surplus.append(firing)
            else:
                last_few.append((item, firing))
        if surplus:
            await scheduler.decide(note_pruning, None)
        return surplus + await _of_gone_items(gateway, last_few)

    async def orphans(entries: Sequence[Record]) -> list[Record]:
        old = (entry for entry in entries if entry.updated < before_ms)
        return await _of_gone_items(gateway, [(id, one) for one in old if (id := _item_of(one))])

    await purge_where(host, gateway, FIRING, old_firings)
    await purge_where(host, gateway, STATE, orphans)


def _was_over_by(firing: Record, ms: int) -> bool:
    """One that was answered ahead counts from its own time."""
    data = firing.data
    last = max(firing.updated, data["due"] * 1000, data.get("start", 0), data.get("until", 0))
    return last < ms and data["state"] != FiringState.RINGING


def _item_of(entry: Record) -> str | None:
    """The item of an event's side record, or of an add's idempotency key."""
    kind, _, rest = entry.data["name"].partition(":")
    if kind == "add":
        return str(entry.data["data"]["item"])
    return rest if kind == "event" else None


async def _of_gone_items(gateway: Gateway, records: list[tuple[str, Record]]) -> list[Record]:
    there = await gateway.get(list({item for item, _ in records})) if records else {}
    return [record for item, record in records if item not in there]
