"""Whether a part is the time or the title, judged from its grip and the words on either side."""

from enum import IntEnum
from itertools import takewhile

from msgspec import Struct

from vyre_planner.parser.ast import Dates, Grip, Month, Numeric
from vyre_planner.parser.candidates import Part
from vyre_planner.parser.en import wordlists
from vyre_planner.parser.tokens import Token


class Setting(Struct, frozen=True):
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
    next_part: Part | None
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
    def commands(self) -> bool:
        """Whether that word is a verb with an object: "call mum", but not "call with mum"."""
        if not (self.attached and self.noun) or len(self.after) < 2:
            return False
        onward = self.after[1]
        if onward.key in wordlists.FUNCTION_WORDS:
            return onward.key in wordlists.OBJECTS
        named = onward.shape != "sign" and onward.key not in wordlists.TIMED_THINGS
        return named and self.noun in wordlists.ALSO_VERBS

    @property
    def names_a_thing(self) -> bool:
        return self.noun in wordlists.TIMED_THINGS and not self.commands


CONNECTORS = ("to", "that", "about", "of")
_PREPOSITIONS = ("at", "on", "in", "by", "around")
_FIRM = (Grip.FIRM, Grip.RANGE)


class Claim(IntEnum):
    """A part's claim to be the time. Where two disagree the stronger wins; a tie is ambiguous."""

    SURE = 1
    LIKELY = 2
    ASIDE = 3
    HINT = 4
    DOUBT = 5
    """It could be either, which matters only if nothing else fills its slot."""
    TITLE = 6


def claim_of(part: Part, first: Token, at: Setting) -> Claim:
    if part.grip is Grip.IDIOM:
        return Claim.TITLE
    if at.before and first.key not in _PREPOSITIONS:
        if _is_topic(at) and not (part.grip in _FIRM and first.shape == "word"):
            return Claim.TITLE
        if at.before in wordlists.MEDIA_VERBS and _could_be_a_work(part, at):
            return Claim.TITLE if at.noun else Claim.DOUBT
    return _JUDGES[part.grip](part, first, at)


def _could_be_a_work(part: Part, at: Setting) -> bool:
    """As "Tomorrow Never Dies", "3:10 to Yuma" and "28 Days Later" are."""
    if part.meaning.every or part.grip not in (Grip.FIRM, Grip.PLAIN, Grip.NAME):
        return False
    long = part.end - part.start > 2 and not part.meaning.clocks
    one_word = part.grip is Grip.NAME or (part.end - part.start == 1 and part.meaning.clocks)
    return long or bool(at.noun) or bool(one_word and at.after)


def _firm(part: Part, first: Token, at: Setting) -> Claim:
    if first.key != "on" or not part.meaning.day or part.meaning.repeats or not at.noun:
        return Claim.SURE
    # "On the 4th floor", "work on friday slides".
    if _is_day_number(part):
        return _name(part, first, at)
    return Claim.DOUBT if at.names_a_thing and not at.attached else Claim.SURE


def _is_day_number(part: Part) -> bool:
    day = part.meaning.day
    return isinstance(day, Dates) and day.month == Month() and part.end - part.start <= 3


def _is_topic(at: Setting) -> bool:
    return at.before in wordlists.TOPICS or (at.before in wordlists.DETERMINERS and bool(at.noun))


def _plain(part: Part, first: Token, at: Setting) -> Claim:
    describes = part.meaning.clocks and not at.attached and at.names_a_thing
    return Claim.TITLE if describes else Claim.SURE


def _name(part: Part, first: Token, at: Setting) -> Claim:
    led = first.key in _PREPOSITIONS
    if first.key == "at" and at.before in wordlists.PHRASAL_VERBS:
        return Claim.TITLE if at.noun else Claim.DOUBT
    # Said before any title, a clock measures nothing: "at 5 step outside".
    heads = at.opens and first.key == "at" and at.kind in ("reminder", "alarm")
    if (at.noun in wordlists.MEASURES and not heads) or _is_address(part, at):
        return Claim.TITLE
    if first.key == "at" and (claim := _as_a_setting(part, at)):
        return claim
    if part.end - part.start == 1 and part.meaning.day and (claim := _as_a_person(first, at)):
        return claim
    if not at.noun:
        if not at.attached and _is_odd_hour(part, first):
            return Claim.TITLE if at.verb in wordlists.MEDIA_VERBS and not led else Claim.DOUBT
        return Claim.SURE if led else Claim.LIKELY
    if _is_day_number(part) and not led and not at.follows:
        return Claim.TITLE
    leads_title = at.opens and not at.follows and at.kind in ("todo", "event")
    spelled = part.end - part.start == 1 and first.typed.lower() in wordlists.HOMOGRAPHS
    if spelled and (leads_title or not at.attached):
        return Claim.TITLE
    if at.attached:
        if not (leads_title and not led and part.meaning.day and at.names_a_thing):
            return Claim.LIKELY
        # An event needs a day, so "Sunday lunch" gives one unless "on 5 may" follows.
        return Claim.HINT if at.kind == "event" else Claim.TITLE
    if at.names_a_thing and not (led and part.meaning.clocks):
        return Claim.TITLE
    # Between a verb and its object: "plan saturday hike".
    modifies = at.before == at.verb and at.kind != "event" and not at.noun.endswith(("ly", "late"))
    return Claim.TITLE if modifies and part.meaning.day and not led else Claim.DOUBT


