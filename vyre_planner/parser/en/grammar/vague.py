"""Words that speak of time and name none. They are matched so that they are never passed over."""

from vyre_planner.parser.ast import CIRCUMSTANCE, NOTHING, TODAY, Confidence, Day, Meaning, Vague
from vyre_planner.parser.en.grammar.english import ABOUT, constant, rule, synonyms
from vyre_planner.parser.en.lexicon import MOVING_HOLIDAYS
from vyre_planner.parser.en.wordlists import IDIOMS

_NO_CLOCK = Vague('is not a time of day. Try "at 6pm" or "in 20 minutes".')
_CLOCK = Meaning(clocks=_NO_CLOCK)
_DAY = Meaning(day=Vague('is not one day. Try "friday" or "5 may".'))
_WHICH_WEEK = Meaning(
    day=Vague('could be next week or the one after. Try "next friday" or "friday in 2 weeks".')
)
_HOW_LONG = Meaning(clocks=Vague('does not say how long. Try "in 20 minutes".'))
_HOW_OFTEN = Meaning(every=Vague('does not say when to ring. Try "every day at 8am and 8pm".'))

_ROUTINE = "breakfast|lunch|dinner|supper|work|school|bed|bedtime|lunchtime|dinnertime|teatime"
_SKY = "dawn|dusk|sunrise|sunset|sundown|daybreak|nightfall"
_SOME = "few|several|some|many"

constant(Confidence.IDIOM, NOTHING, *IDIOMS)

constant(
    Confidence.SUPPLEMENT,
    _CLOCK,
    f"after|before|around|by|during {_ROUTINE}|{_SKY}|dark",
    f"at {_SKY}|breakfast|lunch|dinner|supper|bedtime|lunchtime|dinnertime|teatime time?",
    "at half|quarter past|to",
    "on|at the half? hour",
    "at the top of the hour",
    "at? the same time",
    "overnight",
    "first thing",
    "when i wake",
    "in a bit|while|moment|jiffy",
    "in a little|short while|bit",
)
constant(
    Confidence.SUPPLEMENT,
    Meaning(clocks=CIRCUMSTANCE),
    "when|once|after|before i|we get|am|arrive|leave",
)
# A todo needs no clock, so for one these are just a day.
synonyms("CLOSE", "by|at|due|before? the? end of the? day", "by|at|due|before? the? eod|cob|eob")
synonyms("CLOSE", "by|at|due|before? close of business|play")
constant(Confidence.SUPPLEMENT, Meaning(day=TODAY, clocks=_NO_CLOCK), "CLOSE")


@rule(
    Confidence.FIRM,
    "CLOSE on? DAY|DATE",
    "on|by|due? DAY|DATE CLOSE",
    "by|at? the? end of the? DAY|DATE",
)
def _close_of(day: Day) -> Meaning:
    return Meaning(day=day, clocks=_NO_CLOCK)


constant(
    Confidence.LOOSE,
    _CLOCK,
    f"lunchtime|bedtime|{_SKY}",
    "right? now",
    "asap|soon|shortly|early|late",
)
constant(Confidence.MODIFIER, _CLOCK, "later on?", "sometime|someday")
constant(Confidence.SUPPLEMENT, Meaning(day=TODAY, clocks=_NO_CLOCK), "later on? today")
constant(
    Confidence.FIRM,
    _CLOCK,
    "SPAN before|after|prior|early|earlier|beforehand",
    "in? SPAN in? advance",
)

# PLAIN, so that the length wins in "in twenty-one days".
constant(
    Confidence.PLAIN,
    _HOW_LONG,
    f"in|after|within a|the? next? {_SOME} UNIT",
    "in NUMBER or|to|- SPAN",
)
constant(Confidence.MODIFIER, _HOW_LONG, f"in {ABOUT}? NUMBER|DECIMAL|COLON", "in a few|couple")
constant(
    Confidence.FIRM, Meaning(clocks=Vague('is in the past. Try "in 20 minutes".')), "in - SPAN"
)

constant(
    Confidence.PLAIN,
    _DAY,
    "by|in? this|next year|quarter|spring|summer|autumn|fall|winter",
    "by|at? the? start|beginning|middle of the? week",
    "by|at|in? the? middle of WEEK",
    "by|in? the? middle of NAMED|SOME_MONTH",
    "in? early|mid|late -? NAMED|SOME_MONTH|WEEK",
    "on? DAY|DATE or DAY|DATE",
    "on|this|next? WEEKDAY week",
    "on? the? closest|nearest WEEKDAY|day",
    "on? the WEEKDAY after|before",
    "mid -? week",
    "midweek",
    "in|on? the? POSITIONS week|weekend of|in NAMED|SOME_MONTH",
)
constant(Confidence.PLAIN, _WHICH_WEEK, "on? the? WEEKDAY after next")
constant(Confidence.ASIDE, _DAY, "last|past week|month|year|weekend", "in YEAR")
constant(
    Confidence.SUPPLEMENT,
    Meaning(until=_DAY.day),
    "until WEEK",
    "until the? end of the|this|next? week",
)
constant(
    Confidence.SUPPLEMENT,
    _DAY,
    "in the? spring|summer|autumn|fall|winter",
    "the day|night|week before|after",
)
constant(Confidence.LOOSE, _DAY, "weekend")
for _holiday in MOVING_HOLIDAYS:
    constant(Confidence.SUPPLEMENT, _DAY, f"on|by|at {_holiday}")
    constant(Confidence.LOOSE, _DAY, _holiday)

constant(
    Confidence.FIRM,
    _HOW_OFTEN,
    f"every {_SOME} UNIT",
    "every so often",
    "every now and then|again",
    "twice|thrice a|an|per|every UNIT",
    "twice|thrice FREQUENCY",
    "NUMBER times|x a|an|per|every UNIT",
    "NUMBER times|x FREQUENCY",
    "every DAYPART and DAYPART",
)
constant(Confidence.PLAIN, _HOW_OFTEN, "every NUMBER or|to|- SPAN")
constant(Confidence.MODIFIER, _HOW_OFTEN, "biweekly|bimonthly|biannually", "bi|semi -? FREQUENCY")
constant(Confidence.MODIFIER, _HOW_OFTEN, "every NUMBER", "regularly|periodically")
constant(Confidence.OPENING, _HOW_OFTEN, "every other?")
