"""The parser's median call beside dateparser's, on the same time words, taking turns."""

from datetime import UTC, datetime
from statistics import median
from time import perf_counter

from tests.benchmarks.figures import Figure, show
from vyre_planner import parse

NOW = datetime(2027, 1, 4, 10, 10, tzinfo=UTC)
DAYS = ("tomorrow", "friday", "next tuesday", "march 3", "21 june 2027", "2027-05-05", "the 29th")
CLOCKS = ("5pm", "at 7:30 am", "at noon", "18:45", "half past six", "15h30", "ten thirty am")
SPANS = ("in 20 minutes", "in 3 days", "in two weeks", "in an hour and a half", "2 hours from now")
PHRASES = [*DAYS, *CLOCKS, *SPANS, *(f"{day} {clock}" for day in DAYS for clock in CLOCKS)]
ROUNDS = 5


def seconds_each(call, texts):
    times = []
    for text in texts:
        began = perf_counter()
        call(text)
        times.append(perf_counter() - began)
    return times


def ours(text):
    return parse(text, now=int(NOW.timestamp() * 1000), tz="UTC", kind="reminder")


def run(phrases=PHRASES):
    import dateparser

    settings = {"RELATIVE_BASE": NOW.replace(tzinfo=None), "PREFER_DATES_FROM": "future"}
    # A phrase that dateparser cannot read costs it a try in every language, so those are left out.
    phrases = [text for text in phrases if dateparser.parse(text, settings=settings) and ours(text)]
    mine, theirs = [], []
    for _ in range(ROUNDS):
        mine += seconds_each(ours, phrases)
        theirs += seconds_each(lambda text: dateparser.parse(text, settings=settings), phrases)
    by_turns = seconds_each(ours, [_awkward(200), _awkward(2000)] * 25)
    short, long = median(by_turns[::2]), median(by_turns[1::2])
    return [
        Figure(
            "Parse, median call",
            median(mine) * 1e6,
            median(theirs) * 1e6,
            "µs",
            "",
            "dateparser.parse",
        ),
        Figure(
            "Parse 2,000 awkward characters",
            long * 1e3,
            short * 1e4,
            "ms",
            "<=2",
            "200 of them, ten times",
        ),
    ]


def _awkward(size):
    return ("twenty past 1st and 2nd mon, 1 hour and a half to " * size)[:size]


if __name__ == "__main__":
    show(run())
