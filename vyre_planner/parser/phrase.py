"""A whole phrase to the item that it asks for."""

from collections.abc import Mapping, Sequence
from datetime import time
from itertools import islice, pairwise
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.parser.ast import NOTHING, Meaning, Unresolved, Vague, ambiguous
from vyre_planner.parser.en.alerts import Alerted, split_alerts
from vyre_planner.parser.en.ambiguity import check_title
from vyre_planner.parser.en.inference import intent_of
from vyre_planner.parser.en.intents import Intent, opening_intent, without_courtesy
from vyre_planner.parser.en.recipients import Addressed, split_recipients
from vyre_planner.parser.en.tags import Tagged, split_closing_tags, split_tags
from vyre_planner.parser.en.timers import timer_of
from vyre_planner.parser.en.title import title_of
from vyre_planner.parser.resolve.clocks import DEFAULT_MS
from vyre_planner.parser.resolve.moment import (
    Present,
    When,
    day_of,
    end_of,
    in_named_zone,
    present_at,
    resolve,
)
from vyre_planner.parser.resolve.patterns import STEP_MS
from vyre_planner.parser.resolve.repeats import anchored, as_day, rounds_since, rule_of
from vyre_planner.parser.segment import Segments, as_day_range, segment
from vyre_planner.when.locale import DEFAULT_LOCALE, Locale, read_date_order, read_week_start
from vyre_planner.when.repeat import repeat_data
from vyre_planner.when.rounds import rounds_of
from vyre_planner.when.wall import DAY, MAX_MS, MINUTE, instant_of, local_of, wall_text
from vyre_planner.when.words import repeat_text
from vyre_planner.when.zones import zone_of

Item = dict[str, Any]

LONGEST_TEXT = 2000
KINDS = ("alarm", "timer", "reminder", "todo", "note", "event", "task")
# The words of these are kept as they were written.
_VERBATIM = ("note", "task")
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


class Speaker(Struct, frozen=True):
    """All that the reading of a phrase depends on, besides its words and the present."""

    zone: ZoneInfo
    locale: Locale = DEFAULT_LOCALE
    people: Mapping[str, str | None] = {}
    """Those whom a reminder may be for, each with their zone if they have their own."""
    contacts: tuple[str, ...] = ()
    """Others whom it may be for, who are not among "everyone"."""
    name: str = "owner"
    may_add_events: bool = True
    """If not, words with no intent are never taken for an event."""

    def zone_for(self, to: Sequence[str]) -> ZoneInfo:
        """One recipient's times are read in their own zone."""
        own = self.people.get(to[0]) if len(to) == 1 else None
        return zone_of(own) if own else self.zone


def parse(
    text: str,
    *,
    now: int,
    tz: str,
    kind: str | None = None,
    date_order: str | None = None,
    week_start: str | None = None,
) -> Item | None:
    """The item that the words ask for, `{"ambiguous": True, "reason": ...}`, or None.

    `now` is UTC ms. With `kind`, the words need no intent such as "remind me". `date_order` and
    `week_start` are as the settings. No text raises; any other argument that is wrong does.
    """
    locale = Locale(
        None if date_order is None else read_date_order(date_order),
        DEFAULT_LOCALE.week_start if week_start is None else read_week_start(week_start),
    )
    return parse_for(Speaker(zone_of(tz), locale), text, now=now, kind=kind)


def parse_for(speaker: Speaker, text: str, *, now: int, kind: str | None = None) -> Item | None:
    """As `parse`, for someone who may know other people."""
    if kind is not None and kind not in KINDS:
        raise bad_input(f"{quoted(kind)} is not a kind of item. Give one of {', '.join(KINDS)}.")
    if isinstance(now, bool) or not isinstance(now, int | float) or not 0 <= now <= MAX_MS:
        raise bad_input(f"now is {quoted(now)}. Give the present in milliseconds since 1970, UTC.")
    if not isinstance(text, str) or len(text) > LONGEST_TEXT:
        return None
    try:
        return _item(tidy(text), kind, int(now), speaker)
    except PlannerError as error:
        return {"ambiguous": True, "reason": error.message}


def tidy(text: str) -> str:
    """Without stray spaces. Line ends and the indents after them stay, for a note or a job."""
    text = text.replace("\ufeff", "").replace("\u200b", "").strip()
    if "\n" not in text:
        return " ".join(text.split())
    return "\n".join(line.rstrip() for line in text.splitlines())


def _item(text: str, hint: str | None, now_ms: int, speaker: Speaker) -> Item | None:
    if not text:
        return None
    addressed = Addressed(text)
    if hint in (None, "reminder"):
        addressed = split_recipients(text, speaker.people, speaker.name, speaker.contacts)
    intent, leads_min = _intent_and_alerts(addressed.text, hint, speaker)
    if intent is None:
        return None
    now = present_at(now_ms, speaker.zone_for(addressed.to), intent.kind, speaker.locale)
    tagged = _tagged(intent)
    item: Item = {"kind": intent.kind, "title": "", "at": None, "tz": now.zone.key}
    if intent.kind == "note":
        item["title"] = tagged.text
    elif intent.kind == "timer":
        item |= _timer(tagged.text, now)
    else:
        item |= _timed(tagged.text, now)
    item["title"] = item["title"] or _DEFAULT_TITLES.get(intent.kind)
    if not item["title"]:
        raise _lacking("words", intent.kind)
    extras = {
        "list": intent.list,
        "priority": tagged.priority,
        "tags": list(tagged.tags) or None,
        "alerts": _alerts(leads_min, item) or None,
        "to": list(addressed.to) or None,
    }
    return item | {name: value for name, value in extras.items() if value is not None}


