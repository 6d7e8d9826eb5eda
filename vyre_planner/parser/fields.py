"""Words given for one field: a time, a length or a repeat, with no title around it."""

from datetime import time

from vyre_planner.errors import bad_input, quoted
from vyre_planner.parser.ast import NOTHING, Meaning, Unresolved
from vyre_planner.parser.en.intents import without_courtesy
from vyre_planner.parser.en.timers import length_ms, lengths_in
from vyre_planner.parser.phrase import LONGEST_TEXT, tidy
from vyre_planner.parser.resolve.moment import Past, When, present_for, resolve
from vyre_planner.parser.resolve.repeats import rule_of
from vyre_planner.parser.segment import segment
from vyre_planner.when.repeat import Repeat
from vyre_planner.when.zones import zone_of


def parse_when(text: str, *, now: int, tz: str, kind: str, past: bool = False) -> When:
    """One time. With `past`, one that has gone is allowed, and so is "yesterday"."""
    meaning = _meaning(text, kind, 'a time. Try "tomorrow 9am", "+30m" or "2027-01-31T07:00"')
    if meaning.repeats:
        raise bad_input(f"{quoted(text)} is a repeat, not one time. Give it as the repeat.")
    try:
        return resolve(meaning, present_for(meaning, now, zone_of(tz), kind, past))
    except Past as error:
        raise bad_input(error.about(text).message) from None
    except Unresolved as error:
        raise error.about(text) from None


def parse_duration(text: str) -> int | None:
    """Milliseconds, if the text is one length and nothing else."""
    if len(text) > LONGEST_TEXT:
        return None
    found = lengths_in(tidy(text))
    if len(found.spans) != 1 or found.has_stray_amount or not _blank(found.pieces):
        return None
    try:
        return length_ms(found.spans[0])
    except Unresolved:
        return None


def parse_repeat(
    text: str, *, now: int, tz: str, kind: str = "reminder"
) -> tuple[Repeat, time | None]:
    """A rule that is not yet anchored, and its time of day if the words give one."""
    expected = 'a repeat. Try "every weekday" or "every 2 weeks on friday"'
    meaning = _meaning(text, kind, expected)
    if not meaning.repeats:
        raise bad_input(f"{quoted(text)} is not {expected}.")
    try:
        present = present_for(meaning, now, zone_of(tz), kind)
        if present.zone.key != zone_of(tz).key:
            raise bad_input(f'{quoted(text)} names a zone. Give "{present.zone.key}" as tz.')
        return rule_of(meaning, present)
    except Unresolved as error:
        raise error.about(text) from None


def _meaning(text: str, kind: str, expected: str) -> Meaning:
    if len(text) <= LONGEST_TEXT:
        # With no title to protect, the words are read as freely as a reminder's.
        segments = segment(
            without_courtesy(tidy(text)), "reminder" if kind in ("todo", "event") else kind
        )
        if segments.meaning is not NOTHING and _blank(segments.pieces()):
            return segments.meaning
    raise bad_input(f"{quoted(text)} is not {expected}.")


def _blank(pieces: list[str]) -> bool:
    return not "".join(pieces).strip(" ,.;:-!?")
