"""Whether a part is the time or the title, judged from its grip and the words on either side."""

from enum import IntEnum
from itertools import takewhile

from msgspec import Struct

from vyre_planner.parser.ast import Confidence, Dates, Month, Numeric
from vyre_planner.parser.candidates import Candidate
from vyre_planner.parser.en import wordlists
from vyre_planner.parser.tokens import Token


class Context(Struct, frozen=True):
    """What stands around a part."""

    kind: str
    opens: bool
    """No word of the title comes before it."""
    follows: bool
    """It comes straight after a part that is time."""
    before: str
    """The title's word before it, if any."""
    after: list[Token]
    """The title's next few words, if they follow at once."""
    verb: str
    """The first word of the title, after any "to"."""
    next_candidate: Candidate | None
    """The part that follows at once, if one does."""

    @property
    def attached(self) -> bool:
        return self.opens or self.follows

    @property
    def noun(self) -> str:
        """The next word, if the part could be describing it."""
        if not self.after or self.after[0].key in wordlists.FUNCTION_WORDS:
            return ""
        word = self.after[0]
        return word.key if word.shape != "sign" or word.key in wordlists.MEASURES else ""

    @property
    def next_is_verb(self) -> bool:
        """Whether that word is a verb with an object: "call mum", but not "call with mum"."""
        if not (self.attached and self.noun) or len(self.after) < 2:
            return False
        following = self.after[1]
        if following.key in wordlists.FUNCTION_WORDS:
            return following.key in wordlists.OBJECTS
        named = following.shape != "sign" and following.key not in wordlists.TIMED_THINGS
        return named and self.noun in wordlists.ALSO_VERBS

    @property
    def names_a_thing(self) -> bool:
        return self.noun in wordlists.TIMED_THINGS and not self.next_is_verb


CONNECTORS = ("to", "that", "about", "of")
_PREPOSITIONS = ("at", "on", "in", "by", "around")
_FIRM = (Confidence.FIRM, Confidence.RANGE)


class Verdict(IntEnum):
    """A part's claim to be the time. Where two disagree the stronger wins; a tie is ambiguous."""

    SURE = 1
    LIKELY = 2
    ASIDE = 3
    SUPPLEMENT = 4
    DOUBT = 5
    """It could be either, which matters only if nothing else fills its slot."""
    TITLE = 6


def verdict_on(candidate: Candidate, first: Token, context: Context) -> Verdict:
    if candidate.confidence is Confidence.IDIOM:
        return Verdict.TITLE
    if context.before and first.key not in _PREPOSITIONS:
        if _is_topic(context) and not (candidate.confidence in _FIRM and first.shape == "word"):
            return Verdict.TITLE
        if context.before in wordlists.MEDIA_VERBS and _could_be_a_work(candidate, context):
            return Verdict.TITLE if context.noun else Verdict.DOUBT
    return _RULES[candidate.confidence](candidate, first, context)


def _could_be_a_work(candidate: Candidate, context: Context) -> bool:
    """As "Tomorrow Never Dies", "3:10 to Yuma" and "28 Days Later" are."""
    if candidate.meaning.every or candidate.confidence not in (
        Confidence.FIRM,
        Confidence.PLAIN,
        Confidence.NAME,
    ):
        return False
    long = candidate.end - candidate.start > 2 and not candidate.meaning.clocks
    one_word = candidate.confidence is Confidence.NAME or (
        candidate.end - candidate.start == 1 and candidate.meaning.clocks
    )
    return long or bool(context.noun) or bool(one_word and context.after)


def _firm(candidate: Candidate, first: Token, context: Context) -> Verdict:
    if (
        first.key != "on"
        or not candidate.meaning.day
        or candidate.meaning.repeats
        or not context.noun
    ):
        return Verdict.SURE
    # "On the 4th floor", "work on friday slides".
    if _is_day_number(candidate):
        return _name(candidate, first, context)
    return Verdict.DOUBT if context.names_a_thing and not context.attached else Verdict.SURE


