"""Words given for one field, with no title around them: a time, a period, a length or a repeat."""

import re
from datetime import time
from functools import lru_cache

from vyre_planner.errors import bad_input, quoted
from vyre_planner.parser.ast import NOTHING, Meaning, Unresolved
from vyre_planner.parser.en.alerts import lead_in
from vyre_planner.parser.en.intents import without_courtesy
from vyre_planner.parser.en.timers import length_ms, lengths_in
from vyre_planner.parser.phrase import LONGEST_TEXT, tidy
from vyre_planner.parser.resolve.moment import Past, When, in_named_zone, present_at, resolve
from vyre_planner.parser.resolve.periods import period_of
from vyre_planner.parser.resolve.repeats import rule_of
from vyre_planner.parser.segment import segment
from vyre_planner.when.locale import DEFAULT_LOCALE, Locale
from vyre_planner.when.repeat import Repeat
from vyre_planner.when.zones import zone_of

_MINUTES = re.compile(r"[-+]?[0-9]{1,9}")


def parse_when(
    text: str, *, now: int, tz: str, kind: str, past: bool = False, locale: Locale = DEFAULT_LOCALE
) -> When:
    """One time. With `past`, one that has gone is allowed, and so is "yesterday"."""
    meaning = _one_time(text, kind, 'a time. Try "tomorrow 9am", "+30m" or "2027-01-31T07:00"')
    try:
        present = present_at(now, zone_of(tz), kind, locale, past)
        return resolve(meaning, in_named_zone(meaning, present))
    except Past as error:
        raise bad_input(error.about(text).message) from None
    except Unresolved as error:
        raise error.about(text) from None


def parse_period(
    text: str, *, now: int, tz: str, locale: Locale = DEFAULT_LOCALE
) -> tuple[int, int]:
    """The ms that words cover, from the first up to the second: a day, an evening, a minute."""
    meaning = _one_time(text, "reminder", 'a day or a time. Try "thursday" or "tomorrow 8am"')
    try:
        present = present_at(now, zone_of(tz), "todo", locale, allows_past=True)
        return period_of(meaning, in_named_zone(meaning, present))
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


def parse_lead(text: str) -> int:
    """One alert's lead time in minutes: "1 day", "90 min", "2 weeks before", or just "60"."""
    if _MINUTES.fullmatch(text.strip()):
        return int(text)
    minutes = lead_in(tidy(text)) if len(text) <= LONGEST_TEXT else None
    if minutes is None:
        raise bad_input(f'{quoted(text)} is not a lead time. Try "10 min", "2 hours" or "1 day".')
    return minutes


def parse_repeat(
    text: str, *, now: int, tz: str, kind: str = "reminder", locale: Locale = DEFAULT_LOCALE
) -> tuple[Repeat, time | None]:
    """A rule that is not yet anchored, and its time of day if the words give one.

    The field says that it repeats, so the "every" may be left out: "2h", "3 weeks", "friday".
    """
    meaning = _meaning(text, kind)
    if not meaning.repeats and not text.lstrip().lower().startswith("every"):
        meaning = _meaning(f"every {text.lstrip('+ ')}", kind)
    if not meaning.repeats:
        raise bad_input(
            f'{quoted(text)} is not a repeat. Try "every weekday" or "every 2 weeks on friday".'
        )
    try:
        present = in_named_zone(meaning, present_at(now, zone_of(tz), kind, locale))
        if present.zone.key != zone_of(tz).key:
            raise bad_input(f'{quoted(text)} names a zone. Give "{present.zone.key}" as tz.')
        return rule_of(meaning, present)
    except Unresolved as error:
        raise error.about(text) from None


def _one_time(text: str, kind: str, expected: str) -> Meaning:
    meaning = _meaning(text, kind)
    if meaning is NOTHING:
        raise bad_input(f"{quoted(text)} is not {expected}.")
    if meaning.repeats:
        raise bad_input(f"{quoted(text)} is a repeat, not one time. Give it as the repeat.")
    return meaning


@lru_cache(maxsize=8)  # A bulk edit reads the same words for each of its items.
def _meaning(text: str, kind: str) -> Meaning:
    """NOTHING, unless all of the text is time."""
    if len(text) > LONGEST_TEXT:
        return NOTHING
    # With no title to protect, the words are read as freely as a reminder's.
    kind = "reminder" if kind in ("todo", "event") else kind
    segments = segment(without_courtesy(tidy(text)), kind)
    return segments.meaning if _blank(segments.pieces()) else NOTHING


def _blank(pieces: list[str]) -> bool:
    return not "".join(pieces).strip(" ,.;:-!?")
