"""A whole phrase to the item that it asks for."""

from datetime import time
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.parser.ast import NOTHING, Meaning, Unresolved, Vague, ambiguous
from vyre_planner.parser.en.ambiguity import check_title
from vyre_planner.parser.en.intents import Intent, intent_of, without_courtesy
from vyre_planner.parser.en.tags import Tagged, split_closing_tags, split_tags
from vyre_planner.parser.en.timers import timer_of
from vyre_planner.parser.en.title import title_of
from vyre_planner.parser.resolve.moment import (
    Present,
    When,
    end_of,
    in_named_zone,
    present_at,
    resolve,
)
from vyre_planner.parser.resolve.patterns import STEP_MS
from vyre_planner.parser.resolve.repeats import anchored, rounds_since, rule_of
from vyre_planner.parser.segment import segment
from vyre_planner.when.locale import DEFAULT_LOCALE
from vyre_planner.when.repeat import repeat_data
from vyre_planner.when.rounds import rounds_of
from vyre_planner.when.wall import MAX_MS, instant_of, local_of, wall_text
from vyre_planner.when.zones import zone_of

Item = dict[str, Any]

LONGEST_TEXT = 2000
KINDS = ("alarm", "timer", "reminder", "todo", "note", "event", "task")
_DEFAULT_TITLES = {"alarm": "Alarm", "timer": "Timer", "reminder": "Reminder", "event": "Event"}
_EXAMPLES = {
    "alarm": "alarm 7am",
    "timer": "timer 10 min",
    "reminder": "remind me to stretch at 6pm",
    "todo": "todo file taxes by friday",
    "note": "note: the door code changed",
    "event": "event lunch friday 12-1pm",
    "task": "/later in 2 hours check the build",
}


def parse(text: str, *, now: int, tz: str, kind: str | None = None) -> Item | None:
    """The item that the words ask for, `{"ambiguous": True, "reason": ...}`, or None.

    `now` is UTC ms. With `kind`, the words need no intent such as "remind me". No text raises; a
    `tz`, `kind` or `now` that is not one does.
    """
    zone = zone_of(tz)
    if kind is not None and kind not in KINDS:
        raise bad_input(f"{quoted(kind)} is not a kind of item. Give one of {', '.join(KINDS)}.")
    if isinstance(now, bool) or not isinstance(now, int | float) or not 0 <= now <= MAX_MS:
        raise bad_input(f"now is {quoted(now)}. Give the present in milliseconds since 1970, UTC.")
    if not isinstance(text, str) or len(text) > LONGEST_TEXT:
        return None
    try:
        return _item(tidy(text), kind, int(now), zone)
    except PlannerError as error:
        return {"ambiguous": True, "reason": error.message}


def tidy(text: str) -> str:
    """Without stray spaces. Line ends and the indents after them stay, for a note or a job."""
    text = text.replace("\ufeff", "").replace("\u200b", "").strip()
    if "\n" not in text:
        return " ".join(text.split())
    return "\n".join(line.rstrip() for line in text.splitlines())


def _item(text: str, hint: str | None, now_ms: int, zone: ZoneInfo) -> Item | None:
    intent = intent_of(text, hint) if text else None
    if intent is None:
        return None
    tagged = _tagged(intent)
    item: Item = {"kind": intent.kind, "title": "", "at": None, "tz": zone.key}
    if intent.kind == "note":
        item["title"] = tagged.text
    elif intent.kind == "timer":
        item |= _timer(tagged.text, now_ms, zone)
    else:
        item |= _timed(tagged.text, intent.kind, now_ms, zone)
    item["title"] = item["title"] or _DEFAULT_TITLES.get(intent.kind)
    if not item["title"]:
        raise _lacking("words", intent.kind)
    extras = {"list": intent.list, "priority": tagged.priority, "tags": list(tagged.tags)}
    return item | {name: value for name, value in extras.items() if value}


