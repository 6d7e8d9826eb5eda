"""Whether a candidate is the time or belongs to the title.

The grammar gives each candidate a `Confidence`, from its own words alone. Here one rule for each
confidence looks at the words on either side, the `Context`, and gives a `Verdict`.
"""

from enum import IntEnum
from itertools import takewhile

from msgspec import Struct

from vyre_planner.parser.ast import Confidence, Dates, Month, Numeric
from vyre_planner.parser.candidates import Candidate
from vyre_planner.parser.en import wordlists
from vyre_planner.parser.en.capitals import Capitals
from vyre_planner.parser.tokens import Token

_PREPOSITIONS = ("at", "on", "in", "by", "around")
_FIRM = (Confidence.FIRM, Confidence.RANGE)
# These kinds are usually said title first, so their opening words are less surely a time.
_TITLE_FIRST = ("todo", "event")


class Verdict(IntEnum):
    """Strongest first. Of two candidates that disagree the stronger wins; a tie is ambiguous."""

    SURE = 1
    LIKELY = 2
    ASIDE = 3
    """The time only if no other is said."""
    SUPPLEMENT = 4
    """Taken only if it adds to the time, as an end does to a repeat."""
    DOUBT = 5
    """It could be either, so the phrase is refused unless a stronger one fills its slot."""
    TITLE = 6


class Context(Struct, frozen=True):
    """What stands around a candidate."""

    kind: str
    opens: bool
    """No word of the title comes before it."""
    follows: bool
    """It comes straight after a candidate that is time."""
    before: str
    """The title's word before it, if any."""
    after: list[Token]
    """The title's next few words, if they follow at once."""
    verb: str
    """The first word of the title, after any "to"."""
    next_candidate: Candidate | None
    """The candidate that follows at once, if one does."""
    capitals: Capitals

    @property
    def attached(self) -> bool:
        return self.opens or self.follows

    @property
    def next_word(self) -> str:
        return self.after[0].key if self.after else ""

    @property
    def noun(self) -> str:
        """The next word, if the candidate could be describing it."""
        if not self.after or self.next_word in wordlists.FUNCTION_WORDS:
            return ""
        word = self.after[0]
        return word.key if word.shape != "sign" or word.key in wordlists.MEASURES else ""

    @property
    def next_is_verb(self) -> bool:
        """Whether the next word is a verb with an object: "call mum", but not "call with mum"."""
        if not (self.attached and self.noun) or len(self.after) < 2:
            return False
        following = self.after[1]
        if following.key in wordlists.FUNCTION_WORDS:
            return following.key in wordlists.OBJECTS
        is_object = following.shape != "sign" and following.key not in wordlists.TIMED_THINGS
        return is_object and self.noun in wordlists.ALSO_VERBS

    @property
    def names_a_thing(self) -> bool:
        """Whether the next word is a thing that is named after its time: "the 7pm train"."""
        return self.noun in wordlists.TIMED_THINGS and not self.next_is_verb


def verdict_on(candidate: Candidate, context: Context) -> Verdict:
    if candidate.confidence is Confidence.IDIOM:
        return Verdict.TITLE
    opens_a_reminder = context.opens and context.kind not in _TITLE_FIRST
    if context.capitals is Capitals.INSIDE_A_NAME and not opens_a_reminder:
        return Verdict.TITLE
    if context.before and candidate.first.key not in _PREPOSITIONS:
        opens_firmly = candidate.confidence in _FIRM and candidate.first.shape == "word"
        if _is_topic(context) and not opens_firmly:
            return Verdict.TITLE
        if context.before in wordlists.MEDIA_VERBS and _could_be_a_work(candidate, context):
            return Verdict.TITLE if context.noun else Verdict.DOUBT
    verdict = _RULES[candidate.confidence](candidate, context)
    if context.capitals is Capitals.MAY_END_A_NAME and context.verb in wordlists.MEDIA_VERBS:
        return max(Verdict.DOUBT, verdict)
    return verdict


def _is_topic(context: Context) -> bool:
    """Whether the title speaks of the time: "about friday", "her friday class"."""
    if context.before in wordlists.DETERMINERS:
        return bool(context.noun)
    return context.before in wordlists.TOPICS


def _could_be_a_work(candidate: Candidate, context: Context) -> bool:
    """Whether it may begin the name of a film or a book: "3:10 to Yuma", "28 days later"."""
    meaning, confidence = candidate.meaning, candidate.confidence
    if meaning.every or confidence not in (Confidence.FIRM, Confidence.PLAIN, Confidence.NAME):
        return False
    if context.noun or (candidate.size > 2 and not meaning.clocks):
        return True
    is_short = confidence is Confidence.NAME or (candidate.size == 1 and meaning.clocks)
    return bool(is_short and context.after)


