"""A text, split into its time and its title. Every word goes to one or the other.

Each candidate gets a verdict from its context. Then, strongest first, their meanings are merged
into one. A candidate that does not fit what the stronger ones said goes back to the title.
"""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from vyre_planner.errors import quoted
from vyre_planner.parser.ast import (
    CIRCUMSTANCE,
    NOTHING,
    Confidence,
    Dates,
    Every,
    Meaning,
    Span,
    Unresolved,
    Vague,
    Weekdays,
    ambiguous,
)
from vyre_planner.parser.candidates import Candidate, candidates_in
from vyre_planner.parser.en import wordlists
from vyre_planner.parser.en.capitals import Capitals, capitals_of
from vyre_planner.parser.en.disambiguate import Context, Verdict, verdict_on
from vyre_planner.parser.en.lexicon import DAYPARTS
from vyre_planner.parser.tokens import Token, tokens_of
from vyre_planner.when.wall import DAY, HOUR, MINUTE

_GLUE = frozenset(",-.:;")
_ROUGH_MS = {"minute": MINUTE, "hour": HOUR, "week": 7 * DAY, "month": 28 * DAY, "year": 365 * DAY}


class Judged(Struct, frozen=True):
    """A candidate, its verdict, and where it stands among the others."""

    candidate: Candidate
    verdict: Verdict
    run: int
    """Shared by candidates that stand side by side, as those of "tomorrow at 5" do."""
    opens: bool
    follows: bool
    """Both as in `Context`."""
    closes_time: bool
    """Later times are the title's: "tomorrow that the party is at 7", "at 5 to cancel friday"."""
    capitals: Capitals

    @property
    def meaning(self) -> Meaning:
        return self.candidate.meaning


class Segments(Struct, frozen=True):
    text: str
    tokens: list[Token]
    meaning: Meaning
    time: list[Judged]
    """The candidates that the meaning is made of, in the order that they were said."""
    rejected: list[Judged]

    @property
    def said(self) -> str:
        return " ".join(map(self.words_of, self.time))

    def words_of(self, judged: Judged) -> str:
        candidate = judged.candidate
        return self.text[candidate.first.start : self.tokens[candidate.end - 1].end]

    def title_tokens(self) -> dict[int, Token]:
        """The tokens that are not time, by their index."""
        title = dict(enumerate(self.tokens))
        for judged in self.time:
            for index in range(judged.candidate.start, judged.candidate.end):
                del title[index]
        return title

    def pieces(self) -> list[str]:
        """The text around the time."""
        pieces, since = [], 0
        for judged in self.time:
            pieces.append(self.text[since : judged.candidate.first.start])
            since = self.tokens[judged.candidate.end - 1].end
        return [*pieces, self.text[since:]]


def segment(text: str, kind: str) -> Segments:
    tokens = tokens_of(text)
    verdicts = _judge_all(candidates_in(text, tokens, kind), tokens, kind)
    if len(verdicts) == 1 and verdicts[0].verdict <= Verdict.LIKELY:
        return Segments(text, tokens, _as_titled(verdicts[0].meaning, tokens), verdicts, [])
    if not verdicts:
        return Segments(text, tokens, NOTHING, [], [])
    unread = Segments(text, tokens, NOTHING, [], [])
    meaning, taken = _merge(verdicts, kind, unread.words_of)
    starts = {judged.candidate.start for judged in taken}
    time = [judged for judged in verdicts if judged.candidate.start in starts]
    rejected = [judged for judged in verdicts if judged.candidate.start not in starts]
    if kind in ("reminder", "alarm") and names_an_occasion(tokens, time):
        meaning = _with_occasion(meaning, rejected, tokens)
    return Segments(text, tokens, _as_titled(meaning, tokens), time, rejected)


def _as_titled(said: Meaning, tokens: list[Token]) -> Meaning:
    """With the part of the day that the title gives: "dinner on saturday at 7" is not at 07:00."""
    if tokens[0].key not in wordlists.EVENING_MEALS or said.daypart:
        return said
    clock = said.clocks[0] if isinstance(said.clocks, tuple) and len(said.clocks) == 1 else None
    is_open = clock and not clock.half and 7 <= clock.hour <= 11
    return replace(said, daypart=DAYPARTS["evening"]) if is_open else said


