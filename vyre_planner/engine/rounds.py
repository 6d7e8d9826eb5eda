"""The rounds of an item: its rule's, less the skipped, with the moved and the added in place.

Ringing, alerts, `planner.upcoming` and the agenda all list rounds from here. An item that does not
repeat has one round. A date alone is its midnight in UTC, so it is the same in every zone.
"""

from bisect import bisect_left
from collections.abc import Iterator
from heapq import merge
from operator import attrgetter

import msgspec
from msgspec.structs import replace

from vyre_planner.errors import PlannerError
from vyre_planner.model.item import MIDNIGHT, UTC, Item, Kind
from vyre_planner.model.overrides import TEXT_FIELDS, Override, in_order
from vyre_planner.model.settings import Settings
from vyre_planner.when.rounds import Rounds, rounds_of
from vyre_planner.when.wall import MIN_MS, instant_of, local_of

BEFORE_ALL = MIN_MS - 1


class Round(msgspec.Struct, frozen=True, order=True, gc=False):
    start: int
    original: int
    """The rule's time for it, which names it wherever it is moved."""


def rule_of(item: Item) -> Rounds | None:
    """None if there is no rule, or none that can be followed."""
    try:
        return rounds_of(item.repeat, *item.clock) if item.repeat else None
    except PlannerError:
        return None


def own_round(item: Item) -> Round | None:
    """The round that an item stands for, unless it comes round by itself."""
    start, slot = item.sort_time, item.progress.slot
    if start is None or (item.repeat and item.has_rounds):
        return None
    return Round(start, start if slot is None else slot)


def after(item: Item, ms: int) -> Iterator[Round]:
    """Those that start after `ms`, soonest first. A todo's are its own round and the later ones."""
    own = own_round(item)
    if own and own.start > ms:
        yield own
    if item.recurs and own:
        yield from by_rule(item, max(ms, own.start), later_than=own.original)
    elif item.recurs:
        yield from by_rule(item, ms)


def by_rule(item: Item, ms: int, later_than: int = BEFORE_ALL) -> Iterator[Round]:
    """The rule's rounds that start after `ms`, and whose original time is after `later_than`."""
    rule = rule_of(item)
    plain = rule.following(max(ms, later_than)) if rule else iter(())
    if not item.exceptions:
        return (Round(at, at) for at in plain)
    overridden = {one.round for one in item.exceptions}
    kept = (Round(at, at) for at in plain if at not in overridden)
    return merge(kept, sorted(one for one in _overridden(item, later_than) if one.start > ms))


def _overridden(item: Item, later_than: int) -> list[Round]:
    return [
        Round(one.start, one.round)
        for one in item.exceptions
        if not one.skipped and one.round > later_than
    ]


def latest(item: Item, ms: int) -> Round | None:
    """The last that starts at or before `ms`."""
    own = own_round(item)
    if own and own.start > ms:
        return None
    if not item.recurs:
        return own
    later_than = own.original if own else BEFORE_ALL
    found = [one for one in _overridden(item, later_than) if one.start <= ms]
    if rule := rule_of(item):
        overridden, at = {one.round for one in item.exceptions}, rule.latest(ms)
        while at is not None and at in overridden:
            at = rule.latest(at - 1)
        if at is not None and at > later_than:
            found.append(Round(at, at))
    return max([own, *found] if own else found, default=None)


def named(item: Item, original: int) -> Round | None:
    """The round with this original time, even if it is skipped."""
    own = own_round(item)
    if own and own.original == original:
        return own
    if override := override_of(item, original):
        return Round(override.start, original)
    rule = rule_of(item) if item.recurs else None
    return Round(original, original) if rule and rule.latest(original) == original else None


def is_date(item: Item, round: Round) -> bool:
    """Whether the round has a date, and no time of day."""
    if item.kind is not Kind.TODO:
        return item.all_day
    return item.at is None if round.start == item.sort_time else item.wall is None


def local_midnight(utc_midnight: int, settings: Settings) -> int:
    """When a date begins in the Space's zone."""
    return instant_of(local_of(utc_midnight, UTC).date(), MIDNIGHT, settings.zone)


def begins(item: Item, round: Round, settings: Settings) -> int:
    """The round's start as a real instant."""
    return local_midnight(round.start, settings.of(item)) if is_date(item, round) else round.start


def override_of(item: Item, original: int | None) -> Override | None:
    overrides = item.exceptions
    if not overrides or original is None:
        return None
    index = bisect_left(overrides, original, key=attrgetter("round"))
    return next((one for one in overrides[index : index + 1] if one.round == original), None)


def as_in(item: Item, original: int | None) -> Item:
    """The item to show for one round: with that round's own words, if it has any."""
    override = override_of(item, original)
    if override is None:
        return item
    words = {name: text for name in TEXT_FIELDS if (text := getattr(override, name)) is not None}
    return replace(item, **words)


def length_ms(item: Item, original: int | None) -> int:
    """How long one round of an event lasts."""
    override = override_of(item, original)
    return (
        item.length_ms
        if override is None or override.end is None
        else override.end - override.start
    )


def longest_ms(item: Item) -> int:
    own = (one.end - one.start for one in item.exceptions if one.end is not None)
    return max(item.length_ms, max(own, default=0))


def listed_overrides(item: Item) -> tuple[Override, ...]:
    """Its overrides. The move of a todo's own round is kept in the todo's time, and is one too."""
    own = own_round(item) if item.repeat else None
    if own is None or own.start == own.original:
        return item.exceptions
    override = override_of(item, own.original) or Override(own.original)
    return in_order([*item.exceptions, replace(override, at=own.start)])


def start_of(item: Item, original: int | None, settings: Settings) -> int | None:
    """When the round with this original time begins. If there is none, the item's own time."""
    round = None if original is None else named(item, original)
    return begins(item, round, settings) if round else item.at
