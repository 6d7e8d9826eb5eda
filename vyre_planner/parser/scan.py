"""A text, split into its time and its title. Every word goes to one or the other."""

from msgspec import Struct

from vyre_planner.parser import context
from vyre_planner.parser.judge import CONNECTORS, Claim, claim_of
from vyre_planner.parser.meaning import NOTHING, Grip, Meaning
from vyre_planner.parser.merge import Claimed, merge
from vyre_planner.parser.parts import Part, parts_of
from vyre_planner.parser.setting import Setting
from vyre_planner.parser.tokens import Token, tokens_of

_GLUE = frozenset(",-.:;")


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
    return keys[0] == "that" or not context.ARRANGING_VERBS.isdisjoint(keys[:2])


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
        if last.claim is Claim.TITLE and start and tokens[start - 1].key in context.TOPICS:
            return tokens[start - 1].key
    word = tokens[part.start - 1].key
    # The "to" of "remind me to" is not the title's.
    return "" if word in CONNECTORS and part.start == 1 else word
