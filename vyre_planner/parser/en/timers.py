"""How long a timer runs. Here a length is the time, with or without "for"."""

from msgspec import Struct

from vyre_planner.parser.ast import Confidence, Span, Unresolved
from vyre_planner.parser.chart import Edge
from vyre_planner.parser.en.ambiguity import is_amount
from vyre_planner.parser.en.grammar import ENGLISH
from vyre_planner.parser.en.grammar.spans import stopwatch
from vyre_planner.parser.en.lexicon import UNITS, words
from vyre_planner.parser.en.wordlists import LABELS
from vyre_planner.parser.resolve.moment import TOO_FAR, Present, in_named_zone, resolve
from vyre_planner.parser.segment import segment
from vyre_planner.parser.tokens import Token, begins_word, ends_word, tokens_of
from vyre_planner.when.wall import DAY, MAX_MS

_BEFORE_A_LENGTH = words("a an for of in after about around exactly another + to")
_LINKS = words("a an and or to , - /")
_TRY = 'Try "timer 10 min".'


class Lengths(Struct, frozen=True):
    spans: list[Span]
    pieces: list[str]
    """The text around them."""
    has_stray_amount: bool
    """Whether an amount was left over beside one: "5 to 10 minutes"."""


def timer_of(text: str, now: Present) -> tuple[int, list[str]]:
    """Its length in ms, and the text around that."""
    found = lengths_in(text)
    duration_ms, pieces = _run_for(found) if found.spans else _run_until(text, now)
    if duration_ms <= 0:
        raise Unresolved(f"is no time at all. {_TRY}")
    if now.ms + duration_ms > MAX_MS:
        raise Unresolved(TOO_FAR)
    return duration_ms, pieces


def length_ms(span: Span) -> int:
    if span.months or span.workdays:
        raise Unresolved('has no fixed length. Give days, hours or minutes, such as "30 days".')
    return span.days * DAY + span.ms


def _run_for(found: Lengths) -> tuple[int, list[str]]:
    if len(found.spans) > 1 or found.has_stray_amount:
        raise Unresolved(f"is not one length. {_TRY}")
    if label := " ".join(found.pieces).strip():
        rest = segment(label, "reminder")
        timed = any(
            judged.candidate.confidence in (Confidence.FIRM, Confidence.PLAIN)
            for judged in rest.time
        )
        if timed or rest.tokens[-1].key == "every" or rest.tokens[0].key == "every":
            raise Unresolved(
                f"gives a timer more than a length: it starts now, and runs once. {_TRY}"
            )
    return length_ms(found.spans[0]), found.pieces


def _run_until(text: str, now: Present) -> tuple[int, list[str]]:
    segments = segment(text, "reminder")
    meaning = segments.meaning
    clocks = meaning.clocks if isinstance(meaning.clocks, tuple) else ()
    if not clocks or clocks[0].half not in ("am", "pm") or meaning.repeats:
        raise Unresolved(f"has no length with a unit. {_TRY}")
    end = resolve(meaning, in_named_zone(meaning, now))
    return (end.at_ms or now.ms) - now.ms, segments.pieces()


def lengths_in(text: str) -> Lengths:
    tokens = tokens_of(text)
    chart = ENGLISH.chart(tokens, ())
    spans, pieces, has_stray_amount, index, since = [], [], False, 0, 0
    while index < len(tokens):
        end, span = _longest(text, tokens, index, chart[index])
        if span is not None:
            has_stray_amount = has_stray_amount or _has_stray_amount(
                tokens[max(since, index - 4) : index], tokens[end : end + 4]
            )
            while index > since and tokens[index - 1].key in _BEFORE_A_LENGTH:
                index -= 1
            spans.append(span)
            pieces.append(text[tokens[since - 1].end if since else 0 : tokens[index].start])
            since = end
        index = end
    return Lengths(
        spans, [*pieces, text[tokens[since - 1].end if since else 0 :]], has_stray_amount
    )


def _longest(
    text: str, tokens: list[Token], start: int, edges: list[Edge]
) -> tuple[int, Span | None]:
    best: tuple[int, Span | None] = (start + 1, None)
    for symbol, end, value in edges:
        # "1:30" could be minutes or hours, but "1:30:00" is plain.
        if symbol == "COLON" and tokens[start].key.count(":") == 2:
            value = stopwatch(value)
        elif symbol not in ("SPAN", "TICKS", "AHEAD"):
            continue
        if value and end >= best[0] and ends_word(text, tokens[end - 1]):
            best = (end, value)
    return best if begins_word(text, tokens[start]) else (start + 1, None)


def _has_stray_amount(before: list[Token], after: list[Token]) -> bool:
    if len(before) == 1 and before[0].key == "-":
        return True
    earlier = [token for token in before if token.key not in _LINKS]
    later = [token for token in after if token.key not in _LINKS]
    labelled = len(earlier) > 1 and earlier[-2].key in LABELS
    if earlier and (is_amount(earlier[-1]) or earlier[-1].key in UNITS) and not labelled:
        return True
    return len(later) == 1 and is_amount(later[0])
