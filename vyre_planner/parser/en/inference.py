"""The kind of item that a phrase makes: by its intent, by the caller's hint, or by its time."""

import re

from vyre_planner.errors import PlannerError, quoted
from vyre_planner.parser.ast import NOTHING, Confidence, Every, Weekdays, ambiguous
from vyre_planner.parser.candidates import candidates_in
from vyre_planner.parser.en.intents import Intent, later_intent, opening_intent, without_courtesy
from vyre_planner.parser.en.lexicon import WORKING_DAYS, words
from vyre_planner.parser.en.requests import refuse_a_request
from vyre_planner.parser.en.tags import has_numbered_priority, split_tags
from vyre_planner.parser.en.timers import lengths_in
from vyre_planner.parser.en.title import title_of
from vyre_planner.parser.en.wordlists import REMARKS
from vyre_planner.parser.segment import Segments, as_day_range, segment
from vyre_planner.parser.tokens import tokens_of
from vyre_planner.when.wall import DAY

# These ask about an alarm or a timer, or ask to be rid of one.
_NOT_MAKING = words(
    """cancel stop pause delete remove resume reset snooze change move add increase decrease extend
    how what when which why is did don't dont not never the my buy order fix
    check test disable dismiss skip silence clear no any"""
)
_WEAK = (Confidence.LOOSE, Confidence.OPENING, Confidence.SUPPLEMENT)
# Words without which there is no range or length, and no start beside a due date.
_MAY_BE_AN_EVENT = re.compile(
    r"[-–—]|\b(?:to|u?n?till?|thr|between|for|lasting|long|end|all)", re.I
)
_STARTS = re.compile(r"\b(?:start|beginning|commencing)", re.IGNORECASE)
_DUE_FIELD = re.compile(r"\bdue:\S", re.IGNORECASE)


def intent_of(text: str, hint: str | None, *, infers_events: bool) -> Intent | None:
    if intent := _said_intent(text, hint):
        is_a_todo = intent.kind == "reminder" and not hint and _starts_and_is_due(intent.body)
        return Intent("todo", intent.body) if is_a_todo else intent
    if hint in (None, "reminder"):
        refuse_a_request(text, as_reminder=hint == "reminder")
    if hint:
        _refuse_another_kind(text, hint)
        return Intent(hint, text)
    untagged = without_courtesy(split_tags(text).text)
    if infers_events and _is_an_event(untagged):
        return Intent("event", text)
    if _DUE_FIELD.search(text) or has_numbered_priority(text) or _starts_and_is_due(untagged):
        return Intent("todo", text)
    kind = _kind_by_opening(untagged)
    return Intent(kind, text) if kind else None


def _said_intent(text: str, hint: str | None) -> Intent | None:
    if intent := opening_intent(text, hint):
        return intent
    later = later_intent(text, hint)
    return later if later and _is_request(later) else None


def _refuse_another_kind(text: str, hint: str) -> None:
    """Under another hint, "alarm 7am" would be a 21-hour timer, or a todo called "alarm"."""
    other = _said_intent(text, None) if hint not in ("note", "task") else None
    if other is None or other.kind == hint:
        return
    if hint == "timer":
        # It may be the timer's name: "alarm check, 10 minutes".
        clashes = not lengths_in(other.body).spans and bool(_segments(other.body, other.kind).time)
    elif other.kind == "timer":
        found = lengths_in(other.body)
        clashes = bool(found.spans) and not title_of(found.pieces, "timer")
    else:
        has_clock = _segments(other.body, "reminder").meaning.clocks is not None
        clashes = other.kind == "alarm" and has_clock and is_only_a_time(other.body)
    if clashes:
        raise ambiguous(
            f"{quoted(text)} asks for the kind {other.kind}, but the kind given is {hint}. "
            "Drop one."
        )


def _is_request(later: Intent) -> bool:
    """Whether an intent in mid phrase asks for an item: "7am alarm" does, "fix the alarm" not."""
    before = later.before.lower().split()
    if later.kind == "timer":
        label = title_of(lengths_in(later.before).pieces, "timer").split()
        making = len(label) <= 2 and _NOT_MAKING.isdisjoint(before)
        return making and bool(lengths_in(later.body).spans)
    if later.asks:
        return not before or before[-1] not in ("to", "don't", "dont", "not", "never", "i")
    labelled = len(before) == 1 and _NOT_MAKING.isdisjoint(before)
    return is_only_a_time(later.before) or (
        labelled and is_only_a_time(later.body[len(later.before) :])
    )


def is_only_a_time(text: str) -> bool:
    segments = _segments(text, "alarm")
    return bool(segments.time) and not title_of(segments.pieces(), "alarm")


def _segments(text: str, kind: str) -> Segments:
    """As `segment`, but words that it refuses have no time."""
    try:
        return segment(text, kind)
    except PlannerError:
        return Segments(text, [], NOTHING, [], [])


def _is_an_event(text: str) -> bool:
    """Whether its time is a range, or a start with a length of under a day."""
    if not _MAY_BE_AN_EVENT.search(text):
        return False
    segments = _segments(text, "event")
    said = segments.meaning
    if isinstance(said.every, Every) and said.every.unit in ("minute", "hour"):
        return False  # "Every hour from 9 to 5" says when it rings.
    if said.all_day:
        return said.day is not None
    if said.length:
        return bool(said.clocks) and 0 < said.length.ms < DAY and not said.length.days
    if said.end:
        return bool(said.clocks) and not _counts_down_to_the_hour(segments)
    if isinstance(said.day, Weekdays) and said.day.days == WORKING_DAYS and _is_a_timetable(text):
        return False
    return bool(as_day_range(said).last_day or (said.day and said.until and not said.repeats))


def _is_a_timetable(text: str) -> bool:
    """True of "vitamins mon-fri". A week away is said "from monday to friday"."""
    return "from" not in text.lower().split()


def _counts_down_to_the_hour(segments: Segments) -> bool:
    """Whether its range is likelier to be one time, as "ten to nine" and "at 5 to 6" are."""
    ranges = [judged for judged in segments.time if judged.meaning.end]
    if ranges[0].candidate.first.shape != "word":
        return False
    alone = _segments(segments.words_of(ranges[0]), "reminder").meaning
    return bool(alone.clocks) and not alone.end and bool(ranges[0].meaning.clocks)


def _starts_and_is_due(text: str) -> bool:
    """Only a todo has both: "starting monday due friday"."""
    if not _STARTS.search(text):
        return False
    segments = _segments(text, "todo")
    said = segments.meaning
    is_due = said.bound or any(judged.candidate.first.key == "due" for judged in segments.time)
    return bool(said.start and is_due and not said.repeats)


def _kind_by_opening(text: str) -> str | None:
    """A length alone is a timer, and a time said first makes a reminder."""
    tokens = tokens_of(text)
    candidates = candidates_in(text, tokens, "reminder")
    if not candidates or candidates[0].start > 0:
        return None
    if candidates[0].meaning.length and candidates[0].end == len(tokens):
        return "timer"
    try:
        opening = [judged.candidate for judged in segment(text, "reminder").time if judged.opens]
    except PlannerError:
        return None if candidates[0].confidence in _WEAK else "reminder"
    if all(candidate.confidence in _WEAK for candidate in opening):
        lengths = lengths_in(text)
        return "timer" if lengths.spans and not title_of(lengths.pieces, "timer") else None
    after = tokens[opening[-1].end :]
    return None if after and after[0].key in REMARKS else "reminder"
