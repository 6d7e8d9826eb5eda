"""Taking from the log. Each slice is one short job of the store's, so commits go on between them.

Only a prefix is pruned, and never the last event: the next id follows from it.
"""

from functools import partial

from kernel_stub.store.backend import Backend, Changes
from kernel_stub.store.database import Database
from kernel_stub.store.log import Wanted
from kernel_stub.store.rows import Event

_AT_ONCE = 1000
_ALL = Wanted(("*",))


async def last_event_before(database: Database, ms: int, now: int) -> int:
    """The end of the prefix that may be pruned. It is the floor if there is none.

    An event from a time when the clock was ahead goes with the first old one that follows it.
    """
    last, end = database.feed.floor, database.feed.last_event - 1
    for after in range(last, end, _AT_ONCE):
        for event in await database.run(partial(_slice, after, end)):
            if event.at < ms:
                last = event.id
            elif event.at <= now:
                return last
    return last


def _slice(after: int, end: int, backend: Backend) -> list[Event]:
    return backend.events(_ALL, after, end, _AT_ONCE)


async def prune_log(database: Database, last: int) -> None:
    feed = database.feed
    while feed.floor < last:
        # Raised first: a read that has passed its check is then ahead of this in the queue.
        after, feed.floor = feed.floor, min(feed.floor + _AT_ONCE, last)
        try:
            await database.run(partial(_write, Changes(pruned_to=feed.floor)))
        except Exception:
            feed.floor = after
            raise


def _write(changes: Changes, backend: Backend) -> None:
    backend.write(changes)
