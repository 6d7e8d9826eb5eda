"""How long a timer runs. Here a length is the time, with or without "for"."""

from vyre_planner.parser.grammar import ENGLISH
from vyre_planner.parser.grammar.spans import stopwatch
from vyre_planner.parser.meaning import Span, Unplaced
from vyre_planner.parser.tokens import Token, begins_word, ends_word, tokens_of
from vyre_planner.when.wall import DAY

_LEADING = ("for", "of", "in", "after", "about", "around", "approximately", "+", "to")
_TRAILING = ("from now", "long")


def lengths_in(text: str) -> tuple[list[Span], list[str]]:
    """Each length in the text, and the text around them."""
    tokens = tokens_of(text)
    chart = ENGLISH.chart(tokens, ())
    spans, pieces, index, since = [], [], 0, 0
    while index < len(tokens):
        found = [
            (end, span)
            for symbol, end, value in chart[index]
            if (span := _as_span(symbol, value, tokens[index])) and ends_word(text, tokens[end - 1])
        ]
        if not found or not begins_word(text, tokens[index]):
            index += 1
            continue
        end, span = max(found, key=lambda found: found[0])
        while index and tokens[index - 1].key in _LEADING and tokens[index - 1].start >= since:
            index -= 1
        for words in _TRAILING:
            if [token.key for token in tokens[end : end + 2]][
                : len(words.split())
            ] == words.split():
                end += len(words.split())
        spans.append(span)
        pieces.append(text[since : tokens[index].start])
        index, since = end, tokens[end - 1].end
    return spans, [*pieces, text[since:]]


def _as_span(symbol: object, value: object, first: Token) -> Span | None:
    if symbol in ("SPAN", "TICKS") and isinstance(value, Span):
        return value
    # "1:30" could be minutes or hours, but "1:30:00" is plain.
    return stopwatch(value) if symbol == "COLON" and first.key.count(":") == 2 else None  # type: ignore[arg-type]


def length_ms(span: Span) -> int:
    if span.months or span.workdays:
        raise Unplaced('has no fixed length. Give days, hours or minutes, such as "30 days".')
    return span.days * DAY + span.ms
