"""Times of day, from the least sure to the surest.

HOUR may be any number ("7", "seven thirty"), FACE is a time that lacks am or pm ("7:30",
"half past 7"), and TIME lacks nothing ("7pm", "noon", "19h30").
"""

from msgspec.structs import replace

from vyre_planner.parser.ast import TODAY, Clock, Confidence, DayPart, Half, Meaning, Span, Vague
from vyre_planner.parser.en.grammar.english import ABOUT, LONGEST_LIST, alias, constant, rule
from vyre_planner.parser.en.lexicon import DAYPARTS
from vyre_planner.when.wall import DAY, MINUTE

ANY = "HOUR|FACE|TIME|COLON"
AT = f"at {ABOUT}?"
_DATE_OR_TIME = Vague('could be a date or a time. Try "15 april" or "15:04".')


@rule("HOUR", "PADDED", "PADDED MINUTES", "oh|zero ONES MINUTES", "oh|zero ONES hundred")
def _padded(hour: int, minute: int = 0) -> Clock:
    return Clock(hour, minute, half="24h")


@rule("HOUR", "NUMBER", "NUMBER MINUTES", "SPOKEN - MINUTES")
def _hour(hour: int, minute: int = 0) -> Clock | None:
    return Clock(hour, minute) if hour < 100 and minute < 60 else None


alias("HOUR", "DOTTED")


@rule("FACE", "HOUR|COLON oclock", "HOUR|COLON o '? clock", "HOUR|COLON -? ish")
def _oclock(clock: Clock) -> Clock:
    return clock


constant("PAST", 15 * MINUTE, "a|one? quarter", "a quarter of an hour")
constant("PAST", 30 * MINUTE, "a? half")
constant("PAST", 45 * MINUTE, "three|3 -? quarters")


@rule("PAST", "NUMBER minute|minutes")
@rule("COUNT", "NUMBER")
def _minutes(count: int) -> int | None:
    return count * MINUTE if 0 < count < 60 else None


@rule("FACE", "PAST|COUNT -? past HOUR oclock?", "PAST after HOUR oclock?")
@rule("HOUR", "COUNT after NUMBER oclock?")
@rule("TIME", "PAST|COUNT -? past|after NOON")
def _past(ms: int, clock: Clock | int) -> Clock | None:
    clock = Clock(clock) if isinstance(clock, int) else clock
    return None if clock.minute or clock.shift_ms else replace(clock, shift_ms=ms)


@rule("FACE", "PAST -? to|until|before|of -? NUMBER oclock?")
@rule("HOUR", "COUNT to|until|before NUMBER oclock?")
@rule("TIME", "PAST|COUNT to|until|before|of NOON")
def _to(ms: int, clock: Clock | int) -> Clock | None:
    # People count down from 25 to, in fives; "3 to 4" is a range.
    return _past(-ms, clock) if ms < 30 * MINUTE and ms % (5 * MINUTE) == 0 else None


@rule("FACE", "NUMBER minute|minutes to|until|before HOUR|COLON|NOON oclock?")
def _minutes_to(count: int, clock: Clock) -> Clock | None:
    fits = count < 60 and not clock.shift_ms
    return replace(clock, shift_ms=-count * MINUTE) if fits else None


@rule("HOUR", "half NUMBER")
def _half_seven(hour: int) -> Clock | None:
    return Clock(hour, 30) if hour <= 12 else None


constant("HALF", "am", "a .? m .?")
constant("HALF", "pm", "p .? m .?")
constant("INITIAL", "am", "a")
constant("INITIAL", "pm", "p")
alias("NOON", "twelve|12 oclock? NOON", "12:00 NOON", "NOON twelve|12 oclock?")
constant("NOON", Clock(12, half="pm"), "mid -? day")
constant("NOON", Clock(12, half="am", midnight=True), "mid -? night")
alias("TIME", "NOON", "NOON -? ish", "the NOON END")
alias("HALF", ". HALF_WORD")


@rule("TIME", "HOUR|FACE|COLON|PACKED HALF", "HOUR|FACE|COLON in the HALF", "HOUR HALF -? ish")
def _with_half(clock: Clock, half: Half) -> Clock:
    # "15:30 pm" says the same thing twice, where "15 pm" is a slip.
    twice = half == "pm" and clock.hour > 12 and (clock.half or clock.minute)
    return replace(clock, half="24h" if twice else half)


@rule("SHORT", "HOUR|COLON|PACKED INITIAL")
def _with_letter(clock: Clock, half: Half) -> Clock | None:
    # "50p" is a price.
    return _with_half(clock, half) if clock.hour <= 24 else None


@rule("TIME", "NUMBER :|;|,|-|. MINUTES HALF")
def _loosely_typed(hour: int, minute: int, half: Half) -> Clock | None:
    # Up to 12, the second number is an hour of its own: "7-10pm".
    return Clock(hour, minute, half=half) if hour <= 12 and not 0 < minute <= 12 else None


@rule("TIME", "COLON NOON")
def _just_past_twelve(clock: Clock, twelve: Clock) -> Clock | None:
    return replace(twelve, minute=clock.minute) if clock.hour == 12 and clock.minute else None


@rule("TIME", "TEEN ONES HALF")
def _without_oh(hour: int, minute: int, half: Half) -> Clock:
    return Clock(hour, minute, half=half)


alias("TIME", "t COLON")


@rule("TIME", "HOUR|FACE|COLON at? lunchtime")
def _at_lunchtime(clock: Clock) -> Clock | None:
    return _with_half(clock, "pm") if clock.hour in (12, 1, 2) else None


@rule("TIME", "NUMBER h MINUTES", "MINUTES hundred hours")
def _continental(hour: int, minute: int = 0) -> Clock | None:
    # "1h30" is likelier to be a length, unless it comes after "at".
    return Clock(hour, minute, half="24h") if 6 <= hour < 24 else None


