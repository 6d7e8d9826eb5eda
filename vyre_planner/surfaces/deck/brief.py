"""Reads that are cut down to what a screen shows, so that a page costs the same in any planner.

Each is made of tool calls as the page's own caller, and says how much it left out.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from datetime import date
from functools import partial
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import msgspec
from starlette.requests import Request
from starlette.routing import Route

from kernel_stub import Kernel
from vyre_planner.surfaces.deck.endpoints import Json, body_of, human, posted
from vyre_planner.when.wall import local_of
from vyre_planner.when.zones import zone_of

SCHEDULE_RINGS = 100
SCHEDULE_RINGS_AN_ITEM = 24
"""So that one frequent reminder does not push tomorrow's alarm out of the schedule."""
FOLD_OVER = 4
"""An item with more rounds than this in a day is one row."""

_PAST_ROWS = 5
_AGENDA_PAGES = 10
_LIST_PAGE = 500
_FEW_PARENTS = 25
"""Up to this many are read one by one, so that the first screen needs no search index."""

Call = Callable[[str, Json], Awaitable[Any]]
Count = Annotated[int, msgspec.Meta(ge=1, le=100_000)]


class Days(msgspec.Struct, forbid_unknown_fields=True):
    from_: date = msgspec.field(name="from")
    to: date
    per_day: Count
    limit: Count | None = None


class Page(msgspec.Struct, forbid_unknown_fields=True):
    limit: Count


def routes(kernel: Kernel) -> list[Route]:
    def call_as(request: Request) -> Call:
        return partial(kernel.call, caller=human(kernel, request, "use the Deck").name)

    async def upcoming(request: Request) -> Json:
        return _schedule(await call_as(request)("planner.upcoming", {}))

    async def agenda(request: Request) -> Json:
        call, example = call_as(request), '{"from": "2027-01-04", "to": "2027-01-10", "per_day": 9}'
        return await _agenda(call, await body_of(request, Days, example), kernel.clock.now())

    async def todos(request: Request) -> Json:
        call = call_as(request)
        return await _todos(call, (await body_of(request, Page, '{"limit": 12}')).limit)

    return [
        posted("/deck/brief/planner.upcoming", upcoming),
        posted("/deck/brief/planner.agenda", agenda),
        posted("/deck/brief/todos", todos),
    ]


def _schedule(upcoming: Json) -> Json:
    """The soonest rings. `whole_until` is the time of the first one that is left out."""
    kept: list[Json] = []
    counts: dict[str, int] = defaultdict(int)
    whole_until = None
    for ring in upcoming["entries"]:
        counts[ring["item"]] += 1
        if len(kept) < SCHEDULE_RINGS and counts[ring["item"]] <= SCHEDULE_RINGS_AN_ITEM:
            kept.append(ring)
        elif whole_until is None:
            whole_until = ring["at"]
    return {
        "entries": kept,
        "whole_until": whole_until or upcoming["to"],
        "last_event": upcoming["last_event"],
    }


async def _agenda(call: Call, days: Days, now: int) -> Json:
    """`more` counts, by day, the rows that did not fit."""
    agenda, unread_from = await _whole_agenda(call, days)
    zone = zone_of(agenda["tz"])
    by_day: dict[str, list[Json]] = defaultdict(list)
    for entry in agenda["entries"]:
        by_day[_day_of(max(entry["start"], agenda["from"]), zone)].append(entry)
    entries: list[Json] = []
    more: dict[str, int] = defaultdict(int)
    for day, of_day in by_day.items():
        rows = _folded(of_day, now)
        room = days.per_day if days.limit is None else min(days.per_day, days.limit - len(entries))
        entries += _nearest(rows, room, now)
        if len(rows) > room:
            more[day] = len(rows) - room
    due: dict[str, list[Json]] = defaultdict(list)
    late: list[Json] = []
    for todo in agenda["todos"]:
        day = _day_of(todo["at"], zone) if todo["at"] else todo["due"]
        (due[day] if days.from_.isoformat() <= day <= days.to.isoformat() else late).append(todo)
    for day, todos in due.items():
        if len(todos) > days.per_day:
            more[day] += len(todos) - days.per_day
    unanswered = sorted(agenda["overdue"], key=lambda entry: -entry["start"])
    return {
        "entries": entries,
        "more": more,
        "unread_from": unread_from,
        "todos": {
            "items": [t for todos in due.values() for t in todos[: days.per_day]][: days.limit]
        },
        "late": _first(late, _PAST_ROWS),
        "overdue": _first([entry | {"id": entry["item"]} for entry in unanswered], _PAST_ROWS),
    }


