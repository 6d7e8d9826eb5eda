"""A timer: its length, and its pause. While it is paused, `remaining_ms` is what is left."""

from vyre_planner.engine import occurrences, timespec
from vyre_planner.engine.timespec import NOTHING, TimeSpec
from vyre_planner.errors import bad_input, quoted
from vyre_planner.model.item import Item, Kind
from vyre_planner.model.patch import Patch
from vyre_planner.when.wall import DAY, SECOND

_LONGEST_MS = 30 * DAY


def set_length(item: Item, patch: Patch, spec: TimeSpec, now: int, past: bool) -> None:
    if patch.repeat:
        raise bad_input('A timer cannot repeat. Add a reminder with repeat {"every": "minute"}.')
    item.repeat = None
    if spec != NOTHING:
        given = timespec.completed(item, spec, timespec.own_time(item), now).at_ms
        at = now if given is None else given
        if not past and not spec.elapsed:
            timespec.check_ahead(item, at, now)
    elif patch.duration_ms is not None:
        at = now + patch.duration_ms
    elif item.at is None or patch.clears("at"):
        raise bad_input('A timer needs a length. Say "timer 10 minutes", or give duration_ms.')
    else:
        return
    length = patch.duration_ms or at - now
    if not past:
        _check_length(at - now)
        _check_length(length)
    item.at, item.duration_ms, item.progress.since = at, max(length, 0), None


def _check_length(ms: int) -> None:
    if not SECOND <= ms <= _LONGEST_MS:
        raise bad_input(f"A timer cannot run for {ms:,} ms. Give 1 second to 30 days.")


def extend(item: Item, ms: int, now: int) -> None:
    """One that has run out runs on from now."""
    if item.kind is not Kind.TIMER or not item.is_open:
        raise bad_input(
            f"{quoted(item.title)} is not an open timer, so it cannot be extended. "
            "Give it a new at, end or duration_ms."
        )
    item.at = (now if item.at is None else max(item.at, now)) + ms
    _check_length(max(item.at - now, SECOND))
    item.duration_ms, item.progress.since = (item.duration_ms or 0) + ms, None


def thaw(item: Item, was_paused: bool, now: int) -> None:
    """Before an edit: have a stopped timer run on from now, so that every edit meets one form."""
    if item.remaining_ms is not None:
        if was_paused:
            item.at = now + item.remaining_ms
        item.remaining_ms = None


def freeze(item: Item, now: int) -> None:
    """After an edit: stop a timer that is paused. It has an end only if its pause has one."""
    if item.kind is not Kind.TIMER or item.at is None or item.at <= now:
        return
    if occurrences.is_paused(item, now):
        item.remaining_ms = left = item.at - now
        item.at = None if item.paused is True else occurrences.resumes_at(item) + left