def _firm(candidate: Candidate, context: Context) -> Verdict:
    meaning = candidate.meaning
    on_a_day = candidate.first.key == "on" and meaning.day and not meaning.repeats
    if not (on_a_day and context.noun):
        return Verdict.SURE
    # The day may describe the noun: "on the 4th floor", "work on friday slides".
    if _is_day_number(candidate):
        return _name(candidate, context)
    return Verdict.DOUBT if context.names_a_thing and not context.attached else Verdict.SURE


def _is_day_number(candidate: Candidate) -> bool:
    day = candidate.meaning.day
    return isinstance(day, Dates) and day.month == Month() and candidate.size <= 3


def _plain(candidate: Candidate, context: Context) -> Verdict:
    if not candidate.meaning.clocks or context.attached or not context.noun:
        return Verdict.SURE
    if context.names_a_thing:
        return Verdict.TITLE
    if candidate.size == 1 and candidate.clock and candidate.clock.midnight:
        # As a day does, it may describe the next word: "make midnight snack".
        return Verdict.TITLE if context.before == context.verb else Verdict.DOUBT
    return Verdict.SURE


def _name(candidate: Candidate, context: Context) -> Verdict:
    if verdict := _as_a_quantity(candidate, context) or _as_a_person(candidate, context):
        return verdict
    if context.noun:
        return _before_a_noun(candidate, context)
    has_preposition = candidate.first.key in _PREPOSITIONS
    if not context.attached and _is_odd_hour(candidate):
        is_a_verse = context.verb in wordlists.MEDIA_VERBS and not has_preposition
        return Verdict.TITLE if is_a_verse else Verdict.DOUBT
    return Verdict.SURE if has_preposition else Verdict.LIKELY


def _before_a_noun(candidate: Candidate, context: Context) -> Verdict:
    """A day or an hour may describe the word after it: "friday prayers", "the 4th floor"."""
    meaning, has_preposition = candidate.meaning, candidate.first.key in _PREPOSITIONS
    bare_day = meaning.day and not has_preposition
    if bare_day and _is_day_number(candidate) and not context.follows:
        return Verdict.TITLE
    opens_title = context.opens and not context.follows and context.kind in _TITLE_FIRST
    is_homograph = candidate.size == 1 and candidate.first.typed.lower() in wordlists.HOMOGRAPHS
    if is_homograph and (opens_title or not context.attached):
        return Verdict.TITLE
    if opens_title and bare_day and context.names_a_thing:
        # An event needs a day, so "Sunday lunch" gives one unless "on 5 may" follows.
        return Verdict.SUPPLEMENT if context.kind == "event" else Verdict.TITLE
    if context.attached:
        return Verdict.LIKELY
    if context.names_a_thing and not (has_preposition and meaning.clocks):
        return Verdict.TITLE
    # Between a verb and its object, a day describes the object: "plan saturday hike".
    after_the_verb = context.before == context.verb and context.kind != "event"
    is_adverb = context.noun.endswith(("ly", "late"))
    return Verdict.TITLE if bare_day and after_the_verb and not is_adverb else Verdict.DOUBT


def _as_a_quantity(candidate: Candidate, context: Context) -> Verdict | None:
    """A figure may count or measure: "look at 5 houses", "at 5 percent", "at 10 High Street"."""
    has_at = candidate.first.key == "at"
    if has_at and context.before in wordlists.PHRASAL_VERBS:
        return Verdict.TITLE if context.noun else Verdict.DOUBT
    # Said before any title, a clock measures nothing: "at 5 step outside".
    opens_phrase = has_at and context.opens and context.kind in ("reminder", "alarm")
    if (context.noun in wordlists.MEASURES and not opens_phrase) or _is_address(candidate, context):
        return Verdict.TITLE
    return _as_a_dial_reading(candidate, context) if has_at else None


def _as_a_dial_reading(candidate: Candidate, context: Context) -> Verdict | None:
    """There is no time in "set the thermostat at 19" or "bake at 180"; "the oven at 6" may be."""
    clock = candidate.clock
    if clock is None or candidate.size > 2:
        return None
    if context.verb in wordlists.SETTING_VERBS and context.before in wordlists.GAUGES:
        return Verdict.TITLE if clock.hour > 12 and not clock.minute else Verdict.DOUBT
    is_no_clock = clock.hour > 24 or (clock.packed and clock.minute % 15 != 0)
    return Verdict.TITLE if context.verb in wordlists.HEATING_VERBS and is_no_clock else None


