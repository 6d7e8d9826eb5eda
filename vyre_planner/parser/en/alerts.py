"""Alerts in words: "dentist friday 2pm, remind me a day and an hour before".

The clause is cut out before the rest is read, since its "remind me" is no intent and its lengths
are no part of the item's time.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from vyre_planner.errors import quoted
from vyre_planner.parser.ast import Confidence, Span, ambiguous
from vyre_planner.parser.candidates import candidates_in
from vyre_planner.parser.en.grammar import ENGLISH
from vyre_planner.parser.en.grammar.spans import Term, span_of
from vyre_planner.parser.en.intents import opening_intent
from vyre_planner.parser.en.lexicon import FRACTIONS, UNITS, words
from vyre_planner.parser.en.wordlists import CONNECTORS
from vyre_planner.parser.segment import segment
from vyre_planner.parser.tokens import tokens_of
from vyre_planner.when.wall import DAY, MINUTE

MOST_ALERTS = 5
LONGEST_LEAD_MIN = 366 * DAY // MINUTE

_NOUN = "(?:reminder|alert|alarm|warning|notification|notice|heads[- ]up)s?"
_CUE = re.compile(rf"before|ahead|prior|earl|advance| {_NOUN}", re.IGNORECASE)
_ASKS = re.compile(
    r"\b(?:(?:and|but|also|please|with) ){0,3}"
    r"(?:(?:remind|alert|warn|notify|ping|nudge)(?: me| us)?|tell me|let me know"
    rf"|(?:(?:set|add|give me|send me) )?(?:an? )?{_NOUN}(?: for)?)"
    r"(?: again| (?:about|of) it)?:? ",
    re.IGNORECASE,
)
_WITH = re.compile(r"\bwith (?:an? (?=\w+[- ]\w+ \w))?", re.IGNORECASE)
_WARNING = re.compile(rf"'? {_NOUN}\b", re.IGNORECASE)
_UNREADABLE = re.compile(r"(?:\S+ ){1,4}(?:before|beforehand|in advance)\W*$", re.IGNORECASE)
_LINKS = words(", and again then + also")
# After a clause in mid phrase, any other word is what it comes before: "10 minutes before dinner".
_MAY_FOLLOW = CONNECTORS | words("every please thanks p due")
_LONGEST_CLAUSE = 40


class Alerted(Struct, frozen=True):
    text: str
    """Without the clause."""
    leads_min: tuple[int, ...] = ()
    """Largest first. 0 is "at the time"."""


class _Leads(Struct, frozen=True):
    """A list of lead times in a text."""

    spans: list[Span]
    start: int
    end: int
    """Offsets in the text."""
    says_before: bool


def split_alerts(text: str) -> Alerted:
    if not _CUE.search(text):
        return Alerted(text)
    reader = _Reader(text)
    for asks in _ASKS.finditer(text):
        leads = reader.leads_at(asks.end())
        opens = _is_just_an_intent(text[: asks.end()])
        if leads and leads.says_before:
            if found := _opening(text, leads) if opens else _later(text, asks.start(), leads):
                return found
        elif not opens and reader.has_token_at(asks.end()) and _UNREADABLE.match(text, asks.end()):
            raise ambiguous(
                f"{quoted(text[asks.end() :])} does not say how long before. "
                'Try "remind me 2 hours before".'
            )
    for opener in _WITH.finditer(text):
        leads = reader.leads_at(opener.end())
        if leads and (warning := _WARNING.match(text, leads.end)):
            return _without(text, opener.start(), warning.end(), leads)
    return _closing(text, reader) or Alerted(text)


def lead_in(text: str) -> int | None:
    """Minutes, if the text is one lead time and nothing else."""
    tokens = tokens_of(text.rstrip("."))
    for symbol, end, span in ENGLISH.chart(tokens, ())[0]:
        if symbol == "ONE_LEAD" and end == len(tokens):
            return _minutes(span)
    return None


def _is_just_an_intent(text: str) -> bool:
    intent = opening_intent(text.rstrip(": "), None)
    return intent is not None and not intent.body


def _opening(text: str, leads: _Leads) -> Alerted | None:
    """In "remind me an hour before my 3pm class", the rest is what the alerts come before."""
    rest, said = text[leads.end :].lstrip(" ,:"), text[leads.start :]
    if not rest:
        return None
    tokens = tokens_of(said)
    first = candidates_in(said, tokens, "reminder")[:1]
    if len(leads.spans) == 1 and first and tokens[first[0].end - 1].end > leads.end - leads.start:
        # "A week before 5 may" is simply a day. Only a repeat cannot be counted back like that.
        is_days = not leads.spans[0].ms
        if not (is_days and segment(rest, "reminder").meaning.repeats):
            return None
    tokens = tokens_of(rest)
    time_first = any(found.start == 0 for found in candidates_in(rest, tokens, "reminder"))
    link = "" if time_first or tokens[0].key in CONNECTORS else "about "
    return Alerted(f"{text[: leads.start]}{link}{rest}", _checked(text, leads))


def _later(text: str, start: int, leads: _Leads) -> Alerted | None:
    following = tokens_of(text[leads.end : leads.end + 20])[:1]
    if following and following[0].shape != "sign" and following[0].key not in _MAY_FOLLOW:
        return None
    return _without(text, start, leads.end, leads)


def _closing(text: str, reader: "_Reader") -> Alerted | None:
    """Lead times that end the phrase, straight after its time: "friday 2pm, 1 hour before"."""
    tokens = reader.tokens
    if not text.rstrip(" .)").lower().endswith(("before", "beforehand", "advance")):
        return None
    for found in candidates_in(text, tokens, "reminder"):
        is_time = found.confidence is not Confidence.LOOSE and found.clock
        following = [token for token in tokens[found.end : found.end + 2] if token.shape != "sign"]
        leads = reader.leads_at(following[0].start) if is_time and following else None
        if leads and leads.says_before and not text[leads.end :].strip(" .)"):
            return _without(text, leads.start, leads.end, leads)
    return None


def _without(text: str, start: int, end: int, leads: _Leads) -> Alerted:
    before, after = text[:start].rstrip(" ,;.-–—"), text[end:]
    if before.endswith("(") and after.startswith(")"):
        before, after = before[:-1].rstrip(), after[1:]
    return Alerted(f"{before}{after}".strip(" ,;"), _checked(text, leads))


def _checked(text: str, leads: _Leads) -> tuple[int, ...]:
    minutes = {_minutes(span) for span in leads.spans}
    fitting = [lead for lead in minutes if lead is not None and lead <= LONGEST_LEAD_MIN]
    if len(fitting) < len(minutes) or len(fitting) > MOST_ALERTS:
        raise ambiguous(
            f"{quoted(text[leads.start : leads.end])} cannot be alerts. "
            f"Give up to {MOST_ALERTS}, each in whole minutes and at most a year before."
        )
    return tuple(sorted(fitting, reverse=True))


def _minutes(span: Span) -> int | None:
    """A month is 30 days, and a year 365. None if it is no whole number of minutes."""
    years, months = divmod(span.months, 12)
    ms = round((365 * years + 30 * months + span.days) * DAY) + span.ms
    return None if ms % MINUTE or span.workdays else ms // MINUTE


class _Reader:
    """Reads lists of lead times from one text's chart."""

    def __init__(self, text: str) -> None:
        self.tokens = tokens_of(text)
        self._indexes = {token.start: index for index, token in enumerate(self.tokens)}
        self._chart = ENGLISH.chart(self.tokens, ())

    def has_token_at(self, offset: int) -> bool:
        """False inside quotes."""
        return offset in self._indexes

    def leads_at(self, offset: int) -> _Leads | None:
        """The list that starts at an offset: "2 days, 10 and 5 minutes before and at the time"."""
        if not self.has_token_at(offset):
            return None
        index = self._indexes[offset]
        spans: list[Span] = []
        counts: list[int] = []
        end, says_before, stop = index, False, min(len(self.tokens), index + _LONGEST_CLAUSE)
        while index < stop:
            if lead := max(self._leads(index), key=lambda lead: lead[0], default=None):
                index, span = lead
                unit = UNITS.get(self.tokens[index - 1].key, "minute")
                spans += [*(span_of((Term(count, unit),)) for count in counts), span]
                counts.clear()
                earlier = max(self._ends("EARLIER", index), default=None)
                says_before = says_before or earlier is not None
                end = index = earlier or index
            elif number := next((e for e in self._chart[index] if e[0] == "NUMBER"), None):
                _, index, count = number
                counts.append(count)
            else:
                break
            if index == stop or self.tokens[index].key not in _LINKS:
                break
            while index < stop and self.tokens[index].key in _LINKS:
                index += 1
        return _Leads(spans, offset, self.tokens[end - 1].end, says_before) if spans else None

    def _leads(self, start: int) -> Iterator[tuple[int, Span]]:
        """Each with its end. An "and" or a comma parts two leads, except in "and a half"."""
        for symbol, end, span in self._chart[start]:
            if symbol in ("LEAD", "ON_TIME"):
                keys = {token.key for token in self.tokens[start:end]}
                if keys.isdisjoint(("and", ",")) or not keys.isdisjoint(FRACTIONS):
                    yield end, span

    def _ends(self, symbol: str, start: int) -> Iterator[int]:
        return (end for found, end, _ in self._chart[start] if found == symbol)
