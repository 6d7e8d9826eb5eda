"""What can happen only on PostgreSQL: a commit's answer is lost, and two processes lead."""

from contextlib import AsyncExitStack

import psycopg

from tests.simulation.acts import next_ring, wait_until
from tests.story import MINUTE, SECOND, refused

_EVICT = "DELETE FROM vyre_holders WHERE id = (SELECT holder FROM vyre_spaces WHERE name = %s)"


async def lose_answers(w):
    """Some of the next commits take effect, and the link breaks in place of their answers."""
    w.disk.unanswered |= {w.disk.commits + w.random.randint(1, 12) for _ in range(3)}


async def second_leader(w):
    """Just before a ring, the lease lapses and another opens the Space. The first runs on."""
    await wait_until(w, max(next_ring(w) - SECOND, w.model.now))
    story, place = w.story, w.story.place
    with psycopg.connect(place.database, autocommit=True) as db:
        db.execute(_EVICT, [place.space])
    # Another URL has another lease, as another process would.
    url = f"{place.database.partition('?')[0]}?fallback_application_name={len(w.diary)}"
    story.config["kernel"], first = {"database": url}, story.kernel
    async with story.opened:
        story.opened = AsyncExitStack()
        await story.start()
        w.model.jump(w.model.now)
        await wait_until(w, w.model.now + MINUTE)
        with refused("unavailable"):
            await first.call("planner.add", {"kind": "timer", "duration_ms": MINUTE})


WEIGHTS = {lose_answers: 4, second_leader: 2}