def _as_a_person(candidate: Candidate, context: Context) -> Verdict | None:
    """There is no day in "Mrs Friday" or "where he sat"; "ask Wednesday" may have one."""
    if candidate.size > 1 or not candidate.meaning.day:
        return None
    is_homograph = candidate.first.typed.lower() in wordlists.HOMOGRAPHS
    if context.before in wordlists.HONORIFICS:
        return Verdict.TITLE
    if context.before in wordlists.SUBJECTS and is_homograph:
        return Verdict.TITLE
    lacks_object = context.before in wordlists.PERSONAL_VERBS and not context.noun
    return Verdict.DOUBT if lacks_object else None


def _is_odd_hour(candidate: Candidate) -> bool:
    """Figures that may well be something else: "John 3:16", "the oven at 350", "sell at 45"."""
    clock = candidate.clock
    if clock is None or clock.half:
        return False
    odd_minute = candidate.first.shape == "colon" and clock.minute % 5 != 0
    return odd_minute or clock.packed or clock.hour > 24


def _is_address(candidate: Candidate, context: Context) -> bool:
    """True of "at 10 High Street", but not of "at 6 on the way" or an opening "at 6 drive home"."""
    if not candidate.meaning.clocks or (context.opens and context.next_word in wordlists.STREETS):
        return False
    keys = [word.key for word in context.after]
    name = takewhile(lambda key: key not in wordlists.FUNCTION_WORDS, keys)
    return not wordlists.STREETS.isdisjoint(name)


def _modifier(candidate: Candidate, context: Context) -> Verdict:
    meaning, first = candidate.meaning, candidate.first.key
    if context.before in wordlists.PHRASAL_VERBS and meaning.bound:
        return Verdict.TITLE
    if first == "by" and meaning.clocks and context.verb in wordlists.CHANGING_VERBS:
        return Verdict.TITLE if context.noun or context.before == context.verb else Verdict.DOUBT
    if candidate.first.shape == "dotted":
        return _dotted_date(candidate, context)
    if not context.noun and context.next_word != "of":
        day = meaning.day
        is_fraction = isinstance(day, Numeric) and max(day.first, day.second) <= 12
        is_label = is_fraction and context.before in wordlists.LABELS
        return Verdict.TITLE if is_label else Verdict.LIKELY
    if context.noun in wordlists.MEASURES or context.names_a_thing:
        return Verdict.TITLE
    if context.follows or (context.opens and context.kind not in _TITLE_FIRST):
        return Verdict.LIKELY
    return Verdict.DOUBT if context.opens and first in _PREPOSITIONS else Verdict.TITLE


def _dotted_date(candidate: Candidate, context: Context) -> Verdict:
    """The last dot of "15.04." may be a full stop, after a price, a version or a time."""
    if context.after or context.next_candidate or (context.opens and not context.follows):
        return Verdict.LIKELY
    if context.before in wordlists.LABELS or context.verb in wordlists.PAYING_VERBS:
        return Verdict.TITLE
    return Verdict.LIKELY if ".0" in candidate.first.key else Verdict.DOUBT


def _aside(candidate: Candidate, context: Context) -> Verdict:
    if context.noun and not context.opens:
        return Verdict.TITLE
    return Verdict.SURE if context.opens or context.kind == "alarm" else Verdict.ASIDE


def _supplement(candidate: Candidate, context: Context) -> Verdict:
    if context.opens:
        return Verdict.SUPPLEMENT
    if context.names_a_thing or (candidate.first.key == "after" and context.before == "look"):
        return Verdict.TITLE
    length = candidate.meaning.length
    counts = length and context.next_word in ("off", "of")  # "Ask for 2 days off".
    describes = context.noun and (length or candidate.size == 1)  # "Overnight oats".
    return Verdict.TITLE if (counts or describes) and not context.follows else Verdict.SUPPLEMENT


def _zone(candidate: Candidate, context: Context) -> Verdict:
    is_known = isinstance(candidate.meaning.zone, str)
    if context.follows and (is_known or not context.noun):
        return Verdict.LIKELY
    # Away from its clock, only a zone that is spelled out counts: "Tokyo time", and not "ET".
    if not is_known or candidate.size == 1:
        return Verdict.TITLE
    if context.next_candidate:
        return Verdict.LIKELY if context.opens else Verdict.TITLE
    return Verdict.TITLE if context.after else Verdict.SUPPLEMENT