def _as_a_person(day: Token, at: Setting) -> Claim | None:
    """ "Mrs Friday" and "where he sat" have no day, and "ask Wednesday" may."""
    if at.before in wordlists.HONORIFICS:
        return Claim.TITLE
    if at.before in wordlists.SUBJECTS and day.typed.lower() in wordlists.HOMOGRAPHS:
        return Claim.TITLE
    return Claim.DOUBT if at.before in wordlists.PERSONAL_VERBS and not at.noun else None


def _as_a_setting(part: Part, at: Setting) -> Claim | None:
    """ "Set the thermostat at 19" and "bake at 180" have no time, and "set the oven at 6" may."""
    clocks = part.meaning.clocks
    if not isinstance(clocks, tuple) or part.end - part.start > 2:
        return None
    if at.verb in wordlists.SETTING_VERBS and at.before in wordlists.GAUGES:
        return Claim.TITLE if clocks[0].hour > 12 and not clocks[0].minute else Claim.DOUBT
    no_clock = clocks[0].hour > 24 or (clocks[0].packed and clocks[0].minute % 15 != 0)
    return Claim.TITLE if at.verb in wordlists.HEATING_VERBS and no_clock else None


def _is_odd_hour(part: Part, first: Token) -> bool:
    """Figures that may well be something else: "John 3:16", "the oven at 350", "sell at 45"."""
    clocks = part.meaning.clocks
    if not isinstance(clocks, tuple) or clocks[0].half:
        return False
    odd_minute = first.shape == "colon" and clocks[0].minute % 5 != 0
    return odd_minute or clocks[0].packed or clocks[0].hour > 24


def _is_address(part: Part, at: Setting) -> bool:
    """As "at 10 High Street" is, and "at 6 on the way" and an opening "at 6 drive home" are not."""
    keys = [word.key for word in at.after]
    name = takewhile(lambda key: key not in wordlists.FUNCTION_WORDS, keys)
    if at.opens and not wordlists.STREETS.isdisjoint(keys[:1]):
        return False
    return bool(part.meaning.clocks) and not wordlists.STREETS.isdisjoint(name)


def _modifier(part: Part, first: Token, at: Setting) -> Claim:
    if at.before in wordlists.PHRASAL_VERBS and part.meaning.bound:
        return Claim.TITLE
    if first.key == "by" and part.meaning.clocks and at.verb in wordlists.CHANGING_VERBS:
        return Claim.TITLE if at.noun or at.before == at.verb else Claim.DOUBT
    if not at.noun and not (at.after and at.after[0].key == "of"):
        day = part.meaning.day
        fraction = isinstance(day, Numeric) and max(day.first, day.second) <= 12
        return Claim.TITLE if fraction and at.before in wordlists.LABELS else Claim.LIKELY
    if at.noun in wordlists.MEASURES or at.names_a_thing:
        return Claim.TITLE
    if at.follows or (at.opens and at.kind not in ("todo", "event")):
        return Claim.LIKELY
    return Claim.DOUBT if at.opens and first.key in _PREPOSITIONS else Claim.TITLE


def _aside(part: Part, first: Token, at: Setting) -> Claim:
    if at.noun and not at.opens:
        return Claim.TITLE
    return Claim.SURE if at.opens or at.kind == "alarm" else Claim.ASIDE


def _hint(part: Part, first: Token, at: Setting) -> Claim:
    if at.opens:
        return Claim.HINT
    if at.names_a_thing or (first.key == "after" and at.before == "look"):
        return Claim.TITLE
    # "Overnight oats", "ask for 2 days off".
    counts = part.meaning.length and at.after and at.after[0].key in ("off", "of")
    describes = at.noun and (part.meaning.length or part.end - part.start == 1)
    return Claim.TITLE if (counts or describes) and not at.follows else Claim.HINT


