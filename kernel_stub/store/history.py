"""Taking from the log. Each slice is one short job of the store's, so commits go on between them.

Only a prefix is pruned, and never the last event: the next id follows from it.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from kernel_stub.store.backend import Backend, Changes
from kernel_stub.store.database import Database
from kernel_stub.store.log import Wanted
from kernel_stub.store.rows import Event, encode

_AT_ONCE = 1000
_SEARCHED_AT_ONCE = 5000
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


async def blank_events(
    database: Database, items: Collection[str], words: Mapping[str, Sequence[str]]
) -> None:
    """In the events about these items, empty the fields that `words` names for each writer."""
    wanted = _ALL._replace(item=next(iter(items))) if len(items) == 1 else _ALL

    def blank(after: int, backend: Backend) -> None:
        reworded = []
        for event in backend.events(wanted, after, after + _SEARCHED_AT_ONCE, _SEARCHED_AT_ONCE):
            payload = event.payload
            if isinstance(item := payload.get("item"), str) and item in items:
                said = [name for name in words.get(event.writer or "", ()) if payload.get(name)]
                if said:
                    text = encode(payload | dict.fromkeys(said, "")).decode()
                    reworded.append(replace(event, text=text))
        if reworded:
            backend.write(Changes(reworded=reworded))

    for after in range(database.feed.floor, database.feed.last_event, _SEARCHED_AT_ONCE):
        await database.run(partial(blank, after))
    database.feed.forget_recent()
