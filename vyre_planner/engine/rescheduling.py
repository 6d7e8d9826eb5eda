"""Giving an item new times, and what that does to its rings and to the rounds it has had."""

from itertools import islice

from vyre_planner.engine import (
    alerts,
    carry_over,
    firings,
    floating,
    occurrences,
    round_edits,
    rounds,
    rule_parts,
    schedule,
    timespec,
)
from vyre_planner.engine.change import Change
from vyre_planner.engine.rounds import Round
from vyre_planner.errors import bad_input, quoted
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import Item, Kind
from vyre_planner.model.patch import WHEN, Patch
from vyre_planner.when.wall import local_of

_MOST_A_DAY = 24


def move(change: Change, item: Item, times: Patch) -> None:
    """Lay new time fields over the whole item."""
    settings, now, old = change.settings, change.now, item.copy()
    schedule.set_times(item, times, settings, now, locale=change.own_settings.locale)
    goes_on = item.recurs and old.recurs
    if goes_on and item.has_rounds and item.kind is not Kind.EVENT:
        if (item.wall, item.repeat) != (old.wall, old.repeat):
            spared = _spare_answered_rounds(change, item, old)
            if "repeat" in times:
                carry_over.make_up_for(item, old, spared, settings, now)
        if item.wall != old.wall and (
            "repeat" not in times or carry_over.is_same_course(item, old)
        ):
            carry_over.keep_count(item, old, settings, now)
    if goes_on:
        _warn_of_dropped_overrides(change, item, old)
    occurrences.show_next_round(item, settings, now)
    if (item.at, item.date, item.repeat, item.wall) == (old.at, old.date, old.repeat, old.wall):
        return
    if goes_on and item.clock == old.clock and not times.has_any(WHEN):
        _keep_rings(change, item)
    else:
        occurrences.drop_snooze(item)
        firings.silence(change, item)
    item.progress.timed_at = None
    alerts.rearm(item, now)


def _keep_rings(change: Change, item: Item) -> None:
    """Only the rule's days or its end have changed, so a round that has come is still owed."""
    progress = item.progress
    for firing in change.all_ringing(item):
        is_ahead = firing.round is not None and firing.round > change.now
        if is_ahead and firing.round is not None and not rounds.named(item, firing.round):
            firings.cancel(change, firing)
    if progress.held and progress.since is not None:
        progress.since = min(progress.since, progress.held[0] * 1000 - 1)


def _spare_answered_rounds(change: Change, item: Item, old: Item) -> list[int]:
    """A dose that was taken today does not ring again at the new hour.

    Gives the new rounds that stand for ones already past.
    """
    settings, now = change.settings, change.now
    today = local_of(now, item.zone).date()
    before, after = (
        list(islice(rule_parts.rounds_on(one, today), _MOST_A_DAY)) for one in (old, item)
    )
    is_elapsed = item.repeat is not None and item.repeat.every in ("minute", "hour")
    is_new = not item.stored.version  # The later part of a split has had no ring.
    if is_new or is_elapsed or len(before) != len(after):
        return []
    answered = {
        _round_in_this_zone(old, firing)
        for firing in change.facts.firings_around(item.id, now // 1000)
        if firing.is_answered and not firing.early
    }
    if len(before) == 1 and any(local_of(at, item.zone).date() == today for at in answered):
        answered.add(before[0])  # Its hour may have changed once already today.
    spared = []
    for was, at in zip(before, after, strict=True):
        moment = occurrences.moment_of(item, Round(at, at), settings)
        if was not in answered or at == was or moment is None:
            continue
        occurrences.spend(item, moment, settings)  # Going west can bring round one that is past.
        if at > now:
            when = timespec.local_text(at, item.zone)
            change.warnings += (f"Today's round has been answered, so {when} will not ring.",)
            if was <= now:
                spared.append(at)
    return spared


def _round_in_this_zone(item: Item, firing: Firing) -> int:
    """A floating round that rang elsewhere belongs to the date that it had there."""
    at = firing.due * 1000 if firing.round is None else firing.round
    return floating.carry_from(firing, at, item)


def _warn_of_dropped_overrides(change: Change, item: Item, old: Item) -> None:
    def ahead(one: Item) -> int:
        return sum(max(each.round, each.start) > change.now for each in one.exceptions)

    dropped = min(ahead(old) - ahead(item), len(old.exceptions) - len(item.exceptions))
    if dropped > 0:
        change.warnings += (
            f"The new rule has no round for {dropped:,} that you had moved, changed or skipped, "
            "so those changes are gone.",
        )


def move_next_round(change: Change, item: Item, times: Patch) -> None:
    """What `once` does."""
    if others := sorted(times.values.keys() - {*WHEN}):
        raise bad_input(f"once moves a round's time, so it cannot change {others[0]}. Drop one.")
    if all(value is None for value in times.values.values()):
        raise bad_input("once needs a time to move the next round to. Give at, wall or date.")
    round = round_edits.next_round(item, change.settings, change.now)
    if round is None:
        raise bad_input(f"{quoted(item.title)} has no next round to move. Leave out once.")
    round_edits.edit(change, item, round, times)
    if item.kind is Kind.EVENT and (moved := rounds.named(item, round.original)):
        timespec.check_ahead(item, moved.start, change.now)
