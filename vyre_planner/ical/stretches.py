"""A rule with exceptions as plain repeats, since an item of the planner has no exceptions."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta

from vyre_planner.ics.rule import Rule

_SECOND = timedelta(seconds=1)

Stretch = tuple[datetime, str | None]
"""A first wall time, and the rule from there on if it comes round again."""


def stretches(rule: Rule, exceptions: Iterable[date]) -> Iterator[Stretch]:
    """`exceptions` are wall times, and dates that are left out whole."""
    last = max(rule.between(rule.start, datetime.max), default=None) if rule.count else rule.until
    low = rule.start
    for first_out, last_out in sorted(map(_gap, exceptions)):
        left_out = next(rule.rounds(first_out, None), None)
        if left_out and left_out <= last_out:
            yield from _stretch(rule, low, min(first_out - _SECOND, last or datetime.max))
            low = max(low, last_out + _SECOND)
    yield from _stretch(rule, low, last)


def _gap(exception: date) -> tuple[datetime, datetime]:
    if isinstance(exception, datetime):
        return exception, exception
    return datetime.combine(exception, time()), datetime.combine(exception, time(23, 59, 59))


def _stretch(rule: Rule, low: datetime, last: datetime | None) -> Iterator[Stretch]:
    first = next(rule.rounds(low, None), None)
    if first is None or (last and first > last):
        return
    if last is None:
        yield first, rule.endless
    elif (next(rule.rounds(first + _SECOND, None), None) or datetime.max) > last:
        yield first, None
    else:
        yield first, f"{rule.endless};UNTIL={last:%Y%m%dT%H%M%S}"
