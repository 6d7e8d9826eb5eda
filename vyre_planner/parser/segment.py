"""A text, split into its time and its title. Every word goes to one or the other."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from vyre_planner.errors import quoted
from vyre_planner.parser.ast import (
    CIRCUMSTANCE,
    NOTHING,
    Dates,
    Every,
    Grip,
    Meaning,
    Span,
    Unplaced,
    Vague,
    Weekdays,
    ambiguous,
)
from vyre_planner.parser.candidates import Part, parts_of
from vyre_planner.parser.en import wordlists
from vyre_planner.parser.en.disambiguate import CONNECTORS, Claim, Setting, claim_of
from vyre_planner.parser.tokens import Token, tokens_of
from vyre_planner.when.wall import DAY, HOUR, MINUTE

_GLUE = frozenset(",-.:;")
_ROUGH_MS = {"minute": MINUTE, "hour": HOUR, "week": 7 * DAY, "month": 28 * DAY, "year": 365 * DAY}


class Claimed(Struct, frozen=True):
    part: Part
    claim: Claim
    run: int
    """The same for parts that were said in one breath."""
    opens: bool
    follows: bool
    seals: bool
    """Later times are the title's: "tomorrow that the party is at 7", "at 5 to cancel friday"."""


class Scan(Struct, frozen=True):
    text: str
    tokens: list[Token]
    meaning: Meaning
    time: list[Claimed]
    """The parts that the meaning is made of, in the order that they were said."""
    passed_over: list[Claimed]

    @property
    def said(self) -> str:
        return " ".join(map(self.words_of, self.time))

    def words_of(self, claimed: Claimed) -> str:
        return self.text[
            self.tokens[claimed.part.start].start : self.tokens[claimed.part.end - 1].end
        ]

    def title_tokens(self) -> dict[int, Token]:
        """The tokens that are not time, by their index."""
        title = dict(enumerate(self.tokens))
        for claimed in self.time:
            for index in range(claimed.part.start, claimed.part.end):
                del title[index]
        return title

    def pieces(self) -> list[str]:
        """The text around the time."""
        pieces, since = [], 0
        for claimed in self.time:
            pieces.append(self.text[since : self.tokens[claimed.part.start].start])
            since = self.tokens[claimed.part.end - 1].end
        return [*pieces, self.text[since:]]


def scan(text: str, kind: str) -> Scan:
    tokens = tokens_of(text)
    claims = _claims(parts_of(text, tokens, kind), tokens, kind)
    if len(claims) == 1 and claims[0].claim <= Claim.LIKELY:
        return Scan(text, tokens, claims[0].part.meaning, claims, [])
    if not claims:
        return Scan(text, tokens, NOTHING, [], [])
    unread = Scan(text, tokens, NOTHING, [], [])
    meaning, taken = merge(claims, kind, unread.words_of)
    starts = {claimed.part.start for claimed in taken}
    time = [claimed for claimed in claims if claimed.part.start in starts]
    passed_over = [claimed for claimed in claims if claimed.part.start not in starts]
    if kind in ("reminder", "alarm") and names_an_occasion(tokens, time):
        meaning = _with_occasion(meaning, passed_over, tokens)
    return Scan(text, tokens, meaning, time, passed_over)


def names_an_occasion(tokens: list[Token], time: list[Claimed]) -> bool:
    """Whether the words open with something that has a time of its own: "about my meeting"."""
    return tokens[0].key in ("about", "of", "for") and not (time and time[0].opens)


def _with_occasion(said: Meaning, passed_over: list[Claimed], tokens: list[Token]) -> Meaning:
    """ "About my 3pm meeting tomorrow" has no other clock, so it rings at that one."""
    if said.clocks or said.offset or said.stamp:
        return said
    whole: Meaning | None = said
    for claimed in passed_over:
        part = claimed.part
        # "At 10" may begin an address.
        named = part.grip is Grip.NAME and tokens[part.start].key != "at"
        if whole and (named or part.grip in (Grip.IDIOM, Grip.PLAIN)):
            whole = whole.plus(part.meaning)
    return whole if whole and isinstance(whole.clocks, tuple) else said


