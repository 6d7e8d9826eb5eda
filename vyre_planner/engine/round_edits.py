"""Changing one round of a repeat, which leaves its rule and its other rounds alone."""

from itertools import islice, takewhile

from msgspec.structs import replace

from vyre_planner.engine import alerts, firings, occurrences, rounds, schedule, series, timespec
from vyre_planner.engine.change import Change
from vyre_planner.engine.rounds import Round
from vyre_planner.engine.timespec import NOTHING, local_text
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.model.item import FIELDS, UTC, Item, Kind, day_ms
from vyre_planner.model.overrides import MAX_OVERRIDES, TEXT_FIELDS, Override, in_order
from vyre_planner.model.patch import WHEN, Patch, TimeText
from vyre_planner.model.settings import Settings
from vyre_planner.when.locale import Locale
from vyre_planner.when.wall import DAY, MAX_MS, MIN_MS, instant_of, local_of

ROUND_FIELDS = frozenset({*WHEN, "end", "duration_ms", *TEXT_FIELDS})
"""What one round can have its own value of."""


def find(item: Item, name: TimeText, settings: Settings, now: int) -> Round:
    """The one round that a caller names: by its original time, or else by where it was moved."""
    if item.repeat is None:
        raise bad_input(f"{quoted(item.title)} does not repeat. Leave out round.")
    if isinstance(name, int) and MIN_MS <= name <= MAX_MS and (exact := rounds.named(item, name)):
        return exact
    first, end = timespec.read_period("round", name, item.zone, settings, now)
    if item.wall is None:  # Its rounds are dates.
        first, end = (
            day_ms(local_of(ms, settings.of(item).zone).date()) for ms in (first, end - 1)
        )
        end += DAY
    found = _with_original_in(item, first, end) or _starting_in(item, first, end)
    if len(found) == 1:
        return found[0]
    if found:
        raise PlannerError(
            "ambiguous",
            f"{quoted(name)} names more than one round of {quoted(item.title)}: "
            f"{_listed(item, found)}. Give the time of day too.",
        )
    near = list(islice(rounds.after(item, first - 1), 3))
    remedy = (
        f"The next are {_listed(item, near)}." if near else "See planner.agenda for its rounds."
    )
    raise bad_input(f"{quoted(item.title)} has no round at {quoted(name)}. {remedy}")


def _with_original_in(item: Item, first: int, end: int) -> list[Round]:
    originals = {one.round for one in item.exceptions}
    if own := rounds.own_round(item):
        originals.add(own.original)
    if rule := rounds.rule_of(item):
        originals.update(islice(rule.following(first - 1), 3))
    found = (rounds.named(item, at) for at in sorted(originals) if first <= at < end)
    return [round for round in found if round][:3]


def _starting_in(item: Item, first: int, end: int) -> list[Round]:
    return list(islice(takewhile(lambda one: one.start < end, rounds.after(item, first - 1)), 3))


def _listed(item: Item, found: list[Round]) -> str:
    return ", ".join(text_of(item, round) for round in found)


def text_of(item: Item, round: Round) -> str:
    """A round's original time, for a message."""
    if item.wall is None:
        return f"{local_of(round.original, UTC):%a %Y-%m-%d}"
    return local_text(round.original, item.zone)


def next_round(item: Item, settings: Settings, now: int) -> Round | None:
    """The round that `once` moves, and that `skip` skips when it is not told which."""
    if not item.has_rounds:
        return rounds.own_round(item)
    if item.all_day or item.alerts == ():  # Such an event has no ring of its own to go by.
        return next(rounds.after(item, now), None)
    moment = next(occurrences.pending(item, settings, now, now), None)
    return None if moment is None or moment.round is None else rounds.named(item, moment.round)


def check_is_ahead_of_todo(item: Item, round: Round) -> None:
    own = rounds.own_round(item)
    if own and round.original < own.original:
        raise bad_input(
            f"{quoted(item.title)} has moved on from its round of {text_of(item, round)}. "
            f"Give that of {text_of(item, own)}, or a later one."
        )


