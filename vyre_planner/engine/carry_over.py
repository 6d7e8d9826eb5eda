"""After a change to a whole series: its overrides, answers and count go over to the new rounds."""

from itertools import islice

from msgspec.structs import replace

from vyre_planner.engine import rounds
from vyre_planner.engine.rule_parts import (
    ELAPSED,
    count_of,
    day_of,
    next_original,
    rounds_left,
    rounds_on,
    with_count,
)
from vyre_planner.model.item import Item, Kind
from vyre_planner.model.overrides import in_order
from vyre_planner.model.settings import Settings


def keep_rounds(item: Item, old: Item, settings: Settings, now: int) -> None:
    """After a change to the whole series, what was done to single rounds goes along with them."""
    if not (item.recurs and old.recurs):
        item.exceptions = ()
        return
    if (item.repeat, item.clock) == (old.repeat, old.clock):
        return
    kept = []
    for one in old.exceptions:
        to = one.round if one.added else _counterpart(item, old, one.round, settings, now)
        if to is not None:
            moves_with_it = one.end is not None and one.at is None
            end = one.end + to - one.round if one.end is not None and moves_with_it else one.end
            at = one.at if one.at != to and (item.wall is None) == (old.wall is None) else None
            kept.append(replace(one, round=to, at=at, end=end if at or moves_with_it else None))
    item.exceptions = in_order(kept)
    if item.kind is not Kind.EVENT and item.wall:
        ahead = (second * 1000 for second in old.progress.spent_s if second * 1000 > now)
        moved = (_counterpart(item, old, at, settings, now) for at in ahead)
        spent = {*item.progress.spent_s, *(at // 1000 for at in moved if at is not None)}
        item.progress.spent_s = tuple(sorted(spent))


def _counterpart(item: Item, old: Item, original: int, settings: Settings, now: int) -> int | None:
    """The new rule's round that stands for one of the old rule's."""
    series = rounds.rule_of(item)
    assert item.repeat is not None
    if series is None:
        return None
    if item.repeat.every in ELAPSED and series.latest(original) != original:
        was, now_is = next_original(old, settings, now), next_original(item, settings, now)
        original += 0 if was is None or now_is is None else now_is - was
    if series.latest(original) == original:
        return original
    day = day_of(old, original)
    before, after = (list(islice(rounds_on(one, day), 25)) for one in (old, item))
    is_matched = len(before) == len(after) < 25 and original in before
    to = after[before.index(original)] if is_matched else None
    return to if to is not None and series.latest(to) == to else None


def is_same_course(item: Item, old: Item) -> bool:
    """Whether a new rule counts as many rounds as the old one, from the same start."""
    new, was = item.repeat, old.repeat
    return bool(new and was and (new.start, count_of(new)) == (was.start, count_of(was)))


def keep_count(item: Item, old: Item, settings: Settings, now: int) -> None:
    """A new hour that has passed today costs a counted rule no round: it gains one at its end."""
    was, now_is = next_original(old, settings, now), next_original(item, settings, now)
    count = count_of(item.repeat) if item.repeat else None
    if item.repeat is None or count is None or was is None or now_is is None:
        return
    lost = (rounds_left(old, was) or 0) - (rounds_left(item, now_is) or 0)
    if lost > 0:
        item.repeat = with_count(item.repeat, count + lost)


def make_up_for(item: Item, old: Item, spared: list[int], settings: Settings, now: int) -> None:
    """A new rule that took over the rounds left does not spend them on rounds already had."""
    count = count_of(item.repeat) if item.repeat else None
    coming = next_original(old, settings, now)
    if item.repeat is None or count is None or coming is None or not spared:
        return
    if rounds_left(item, spared[0]) == rounds_left(old, coming):
        item.repeat = with_count(item.repeat, count + len(spared))
