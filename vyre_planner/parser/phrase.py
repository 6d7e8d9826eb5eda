"""A whole phrase to the item that it asks for."""

from datetime import time
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from vyre_planner.model.errors import PlannerError, bad_input, quoted
from vyre_planner.parser.context import REMARKS
from vyre_planner.parser.leads import Lead, late_lead_of, lead_of, without_courtesy
from vyre_planner.parser.marks import Marked, closing_tags_of, marks_of
from vyre_planner.parser.meaning import NOTHING, Grip, Meaning, Unplaced, ambiguous
from vyre_planner.parser.place import TOO_FAR, Present, When, end_of, place, present_for
from vyre_planner.parser.recur import STEP_MS, anchored, rule_of
from vyre_planner.parser.scan import Scan, scan
from vyre_planner.parser.slips import check_title
from vyre_planner.parser.timers import length_ms, lengths_in
from vyre_planner.parser.title import title_of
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
_NOT_TIMERS = ("cancel", "stop", "pause", "delete", "remove", "resume", "how", "what", "is", "add")


def parse(text: str, *, now: int, tz: str, kind: str | None = None) -> Item | None:
    """The item that the words ask for, `{"ambiguous": True, "reason": ...}`, or None.

    `now` is UTC ms. With `kind`, the words need no lead such as "remind me". No text raises; a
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
    if not text:
        return None
    lead = _lead(text, hint)
    if lead is None:
        return None
    if lead.kind == "note":
        marked = closing_tags_of(lead.body)
        item: Item = {"title": marked.text, "at": None}
    elif lead.kind == "task":
        marked = Marked(lead.body)
        item = _timed(lead.body, "task", now_ms, zone)
    else:
        marked = marks_of(" ".join(lead.body.split()))
        body = without_courtesy(marked.text)
        item = (
            _timer(body, now_ms, zone)
            if lead.kind == "timer"
            else _timed(body, lead.kind, now_ms, zone)
        )
    title = item["title"] or _DEFAULT_TITLES.get(lead.kind)
    if not title:
        raise _lacking("words", lead.kind)
    item = {"kind": lead.kind, "tz": zone.key, **item, "title": title}
    if lead.list:
        item["list"] = lead.list
    if marked.priority:
        item["priority"] = marked.priority
    if marked.tags:
        item["tags"] = list(marked.tags)
    return item


def _lead(text: str, hint: str | None) -> Lead | None:
    if lead := lead_of(text, hint):
        return lead
    late = late_lead_of(text, hint)
    if late and _holds(late):
        return late
    if hint:
        return Lead(hint, text)
    plain = without_courtesy(marks_of(text).text)
    kind = _kind_of_bare(plain)
    return Lead(kind, text) if kind else None


def _holds(late: Lead) -> bool:
    """Whether a lead in mid phrase is one: "7am alarm" asks for an alarm, "fix the alarm" not."""
    before = late.before or ""
    if late.kind == "timer":
        words = before.lower().split()
        return bool(words and words[0] not in _NOT_TIMERS and lengths_in(late.body)[0]) and (
            len(" ".join(lengths_in(before)[1]).split()) <= 2 and "the" not in words[1:]
        )
    if late.kind == "reminder" or "wake" in late.body.lower() or before.rstrip()[-1:] in (",", "."):
        return True
    try:
        scanned = scan(before, "alarm")
    except PlannerError:
        return False
    return bool(scanned.time) and not title_of(scanned.pieces(), "alarm")


def _kind_of_bare(text: str) -> str | None:
    """With no lead word, a length alone is a timer, and a time said first makes a reminder."""
    try:
        scanned = scan(text, "reminder")
    except PlannerError:
        return "reminder" if _opens_with_time(text) else None
    opening = [claimed for claimed in scanned.time if claimed.opens]
    if not opening:
        return None
    spans, pieces = lengths_in(text) if len(opening) == 1 and not scanned.meaning.day else ([], [])
    if len(spans) == 1 and opening[0].part.grip is not Grip.FIRM and not title_of(pieces, "timer"):
        return "timer"
    after = scanned.tokens[opening[-1].part.end :][:1]
    weak = all(c.part.grip in (Grip.LOOSE, Grip.OPENING, Grip.HINT) for c in opening)
    return None if weak or (after and after[0].key in REMARKS) else "reminder"


def _opens_with_time(text: str) -> bool:
    from vyre_planner.parser.parts import parts_of
    from vyre_planner.parser.tokens import tokens_of

    parts = parts_of(text, tokens_of(text), "reminder")
    return parts[0].start == 0 and parts[0].grip in (Grip.FIRM, Grip.PLAIN, Grip.NAME)


def _lacking(what: str, kind: str) -> PlannerError:
    return ambiguous(f'This {kind} has no {what}. Try "{_EXAMPLES[kind]}".')


def _timer(text: str, now_ms: int, zone: ZoneInfo) -> Item:
    spans, pieces = lengths_in(text)
    rest = scan(" ".join(pieces).strip(), "reminder")
    try:
        if (
            len(spans) > 1
            or (
                spans
                and any(c.part.grip is Grip.FIRM or c.part.grip is Grip.PLAIN for c in rest.time)
            )
            or "every" in (t.key for t in rest.tokens)
        ):
            raise Unplaced('gives a timer more than one length or time. Try "timer 10 min".')
        if spans:
            duration_ms = length_ms(spans[0])
        elif isinstance(rest.meaning.clocks, tuple) and rest.meaning.clocks[0].half in ("am", "pm"):
            end = place(rest.meaning, present_for(rest.meaning, now_ms, zone, "reminder"))
            duration_ms, pieces = (end.at_ms or 0) - now_ms, rest.pieces()
        else:
            raise _lacking("length, with its unit", "timer")
        if duration_ms <= 0:
            raise Unplaced('is no time at all. Try "timer 10 min".')
        if now_ms + duration_ms > MAX_MS:
            raise Unplaced(TOO_FAR)
    except Unplaced as error:
        raise error.about(text) from None
    title = title_of(pieces, "timer")
    return {
        "title": title,
        "at": now_ms + duration_ms,
        "duration": duration_ms,
        "duration_ms": duration_ms,
    }


def _timed(text: str, kind: str, now_ms: int, zone: ZoneInfo) -> Item:
    scanned = scan(text, kind)
    meaning, title = scanned.meaning, title_of(scanned.pieces(), kind)
    if title:
        check_title(scanned, kind)
    if meaning is NOTHING:
        if kind in ("alarm", "event", "task") or (kind == "reminder" and not title):
            raise _lacking("time", kind)
        return {"title": title, "at": None}
    try:
        now = present_for(meaning, now_ms, zone, kind)
        fields = (
            _repeating(meaning, now)
            if meaning.repeats
            else _once(meaning, place(meaning, now), now)
        )
    except Unplaced as error:
        raise error.about(scanned.said) from None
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
    rule, said_wall = rule_of(meaning, now)
    elapsed = rule.every in STEP_MS
    timeless = said_wall is None and not (elapsed or meaning.stamp or meaning.rrule)
    if timeless and now.kind == "alarm":
        raise Unplaced('has no time of day, and an alarm needs one. Add "at 7am".')
    whole_days = timeless and now.kind in ("todo", "event")
    if whole_days:
        # A date alone lasts all day, so today's round still counts.
        now = replace(now, ms=instant_of(now.local.date(), time(0), now.zone))
    rule, wall = anchored(rule, said_wall, now)
    rounds = list(islice(rounds_of(rule, wall, now.zone).following(now.ms), 3))
    if not rounds:
        raise Unplaced("has no round still to come. Give a later end.")
    first = local_of(rounds[0], now.zone).date()
    when = When(None, first) if whole_days else When(rounds[0], first, wall, elapsed=elapsed)
    once = replace(meaning, length=None) if meaning.length and not meaning.length.ms else meaning
    return _once(once, when, now) | {"repeat": repeat_data(rule), "next": rounds}