def names_an_occasion(tokens: list[Token], time: list[Judged]) -> bool:
    """Whether the words open with something that has a time of its own: "about my meeting"."""
    return tokens[0].key in ("about", "of", "for") and not (time and time[0].opens)


def as_day_range(said: Meaning) -> Meaning:
    """To an event, "friday to sunday" and no more is one stretch of days, and not a repeat."""
    day = said.day
    if isinstance(day, Weekdays) and day.is_range and replace(said, all_day=None) == Meaning(day):
        return Meaning(Weekdays(day.days[:1]), last_day=Weekdays(day.days[-1:]))
    return said


def _with_occasion(said: Meaning, rejected: list[Judged], tokens: list[Token]) -> Meaning:
    """With no clock of its own, "about my 3pm meeting tomorrow" rings at the meeting's."""
    if said.clocks or said.offset or said.stamp:
        return said
    whole: Meaning | None = said
    for judged in rejected:
        candidate = judged.candidate
        # "At 10" may begin an address.
        named = candidate.confidence is Confidence.NAME and candidate.first.key != "at"
        if whole and (named or candidate.confidence in (Confidence.IDIOM, Confidence.PLAIN)):
            whole = whole.plus(candidate.meaning)
    return whole if whole and isinstance(whole.clocks, tuple) else said


def _judge_all(candidates: list[Candidate], tokens: list[Token], kind: str) -> list[Judged]:
    verdicts: list[Judged] = []
    last: Judged | None = None
    verb, capitals = _verb_of(tokens), capitals_of(candidates, tokens)
    for index, candidate in enumerate(candidates):
        touches = _only_glue(tokens, last.candidate.end if last else 0, candidate.start)
        follows = touches and last is not None and last.verdict <= Verdict.SUPPLEMENT
        opens = touches and (last is None or (follows and last.opens))
        later = candidates[index + 1] if index + 1 < len(candidates) else None
        stop = later.start if later else len(tokens)
        joined = _only_glue(tokens, candidate.end, stop)
        before = "" if opens or follows else _word_before(candidate, tokens, last)
        after = [] if joined else tokens[candidate.end : min(stop, candidate.end + 3)]
        if joined and later and not (opens or follows) and _is_day_and_daypart(candidate, later):
            # Both may describe the word after them: "book friday night dinner".
            beyond = candidates[index + 2].start if index + 2 < len(candidates) else len(tokens)
            after = tokens[later.end : min(beyond, later.end + 3)]
        next_candidate = later if joined else None
        context = Context(
            kind, opens, follows, before, after, verb, next_candidate, capitals[index]
        )
        verdict = verdict_on(candidate, context)
        same_run = opens or (follows and candidate.confidence is not Confidence.ASIDE)
        run = last.run if last and same_run else index
        closes_time = opens and not joined and _has_its_own_time(after)
        last = Judged(candidate, verdict, run, opens, follows, closes_time, capitals[index])
        verdicts.append(last)
        if opens and after and verdict < Verdict.TITLE:
            verb = _verb_of(after)
    return verdicts


def _is_day_and_daypart(first: Candidate, second: Candidate) -> bool:
    is_day = first.confidence is Confidence.NAME and first.meaning.day
    return bool(is_day and second.confidence is Confidence.LOOSE and second.meaning.daypart)


def _verb_of(title: list[Token]) -> str:
    return next((token.key for token in title[:2] if token.key not in wordlists.CONNECTORS), "")


def _has_its_own_time(words: list[Token]) -> bool:
    keys = [word.key for word in words]
    return keys[0] == "that" or not wordlists.ARRANGING_VERBS.isdisjoint(keys[:2])


def _only_glue(tokens: list[Token], start: int, end: int) -> bool:
    return start == end or all(token.key in _GLUE for token in tokens[start:end])