def _is_day_number(candidate: Candidate) -> bool:
    day = candidate.meaning.day
    return isinstance(day, Dates) and day.month == Month() and candidate.end - candidate.start <= 3


def _is_topic(context: Context) -> bool:
    return context.before in wordlists.TOPICS or (
        context.before in wordlists.DETERMINERS and bool(context.noun)
    )


def _plain(candidate: Candidate, first: Token, context: Context) -> Verdict:
    describes = candidate.meaning.clocks and not context.attached and context.names_a_thing
    return Verdict.TITLE if describes else Verdict.SURE


def _name(candidate: Candidate, first: Token, context: Context) -> Verdict:
    has_preposition = first.key in _PREPOSITIONS
    if first.key == "at" and context.before in wordlists.PHRASAL_VERBS:
        return Verdict.TITLE if context.noun else Verdict.DOUBT
    # Said before any title, a clock measures nothing: "at 5 step outside".
    opens_phrase = context.opens and first.key == "at" and context.kind in ("reminder", "alarm")
    if (context.noun in wordlists.MEASURES and not opens_phrase) or _is_address(candidate, context):
        return Verdict.TITLE
    if first.key == "at" and (verdict := _as_a_setting(candidate, context)):
        return verdict
    if (
        candidate.end - candidate.start == 1
        and candidate.meaning.day
        and (verdict := _as_a_person(first, context))
    ):
        return verdict
    if not context.noun:
        if not context.attached and _is_odd_hour(candidate, first):
            return (
                Verdict.TITLE
                if context.verb in wordlists.MEDIA_VERBS and not has_preposition
                else Verdict.DOUBT
            )
        return Verdict.SURE if has_preposition else Verdict.LIKELY
    if _is_day_number(candidate) and not has_preposition and not context.follows:
        return Verdict.TITLE
    opens_title = context.opens and not context.follows and context.kind in ("todo", "event")
    homograph = candidate.end - candidate.start == 1 and first.typed.lower() in wordlists.HOMOGRAPHS
    if homograph and (opens_title or not context.attached):
        return Verdict.TITLE
    if context.attached:
        if not (
            opens_title and not has_preposition and candidate.meaning.day and context.names_a_thing
        ):
            return Verdict.LIKELY
        # An event needs a day, so "Sunday lunch" gives one unless "on 5 may" follows.
        return Verdict.SUPPLEMENT if context.kind == "event" else Verdict.TITLE
    if context.names_a_thing and not (has_preposition and candidate.meaning.clocks):
        return Verdict.TITLE
    # Between a verb and its object: "plan saturday hike".
    modifies = (
        context.before == context.verb
        and context.kind != "event"
        and not context.noun.endswith(("ly", "late"))
    )
    return (
        Verdict.TITLE
        if modifies and candidate.meaning.day and not has_preposition
        else Verdict.DOUBT
    )


def _as_a_person(day: Token, context: Context) -> Verdict | None:
    """ "Mrs Friday" and "where he sat" have no day, and "ask Wednesday" may."""
    if context.before in wordlists.HONORIFICS:
        return Verdict.TITLE
    if context.before in wordlists.SUBJECTS and day.typed.lower() in wordlists.HOMOGRAPHS:
        return Verdict.TITLE
    return (
        Verdict.DOUBT if context.before in wordlists.PERSONAL_VERBS and not context.noun else None
    )


def _as_a_setting(candidate: Candidate, context: Context) -> Verdict | None:
    """ "Set the thermostat at 19" and "bake at 180" have no time, and "set the oven at 6" may."""
    clocks = candidate.meaning.clocks
    if not isinstance(clocks, tuple) or candidate.end - candidate.start > 2:
        return None
    if context.verb in wordlists.SETTING_VERBS and context.before in wordlists.GAUGES:
        return Verdict.TITLE if clocks[0].hour > 12 and not clocks[0].minute else Verdict.DOUBT
    no_clock = clocks[0].hour > 24 or (clocks[0].packed and clocks[0].minute % 15 != 0)
    return Verdict.TITLE if context.verb in wordlists.HEATING_VERBS and no_clock else None


