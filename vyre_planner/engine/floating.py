"""Keeps what an item shows in step with its rule, its progress and the zone that it floats in."""

from datetime import date, time
from itertools import takewhile
from zoneinfo import ZoneInfo

from vyre_planner.engine import occurrences
from vyre_planner.model.item import Item
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import MIN_MS, MINUTE, instant_of, local_of


def show_next_round(item: Item, settings: Settings, now: int) -> None:
    """A repeat shows its next round."""
    if item.has_rounds and item.kind != "event" and item.state == "open" and not item.broken:
        after = now if item.paused is True else MIN_MS
        item.at = at = next(occurrences.pending_times(item, settings, now, after), None)
        item.date = None if at is None else local_of(at, item.zone).date().isoformat()


def follows_the_wall(item: Item) -> bool:
    """Whether a change of zone moves its times."""
    elapsed = item.repeat is not None and item.repeat.every in ("minute", "hour")
    return item.floating and bool(item.wall) and not elapsed


def follow_zone(item: Item, settings: Settings, now: int) -> None:
    """Carry a floating item to the present zone, where its wall times are what they were."""
    if not item.floating or item.tz == settings.timezone:
        return
    old, new = item.zone, settings.zone
    used = (
        not item.has_rounds and next(occurrences.pending_times(item, settings, now), None) is None
    )
    item.tz = settings.timezone
    if not follows_the_wall(item) or (used and item.kind != "todo"):
        return

    def carried(ms: int) -> int:
        return carry(ms, item, old, new)

    if item.has_rounds:
        item.since = item.since and carried(item.since)
        item.last_s = item.last_s and carried(item.last_s * 1000) // 1000
        item.spent_s = tuple(carried(second * 1000) // 1000 for second in item.spent_s)
        item.moved = tuple((carried(before), carried(after)) for before, after in item.moved)
        _arm_from_now(item, settings, now)
    if item.at is not None:
        shift = carried(item.at) - item.at
        item.at, item.end = item.at + shift, item.end and item.end + shift
        item.slot = item.slot and carried(item.slot)
        if used:
            item.spent_s = (*item.spent_s, item.at // 1000)
        elif not item.has_rounds:
            item.since = item.last_s = None


def _arm_from_now(item: Item, settings: Settings, now: int) -> None:
    """Going west can bring round a time from before the item was armed. That has never rung."""
    if item.since is None or item.since <= now:
        return
    if last_s := item.last_s:
        times = (at // 1000 for at in occurrences.times_after(item, settings, item.since))
        item.spent_s = (*takewhile(lambda second: second <= last_s, times), *item.spent_s)
    item.since, item.last_s = now, None


def carry(ms: int, item: Item, old: ZoneInfo, new: ZoneInfo) -> int:
    """The instant in the new zone that has the wall time which `ms` has in the old."""
    local, wall = local_of(ms, old), item.clock[0].replace(second=0)
    # A time that a DST gap pushed forward is still the item's own wall time.
    if instant_of(local.date(), wall, old) == ms - ms % MINUTE:
        return instant_of(local.date(), wall, new) + ms % MINUTE
    return instant_of(local.date(), local.time(), new)


def follow_wall(item: Item) -> None:
    """Put a one-off back on its wall time, after its zone or that zone's rules have changed."""
    if item.at is None or not (item.wall and item.date) or item.repeat:
        return
    day, wall = date.fromisoformat(item.date), time.fromisoformat(item.wall).replace(second=0)
    shown = local_of(item.at, item.zone)
    if (shown.date(), shown.hour, shown.minute) != (day, wall.hour, wall.minute):
        shift = instant_of(day, wall, item.zone) + item.at % MINUTE - item.at
        item.at, item.end = item.at + shift, item.end and item.end + shift