def _go_together(first: Candidate, second: Candidate) -> bool:
    """Whether they are a day and its time of day."""
    one, other = first.meaning, second.meaning
    day_and_clock = (one.day and (other.clocks or other.daypart)) or (one.clocks and other.day)
    return (
        bool(day_and_clock)
        and first.confidence is not Confidence.LOOSE
        and second.confidence is not Confidence.PLAIN
    )


def _word_before(candidate: Candidate, tokens: list[Token], last: Judged | None) -> str:
    if last and last.candidate.end == candidate.start and _go_together(last.candidate, candidate):
        # "My friday 3:30 class": what is named after one time may be named after two.
        start = last.candidate.start
        if last.verdict is Verdict.TITLE and start and tokens[start - 1].key in wordlists.TOPICS:
            return tokens[start - 1].key
    word = tokens[candidate.start - 1].key
    # The "to" of "remind me to" is not the title's.
    return "" if word in wordlists.CONNECTORS and candidate.start == 1 else word


def _merge(
    verdicts: list[Judged], kind: str, words_of: Callable[[Judged], str]
) -> tuple[Meaning, list[Judged]]:
    """One meaning, and the candidates that went into it."""
    contenders = [judged for judged in verdicts if judged.verdict < Verdict.TITLE]
    if contenders and contenders[0].opens and not contenders[-1].opens:
        contenders = _after_opening(contenders, kind)
    total, taken = NOTHING, list[Judged]()
    for judged in sorted(contenders, key=lambda judged: judged.verdict):
        meaning = _contribution(judged, total, contenders, kind)
        both = meaning and _combined(total, meaning, judged.follows or judged.opens or not taken)
        if both is None:
            if meaning and judged.verdict <= Verdict.LIKELY:
                _refuse_a_tie(judged, taken, words_of)
        elif judged.verdict is Verdict.DOUBT:
            raise Unresolved(
                "could be a time or part of the title. "
                "Put the time first or last, or put the title in quotes."
            ).about(words_of(judged))
        else:
            total = both
            taken.append(judged)
    return total, taken


def _refuse_a_tie(loser: Judged, taken: list[Judged], words_of: Callable[[Judged], str]) -> None:
    for winner in taken:
        # The day of "every monday friday" is no title, though its verdict is the weaker.
        tied = winner.verdict == loser.verdict or (
            winner.run == loser.run and winner.meaning.repeats
        )
        if tied and _combined(winner.meaning, loser.meaning, loser.follows) is None:
            first, second = sorted((winner, loser), key=lambda judged: judged.candidate.start)
            raise ambiguous(
                f"{quoted(words_of(first))} and {quoted(words_of(second))} are two times. "
                "Give one, or put the title in quotes."
            )


def _after_opening(contenders: list[Judged], kind: str) -> list[Judged]:
    """A time said first stands. A later run may add to it, or else it is all title."""
    opening = [judged for judged in contenders if judged.opens]
    said = NOTHING
    for judged in opening:
        if judged.verdict <= Verdict.LIKELY:
            said = said.plus(judged.meaning) or said
    # A todo's or an event's title comes first, and may well open with "friday" or "end of year".
    named = kind in ("todo", "event") and all(c.verdict > Verdict.SURE for c in opening)
    if said is NOTHING or named:
        return contenders
    later = contenders[len(opening) :]
    if kind == "task" and (said.clocks or said.offset or said.repeats):
        return opening
    if opening[-1].closes_time:
        later = [c for c in later if c.meaning.repeats and not said.repeats]
    lost = {
        judged.run
        for judged in later
        if judged.verdict is Verdict.ASIDE
        or (judged.verdict is Verdict.SUPPLEMENT and judged.meaning.within)
        or (judged.verdict <= Verdict.LIKELY and _combined(said, judged.meaning, False) is None)
    }
    return opening + [judged for judged in later if judged.run not in lost]