def _claims(parts: list[Part], tokens: list[Token], kind: str) -> list[Claimed]:
    claims: list[Claimed] = []
    last: Claimed | None = None
    verb = _verb_of(tokens)
    for index, part in enumerate(parts):
        touches = _only_glue(tokens, last.part.end if last else 0, part.start)
        follows = touches and last is not None and last.claim <= Claim.HINT
        opens = touches and (last is None or (follows and last.opens))
        later = parts[index + 1] if index + 1 < len(parts) else None
        stop = later.start if later else len(tokens)
        joined = _only_glue(tokens, part.end, stop)
        before = "" if opens or follows else _word_before(part, tokens, last)
        after = [] if joined else tokens[part.end : min(stop, part.end + 3)]
        setting = Setting(kind, opens, follows, before, after, verb, later if joined else None)
        claim = claim_of(part, tokens[part.start], setting)
        breath = opens or (follows and part.grip is not Grip.ASIDE)
        run = last.run if last and breath else index
        sealed = opens and not joined and _has_its_own_time(after)
        last = Claimed(part, claim, run, opens, follows, sealed)
        claims.append(last)
        if opens and after and claim < Claim.TITLE:
            verb = _verb_of(after)
    return claims


def _verb_of(title: list[Token]) -> str:
    return next((token.key for token in title[:2] if token.key not in CONNECTORS), "")


def _has_its_own_time(words: list[Token]) -> bool:
    keys = [word.key for word in words]
    return keys[0] == "that" or not wordlists.ARRANGING_VERBS.isdisjoint(keys[:2])


def _only_glue(tokens: list[Token], start: int, end: int) -> bool:
    return start == end or all(token.key in _GLUE for token in tokens[start:end])


def _go_together(first: Part, second: Part) -> bool:
    one, other = first.meaning, second.meaning
    day_and_clock = (one.day and (other.clocks or other.daypart)) or (one.clocks and other.day)
    return bool(day_and_clock) and first.grip is not Grip.LOOSE and second.grip is not Grip.PLAIN


def _word_before(part: Part, tokens: list[Token], last: Claimed | None) -> str:
    if last and last.part.end == part.start and _go_together(last.part, part):
        # "My friday 3:30 class": what is named after one time may be named after two.
        start = last.part.start
        if last.claim is Claim.TITLE and start and tokens[start - 1].key in wordlists.TOPICS:
            return tokens[start - 1].key
    word = tokens[part.start - 1].key
    # The "to" of "remind me to" is not the title's.
    return "" if word in CONNECTORS and part.start == 1 else word


def merge(
    claims: list[Claimed], kind: str, words_of: Callable[[Claimed], str]
) -> tuple[Meaning, list[Claimed]]:
    live = [claimed for claimed in claims if claimed.claim < Claim.TITLE]
    if live and live[0].opens and not live[-1].opens:
        live = _after_opening(live, kind)
    total, taken = NOTHING, list[Claimed]()
    for claimed in sorted(live, key=lambda claimed: claimed.claim):
        meaning = _offered(claimed, total, live, kind)
        both = meaning and _sum(total, meaning, claimed.follows or claimed.opens or not taken)
        if both is None:
            if meaning and claimed.claim <= Claim.LIKELY:
                _refuse_a_tie(claimed, taken, words_of)
        elif claimed.claim is Claim.DOUBT:
            raise Unplaced(
                "could be a time or part of the title. "
                "Put the time first or last, or put the title in quotes."
            ).about(words_of(claimed))
        else:
            total = both
            taken.append(claimed)
    return total, taken


def _refuse_a_tie(loser: Claimed, taken: list[Claimed], words_of: Callable[[Claimed], str]) -> None:
    for holder in taken:
        # The day of "every monday friday" is no title, though its claim is the weaker.
        tied = holder.claim == loser.claim or (
            holder.run == loser.run and holder.part.meaning.repeats
        )
        if tied and _sum(holder.part.meaning, loser.part.meaning, loser.follows) is None:
            first, second = sorted((holder, loser), key=lambda claimed: claimed.part.start)
            raise ambiguous(
                f"{quoted(words_of(first))} and {quoted(words_of(second))} are two times. "
                "Give one, or put the title in quotes."
            )