def edit(change: Change, item: Item, round: Round, patch: Patch) -> None:
    check_is_ahead_of_todo(item, round)
    override = rounds.override_of(item, round.original) or Override(round.original)
    locale = change.own_settings.locale
    start = _new_start(item, round, patch, change.now, locale)
    words = {name: patch.values[name] for name in TEXT_FIELDS if name in patch}
    own_words = {
        name: None if text == getattr(item, name) else text for name, text in words.items()
    }
    override = replace(override, **own_words)
    if round == rounds.own_round(item):
        schedule.move_own_round(item, patch, change.now, locale)
    elif patch.has_any(WHEN):
        override = replace(override, at=None if start == round.original else start, skipped=False)
    if item.kind is Kind.EVENT:
        length = _new_length(item, round, start, patch, change.now, locale)
        override = replace(override, end=None if length == item.length_ms else start + length)
    elif patch.duration_ms is not None:
        raise bad_input(f"A {item.kind}'s round has no length. Leave out duration_ms.")
    put(change, item, override, was_at=round.start)


def _new_start(item: Item, round: Round, patch: Patch, now: int, locale: Locale) -> int:
    if round == rounds.own_round(item) or not patch.has_any(WHEN):
        return round.start
    spec = timespec.spec_in(item, patch, now, past=item.kind is Kind.EVENT, locale=locale)
    if spec == NOTHING:
        raise bad_input("A round cannot be without a time. Give at, or reset to put it back.")
    had = timespec.at_instant(round.start, item.clock[1])
    day = spec.day or had.day
    assert day is not None
    if item.wall is not None:
        start = spec.at_ms
        if start is None:
            start = instant_of(day, spec.wall or had.wall or item.wall, item.zone)
        if item.kind is not Kind.EVENT and start != round.start:
            timespec.check_ahead(item, start, now)
        return start
    if spec.at_ms is not None and spec.at_ms % DAY == 0:
        return spec.at_ms  # A date, as the tools give it.
    if spec.wall and (item.kind is Kind.TODO or spec.day is None):
        raise bad_input(f"The rounds of {quoted(item.title)} have no time of day. Give a date.")
    return day_ms(day)


def _new_length(
    item: Item, round: Round, start: int, patch: Patch, now: int, locale: Locale
) -> int:
    if patch.end is not None:
        return schedule.read_end(item, patch, start, now, locale) - start
    if patch.duration_ms:
        return patch.duration_ms
    return item.length_ms if "end" in patch else rounds.length_ms(item, round.original)


def skip(change: Change, item: Item, round: Round) -> None:
    override = rounds.override_of(item, round.original) or Override(round.original)
    put(change, item, replace(override, skipped=True), was_at=round.start)


def reset(change: Change, item: Item, round: Round) -> None:
    """Put a round back as its rule has it."""
    override, own = rounds.override_of(item, round.original), rounds.own_round(item)
    if own and (round == own or (override and round.original < own.original)):
        series.return_to(change, item, round.original)
    elif own:
        check_is_ahead_of_todo(item, round)
    if round.original > change.now:
        _take_back_answer(change, item, round)
    put(change, item, Override(round.original), was_at=round.start)


