"""Whatever is written and asked, PostgreSQL answers as SQLite does."""

from contextlib import AsyncExitStack
from random import Random

import pytest

from tests.conformance.probe import DAY, NOW
from tests.kernel.bare import Bare

TEXTS = ["", "top", "Top", "to", "top/1", "Straße", "a\tb\nc", "\\N", "100%", "é", "😀", "5"]
NUMBERS = [-3, 0, 1, 5, 2**40]
TIMES = ["0001-01-02T00:00:00Z", "1970-01-01T00:00:00Z", "2027-01-01T01:00:00.5+01:00"]
VALUES = {
    "title": TEXTS[1:],
    "shelf": TEXTS,
    "state": ["in", "out"],
    "pages": NUMBERS,
    "read": [True, False],
    "due": TIMES,
}
ASKED = VALUES | {"due": [*TIMES, NOW, NOW + DAY], "extra.by": TEXTS + NUMBERS}


def some_data(random):
    data = {name: random.choice([*its, None]) for name, its in VALUES.items()}
    # A NUL is kept but never compared, since an older SQLite compares only the text before it.
    data["extra"] = {"by": random.choice(ASKED["extra.by"]), "note": "a\0b"}
    given = {name: value for name, value in data.items() if random.random() < 0.6}
    return given | {"title": random.choice(VALUES["title"]), "state": data["state"] or "in"}


def some_condition(random, values):
    one, other = random.choices(values, k=2)
    ranges = [{operator: one} for operator in ("gt", "gte", "lt", "lte")]
    return random.choice(
        [one, one, [one, other], [], None, {"set": True}, {"gte": one, "lt": other}, *ranges]
    )


def some_query(random):
    paths = random.sample(list(ASKED), random.randrange(3))
    where = {path: some_condition(random, ASKED[path]) for path in paths}
    if random.random() < 0.15:
        where["title"] = {"contains": random.choice(TEXTS)}
    return where, {
        "order": random.choice([None, None, "due", "pages"]),
        "descending": random.random() < 0.3,
        "limit": random.choice([None, 3]),
    }


async def answers(space, seed):
    random, books, seen = Random(seed), [], []
    for number in range(120):
        await space.clock.advance(1)
        if len(books) < 5 or random.random() < 0.5:
            books.append(await space.book(**some_data(random), code=str(number)))
        elif random.random() < 0.8:
            await space.on("update", random.choice(books), data=some_data(random))
        else:
            await space.on("delete", books.pop(random.randrange(len(books))))
        for _ in range(4):
            where, paging = some_query(random)
            page = await space.own.gateway.find("book", where, **paging)
            count = await space.own.gateway.count("book", where)
            seen.append((where, paging, count, [record.data for record in page.records]))
    return seen


@pytest.mark.parametrize("seed", range(3))
async def test_both_stores_find_the_same_records_in_the_same_order(tmp_path, database, seed):
    async with AsyncExitStack() as first, AsyncExitStack() as second:
        file = await Bare(tmp_path / "file", first).open()
        server = await Bare(tmp_path / "server", second).open(kernel={"database": database})
        expected = await answers(file, seed)
        for right, found in zip(expected, await answers(server, seed), strict=True):
            assert found == right, found[:2]
    assert sum(bool(count) for _, _, count, _ in expected) > 200
