"""Every ring that is expected, so that a device can ring by itself."""

from collections.abc import Iterable, Iterator
from itertools import chain

from vyre_planner.engine import alerts, occurrences, rounds
from vyre_planner.engine.alerts import Alert
from vyre_planner.engine.occurrences import Moment
from vyre_planner.engine.rounds import BEFORE_ALL
from vyre_planner.engine.wakes import Dues
from vyre_planner.model.fields import Json
from vyre_planner.model.firing import key_of
from vyre_planner.model.item import Item, Kind
from vyre_planner.model.people import OWNER
from vyre_planner.model.quiet import release
from vyre_planner.model.settings import Settings

Expected = tuple[int, Moment | Alert, Item]
"""When it will ring, and for what."""

_LOUD_KINDS = frozenset({Kind.ALARM, Kind.TIMER})
_RUNG_AS_DUE = _LOUD_KINDS | {Kind.REMINDER, Kind.TODO}


def order(ring: Expected) -> tuple[int, bool]:
    at, _, item = ring
    return at, item.repeat is not None and item.recurs


def split(
    waking: Iterable[tuple[Item, Dues]], settings: Settings, now: int, to: int
) -> tuple[list[Expected], list[Item]]:
    """The rings of the items that have just one to come, and the items that need `streams`."""
    rings: list[Expected] = []
    others: list[Item] = []
    for item, dues in waking:
        due, has_more = dues.own, item.repeat or item.alerts or item.snooze_until is not None
        if has_more or item.paused or item.kind not in _RUNG_AS_DUE or due is None or due <= now:
            others.append(item)
        elif (at := release(item, settings, due)) <= to:
            rings.append((at, Moment(due, due), item))
    return rings, others


def streams(
    items: Iterable[Item], settings: Settings, now: int, to: int
) -> Iterator[Iterator[Expected]]:
    """Each gives its rings in order, and lazily, since a repeat may have more than are wanted."""
    for item in items:
        if item.kind is not Kind.JOB and occurrences.can_ring(item):
            yield _own_rings(item, settings, now, to)
            if item.alerts:
                yield _alerts(item, settings, now, to)


def _alerts(item: Item, settings: Settings, now: int, to: int) -> Iterator[Expected]:
    return ((at, alert, item) for at, alert in alerts.expected(item, settings, now, to))


def _own_rings(item: Item, settings: Settings, now: int, to: int) -> Iterator[Expected]:
    soonest = max(now, occurrences.resumes_at(item))
    coming = occurrences.coming(item, settings, now, BEFORE_ALL if soonest > now else now)
    if due := occurrences.due_now(item, settings, now):
        coming = chain([due], coming)
    held: Expected | None = None
    for moment in coming:
        # Of the moments that one window of quiet hours holds, only the latest rings.
        if held and held[0] < moment.due_ms:
            yield held
        at = release(item, settings, max(moment.due_ms, soonest))
        if at > to:
            return
        # Quiet hours keep a ring fresh, but they cannot hold back an event's start.
        met = at if item.kind is Kind.EVENT else soonest
        held = None if _is_stale_by(item, moment, settings, met) else (at, moment, item)
    if held:
        yield held


def _is_stale_by(item: Item, moment: Moment, settings: Settings, ms: int) -> bool:
    if ms <= moment.due_ms:
        return False
    late_from = occurrences.late_from(item, moment, settings, ms)
    return occurrences.is_too_late(item, moment, late_from, settings, ms)


def entry(expected: Expected, settings: Settings) -> Json:
    at, ring, item = expected
    due = ring.due_ms // 1000
    original = ring.round.original if isinstance(ring, Alert) else ring.round
    found = {
        "key": key_of(item.id, due),
        "item": item.id,
        "kind": str(item.kind),
        "title": (rounds.as_in(item, original) if item.exceptions else item).title,
        "due": due,
        "due_ms": due * 1000,
        "at": at,
        "loud": item.kind in _LOUD_KINDS,
    }
    if isinstance(ring, Alert):
        found["start"] = rounds.begins(item, ring.round, settings)
        flags = {"early": ring.early, "all_day": rounds.is_date(item, ring.round)}
        found |= {name: True for name, flag in (flags | {"snoozed": ring.snoozed}).items() if flag}
    else:
        if ring.time_ms is None:
            found["snoozed"] = True
        if item.kind is Kind.EVENT:
            found["start"] = rounds.start_of(item, original, settings)
    if item.repeat and original is not None:
        found["round"] = original
    if item.stored.account:
        found["account"] = item.stored.account
    if (recipients := item.recipients) != (OWNER,):
        found["to"] = list(recipients)
    if item.added_by:
        found["added_by"] = item.added_by
    return found
