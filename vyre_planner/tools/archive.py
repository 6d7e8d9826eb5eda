"""Every item out and in with no loss, a page at a time. An item keeps its id and its timestamps."""

import asyncio
from functools import partial
from typing import Annotated, Any

import msgspec
from msgspec.structs import replace
from pydantic import Field

from vyre_planner.engine import rounds
from vyre_planner.engine.change import Change
from vyre_planner.engine.subtasks import MAX_DEPTH
from vyre_planner.engine.timespec import read_time
from vyre_planner.errors import PlannerError, bad_input, code_of, quoted
from vyre_planner.host import Json
from vyre_planner.model import values
from vyre_planner.model.actor import Actor, caller_of
from vyre_planner.model.item import FIELDS, UTC, Item, Kind, Stored, day_ms
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.store.codec import fields_of, item_from
from vyre_planner.store.repository import IS_TODO
from vyre_planner.tools import household_archive
from vyre_planner.tools.inputs import Call
from vyre_planner.when.wall import DAY

FORMAT = 1

_STAMPS = ("created", "updated")
_COLUMNS = frozenset({"id", *FIELDS, *_STAMPS, "progress"})
_PAGE_BYTES = 300_000
_PAGE_ITEMS = 500
_SOURCES: list[tuple[str, Json, bool]] = [
    *((type, {}, deleted) for type in ("reminder", "note") for deleted in (False, True)),
    ("task", IS_TODO, False),
    *(("event", {"calendar": None}, deleted) for deleted in (False, True)),
]


class Export(Call):
    """Read a page of every item, finished and deleted ones too, in the form that import takes.

    The first page has any members and shared lists too. `everyone: false` leaves out theirs.
    """

    after: Annotated[str | None, Field(description="The `next` of the page before.")] = None


class Import(Call):
    """Add exported items under their own ids. One that is here already is left as it is."""

    format: int
    items: Annotated[list[Any], Field(max_length=10_000)]
    people: Annotated[list[Any] | None, Field(max_length=10_000)] = None
    shares: Annotated[list[Any] | None, Field(max_length=10_000)] = None


async def export(scheduler: Scheduler, input: Export, actor: Actor) -> Json:
    actor.check_person("export the planner")
    await scheduler.ready()
    source, _, after = (input.after or "0:").partition(":")
    if source not in map(str, range(len(_SOURCES))):
        raise bad_input(f"after cannot be {quoted(input.after)}. Give the next of an export.")
    is_whole = input.everyone is not False
    head = household_archive.export(scheduler) if is_whole and not input.after else {}
    rows: list[Json] = []
    size = read = 0
    for index, (type, where, deleted) in list(enumerate(_SOURCES))[int(source) :]:
        page = await scheduler.repository.gateway.find(
            type, where, after=after or None, limit=_PAGE_ITEMS, deleted=deleted
        )
        for item in await scheduler.repository.items_of(page.records):
            read += 1
            if (is_whole or actor.sees(item)) and not item.is_erased:
                rows.append(_row_of(item))
                size += len(msgspec.json.encode(rows[-1]))
            if size > _PAGE_BYTES or read == _PAGE_ITEMS:
                return _page(rows) | head | {"next": f"{index}:{item.id}"}
        after = ""
    return _page(rows) | head


def _row_of(item: Item) -> Json:
    stamps = {"created": item.stored.created, "updated": item.stored.updated}
    progress = replace(item.progress, own_writes=0)  # It counts versions, which stay behind.
    item = replace(item, exceptions=rounds.listed_overrides(item), progress=progress)
    return {"id": item.id, **fields_of(item), **stamps}


def _page(rows: list[Json]) -> Json:
    return {"format": FORMAT, "items": msgspec.json.decode(msgspec.json.encode(rows))}


async def import_(scheduler: Scheduler, input: Import, actor: Actor) -> Json:
    actor.check_person("import items")
    if input.format != FORMAT:
        raise bad_input(
            f"This export has format {input.format}, not {FORMAT}. Upgrade the planner."
        )
    await scheduler.ready()
    left_out = await household_archive.import_(
        scheduler, input.people or (), input.shares or (), actor
    )
    rows = _parents_first(input.items)
    rules = [scheduler.queue.decide(partial(_take_in, actor=actor, row=row), actor) for row in rows]
    skipped = []
    for row, error in zip(rows, await asyncio.gather(*rules, return_exceptions=True), strict=True):
        if error and code_of(error) in (None, "unavailable"):
            raise error
        if error:
            id = row.get("id") if isinstance(row, dict) else None
            is_plain = isinstance(id, str) and id.isprintable()
            skipped.append(
                {"id": id if is_plain or id is None else quoted(id), "reason": str(error)}
            )
    await scheduler.ready()
    return {"added": len(input.items) - len(skipped), "skipped": left_out + skipped}