def _take_back_answer(change: Change, item: Item, round: Round) -> None:
    """A round that was skipped or answered ahead is to ring after all."""
    moment = occurrences.moment_of(item, Round(round.original, round.original), change.settings)
    if moment is None or moment.time_ms is None:
        return
    firing = change.facts.firing_at(item.id, moment.due_s)
    if firing and not firing.unrung:
        return  # An event's ring that was really made is not made again.
    progress = item.progress
    if firing:
        change.forgotten += (firing,)
        progress.alerts_spent_s = tuple(s for s in progress.alerts_spent_s if s != firing.due)
    progress.spent_s = tuple(s for s in progress.spent_s if s != moment.time_ms // 1000)


def put(change: Change, item: Item, override: Override, was_at: int) -> None:
    """Set one round's override. If that moves or skips it, what rings for it stops."""
    had = rounds.override_of(item, override.round)
    item.exceptions = _within_limit(item, in_order([*item.exceptions, override]), change.now)
    round = rounds.named(item, override.round)
    is_gone = round is None or override.skipped
    if is_gone or (round and round.start != was_at) or (had and had.skipped):
        firings.silence_round(change, item, override.round, was_at)
        if round and not is_gone:
            _arm(item, round, change.settings, change.now)


def _within_limit(item: Item, overrides: tuple[Override, ...], now: int) -> tuple[Override, ...]:
    """At the limit, the oldest goes, if it is over and done with."""
    if len(overrides) <= MAX_OVERRIDES:
        return overrides
    if max(overrides[0].round, overrides[0].start) < now - DAY:
        return overrides[1:]
    raise bad_input(
        f"{quoted(item.title)} has {MAX_OVERRIDES:,} changed rounds, which is the limit. "
        "Change this round and the later ones together, with following."
    )


def _arm(item: Item, round: Round, settings: Settings, now: int) -> None:
    """A round that has been put somewhere rings there, unless that is in the past."""
    alerts.rearm(item, now)
    if item.kind is Kind.EVENT:
        item.progress.edited_at, item.progress.timed_at = now, occurrences.timed_at(item, now)
    moment = occurrences.moment_of(item, round, settings)
    if moment is None or moment.time_ms is None:
        return
    if occurrences.floor(item, settings, now) < moment.time_ms < now:
        if not occurrences.is_spent(item, moment.time_ms, settings):
            occurrences.pass_over(item, moment.time_ms, now)
    elif now <= moment.time_ms and moment.time_ms // 1000 <= (item.progress.last_s or 0):
        _lower_watermark(item, round, now)


def _lower_watermark(item: Item, moved: Round, now: int) -> None:
    """Going west leaves it ahead of the clock, where it would use up a round that is put there."""
    progress, now_s = item.progress, now // 1000
    last_s, ahead = progress.last_s or 0, rounds.after(item, now_s * 1000 - 1)
    used = takewhile(lambda one: one.start // 1000 <= last_s, ahead)
    seconds = {one.start // 1000 for one in used if one != moved}
    progress.spent_s, progress.last_s = tuple(sorted({*progress.spent_s, *seconds})), now_s - 1


def replace_all(change: Change, item: Item, given: tuple[Override, ...]) -> None:
    """Set the whole list, as an import or a calendar's client does. Past rounds may be in it."""
    if given == rounds.listed_overrides(item):
        return
    if not (item.recurs and given) and not item.exceptions and item.progress.slot is None:
        if given:
            raise bad_input(f"{quoted(item.title)} has no rounds to except. Give it a repeat.")
        return
    wanted = {one.round: _checked(item, one) for one in given}
    had = {one.round: one for one in rounds.listed_overrides(item)}
    was_at = {at: round.start for at in wanted | had if (round := rounds.named(item, at))}
    item.exceptions = in_order(wanted.values())
    for original in sorted(wanted | had):
        old, new = had.get(original, Override(original)), wanted.get(original, Override(original))
        if (old.start, old.skipped, old.added) != (new.start, new.skipped, new.added):
            _follow_override(change, item, new, was_at.get(original, original))
    series.follow_overrides(change, item)


def _follow_override(change: Change, item: Item, override: Override, was_at: int) -> None:
    firings.silence_round(change, item, override.round, was_at)
    round = Round(override.start, override.round)
    if not override.skipped and rounds.named(item, override.round):
        if override.start == override.round > change.now and item.stored.version:
            _take_back_answer(change, item, round)
        _arm(item, round, change.settings, change.now)


def _checked(item: Item, override: Override) -> Override:
    times = [ms for ms in (override.round, override.at, override.end) if ms is not None]
    rule = rounds.rule_of(item) if item.recurs else None
    if not all(MIN_MS <= ms <= MAX_MS for ms in times):
        raise bad_input(f"The exception at {quoted(times)} is out of range. Give UTC ms.")
    own = rounds.own_round(item)
    in_rule = bool(rule and rule.latest(override.round) == override.round)
    if not (in_rule or (rule and override.added) or (own and own.original == override.round)):
        raise bad_input(
            f"{quoted(item.title)} has no round at {local_text(override.round, item.clock[1])}. "
            "Give an exception the round that its rule has, or added: true."
        )
    if override.end is not None and (item.kind is not Kind.EVENT or override.end < override.start):
        raise bad_input(f"An exception cannot end at {override.end}. Give an event a later end.")
    words = FIELDS.parse({name: getattr(override, name) for name in TEXT_FIELDS})
    at = None if override.at == override.round else override.at
    is_usual_end = override.end == override.start + item.length_ms
    end = None if is_usual_end else override.end
    return replace(override, at=at, end=end, added=not in_rule and override.added, **words)