def _first(rows: list[Json], count: int) -> Json:
    return {"items": rows[:count], "more": max(len(rows) - count, 0)}


def _day_of(ms: int, zone: ZoneInfo) -> str:
    return local_of(ms, zone).date().isoformat()


async def _whole_agenda(call: Call, days: Days) -> tuple[Json, int | None]:
    """The agenda, read on past its own limit, and the time at which even that stopped."""
    span = {"from": days.from_.isoformat(), "to": days.to.isoformat()}
    agenda = page = await call("planner.agenda", span)
    found = {(entry["item"], entry["start"]): entry for entry in agenda["entries"]}
    unread_from = None
    for _ in range(_AGENDA_PAGES):
        if not (page.get("truncated") and page["entries"]):
            break
        count, page = len(found), await call("planner.agenda", span | {"from": _last_start(page)})
        found |= {(entry["item"], entry["start"]): entry for entry in page["entries"]}
        if len(found) == count:  # It was the todos that were cut.
            break
    else:
        unread_from = _last_start(page)
    return agenda | {"entries": list(found.values())}, unread_from


def _last_start(page: Json) -> int:
    return int(page["entries"][-1]["start"])


def _folded(entries: list[Json], now: int) -> list[Json]:
    """A day's entries. A frequent item is its next round, with the count and span of them all."""
    by_item: dict[tuple[str, bool], list[Json]] = defaultdict(list)
    for entry in entries:
        by_item[entry["item"], bool(entry.get("snoozed"))].append(entry)
    rows: list[Json] = []
    for rounds in by_item.values():
        if len(rounds) <= FOLD_OVER:
            rows += rounds
            continue
        shown = next((entry for entry in rounds if entry["start"] >= now), rounds[-1])
        fold = {"count": len(rounds), "first": rounds[0]["start"], "last": rounds[-1]["start"]}
        rows.append(shown | {"rounds": fold})
    return sorted(rows, key=lambda row: (row["start"], not row["all_day"]))


def _nearest(rows: list[Json], room: int, now: int) -> list[Json]:
    """What is over gives way first, but for the last few."""
    over = [index for index, row in enumerate(rows) if (row["end"] or row["start"]) < now]
    spare = max(len(over) - min(_PAST_ROWS, room // 4), 0)
    dropped = set(over[: max(min(spare, len(rows) - room), 0)])
    return [row for index, row in enumerate(rows) if index not in dropped][:room]


async def _todos(call: Call, limit: int) -> Json:
    """The soonest open todos, with their subtasks in any state, and the todos that they are in."""
    listed = await _listed(call, {}, limit + 1)
    found = {todo["id"]: todo for todo in listed[:limit]}
    await _add_parents(call, found)
    ids = list(found)
    if len(ids) <= _FEW_PARENTS:
        filters: list[Json] = [{"parent": id} for id in ids]
    else:
        filters = [{"parents": ids[at : at + _LIST_PAGE]} for at in range(0, len(ids), _LIST_PAGE)]
    more = len(listed) > limit
    for filter in filters:
        subtasks = await _listed(call, filter | {"state": "all"}, limit + 1)
        found |= {todo["id"]: todo for todo in subtasks[:limit]}
        more = more or len(subtasks) > limit
    return {"items": list(found.values()), "more": more}


async def _listed(call: Call, filter: Json, most: int) -> list[Json]:
    todos: list[Json] = []
    while len(todos) < most:
        wanted = min(most - len(todos), _LIST_PAGE)
        after = {"after": todos[-1]["id"]} if todos else {}
        page = await call("planner.list", {"kind": "todo", "limit": wanted, **filter, **after})
        todos += page
        if len(page) < wanted:
            break
    return todos


async def _add_parents(call: Call, found: dict[str, Json]) -> None:
    asked = set(found)
    while missing := {todo["parent"] for todo in found.values() if todo["parent"]} - asked:
        asked |= missing
        reads = (call("planner.get", {"item": id}) for id in sorted(missing))
        # A member may see a subtask and not the todo that it is in.
        for read in await asyncio.gather(*reads, return_exceptions=True):
            if not isinstance(read, BaseException) and not read["item"]["deleted_at"]:
                found[read["item"]["id"]] = read["item"]
