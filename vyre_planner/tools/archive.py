"""Every item out and in with no loss, a page at a time. An item keeps its id and its timestamps."""

import asyncio
from functools import partial
from typing import Annotated, Any

import msgspec
from pydantic import Field

from vyre_planner.engine import occurrences
from vyre_planner.engine.change import ANNOUNCED, Change
from vyre_planner.engine.timespec import read_time
from vyre_planner.errors import PlannerError, bad_input, code_of, quoted
from vyre_planner.host import Json
from vyre_planner.model.actor import Actor
from vyre_planner.model.fields import checked
from vyre_planner.model.item import UTC, Item
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.store.codec import fields_of, item_from
from vyre_planner.store.repository import IS_TODO
from vyre_planner.tools.inputs import Call

FORMAT = 1

_STAMPS = ("created", "updated", "deleted_at")
_FIELDS = frozenset((*ANNOUNCED, "id", "source", "added_by", "series", "author", "url", *_STAMPS))
_PAGE_BYTES = 300_000
_PAGE_ITEMS = 500
_PLACES: list[tuple[str, Json, bool]] = [
    *((type, {}, deleted) for type in ("reminder", "note") for deleted in (False, True)),
    ("task", IS_TODO, False),
    *(("event", {"calendar": None}, deleted) for deleted in (False, True)),
]


class Export(Call):
    """Read a page of every item, finished and deleted ones too, in the form that import takes."""

    after: Annotated[str | None, Field(description="The `next` of the page before.")] = None


class Import(Call):
    """Add exported items under their own ids. One that is here already is left as it is."""

    format: int
    items: Annotated[list[Any], Field(max_length=10_000)]


async def export(scheduler: Scheduler, input: Export, actor: Actor) -> Json:
    actor.check_person("export the planner")
    await scheduler.ready()
    place, _, after = (input.after or "0:").partition(":")
    if place not in map(str, range(len(_PLACES))):
        raise bad_input(f"after cannot be {quoted(input.after)}. Give the next of an export.")
    rows: list[Json] = []
    size = 0
    for index, (type, where, deleted) in list(enumerate(_PLACES))[int(place) :]:
        page = await scheduler.repository.gateway.find(
            type, where, after=after or None, limit=_PAGE_ITEMS, deleted=deleted
        )
        for item in await scheduler.repository.items_of(page.records):
            rows.append(fields_of(item, _FIELDS))
            size += len(msgspec.json.encode(rows[-1]))
            if size > _PAGE_BYTES or len(rows) == _PAGE_ITEMS:
                return _page(rows) | {"next": f"{index}:{item.id}"}
        after = ""
    return _page(rows)


def _page(rows: list[Json]) -> Json:
    return {"format": FORMAT, "items": msgspec.json.decode(msgspec.json.encode(rows))}


async def import_(scheduler: Scheduler, input: Import, actor: Actor) -> Json:
    actor.check_person("import items")
    if input.format != FORMAT:
        raise bad_input(
            f"This export has format {input.format}, not {FORMAT}. Upgrade the planner."
        )
    await scheduler.ready()
    rules = [scheduler.queue.decide(partial(_take_in, row=row), actor) for row in input.items]
    skipped = []
    for row, error in zip(
        input.items, await asyncio.gather(*rules, return_exceptions=True), strict=True
    ):
        if error and code_of(error) in (None, "unavailable"):
            raise error
        if error:
            id = row.get("id") if isinstance(row, dict) else None
            skipped.append({"id": id, "reason": str(error)})
    await scheduler.ready()
    return {"added": len(input.items) - len(skipped), "skipped": skipped}


def _take_in(change: Change, row: Any) -> None:
    item = _item_of(row, change)
    if change.find(item.id):
        raise PlannerError("version_conflict", "It is here already.")
    change.items[item.id], change.dated = item, True
    if item.deleted_at is None:
        change.announce(item)
    if item.kind == "todo":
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
    if unknown := stored.keys() - _FIELDS - {"kind", "progress"}:
        raise bad_input(f"{quoted(min(unknown))} is not a field of an item. Correct or remove it.")
    return stored


def _item_of(row: Any, change: Change) -> Item:
    stored = _stored_in(row)
    head = {
        "id": stored["id"].strip().lower(),
        **checked({"kind": stored["kind"]}),
        "title": stored["title"],
    }
    item = item_from(head, stored)
    if item.problem:
        raise bad_input(item.problem)
    for name in (*_STAMPS, "at") if item.kind != "event" else _STAMPS:
        if ms := getattr(item, name):
            read_time(name, ms, item.kind, UTC, change.now, past=True)  # Refuses epoch seconds.
    item.tz, item.source = item.tz or change.settings.timezone, item.source or "cli"
    unruly = item.repeat and not item.broken and occurrences.rounds(item) is None
    if unruly or (item.kind == "event" and item.at is None):
        raise bad_input("Its times are not whole. Export it again.")
    item.created = item.created or change.now
    item.updated = item.updated or item.created
    return item