def _tagged(intent: Intent) -> Tagged:
    """A note's words and a job's are kept as they were written."""
    if intent.kind == "note":
        return split_closing_tags(intent.body)
    if intent.kind == "task":
        return Tagged(intent.body)
    tagged = split_tags(" ".join(intent.body.split()))
    return Tagged(without_courtesy(tagged.text), tagged.tags, tagged.priority)


def _lacking(what: str, kind: str) -> PlannerError:
    return ambiguous(f'This {kind} has no {what}. Try "{_EXAMPLES[kind]}".')


def _timer(text: str, now_ms: int, zone: ZoneInfo) -> Item:
    if not text:
        raise _lacking("length", "timer")
    try:
        ms, pieces = timer_of(text, present_at(now_ms, zone, "timer", DEFAULT_LOCALE))
    except Unresolved as error:
        raise error.about(text) from None
    title = title_of(pieces, "timer")
    return {"title": title, "at": now_ms + ms, "duration": ms, "duration_ms": ms}


def _timed(text: str, kind: str, now_ms: int, zone: ZoneInfo) -> Item:
    segments = segment(text, kind)
    meaning, title = segments.meaning, title_of(segments.pieces(), kind)
    # A job that opens with its time may go on to say anything.
    if title and not (kind == "task" and meaning.offset):
        check_title(segments, kind)
    if meaning is NOTHING:
        if kind in ("alarm", "event", "task") or (kind == "reminder" and not title):
            raise _lacking("time", kind)
        return {"title": title, "at": None}
    if kind == "todo" and isinstance(meaning.clocks, Vague) and meaning.day:
        meaning = replace(meaning, clocks=None)
    try:
        now = in_named_zone(meaning, present_at(now_ms, zone, kind, DEFAULT_LOCALE))
        fields = (
            _repeating(meaning, now)
            if meaning.repeats
            else _once(meaning, resolve(meaning, now), now)
        )
    except Unresolved as error:
        raise error.about(segments.said) from None
    return {"title": title, "tz": now.zone.key, **fields}


def _once(meaning: Meaning, when: When, now: Present) -> Item:
    fields: Item = {"at": when.at_ms}
    if not when.elapsed:
        fields["date"] = when.day.isoformat()
        if when.at_ms is not None:
            fields["wall"] = wall_text(when.wall or local_of(when.at_ms, now.zone).time())
    if now.kind == "todo":
        fields["due"] = when.day.isoformat()
    elif now.kind == "event":
        if end_ms := end_of(meaning, when, now):
            fields["end"] = end_ms
        if when.at_ms is None:
            fields["all_day"] = True
    return fields


def _repeating(meaning: Meaning, now: Present) -> Item:
    rule, said_wall = rule_of(meaning, now, from_today=True)
    elapsed = rule.every in STEP_MS
    timeless = said_wall is None and not (elapsed or meaning.stamp or meaning.rrule)
    if timeless and now.kind == "alarm":
        raise Unresolved('has no time of day, and an alarm needs one. Add "at 7am".')
    whole_days = timeless and now.kind in ("todo", "event")
    if whole_days:
        # A date alone lasts all day, so today's round still counts.
        now = replace(now, ms=instant_of(now.local.date(), time(0), now.zone))
    rule, wall = anchored(rule, said_wall, now)
    rounds = list(islice(rounds_of(rule, wall, now.zone).following(rounds_since(meaning, now)), 3))
    if not rounds:
        raise Unresolved("has no round still to come. Give a later end.")
    first = local_of(rounds[0], now.zone).date()
    when = When(None, first) if whole_days else When(rounds[0], first, wall, elapsed=elapsed)
    # A repeat's last day, or its length in days, is not that of each round.
    once = Meaning(
        end=meaning.end, length=meaning.length if meaning.length and meaning.length.ms else None
    )
    return _once(once, when, now) | {"repeat": repeat_data(rule), "next": rounds}