def _is_odd_hour(candidate: Candidate, first: Token) -> bool:
    """Figures that may well be something else: "John 3:16", "the oven at 350", "sell at 45"."""
    clocks = candidate.meaning.clocks
    if not isinstance(clocks, tuple) or clocks[0].half:
        return False
    odd_minute = first.shape == "colon" and clocks[0].minute % 5 != 0
    return odd_minute or clocks[0].packed or clocks[0].hour > 24


def _is_address(candidate: Candidate, context: Context) -> bool:
    """As "at 10 High Street" is, and "at 6 on the way" and an opening "at 6 drive home" are not."""
    keys = [word.key for word in context.after]
    name = takewhile(lambda key: key not in wordlists.FUNCTION_WORDS, keys)
    if context.opens and not wordlists.STREETS.isdisjoint(keys[:1]):
        return False
    return bool(candidate.meaning.clocks) and not wordlists.STREETS.isdisjoint(name)


def _modifier(candidate: Candidate, first: Token, context: Context) -> Verdict:
    if context.before in wordlists.PHRASAL_VERBS and candidate.meaning.bound:
        return Verdict.TITLE
    if first.key == "by" and candidate.meaning.clocks and context.verb in wordlists.CHANGING_VERBS:
        return Verdict.TITLE if context.noun or context.before == context.verb else Verdict.DOUBT
    if not context.noun and not (context.after and context.after[0].key == "of"):
        day = candidate.meaning.day
        fraction = isinstance(day, Numeric) and max(day.first, day.second) <= 12
        return Verdict.TITLE if fraction and context.before in wordlists.LABELS else Verdict.LIKELY
    if context.noun in wordlists.MEASURES or context.names_a_thing:
        return Verdict.TITLE
    if context.follows or (context.opens and context.kind not in ("todo", "event")):
        return Verdict.LIKELY
    return Verdict.DOUBT if context.opens and first.key in _PREPOSITIONS else Verdict.TITLE


def _aside(candidate: Candidate, first: Token, context: Context) -> Verdict:
    if context.noun and not context.opens:
        return Verdict.TITLE
    return Verdict.SURE if context.opens or context.kind == "alarm" else Verdict.ASIDE


def _supplement(candidate: Candidate, first: Token, context: Context) -> Verdict:
    if context.opens:
        return Verdict.SUPPLEMENT
    if context.names_a_thing or (first.key == "after" and context.before == "look"):
        return Verdict.TITLE
    # "Overnight oats", "ask for 2 days off".
    counts = candidate.meaning.length and context.after and context.after[0].key in ("off", "of")
    describes = context.noun and (candidate.meaning.length or candidate.end - candidate.start == 1)
    return Verdict.TITLE if (counts or describes) and not context.follows else Verdict.SUPPLEMENT


def _zone(candidate: Candidate, first: Token, context: Context) -> Verdict:
    known = isinstance(candidate.meaning.zone, str)
    if context.follows and (known or not context.noun):
        return Verdict.LIKELY
    spelled_out = known and candidate.end - candidate.start > 1
    if spelled_out and context.opens and context.next_candidate:
        return Verdict.LIKELY
    return (
        Verdict.SUPPLEMENT
        if spelled_out and not context.after and not context.next_candidate
        else Verdict.TITLE
    )


def _loose(candidate: Candidate, first: Token, context: Context) -> Verdict:
    meaning = candidate.meaning
    if context.follows:
        if meaning.daypart:
            return (
                Verdict.SUPPLEMENT if context.noun and not context.next_is_verb else Verdict.LIKELY
            )
        if meaning.within and context.after:
            return Verdict.TITLE
        doubtful = isinstance(meaning.clocks, tuple) and context.noun not in wordlists.MEASURES
        if not context.noun or (doubtful and context.opens and first.shape == "decimal"):
            return Verdict.LIKELY
        return Verdict.DOUBT if doubtful else Verdict.TITLE
    if context.opens:
        return (
            Verdict.DOUBT
            if _may_be_a_date(candidate, first, context)
            else _opening(candidate, first, context)
        )
    if (
        context.noun
        or context.before in wordlists.LABELS
        or context.before.endswith("'s")
        or _is_letter(context.before)
    ):
        return Verdict.TITLE
    if meaning.daypart:
        return Verdict.TITLE if meaning.daypart.half == "night" else Verdict.DOUBT
    return _stray_number(candidate, first, context)


