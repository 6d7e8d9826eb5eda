"""Which kind of item a phrase makes: by its lead, else by the hint, else by a time said first."""

from vyre_planner.errors import PlannerError
from vyre_planner.parser.context import REMARKS
from vyre_planner.parser.leads import Lead, late_lead_of, lead_of, without_courtesy
from vyre_planner.parser.marks import marks_of
from vyre_planner.parser.meaning import Grip
from vyre_planner.parser.parts import parts_of
from vyre_planner.parser.scan import scan
from vyre_planner.parser.timers import lengths_in
from vyre_planner.parser.title import title_of
from vyre_planner.parser.tokens import tokens_of
from vyre_planner.parser.vocabulary import words

# These ask about an alarm or a timer, or ask to be rid of one.
_NOT_MAKING = words(
    """cancel stop pause delete remove resume reset snooze change move add increase decrease extend
    how what when which why is did don't dont not never the my buy order fix
    check test disable dismiss skip silence clear no any"""
)
_WEAK = (Grip.LOOSE, Grip.OPENING, Grip.HINT)


def kind_of(text: str, hint: str | None) -> Lead | None:
    if lead := lead_of(text, hint):
        return lead
    late = late_lead_of(text, hint)
    if late and _holds(late):
        return late
    kind = hint or _kind_of_bare(without_courtesy(marks_of(text).text))
    return Lead(kind, text) if kind else None


def _holds(late: Lead) -> bool:
    """Whether a lead in mid phrase is one: "7am alarm" asks for an alarm, "fix the alarm" not."""
    before = late.before.lower().split()
    if late.kind == "timer":
        label = title_of(lengths_in(late.before).pieces, "timer").split()
        making = len(label) <= 2 and _NOT_MAKING.isdisjoint(before)
        return making and bool(lengths_in(late.body).spans)
    if late.asks:
        return not before or before[-1] not in ("to", "don't", "dont", "not", "never", "i")
    labelled = len(before) == 1 and _NOT_MAKING.isdisjoint(before)
    return _is_a_time(late.before) or (labelled and _is_a_time(late.body[len(late.before) :]))


def _is_a_time(text: str) -> bool:
    try:
        scanned = scan(text, "alarm")
    except PlannerError:
        return False
    return bool(scanned.time) and not title_of(scanned.pieces(), "alarm")


def _kind_of_bare(text: str) -> str | None:
    """A length alone is a timer, and a time said first makes a reminder."""
    tokens = tokens_of(text)
    parts = parts_of(text, tokens, "reminder")
    if not parts or parts[0].start > 0:
        return None
    if parts[0].meaning.length and parts[0].end == len(tokens):
        return "timer"
    try:
        opening = [claimed.part for claimed in scan(text, "reminder").time if claimed.opens]
    except PlannerError:
        return None if parts[0].grip in _WEAK else "reminder"
    if all(part.grip in _WEAK for part in opening):
        lengths = lengths_in(text)
        return "timer" if lengths.spans and not title_of(lengths.pieces, "timer") else None
    after = tokens[opening[-1].end :]
    return None if after and after[0].key in REMARKS else "reminder"