def _parents_first(rows: list[Any]) -> list[Any]:
    """A subtask that had to wait for its parent would be written twice, and lose its `updated`."""
    parents = {str(row.get("id")): str(row.get("parent")) for row in rows if isinstance(row, dict)}

    def depth(row: Any) -> int:
        id, levels = str(row.get("id")) if isinstance(row, dict) else "", 0
        while levels < MAX_DEPTH and (id := parents.get(id, "")) in parents:
            levels += 1
        return levels

    return sorted(rows, key=depth)


def _take_in(change: Change, actor: Actor, row: Any) -> None:
    item = _item_of(row, change)
    if item.kind is Kind.JOB and not actor.may_stand_for(item.author or caller_of(item.source)):
        item.author = actor.name
    if change.find(item.id):
        raise PlannerError("version_conflict", "It is here already.")
    change.items[item.id], change.keeps_stamps = item, True
    if item.kind is Kind.TODO:
        _link(change, item)


def _link(change: Change, item: Item) -> None:
    """A Task's parent must exist, so a subtask that comes first is linked when its parent does."""
    if item.parent and not change.find(item.parent):
        name = f"orphans:{item.parent}"
        waiting = (change.facts.entry(name) or {}).get("items", [])
        change.entries[name], item.parent = {"items": [*waiting, item.id]}, None
    for id in (change.facts.entry(f"orphans:{item.id}") or {}).get("items", ()):
        if orphan := change.find(id):
            orphan.parent = item.id


def _stored_in(row: Any) -> Json:
    """A row's fields, however their names are cased. One that would be dropped is refused."""
    stored = {k.strip().lower(): v for k, v in row.items()} if isinstance(row, dict) else {}
    if not all(isinstance(stored.get(name), str) for name in ("id", "kind", "title")):
        raise bad_input(f"{quoted(row)} is no exported item. It needs an id, a kind and a title.")
    if unknown := stored.keys() - _COLUMNS:
        raise bad_input(f"{quoted(min(unknown))} is not a field of an item. Correct or remove it.")
    return stored


def _item_of(row: Any, change: Change) -> Item:
    stored = _stored_in(row)
    kind = FIELDS["kind"].value.parse("kind", stored["kind"])
    item, faults = item_from(stored["id"].strip().lower(), kind, stored["title"], stored)
    if faults:
        raise bad_input(" ".join(faults.values()))
    created = _stamp(stored, "created", change.now)
    updated = _stamp(stored, "updated", created)
    _check_not_seconds(item, updated, "updated" in stored, change.now)
    item.tz, item.source = item.tz or change.settings.timezone, item.source or "cli"
    has_bad_rule = item.repeat and not item.progress.broken and rounds.rule_of(item) is None
    if has_bad_rule or (kind is Kind.EVENT and item.at is None):
        raise bad_input("Its times are not whole. Export it again.")
    item.stored, item.progress.own_writes = Stored(created=created, updated=updated), 0
    return item


def _stamp(stored: Json, name: str, default: int) -> int:
    if stored.get(name) is None:
        return default
    ms: int = values.INSTANT.load(name, values.COUNT.load(name, stored[name]))
    return ms


def _check_not_seconds(item: Item, updated: int, is_exported: bool, now: int) -> None:
    """Epoch seconds read as a time in 1970-73. An export can bear out that such a time is meant."""
    doubted = {"updated": updated, "deleted_at": item.deleted_at}
    if item.at is not None and item.kind is not Kind.EVENT:
        date_agrees = item.date is None or abs(item.at - day_ms(item.date)) < 2 * DAY
        # A write through `records.*` can leave the two apart, with a `problem` or with no `wall`.
        was_apart = item.progress.broken or (item.wall is None and item.kind is not Kind.TODO)
        if not (is_exported and (date_agrees or was_apart)):
            doubted["at"] = item.at
    for name, ms in doubted.items():
        if ms is not None:
            read_time(name, ms, item.kind, UTC, now, past=True)