def _combined(said: Meaning, more: Meaning, together: bool) -> Meaning | None:
    """Both, if they fit. Those that were not said side by side must fit beyond doubt."""
    if said is NOTHING:
        return more
    if said.repeats or more.repeats:
        said, more = _as_limits(said), _as_limits(more)
    both = said.plus(more)
    if both is None:
        return None
    is_instant = (both.stamp and not both.repeats) or (both.offset and both.offset.ms)
    if is_instant and both.clocks:
        return None
    if together:
        return both
    if (more.day and more.day == said.day) or (more.clocks and more.clocks == said.clocks):
        return None
    if both.offset and (
        both.day or both.within or both.repeats or (both.daypart and both.offset.ms)
    ):
        return None
    if (more.within and (said.day or said.repeats)) or _halves_differ(both):
        return None
    # A repeat has no use for a single day: "every evening, plan tomorrow".
    if said.repeats and more.day and not isinstance(more.day, Weekdays | Dates):
        return None
    return both


def _as_limits(meaning: Meaning) -> Meaning:
    """To a repeat, "from 5 to 9 may" is its start and its end."""
    if not meaning.last_day:
        return meaning
    return replace(meaning, day=None, last_day=None, start=meaning.day, until=meaning.last_day)


def _halves_differ(meaning: Meaning) -> bool:
    if not (meaning.daypart and isinstance(meaning.clocks, tuple)):
        return False
    clock = meaning.clocks[0]
    half = "pm" if clock.hour > 12 or clock.midnight else clock.half
    return half in ("am", "pm") and (half == "am") != (meaning.daypart.half == "am")


def _contribution(
    judged: Judged, said: Meaning, contenders: list[Judged], kind: str
) -> Meaning | None:
    """What a candidate has to add to the stronger ones, or None if it belongs to the title."""
    meaning = judged.meaning
    if judged.verdict is Verdict.ASIDE:
        others = [other for other in (contenders[0], contenders[-1]) if other.run != judged.run]
        return meaning if all(other.verdict > Verdict.ASIDE for other in others) else None
    if judged.verdict is Verdict.SUPPLEMENT:
        return _supplement(judged, said, kind)
    if judged.verdict is Verdict.DOUBT:
        day_is_known = (said.offset or said.repeats) and meaning.day
        return None if day_is_known or (kind == "todo" and meaning.daypart) else meaning
    return meaning


def _supplement(judged: Judged, said: Meaning, kind: str) -> Meaning | None:
    """What it adds to the time. With no other time, "for 20 minutes" or "until 5" is the time."""
    extra = judged.meaning
    alone = judged.opens and said is NOTHING and kind != "event"
    if extra.length:
        if alone and kind != "todo":
            return Meaning(offset=extra.length)
        return extra if kind == "event" or _outlasts(extra.length, said) else None
    if extra.end:
        if alone:
            return Meaning(clocks=(extra.end,))
        return extra if kind == "event" or _step_ms(said) < DAY else None
    if extra.until:
        if alone:
            return Meaning(day=extra.until)
        return extra if said.repeats or (kind == "event" and said.day) else None
    if extra.start:
        return extra if said.repeats or (judged.opens and not said.day) else None
    if extra.count:
        return extra if said.repeats and judged.follows else None
    if extra.skipped or extra.after_done:
        return extra if said.repeats else None
    if extra.all_day:
        return extra if kind == "event" else None
    if extra.zone:
        return extra if said.clocks else None
    if extra.day and extra.clocks and said.clocks and not (said.day or said.repeats):
        return replace(extra, clocks=None)
    if extra.day and (said.day or said.offset or said.repeats):
        return replace(extra, day=None) if extra.clocks and kind != "todo" else None
    if extra.clocks is CIRCUMSTANCE and not said.day:
        return None
    if extra.daypart:
        return None if said.clocks or kind == "event" else extra
    if (
        isinstance(extra.clocks, Vague)
        and not extra.day
        and (kind == "todo" or _step_ms(said) < DAY)
    ):
        return None
    return extra


def _step_ms(said: Meaning) -> float:
    """Roughly how far apart the rounds are."""
    if isinstance(said.every, Every):
        return _ROUGH_MS.get(said.every.unit, DAY) * said.every.interval
    return DAY if said.repeats else float("inf")


def _outlasts(length: Span, said: Meaning) -> bool:
    """Whether the length ends the repeat ("daily for 2 weeks") or is title ("for 20 minutes")."""
    days = 28 * length.months + length.days + length.workdays
    return days * DAY + length.ms > _step_ms(said)
