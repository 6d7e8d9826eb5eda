"""The words that the grammar is built from, and what each can be. Data only."""

from vyre_planner.parser.ast import Clock, Dates, DayPart, Month, Relative, Weekdays


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _numbered(text: str, first: int, step: int = 1) -> dict[str, int]:
    return {word: first + step * index for index, word in enumerate(text.split())}


_SPELLINGS = {
    "today": "2day tdy",
    "tomorrow": "tmrw tmr tmw tmrow tmro tomo tomoz tomorow tommorow tommorrow tomorro 2moro 2mrw",
    "tonight": "tonite 2nite tonigh",
    "yesterday": "yday",
    "monday": "mon",
    "tuesday": "tue tues",
    "wednesday": "wed weds wednes wensday wendsday",
    "thursday": "thu thur thurs",
    "friday": "fri",
    "saturday": "sat",
    "sunday": "sun",
    "january": "jan",
    "february": "feb febuary",
    "march": "mar",
    "april": "apr",
    "june": "jun",
    "july": "jul",
    "august": "aug",
    "september": "sep sept",
    "october": "oct",
    "november": "nov",
    "december": "dec",
    "second": "sec",
    "seconds": "secs",
    "minute": "min mn",
    "minutes": "mins",
    "hour": "hr",
    "hours": "hrs",
    "week": "wk",
    "weeks": "wks",
    "month": "mo mth",
    "months": "mos mths",
    "year": "yr",
    "years": "yrs",
    "weekday": "workday",
    "weekdays": "workdays",
    "weekend": "wkend wknd",
    "am": "a.m. a.m",
    "pm": "p.m. p.m",
    "oclock": "o'clock",
    "noon": "midday noonish noontime",
    "morning": "morn mornin",
    "afternoon": "arvo aftn",
    "evening": "evenin evng",
    "night": "nite",
    "forty": "fourty",
    "every": "each evry evey every!",
    "next": "nxt",
    "due": "due:",
    "about": "abt",
    "until": "till til untill",
    "through": "thru",
    "around": "approx approximately roughly ~",
    "christmas": "xmas",
    "year's": "years'",
    "valentine's": "valentines",
    "at": "@",
    "and": "&",
    "-": "– — −",
}
SPELLINGS = {other: word for word, others in _SPELLINGS.items() for other in others.split()}

ONES = _numbered("one two three four five six seven eight nine", 1)
TEENS = _numbered(
    "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10
)
TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
ORDINALS = {
    **_numbered("first second third fourth fifth sixth seventh eighth ninth tenth", 1),
    **_numbered("eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth", 11),
    **_numbered("eighteenth nineteenth twentieth", 18),
    "thirtieth": 30,
}
FRACTIONS = {"half": 1 / 2, "quarter": 1 / 4}
FRACTION_SIGNS = {"½": 1 / 2, "¼": 1 / 4, "¾": 3 / 4}
SHARES = {"half": 2, "halves": 2, "third": 3, "thirds": 3, "quarter": 4, "quarters": 4}

WEEKDAYS = _numbered("monday tuesday wednesday thursday friday saturday sunday", 0)
WORKING_DAYS = (0, 1, 2, 3, 4)
WEEKEND = (5, 6)
MONTHS = _numbered(
    "january february march april may june july august september october november december", 1
)

_UNITS = ("second", "minute", "hour", "day", "week", "fortnight", "month", "year", "decade")
UNITS = {spelling: unit for unit in _UNITS for spelling in (unit, f"{unit}s")}
UNIT_LETTERS = {"s": "second", "m": "minute", "h": "hour", "d": "day", "w": "week", "y": "year"}

DAYPARTS = {
    "morning": DayPart("am", 9, (10, 11)),
    "afternoon": DayPart("pm", 15, (16, 17)),
    "evening": DayPart("pm", 18, (19, 20, 21, 22, 23, 24)),
    "night": DayPart("night", 20, (21, 22, 23, 24)),
}
END_OF_DAY = DayPart("pm", 17, (24,))
FREQUENCIES = {
    "hourly": ("hour", 1),
    "daily": ("day", 1),
    "everyday": ("day", 1),
    "weekly": ("week", 1),
    "fortnightly": ("week", 2),
    "monthly": ("month", 1),
    "quarterly": ("month", 3),
    "yearly": ("year", 1),
    "annually": ("year", 1),
    "annual": ("year", 1),
}

FIXED_HOLIDAYS = {
    "christmas day?": Dates((25,), Month(12)),
    "christmas eve": Dates((24,), Month(12)),
    "boxing day": Dates((26,), Month(12)),
    "new year's|years|year eve": Dates((31,), Month(12)),
    "new year's|years day": Dates((1,), Month(1)),
    "valentine's day": Dates((14,), Month(2)),
    "the? ides of march": Dates((15,), Month(3)),
    "halloween": Dates((31,), Month(10)),
}
MOVING_HOLIDAYS = (
    "easter sunday|monday?",
    "thanksgiving|hanukkah|passover|diwali|eid|ramadan|payday",
    "good|black friday",
    "new year's|years",
    "mother's|mothers|father's|fathers|labor|labour|memorial|independence day",
    "my|his|her|our|their birthday|anniversary",
)

# The symbol that each word has in the grammar's patterns, and the value that a rule is given.
SYMBOLS: dict[str, dict[str, object]] = {
    "NUMBER": {"zero": 0, **ONES, **TEENS, **TENS},
    "ONES": {**ONES},
    "TEEN": {**TEENS},
    "TENS": {**TENS},
    "SPOKEN": {**ONES, **TEENS},
    "MINUTES": {**TEENS, **TENS},
    "ORDINAL": {**ORDINALS},
    "FRACTION": {**FRACTIONS},
    "FIGURED": {**FRACTION_SIGNS},
    "SHARE": {**SHARES},
    "UNIT": {**UNITS},
    "OWNED": {f"{unit}'s": unit for unit in _UNITS},
    "LETTER": {**UNIT_LETTERS},
    "HALF": {"am": "am", "pm": "pm"},
    "HALF_WORD": {"am": "am", "pm": "pm"},
    "NOON": {"noon": Clock(12, half="pm"), "midnight": Clock(12, half="am", midnight=True)},
    "DAYPART": {**DAYPARTS},
    "DAYPARTS": {f"{name}s": part for name, part in DAYPARTS.items()},
    "WEEKDAY": {**WEEKDAYS},
    "PLURAL": {
        **{f"{name}s": (day,) for name, day in WEEKDAYS.items()},
        "weekdays": WORKING_DAYS,
        "weekends": WEEKEND,
    },
    "INITIALS": {"mwf": (0, 2, 4), "tth": (1, 3)},
    "MONTH": {**MONTHS},
    "NEAR": {"today": Relative(0), "tomorrow": Relative(1)},
    "DAY_OWNS": {
        "today's": Relative(0),
        "tomorrow's": Relative(1),
        **{f"{name}'s": Weekdays((day,)) for name, day in WEEKDAYS.items()},
    },
    "WHICH": {"this": 0, "current": 0, "next": 1, "following": 1},
    "FREQUENCY": {**FREQUENCIES},
    "BOUND": {"by": "by", "before": "before", "after": "after"},
}