def _intent_and_alerts(
    text: str, hint: str | None, speaker: Speaker
) -> tuple[Intent | None, tuple[int, ...]]:
    opening = opening_intent(text, hint)
    is_verbatim = (opening.kind if opening else hint) in _VERBATIM
    alerted = Alerted(text) if is_verbatim else split_alerts(text)
    intent = intent_of(alerted.text, hint, infers_events=speaker.may_add_events)
    if intent is None and alerted.leads_min:
        intent = Intent("reminder", alerted.text)
    return intent, alerted.leads_min


def _tagged(intent: Intent) -> Tagged:
    if intent.kind == "note":
        return split_closing_tags(intent.body)
    if intent.kind == "task":
        return Tagged(intent.body)
    tagged = split_tags(" ".join(intent.body.split()))
    return Tagged(without_courtesy(tagged.text), tagged.tags, tagged.priority)


def _lacking(what: str, kind: str) -> PlannerError:
    return ambiguous(f'This {kind} has no {what}. Try "{_EXAMPLES[kind]}".')


def _alerts(leads_min: tuple[int, ...], item: Item) -> list[int]:
    if not leads_min:
        return []
    if item["kind"] == "timer":
        raise ambiguous("A timer has no alerts. Add a second, shorter timer.")
    if item["at"] is not None:
        # Only an event has no ring of its own at its time.
        return [lead for lead in leads_min if lead or item["kind"] == "event"]
    if "date" not in item:
        raise ambiguous('These alerts have no time to come before. Add one, such as "friday 2pm".')
    # A date's alerts count back from midnight, but "a day before" means that day's morning.
    day_min, morning_min = DAY // MINUTE, DEFAULT_MS // MINUTE
    if any(lead % day_min for lead in leads_min):
        raise ambiguous('A date alone has alerts only in days. Add a time, such as "at 2pm".')
    return [lead - morning_min for lead in leads_min]


def _timer(text: str, now: Present) -> Item:
    if not text:
        raise _lacking("length", "timer")
    try:
        ms, pieces = timer_of(text, now)
    except Unresolved as error:
        raise error.about(text) from None
    title = title_of(pieces, "timer")
    return {"title": title, "at": now.ms + ms, "duration": ms, "duration_ms": ms}


def _timed(text: str, now: Present) -> Item:
    kind = now.kind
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
    elif kind == "event":
        meaning = as_day_range(meaning)
    try:
        now = in_named_zone(meaning, now)
        if meaning.repeats:
            fields = _repeating(meaning, now)
        elif kind == "todo" and meaning.start and (meaning.day or meaning.within):
            fields = _hidden_until_start(meaning, segments, now)
        else:
            fields = _once(meaning, resolve(meaning, now), now)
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


def _hidden_until_start(meaning: Meaning, segments: Segments, now: Present) -> Item:
    """A todo "starting monday due friday" is due on the Friday after that Monday."""
    for earlier, later in pairwise(segments.time):
        if earlier.meaning.start and later.meaning.clocks and not later.meaning.day:
            raise Unresolved(
                'starts on a day, not at a time. Try "starting monday due friday 5pm".'
            )
    start = resolve(Meaning(day=meaning.start), replace(now, allows_past=True)).day
    due_day = day_of(replace(meaning, start=None))
    assert due_day is not None
    due = now.first_date(due_day, since=max(start, now.today))
    if due < start:
        raise Unresolved("is due before it starts. Give a later due date.")
    meaning = replace(meaning, day=as_day(due), within=None, start=None)
    return _once(meaning, resolve(meaning, now), now) | {"hidden_until": start.isoformat()}


def _repeating(meaning: Meaning, now: Present) -> Item:
    rule, said_wall = rule_of(meaning, now, from_today=True)
    elapsed = rule.every in STEP_MS
    timeless = said_wall is None and not (elapsed or meaning.stamp or meaning.rrule)
    if timeless and now.kind == "alarm":
        raise Unresolved('has no time of day, and an alarm needs one. Add "at 7am".')
    whole_days = timeless and now.kind in ("todo", "event")
    if whole_days:
        # A date alone lasts all day, so today's round still counts.
        now = replace(now, ms=instant_of(now.today, time(0), now.zone))
    rule, wall = anchored(rule, said_wall, now)
    rounds = list(islice(rounds_of(rule, wall, now.zone).following(rounds_since(meaning, now)), 3))
    if not rounds:
        raise Unresolved("has no round still to come. Give a later end.")
    first = local_of(rounds[0], now.zone).date()
    when = When(None, first) if whole_days else When(rounds[0], first, wall, elapsed=elapsed)
    # A repeat's last day, or its length in days, is not that of each round.
    each_length = meaning.length if meaning.length and meaning.length.ms else None
    return _once(Meaning(end=meaning.end, length=each_length), when, now) | {
        "repeat": repeat_data(rule),
        "repeat_text": repeat_text(rule, None if whole_days else wall, now.zone, now.locale.clock),
        "next": rounds,
    }
