"""A small bottom-up parser: it finds every stretch of tokens that some rule matches.

A pattern is a row of elements. "at|by" is one of those words; "CLOCK" is whatever another rule, or
a token, gives under that symbol; a closing "?" makes either optional; "END" is the text's end. A
rule's function is given the value of each symbol but END and the synonyms, None for one left out,
and may return None to refuse the match.

Time is linear in the tokens as long as no rule can match without bound, so a rule that refers to
itself must refuse at some length.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any, TypeAlias, TypeVar

from vyre_planner.parser.ast import Confidence
from vyre_planner.parser.tokens import FIGURES, Token

Symbol: TypeAlias = str | Confidence
# What was found, the index of the token after it, and its value. A word's value is None.
Edge: TypeAlias = tuple[Symbol, int, Any]
Build = TypeVar("Build", bound=Callable[..., Any])

_WORD = object()


class _Node:
    """A node in the trie of all patterns."""

    __slots__ = ("complete", "next")

    def __init__(self) -> None:
        self.next: dict[Symbol, _Node] = {}
        # The patterns that end here: each one's symbol, its rule, and the values that it left out.
        self.complete: list[tuple[Symbol, Callable[..., Any], tuple[int, ...]]] = []


class Grammar:
    def __init__(self, symbols: Mapping[str, Mapping[str, object]]) -> None:
        self._root = _Node()
        self._lexicon: dict[str, list[tuple[str, Any]]] = defaultdict(list)
        for symbol, values in symbols.items():
            for word, value in values.items():
                self._lexicon[word].append((symbol, value))

    def rule(self, symbol: Symbol, *patterns: str) -> Callable[[Build], Build]:
        def add(build: Build) -> Build:
            for pattern in patterns:
                self._add(symbol, pattern.split(), build)
            return build

        return add

    def alias(self, symbol: Symbol, *patterns: str) -> None:
        """Patterns that mean just what the one symbol in them means."""
        self.rule(symbol, *patterns)(lambda value: value)

    def constant(self, symbol: Symbol, value: object, *patterns: str) -> None:
        """Patterns that always mean the same."""
        self.rule(symbol, *patterns)(lambda *_: value)

    def synonyms(self, symbol: str, *patterns: str) -> None:
        """Patterns that stand for one word of other patterns, and like a word have no value."""
        self.constant(symbol, _WORD, *patterns)

    def _add(self, symbol: Symbol, elements: list[str], build: Callable[..., Any]) -> None:
        valued = [index for index, element in enumerate(elements) if element[0].isupper()]
        for steps in product(*map(self._choices, elements)):
            node = self._root
            for step in filter(None, steps):
                node = node.next.get(step) or node.next.setdefault(step, _Node())
            gaps = tuple(position for position, index in enumerate(valued) if not steps[index])
            node.complete.append((symbol, build, gaps))

    def _choices(self, element: str) -> list[str]:
        name = element.removesuffix("?")
        skip = [""] if name != element else []
        if name[0].isupper():
            return name.split("|") + skip
        for word in name.split("|"):
            if (name, None) not in self._lexicon[word]:
                self._lexicon[word].append((name, None))
        return [name, *skip]

    def chart(self, tokens: list[Token], seeds: Iterable[tuple[int, Edge]]) -> list[list[Edge]]:
        """For each token, all that starts there. `seeds` are edges found by other means."""
        chart: list[list[Edge]] = [[] for _ in tokens]
        chart.append([("END", len(tokens), None)])
        for index, edge in seeds:
            chart[index].append(edge)
        openings = self._root.next
        for index in range(len(tokens) - 1, -1, -1):
            token, edges = tokens[index], chart[index]
            figure = FIGURES.get(token.shape)
            for name, value in self._lexicon.get(token.key, ()):
                edges.append((name, index + 1, value))
            for name, value in figure(token.key) if figure else ():
                edges.append((name, index + 1, value))
            # The list grows as it is read, since what a rule finds may open another rule.
            for symbol, end, value in edges:
                if symbol in openings:
                    _follow(openings[symbol], end, () if value is None else (value,), chart, edges)
        return chart


def _follow(
    node: _Node, at: int, values: tuple[Any, ...], chart: list[list[Edge]], found: list[Edge]
) -> None:
    for symbol, build, gaps in node.complete:
        given = values
        for gap in gaps:
            given = (*given[:gap], None, *given[gap:])
        built = build(*given)
        if built is not None:
            found.append((symbol, at, None if built is _WORD else built))
    if onward := node.next:
        for symbol, end, value in chart[at]:
            if symbol in onward:
                more = values if value is None else (*values, value)
                _follow(onward[symbol], end, more, chart, found)
