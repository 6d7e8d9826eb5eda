"""Values at the edges, and odd phrases, rules and calendars, drawn from a seeded `Random`."""

import re
from functools import cache
from pathlib import Path

from tests.story import DAY

FIRST_MS, LAST_MS = -30_610_224_000_000, 253_370_764_799_999
"""The years 1000 to 9998."""

INSTANTS = [0, 1, -1, 999, -DAY, 2**31 * 1000, FIRST_MS, FIRST_MS - 1, LAST_MS, LAST_MS - DAY]
INSTANTS += [LAST_MS + 1, LAST_MS + 365 * DAY, -62_135_596_800_000, 2**63]
INTEGERS = [0, 1, -1, 1440, 10**6, 2**31, LAST_MS, 2**53, 2**63, -(2**63), 10**30]
FLOATS = [0.0, -0.0, 0.5, 1e308, float("inf"), float("nan")]
DATES = ["0001-01-01", "0999-12-31", "1000-01-01", "1969-12-31", "1970-01-01", "1971-06-01"]
DATES += ["2027-02-29", "2027-03-28", "2028-02-29", "9000-01-01", "9998-12-31", "9999-12-31"]
CLOCKS = ["T00:00:00Z", "T23:59:59Z", "T02:30", "T00:00+14:00", "T23:59:59.999-12:00"]
MOMENTS = [*DATES, "1970-01-01T00:00:00Z", "0001-01-01T00:00:00Z", "1000-01-01T00:00:00Z"]
MOMENTS += ["9998-12-31T23:59:59Z", "9999-12-31T23:59:59Z", "9999-12-31T23:59:59-12:00"]
MOMENTS += ["", "0", "\0", "+0m", "-5m", "+999999999d", "+2900000d", "24:00"]
TEXTS = ["", " ", "0", "-1", "\0", "a\0b", "\ud800", "\r\n", "\u202e", "İß😀", "%_", "'\"\\"]
TEXTS += ["x" * 81, "x" * 501, "9" * 5000, "null"]
ZONES = ["UTC", "Pacific/Kiritimati", "Etc/GMT+12", "America/Nuuk", "Australia/Lord_Howe"]

_RULE_PARTS = {
    "INTERVAL": [1, 2, 7, 100, 1439, 36_500, 52_560_000, 0],
    "COUNT": [1, 2, 10_000, 10_001, 0],
    "UNTIL": ["19700101", "20270301T000000Z", "99991231T235959Z", "99991231", "00010101T000000Z"],
    "BYDAY": ["MO", "SA,SU", "5FR", "-53MO", "MO,TU,WE,TH,FR,SA,SU", "0MO"],
    "BYMONTH": [2, "1,12", 13],
    "BYMONTHDAY": [29, 31, -31, "1,-1"],
    "BYYEARDAY": [1, 366, -366],
    "BYWEEKNO": [1, 53, -53],
    "BYHOUR": [0, 2, "0,23", ",".join(map(str, range(24)))],
    "BYMINUTE": [0, 59, ",".join(map(str, range(60)))],
    "BYSECOND": [0, 59, 60],
    "BYSETPOS": [1, -1, 366, ",".join(map(str, range(1, 367)))],
    "WKST": ["SU", "XX"],
}
_FREQUENCIES = ["SECONDLY", "MINUTELY", "HOURLY", *["DAILY", "WEEKLY", "MONTHLY", "YEARLY"] * 2]
_DURATIONS = ["PT0S", "PT15M", "-PT15M", "P1D", "-P1W", "P99999999D", "-P999999W", "P", "1"]


def moment(random):
    """A date, or a date and time, as text."""
    return random.choice(DATES) + random.choice(["", "", *CLOCKS])


def text(random):
    return random.choice(TEXTS) if random.random() < 0.6 else moment(random)


def anything(random, depth=0):
    """Any JSON value."""
    scalars = [random.choice(INTEGERS), random.choice(FLOATS), text(random), True, False, None]
    if depth > 2 or random.random() < 0.7:
        return random.choice(scalars)
    values = [anything(random, depth + 1) for _ in range(random.randint(0, 2))]
    return random.choice([values, {text(random): value for value in values}])


def rrule(random):
    names = random.sample(list(_RULE_PARTS), random.choice([0, 1, 1, 2, 3, 5]))
    parts = [f"{name}={random.choice(_RULE_PARTS[name])}" for name in names]
    rule = ";".join([f"FREQ={random.choice(_FREQUENCIES)}", *parts])
    return damaged(random, rule) if random.random() < 0.1 else rule