def _may_be_a_date(candidate: Candidate, first: Token, context: Context) -> bool:
    """A lone "4.22", where "4.30" would be a time."""
    clocks = candidate.meaning.clocks
    if (
        first.shape != "decimal"
        or context.next_candidate
        or context.noun
        or not isinstance(clocks, tuple)
    ):
        return False
    return context.kind != "alarm" and clocks[0].minute < 32 and clocks[0].minute % 5 != 0


def _is_letter(word: str) -> bool:
    return len(word) == 1 and word.isalpha()


def _stray_number(candidate: Candidate, first: Token, context: Context) -> Verdict:
    """ "Call mum 8 tonight" has an hour, "watch Rocky 4 tonight" has none, and some could have."""
    clocks, following = candidate.meaning.clocks, context.next_candidate
    if not isinstance(clocks, tuple) or first.key == "one":
        return Verdict.TITLE
    if context.verb in wordlists.MEDIA_VERBS and not (following and following.meaning.daypart):
        return Verdict.TITLE
    if clocks[0].packed or not 1 <= clocks[0].hour <= 12:
        # "Call mum 19.30" and "call mum 630 tonight", but not "pay Sam 19.30".
        timely = clocks[0].hour < 24 and clocks[0].minute in (15, 30, 45)
        shown = following or first.shape == "decimal" or first.key[0] == "0"
        doubtful = timely and shown and context.verb not in wordlists.PAYING_VERBS
        return Verdict.DOUBT if doubtful else Verdict.TITLE
    if following and following.meaning.daypart:
        return Verdict.LIKELY if 6 <= clocks[0].hour < 12 else Verdict.TITLE
    beside_day = following and following.meaning.day
    return Verdict.DOUBT if beside_day or 0 < clocks[0].minute < 60 else Verdict.TITLE


def _opening(candidate: Candidate, first: Token, context: Context) -> Verdict:
    if not context.opens and first.shape == "ordinal":
        return _stray_ordinal(candidate, context)
    if not context.opens:
        meant = (
            context.kind == "alarm"
            and first.key == "for"
            and candidate.meaning.clocks
            and not context.noun
        )
        return Verdict.LIKELY if meant else Verdict.TITLE
    if candidate.meaning.length:
        return Verdict.SUPPLEMENT
    if context.kind in ("todo", "event") and not context.follows:
        timed = context.next_candidate and context.next_candidate.confidence in (
            Confidence.FIRM,
            Confidence.PLAIN,
        )
        return Verdict.LIKELY if timed and candidate.meaning.clocks else Verdict.TITLE
    if (
        not context.after
        or context.after[0].key in CONNECTORS[:3]
        or context.after[0].shape == "sign"
    ):
        return Verdict.LIKELY
    return Verdict.LIKELY if context.kind == "alarm" and candidate.meaning.clocks else Verdict.TITLE


def _stray_ordinal(candidate: Candidate, context: Context) -> Verdict:
    """ "Call mum 15th" may have a day, but "plan Sam's 21st" has none."""
    day = candidate.meaning.day
    if (
        context.after
        or context.before.endswith("'s")
        or not isinstance(day, Dates)
        or day.days[0] > 31
    ):
        return Verdict.TITLE
    return Verdict.LIKELY if context.follows else Verdict.DOUBT


_RULES = {
    Confidence.FIRM: _firm,
    Confidence.RANGE: _firm,
    Confidence.PLAIN: _plain,
    Confidence.NAME: _name,
    Confidence.MODIFIER: _modifier,
    Confidence.ASIDE: _aside,
    Confidence.SUPPLEMENT: _supplement,
    Confidence.ZONE: _zone,
    Confidence.LOOSE: _loose,
    Confidence.OPENING: _opening,
}
