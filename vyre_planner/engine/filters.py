"""Which items a list shows. Filters test an item's summary, which is small enough to index."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from sys import intern
from typing import NamedTuple

import msgspec

from vyre_planner.engine.views import shown_time
from vyre_planner.engine.working_set import NEVER
from vyre_planner.model.audience import audience_of
from vyre_planner.model.item import Item, Kind, State, day_ms
from vyre_planner.model.people import Keys
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import local_of

_ACCENTS = re.compile("[\u0300-\u036f]")
# Unicode has no way to take these apart into a letter and an accent.
_PLAIN_LETTERS = str.maketrans("øłđı’", "oldi'") | str.maketrans({"æ": "ae", "œ": "oe"})
_PUNCTUATION = ',;:!?."“”()'
_ONE_OFFS = (Kind.ALARM, Kind.TIMER, Kind.REMINDER)
_EXACT = ("parent", "project", "thread", "assignee", "source", "list_owner", "pinned", "kind")


def folded(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def words_of(search: str) -> list[str]:
    """The longest first, as it is likely to rule out the most."""
    words = {word.strip(_PUNCTUATION) or word for word in folded(search).split()}
    return sorted(words, key=len, reverse=True)


class Summary(msgspec.Struct, order=True, gc=False):
    """Summaries sort as lists do: by their first three fields."""

    time: int
    """`NEVER` if it has none. A date alone is its midnight in UTC."""
    created: int
    id: str
    kind: Kind
    state: State
    is_dated: bool
    """It has a date, and no time of day."""
    can_be_overdue: bool
    end: int | None
    done_at: int | None
    hidden_until: int | None
    priority: int
    pinned: bool
    list: str | None
    tags: tuple[str, ...]
    parent: str | None
    series: str | None
    project: str | None
    thread: str | None
    source: str
    assignee: str | None
    list_owner: str | None
    viewers: Keys
    has_rounds: bool
    words: str
    """Each folded word of its texts, once."""


def summary_of(item: Item, settings: Settings, now: int, *, with_words: bool = True) -> Summary:
    time = shown_time(item, settings, now)
    is_waiting = not (item.has_rounds or item.paused or item.snooze_until)
    return Summary(
        time=NEVER if time is None else time,
        created=item.stored.created,
        id=item.id,
        kind=item.kind,
        state=item.state,
        is_dated=item.at is None or item.all_day,
        can_be_overdue=item.kind is Kind.TODO or (item.kind in _ONE_OFFS and is_waiting),
        end=time + item.length_ms if item.kind is Kind.EVENT and time is not None else None,
        done_at=item.done_at,
        hidden_until=None if item.hidden_until is None else item.hidden_ms(settings.of(item).zone),
        priority=item.priority,
        pinned=item.pinned,
        list=item.list and intern(item.list),
        tags=tuple(map(intern, item.tags)),
        parent=item.parent,
        series=item.series,
        project=item.project,
        thread=item.thread,
        source=intern(item.source),
        assignee=item.assignee,
        list_owner=item.list and intern(item.list_owner or item.maker),
        viewers=audience_of(item).viewers,
        has_rounds=item.has_rounds,
        words=_words_in(item) if with_words else "",
    )


def _words_in(item: Item) -> str:
    tags = (f"#{tag}" for tag in item.tags)
    texts = (item.title, item.body, item.list, item.where, item.stored.account, *tags)
    return " ".join(dict.fromkeys(folded(" ".join(filter(None, texts))).split()))


class Bound(NamedTuple):
    """A limit on items' times. Those with only a date are compared by their midnight in UTC."""

    timed: int
    dated: int


Test = Callable[[Summary], bool]


class Filter(msgspec.Struct, frozen=True):
    state: str = "open"
    deleted: bool = False
    kind: Kind | None = None
    parent: str | None = None
    parents: frozenset[str] | None = None
    list: str | None = None
    project: str | None = None
    thread: str | None = None
    tag: str | None = None
    pinned: bool | None = None
    source: str | None = None
    assignee: str | None = None
    search: str | None = None
    overdue: bool = False
    due_before: Bound | None = None
    due_after: Bound | None = None
    priority: int = 0
    done_since: int | None = None
    series: str | None = None
    hidden: bool | None = None
    seen_by: Keys | None = None
    list_owner: str | None = None
    whole: bool = False
    """Leave out nothing that a list would: hidden todos, past events and connected calendars."""

    @property
    def hides_past_events(self) -> bool:
        asks_for_the_past = self.whole or self.search or self.due_before or self.due_after
        return self.kind is None and self.state == "open" and not asks_for_the_past

    def tests(self, settings: Settings, now: int) -> tuple[Test, ...]:
        """One for each condition, with those that tend to rule out the most first."""
        return (*self._text_tests(), *self._field_tests(), *self._time_tests(settings, now))

    def _text_tests(self) -> Iterator[Test]:
        yield from map(_has_word, words_of(self.search or ""))
        if name := (self.list or "").casefold():
            yield lambda one: one.list is not None and one.list.casefold() == name
        if tag := (self.tag or "").casefold():
            yield lambda one: bool(one.tags) and tag in map(str.casefold, one.tags)

    def _field_tests(self) -> Iterator[Test]:
        if (keys := self.seen_by) is not None:
            yield lambda one: not keys.isdisjoint(one.viewers)
        if (parents := self.parents) is not None:
            yield lambda one: one.parent in parents
        if series := self.series:
            yield lambda one: series in (one.series, one.id)
        if priority := self.priority:
            yield lambda one: one.priority >= priority
        for name in _EXACT:
            if (value := getattr(self, name)) is not None:
                yield _has_value(name, value)

    def _time_tests(self, settings: Settings, now: int) -> Iterator[Test]:
        if (since := self.done_since) is not None:
            yield lambda one: one.done_at is not None and one.done_at >= since
        if self.due_before:
            yield _is_before(self.due_before)
        if after := self.due_after:
            yield lambda one: (after.dated if one.is_dated else after.timed) < one.time < NEVER
        if self.overdue:
            yield _is_before(Bound(now, day_ms(local_of(now, settings.zone).date())))
            yield lambda one: one.can_be_overdue and one.state is State.OPEN
        looks_everywhere = self.whole or self.search or self.parent or self.series or self.deleted
        if self.hidden:
            yield lambda one: one.hidden_until is not None and one.hidden_until > now
        elif self.hidden is False or (self.state == "open" and not looks_everywhere):
            yield lambda one: one.hidden_until is None or one.hidden_until <= now
        if self.hides_past_events:
            yield lambda one: one.end is None or one.end >= now
        if self.state != "all":
            yield _has_value("state", self.state)


def _has_word(word: str) -> Test:
    return lambda one: word in one.words


def _has_value(name: str, value: object) -> Test:
    read = attrgetter(name)
    return lambda one: bool(read(one) == value)


def _is_before(bound: Bound) -> Test:
    timed, dated = bound
    return lambda one: one.time < (dated if one.is_dated else timed)


def passing(summaries: Iterable[Summary], tests: Iterable[Test]) -> Iterator[Summary]:
    found = iter(summaries)
    for test in tests:
        found = filter(test, found)
    return found