def repeat(random):
    unit = random.choice(["minute", "hour", "day", "weekday", "week", "month", "year"])
    rule = random.choice([{"every": unit}, {"every": unit}, {"rrule": rrule(random)}])
    more = {
        "interval": random.choice([1, 5, 100, 1200, 36_500, 0]),
        "count": random.choice([1, 10_000, 10**6, 0]),
        "start": moment(random),
        "until": random.choice(DATES),
        "from": "done",
        random.choice(["days", "day", "nth"]): random.choice([-1, 0, 5, 31]),
    }
    return rule | {name: more[name] for name in random.sample(list(more), random.randint(0, 2))}


@cache
def _manual_phrases():
    """What the manual quotes, so that new words are fuzzed as soon as they are documented."""
    manual = (Path(__file__).parents[2] / "docs/phrases.md").read_text(encoding="utf-8")
    return re.findall(r"`([^`\n]+)`", manual) + re.findall(r'"([^"\n]+)"', manual)


def phrase(random):
    """Pieces of the manual's phrases, with some words and numbers swapped for edge values."""
    lead = random.choice(["", "remind me to x", "alarm", "timer", "todo x", "event x"])
    pieces = random.choices(_manual_phrases(), k=random.randint(1, 3))
    words = " ".join([lead, *pieces]).split() or ["x"]
    for _ in range(random.choice([0, 1, 1, 2])):
        index = random.randrange(len(words))
        number = str(random.choice([0, 13, 24, 31, 60, 1970, 9998, 9999, 10**6, 10**12, 10**30]))
        renumbered = [re.sub(r"\d+", number, word) for word in words[index:]]
        words[index:] = random.choice([renumbered, [text(random)[:99], *words[index + 1 :]]])
    return " ".join(words)


def calendar(random, entries=25):
    """Many odd entries in one file, since a bad one must cost only itself."""
    lines = [line for _ in range(entries) for line in _entry(random)]
    whole = "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *lines, "END:VCALENDAR", ""])
    return damaged(random, whole) if random.random() < 0.2 else whole


def _entry(random):
    kind, uid = random.choice(["VEVENT", "VEVENT", "VTODO"]), random.randrange(60)
    alarm = random.choice([f":{random.choice(_DURATIONS)}", _stamp(random), ";RELATED=END:PT1M"])
    odd = random.choice([value for value in TEXTS if value != "\ud800"])
    properties = [
        *[f"RRULE:{rrule(random)}"] * 3,
        *(name + _stamp(random) for name in ("DTEND", "DUE", "EXDATE", "RDATE", "COMPLETED")),
        f"RECURRENCE-ID{random.choice(['', ';RANGE=THISANDFUTURE'])}{_stamp(random)}",
        f"DURATION:{random.choice(_DURATIONS)}",
        f"BEGIN:VALARM\r\nACTION:DISPLAY\r\nTRIGGER{alarm}\r\nEND:VALARM",
        f"{random.choice(['SEQUENCE', 'PRIORITY'])}:{random.choice(INTEGERS)}",
        f"STATUS:{random.choice(['CANCELLED', 'COMPLETED', odd])}",
        f"RELATED-TO:{random.choice([uid, random.randrange(60)])}",
        f"{random.choice(['DESCRIPTION', 'LOCATION', 'URL', 'CATEGORIES', 'ATTENDEE'])}:{odd}",
    ]
    chosen = random.sample(properties, random.randint(0, 3))
    head = [f"BEGIN:{kind}", f"UID:{uid}", "SUMMARY:x", f"DTSTART{_stamp(random)}"]
    return [*head, *chosen, f"END:{kind}"]


def _stamp(random):
    """What follows a date property's name."""
    day = random.choice([random.choice(DATES).replace("-", ""), "20270105"])
    local = f"{day}T{random.choice(['000000', '090000', '235959'])}"
    zone = random.choice([*ZONES, "Nowhere"])
    return random.choice([f";VALUE=DATE:{day}", f":{local}", f":{local}Z", f";TZID={zone}:{local}"])


def damaged(random, whole):
    """With a stretch cut out, doubled or replaced."""
    start = random.randrange(len(whole))
    end = start + random.choice([1, 5, 40])
    middle = random.choice(["", whole[start:end] * 2, "\0", ";", ":", "\n", "="])
    return whole[:start] + middle + whole[end:]