def _loose(candidate: Candidate, context: Context) -> Verdict:
    if context.follows:
        return _loose_after_a_time(candidate, context)
    if context.opens:
        return Verdict.DOUBT if _may_be_a_date(candidate, context) else _opening(candidate, context)
    before, daypart = context.before, candidate.meaning.daypart
    is_letter = len(before) == 1 and before.isalpha()
    if context.noun or before in wordlists.LABELS or before.endswith("'s") or is_letter:
        return Verdict.TITLE
    if daypart:
        return Verdict.TITLE if daypart.half == "night" else Verdict.DOUBT
    return _stray_number(candidate, context)


def _loose_after_a_time(candidate: Candidate, context: Context) -> Verdict:
    """The second word of "tomorrow 7" or "friday morning"."""
    if candidate.meaning.daypart:
        return Verdict.SUPPLEMENT if context.noun and not context.next_is_verb else Verdict.LIKELY
    if candidate.meaning.within and context.after:
        return Verdict.TITLE
    if not context.noun:
        return Verdict.LIKELY
    if candidate.clock is None or context.noun in wordlists.MEASURES:
        return Verdict.TITLE
    return Verdict.LIKELY if context.opens and candidate.first.shape == "decimal" else Verdict.DOUBT


def _may_be_a_date(candidate: Candidate, context: Context) -> bool:
    """A lone "4.22" may be 22 April, where "4.30" would be a time."""
    clock = candidate.clock
    if clock is None or candidate.first.shape != "decimal" or context.kind == "alarm":
        return False
    is_alone = not (context.next_candidate or context.noun)
    return is_alone and clock.minute < 32 and clock.minute % 5 != 0


def _stray_number(candidate: Candidate, context: Context) -> Verdict:
    """A number in mid phrase is an hour in "call mum 8 tonight", but not in "watch Rocky 4"."""
    clock, first = candidate.clock, candidate.first
    following = context.next_candidate.meaning if context.next_candidate else None
    before_daypart = following and following.daypart
    if clock is None or first.key == "one":
        return Verdict.TITLE
    if context.verb in wordlists.MEDIA_VERBS and not before_daypart:
        return Verdict.TITLE
    if clock.packed or not 1 <= clock.hour <= 12:
        # "Call mum 19.30" and "call mum 630 tonight" may have a time, but not "pay Sam 19.30".
        on_a_quarter = clock.hour < 24 and clock.minute in (15, 30, 45)
        written_as_time = following or first.shape == "decimal" or first.key[0] == "0"
        doubtful = on_a_quarter and written_as_time and context.verb not in wordlists.PAYING_VERBS
        return Verdict.DOUBT if doubtful else Verdict.TITLE
    if before_daypart:
        return Verdict.LIKELY if 6 <= clock.hour < 12 else Verdict.TITLE
    before_day = following and following.day
    return Verdict.DOUBT if before_day or 0 < clock.minute < 60 else Verdict.TITLE


def _opening(candidate: Candidate, context: Context) -> Verdict:
    meaning = candidate.meaning
    alarm_clock = context.kind == "alarm" and meaning.clocks
    if not context.opens:
        if candidate.first.shape == "ordinal":
            return _stray_ordinal(candidate, context)
        is_meant = alarm_clock and candidate.first.key == "for" and not context.noun
        return Verdict.LIKELY if is_meant else Verdict.TITLE
    if meaning.length:
        return Verdict.SUPPLEMENT
    if context.kind in _TITLE_FIRST and not context.follows:
        following = context.next_candidate
        before_a_time = following and following.confidence in (Confidence.FIRM, Confidence.PLAIN)
        return Verdict.LIKELY if before_a_time and meaning.clocks else Verdict.TITLE
    title_follows = context.after and context.after[0].shape != "sign"
    if not title_follows or context.next_word in wordlists.TITLE_OPENERS:
        return Verdict.LIKELY
    return Verdict.LIKELY if alarm_clock else Verdict.TITLE


def _stray_ordinal(candidate: Candidate, context: Context) -> Verdict:
    """There may be a day in "call mum 15th", but there is none in "plan Sam's 21st"."""
    day = candidate.meaning.day
    is_a_date = isinstance(day, Dates) and day.days[0] <= 31
    if context.after or context.before.endswith("'s") or not is_a_date:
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