def _zone(part: Part, first: Token, at: Setting) -> Claim:
    known = isinstance(part.meaning.zone, str)
    if at.follows and (known or not at.noun):
        return Claim.LIKELY
    spelled_out = known and part.end - part.start > 1
    if spelled_out and at.opens and at.next_part:
        return Claim.LIKELY
    return Claim.HINT if spelled_out and not at.after and not at.next_part else Claim.TITLE


def _loose(part: Part, first: Token, at: Setting) -> Claim:
    meaning = part.meaning
    if at.follows:
        if meaning.daypart:
            return Claim.HINT if at.noun and not at.commands else Claim.LIKELY
        if meaning.within and at.after:
            return Claim.TITLE
        doubtful = isinstance(meaning.clocks, tuple) and at.noun not in wordlists.MEASURES
        if not at.noun or (doubtful and at.opens and first.shape == "decimal"):
            return Claim.LIKELY
        return Claim.DOUBT if doubtful else Claim.TITLE
    if at.opens:
        return Claim.DOUBT if _may_be_a_date(part, first, at) else _opening(part, first, at)
    if (
        at.noun
        or at.before in wordlists.LABELS
        or at.before.endswith("'s")
        or _is_letter(at.before)
    ):
        return Claim.TITLE
    if meaning.daypart:
        return Claim.TITLE if meaning.daypart.half == "night" else Claim.DOUBT
    return _stray_number(part, first, at)


def _may_be_a_date(part: Part, first: Token, at: Setting) -> bool:
    """A lone "4.22", where "4.30" would be a time."""
    clocks = part.meaning.clocks
    if first.shape != "decimal" or at.next_part or at.noun or not isinstance(clocks, tuple):
        return False
    return at.kind != "alarm" and clocks[0].minute < 32 and clocks[0].minute % 5 != 0


def _is_letter(word: str) -> bool:
    return len(word) == 1 and word.isalpha()


def _stray_number(part: Part, first: Token, at: Setting) -> Claim:
    """ "Call mum 8 tonight" has an hour, "watch Rocky 4 tonight" has none, and some could have."""
    clocks, onward = part.meaning.clocks, at.next_part
    if not isinstance(clocks, tuple) or first.key == "one":
        return Claim.TITLE
    if at.verb in wordlists.MEDIA_VERBS and not (onward and onward.meaning.daypart):
        return Claim.TITLE
    if clocks[0].packed or not 1 <= clocks[0].hour <= 12:
        # "Call mum 19.30" and "call mum 630 tonight", but not "pay Sam 19.30".
        timely = clocks[0].hour < 24 and clocks[0].minute in (15, 30, 45)
        shown = onward or first.shape == "decimal" or first.key[0] == "0"
        doubtful = timely and shown and at.verb not in wordlists.PAYING_VERBS
        return Claim.DOUBT if doubtful else Claim.TITLE
    if onward and onward.meaning.daypart:
        return Claim.LIKELY if 6 <= clocks[0].hour < 12 else Claim.TITLE
    beside_day = onward and onward.meaning.day
    return Claim.DOUBT if beside_day or 0 < clocks[0].minute < 60 else Claim.TITLE


def _opening(part: Part, first: Token, at: Setting) -> Claim:
    if not at.opens and first.shape == "ordinal":
        return _stray_ordinal(part, at)
    if not at.opens:
        meant = at.kind == "alarm" and first.key == "for" and part.meaning.clocks and not at.noun
        return Claim.LIKELY if meant else Claim.TITLE
    if part.meaning.length:
        return Claim.HINT
    if at.kind in ("todo", "event") and not at.follows:
        timed = at.next_part and at.next_part.grip in (Grip.FIRM, Grip.PLAIN)
        return Claim.LIKELY if timed and part.meaning.clocks else Claim.TITLE
    if not at.after or at.after[0].key in CONNECTORS[:3] or at.after[0].shape == "sign":
        return Claim.LIKELY
    return Claim.LIKELY if at.kind == "alarm" and part.meaning.clocks else Claim.TITLE


def _stray_ordinal(part: Part, at: Setting) -> Claim:
    """ "Call mum 15th" may have a day, but "plan Sam's 21st" has none."""
    day = part.meaning.day
    if at.after or at.before.endswith("'s") or not isinstance(day, Dates) or day.days[0] > 31:
        return Claim.TITLE
    return Claim.LIKELY if at.follows else Claim.DOUBT


_JUDGES = {
    Grip.FIRM: _firm,
    Grip.RANGE: _firm,
    Grip.PLAIN: _plain,
    Grip.NAME: _name,
    Grip.MODIFIER: _modifier,
    Grip.ASIDE: _aside,
    Grip.HINT: _hint,
    Grip.ZONE: _zone,
    Grip.LOOSE: _loose,
    Grip.OPENING: _opening,
}
