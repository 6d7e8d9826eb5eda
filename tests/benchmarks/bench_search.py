"""A search or a filtered page among 100,000 items, beside the plain first page."""

import asyncio
import random
import sys
import time
from statistics import median
from tempfile import TemporaryDirectory

from tests.benchmarks.figures import Figure, show
from tests.story import DAY, Story

ITEMS, ROUNDS = 100_000, 15
SEARCHES = [
    {"search": "tickets passport"},
    {"search": "nowhere"},
    {"search": "#tag7"},
    {"search": "a e"},
    {"search": "ka mi to zz"},
]
FILTERS = [
    {"list": "list 7"},
    {"tag": "rare"},
    {"priority": 3},
    {"overdue": True},
    {"due_after": "+360d"},
    {"done_since": "yesterday"},
    {"pinned": True},
    {"kind": "timer"},
]


def items(count):
    """Todos, reminders and notes over a year, with titles of five made-up words."""
    chance = random.Random(14)
    syllables = [first + second for first in "kmtrsnlp" for second in "aeiou"]
    words = ["".join(chance.choices(syllables, k=3)) for _ in range(5000)]
    for number in range(count):
        kind = chance.choice(["todo", "todo", "reminder", "note"])
        item = {"kind": kind, "title": " ".join(chance.choices(words, k=5))}
        item |= {"list": f"list {number % 50}", "tags": [f"tag{number % 200}"]}
        if kind == "note":
            yield item | {"body": " ".join(chance.choices(words, k=40))}
        else:
            yield item | {"in_ms": chance.randrange(DAY, 365 * DAY), "priority": number % 3}
    yield {"kind": "todo", "title": "Passport and tickets", "tags": ["rare"], "priority": 3}


async def took_ms(story, filter):
    start = time.perf_counter()
    await story.call("planner.list", filter)
    return (time.perf_counter() - start) * 1000


async def measure(count):
    with TemporaryDirectory() as folder:
        story, waiting = await Story(folder).start(), items(count)

        async def caller():
            for item in waiting:
                await story.add(**item)

        await asyncio.gather(*(caller() for _ in range(500)))
        await story.restart()
        first_ms = await took_ms(story, SEARCHES[0])
        assert await story.titles(**SEARCHES[0]) == ["Passport and tickets"]
        rounds = []
        for _ in range(ROUNDS):
            await story.add(kind="note", title="so that the index has catching up to do")
            rounds.append([await took_ms(story, one) for one in ({}, *SEARCHES, *FILTERS)])
        await story.stop()
    plain, *others = map(median, zip(*rounds, strict=True))
    search, filtered = max(others[: len(SEARCHES)]), max(others[len(SEARCHES) :])
    among, beside = f"{count:,} items", "the plain first page"
    return [
        Figure(
            f"Slowest of {len(SEARCHES)} searches, {among}", search, plain, "ms", "<=10", beside
        ),
        Figure(
            f"Slowest of {len(FILTERS)} filters, {among}", filtered, plain, "ms", "<=10", beside
        ),
        Figure(
            "The first search after a start, which builds the index",
            first_ms,
            plain,
            "ms",
            "",
            beside,
        ),
    ]


def run(count=ITEMS):
    return asyncio.run(measure(count))


if __name__ == "__main__":
    show(run(*map(int, sys.argv[1:])))