@rule("TIME", "NUMBER h")
def _whole_hour(hour: int) -> Clock | None:
    return Clock(hour, half="24h") if 13 <= hour < 24 else None


@rule("SHORT", "NUMBER h MINUTES?", "MINUTES hundred")
def _early_hour(hour: int, minute: int | None = None) -> Clock:
    return Clock(hour, minute or 0, half="24h")


@rule("TIME", "COLON h|hour|hours")
@rule("SHORT", "PACKED h|hour|hours")
def _military(clock: Clock) -> Clock:
    return replace(clock, half="24h")


@rule("TIME", "SPAN after|from|past TIME")
def _later(span: Span, clock: Clock) -> Clock | None:
    fits = 0 < abs(span.ms) < DAY and not (span.days or span.months or clock.shift_ms)
    return replace(clock, shift_ms=span.ms) if fits else None


@rule("TIME", "PAST|COUNT past NUMBER h")
def _past_the_hour(ms: int, hour: int) -> Clock | None:
    return _past(ms, Clock(hour, half="24h"))


@rule("TIME", "SPAN before TIME")
def _earlier(span: Span, clock: Clock) -> Clock | None:
    return _later(replace(span, ms=-span.ms), clock)


@rule(Confidence.FIRM, f"{AT} TIME|FACE|COLON", "around TIME|FACE|COLON", "due at? TIME|COLON")
@rule(Confidence.FIRM, f"at? {ANY} sharp|exactly", f"at? {ANY} on the dot", "at? TIME around END")
@rule(Confidence.PLAIN, "TIME|FACE")
@rule(Confidence.NAME, f"{AT} HOUR|SHORT", "around HOUR|SHORT", "COLON")
@rule(Confidence.ASIDE, "for TIME|FACE|COLON")
@rule(Confidence.LOOSE, "HOUR|SHORT|PACKED")
@rule(Confidence.OPENING, "for|to|about HOUR|SHORT|PACKED", "to|about|on TIME|COLON")
def _at(clock: Clock) -> Meaning:
    return Meaning(clocks=(clock,))


@rule(Confidence.PLAIN, "COLON INITIAL")
def _with_initial(clock: Clock, half: Half) -> Meaning:
    return _at(_with_half(clock, half))


@rule(Confidence.NAME, f"{AT} PACKED", "around PACKED")
def _packed(clock: Clock) -> Meaning | None:
    return _at(clock) if clock.minute < 60 and clock.hour < 24 else None


@rule(Confidence.FIRM, "due? BOUND TIME|FACE|COLON")
def _bounded(bound: str, clock: Clock) -> Meaning:
    return replace(_at(clock), bound=bound)


@rule(Confidence.MODIFIER, "BOUND HOUR")
def _bounded_hour(bound: str, clock: Clock) -> Meaning:
    if clock.dotted and 1 <= clock.minute <= 12 and 1 <= clock.hour <= 31:
        return Meaning(day=_DATE_OR_TIME)
    return _bounded(bound, clock)


@rule("CLOCKS", f"{ANY} ,? and|or at? {ANY}", "TIME|COLON , TIME|COLON")
def _two_clocks(first: Clock, second: Clock) -> tuple[Clock, ...]:
    return (first, second)


@rule("CLOCKS", f"{ANY} ,|and CLOCKS")
def _more_clocks(first: Clock, rest: tuple[Clock, ...]) -> tuple[Clock, ...] | None:
    return (first, *rest) if len(rest) < LONGEST_LIST else None


@rule(Confidence.NAME, "at CLOCKS")
def _at_each(clocks: tuple[Clock, ...]) -> Meaning:
    return Meaning(clocks=clocks)


@rule(Confidence.NAME, "for? CLOCKS")
def _each(clocks: tuple[Clock, ...]) -> Meaning | None:
    return Meaning(clocks=clocks) if all(c.half or c.minute for c in clocks) else None


@rule("DAYPART", "early|late|mid -? DAYPART")
def _without_hour(daypart: DayPart) -> DayPart:
    return DayPart(daypart.half, None)


@rule(Confidence.NAME, "in|during the DAYPART", "at|in DAYPART", "in the HALF_DAY END")
@rule(Confidence.LOOSE, "DAYPART")
def _daypart(daypart: DayPart) -> Meaning:
    return Meaning(daypart=daypart)


@rule(Confidence.NAME, "early|late in the DAYPART", "early|late at DAYPART")
def _early_in(daypart: DayPart) -> Meaning:
    return Meaning(daypart=_without_hour(daypart))


@rule(
    Confidence.FIRM,
    f"at? {ANY} in the? DAYPART",
    f"at? {ANY} at DAYPART",
    "at? PACKED in the DAYPART",
)
def _clock_in(clock: Clock, daypart: DayPart) -> Meaning:
    return Meaning(clocks=(clock,), daypart=daypart)


constant("HALF_DAY", DAYPARTS["morning"], "am")
constant("HALF_DAY", DayPart("pm", None), "pm")
constant("HALF_DAY", DAYPARTS["evening"], "eve")
alias("THIS", "this DAYPART|HALF_DAY")
constant("THIS", DAYPARTS["night"], "tonight")


@rule(Confidence.PLAIN, "later|in? THIS")
@rule(Confidence.FIRM, "by|due THIS")
@rule(Confidence.ASIDE, "for THIS")
def _this_part(daypart: DayPart) -> Meaning:
    return Meaning(day=TODAY, daypart=daypart)


@rule(Confidence.PLAIN, "early|late THIS")
def _late_this(daypart: DayPart) -> Meaning:
    return _this_part(_without_hour(daypart))
