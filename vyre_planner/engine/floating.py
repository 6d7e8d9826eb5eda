"""A floating item keeps its wall times when the timezone setting changes."""

from collections.abc import Callable
from itertools import takewhile
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from vyre_planner.engine import occurrences, rounds
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import Item, Kind
from vyre_planner.model.overrides import Override
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import MINUTE, instant_of, local_of
from vyre_planner.when.zones import zone_of


def follows_the_wall(item: Item) -> bool:
    """Whether a change of zone moves its times."""
    if not item.floating or item.wall is None:
        return False
    return item.repeat is None or item.repeat.every not in ("minute", "hour")


def follow_zone(item: Item, settings: Settings, now: int) -> None:
    """Carry a floating item to the present zone, where its wall times are what they were."""
    if not item.floating or item.tz == settings.of(item).timezone:
        return
    old, new, progress = item.zone, settings.of(item).zone, item.progress
    has_rung = not item.recurs and next(occurrences.pending(item, settings, now), None) is None
    item.tz = settings.of(item).timezone
    if not follows_the_wall(item) or (has_rung and item.kind is not Kind.TODO):
        return

    def carried(ms: int) -> int:
        return carry(ms, item, old, new)

    if progress.alerted_to is not None:
        progress.alerted_to = carried(progress.alerted_to)
    if item.recurs:
        if progress.since is not None:
            progress.since = carried(progress.since)
        if progress.last_s is not None:
            progress.last_s = carried(progress.last_s * 1000) // 1000
        progress.spent_s = tuple(carried(second * 1000) // 1000 for second in progress.spent_s)
        progress.passed = tuple((carried(s * 1000) // 1000, at) for s, at in progress.passed)
        if progress.snoozed_round is not None:
            progress.snoozed_round = carried(progress.snoozed_round)
        if progress.alert_snooze:
            progress.alert_snooze = (progress.alert_snooze[0], carried(progress.alert_snooze[1]))
        item.exceptions = tuple(_carried_override(one, carried) for one in item.exceptions)
    if item.at is not None:
        _shift(item, item.at, carried(item.at))
        if progress.slot is not None:
            progress.slot = carried(progress.slot)
        if has_rung:
            progress.spent_s = (*progress.spent_s, item.at // 1000)
        elif not item.recurs:
            progress.since = progress.last_s = None
    if item.recurs:
        _arm_from_now(item, now)


def _carried_override(override: Override, carried: Callable[[int], int]) -> Override:
    at, end = (None if ms is None else carried(ms) for ms in (override.at, override.end))
    return replace(override, round=carried(override.round), at=at, end=end)


def _arm_from_now(item: Item, now: int) -> None:
    """Going west can bring round a time from before the item was armed. That has never rung."""
    progress = item.progress
    if progress.since is None or progress.since <= now:
        return
    if (last_s := progress.last_s) is not None:
        seconds = (round.start // 1000 for round in rounds.after(item, progress.since))
        used = {
            *takewhile(lambda s: s <= last_s, seconds),
            last_s,
        }  # An edit may have armed it since.
        progress.spent_s = tuple(sorted(used.union(progress.spent_s)))
    progress.since, progress.last_s = now, None


def carry(ms: int, item: Item, old: ZoneInfo, new: ZoneInfo) -> int:
    """The instant in the new zone that has the wall time which `ms` has in the old."""
    local, wall = local_of(ms, old), item.clock[0].replace(second=0)
    # A time that a DST gap pushed forward is still the item's own wall time.
    if instant_of(local.date(), wall, old) == ms - ms % MINUTE:
        return instant_of(local.date(), wall, new) + ms % MINUTE
    return instant_of(local.date(), local.time(), new)


def carry_from(firing: Firing, ms: int, item: Item) -> int:
    """A time of a firing that was made in another zone, as it is in the item's present one."""
    if firing.tz and item.floating:
        return carry(ms, item, zone_of(firing.tz), item.zone)
    return ms


def follow_wall(item: Item) -> None:
    """Put a one-off back on its wall time, after its zone or that zone's rules have changed."""
    if item.at is None or not (item.wall and item.date) or item.repeat:
        return
    wall, shown = item.wall.replace(second=0), local_of(item.at, item.zone)
    if (shown.date(), shown.hour, shown.minute) != (item.date, wall.hour, wall.minute):
        _shift(item, item.at, instant_of(item.date, wall, item.zone) + item.at % MINUTE)


def _shift(item: Item, at: int, to: int) -> None:
    item.at = to
    if item.end is not None:
        item.end += to - at