def _after_opening(live: list[Claimed], kind: str) -> list[Claimed]:
    """A time said first stands. A later run may add to it, or else it is all title."""
    opening = [claimed for claimed in live if claimed.opens]
    said = NOTHING
    for claimed in opening:
        if claimed.claim <= Claim.LIKELY:
            said = said.plus(claimed.part.meaning) or said
    # A todo's or an event's title comes first, and may well open with "friday" or "end of year".
    named = kind in ("todo", "event") and all(c.claim > Claim.SURE for c in opening)
    if said is NOTHING or named:
        return live
    later = live[len(opening) :]
    if kind == "task" and (said.clocks or said.offset or said.repeats):
        return opening
    if opening[-1].seals:
        later = [c for c in later if c.part.meaning.repeats and not said.repeats]
    lost = {
        claimed.run
        for claimed in later
        if claimed.claim is Claim.ASIDE
        or (claimed.claim is Claim.HINT and claimed.part.meaning.within)
        or (claimed.claim <= Claim.LIKELY and _sum(said, claimed.part.meaning, False) is None)
    }
    return opening + [claimed for claimed in later if claimed.run not in lost]


def _sum(said: Meaning, more: Meaning, together: bool) -> Meaning | None:
    """Both, if they fit. Parts that were not said together must fit beyond doubt."""
    if said is NOTHING:
        return more
    if said.repeats or more.repeats:
        said, more = _as_limits(said), _as_limits(more)
    both = said.plus(more)
    if both is None:
        return None
    if (both.stamp or (both.offset and both.offset.ms)) and both.clocks:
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
    # "Every evening, plan tomorrow".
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


def _offered(claimed: Claimed, said: Meaning, live: list[Claimed], kind: str) -> Meaning | None:
    """What a part has to add to the stronger ones, or None if it belongs to the title."""
    meaning = claimed.part.meaning
    if claimed.claim is Claim.ASIDE:
        alone = all(o.run == claimed.run or o.claim > Claim.ASIDE for o in (live[0], live[-1]))
        return meaning if alone else None
    if claimed.claim is Claim.HINT:
        return _hinted(claimed, said, kind)
    if claimed.claim is Claim.DOUBT:
        settled = (said.offset or said.repeats) and meaning.day
        return None if settled or (kind == "todo" and meaning.daypart) else meaning
    return meaning


def _hinted(claimed: Claimed, said: Meaning, kind: str) -> Meaning | None:
    hint = claimed.part.meaning
    alone = claimed.opens and said is NOTHING and kind != "event"
    if hint.length:
        if alone and kind != "todo":
            return Meaning(offset=hint.length)
        return hint if kind == "event" or _outlasts(hint.length, said) else None
    if hint.end:
        if alone:
            return Meaning(clocks=(hint.end,))
        return hint if kind == "event" or _step_ms(said) < DAY else None
    if hint.until:
        if alone:
            return Meaning(day=hint.until)
        return hint if said.repeats or (kind == "event" and said.day) else None
    if hint.start:
        return hint if said.repeats or (claimed.opens and not said.day) else None
    if hint.count:
        return hint if said.repeats and claimed.follows else None
    if hint.skipped or hint.after_done:
        return hint if said.repeats else None
    if hint.all_day:
        return hint if kind == "event" else None
    if hint.zone:
        return hint if said.clocks else None
    if hint.day and hint.clocks and said.clocks and not (said.day or said.repeats):
        return replace(hint, clocks=None)
    if hint.day and (said.day or said.offset or said.repeats):
        return replace(hint, day=None) if hint.clocks and kind != "todo" else None
    if hint.clocks is CIRCUMSTANCE and not said.day:
        return None
    if hint.daypart:
        return None if said.clocks or kind == "event" else hint
    if isinstance(hint.clocks, Vague) and not hint.day and (kind == "todo" or _step_ms(said) < DAY):
        return None
    return hint


def _step_ms(said: Meaning) -> float:
    """Roughly how far apart the rounds are."""
    if isinstance(said.every, Every):
        return _ROUGH_MS.get(said.every.unit, DAY) * said.every.interval
    return DAY if said.repeats else float("inf")


def _outlasts(length: Span, said: Meaning) -> bool:
    """ "Daily for 2 weeks" ends the repeat, but "daily for 20 minutes" is what to do."""
    days = 28 * length.months + length.days + length.workdays
    return days * DAY + length.ms > _step_ms(said)
