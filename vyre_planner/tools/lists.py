"""Finding items, and the names of the lists and tags that they are on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from vyre_planner.engine import addressing
from vyre_planner.engine.change import Change, no_such_item
from vyre_planner.engine.filters import Bound, Filter, Summary, summary_of
from vyre_planner.engine.timespec import read_time
from vyre_planner.engine.views import item_view
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.host import Json
from vyre_planner.model import events, values
from vyre_planner.model.actor import Actor
from vyre_planner.model.item import FIELDS, MIDNIGHT, Item, Kind, State, day_ms
from vyre_planner.model.patch import TimeText
from vyre_planner.model.people import OWNER, ListKey, Share, list_key, same
from vyre_planner.model.settings import Settings
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.store.queries import list_items, store_can_scan, store_can_seek
from vyre_planner.tools import sharing
from vyre_planner.tools.answers import tidy_id
from vyre_planner.tools.bulk import for_each
from vyre_planner.tools.inputs import Call, Time, given_in
from vyre_planner.when.wall import check_year, instant_of, local_of

_STATE = values.one_of(*map(str, State), "all")
_STATE_DOC = Field(description="open (the default), done, cancelled or all.")
_RENAMED_AT_ONCE = 200


class List(Call):
    """List items, soonest first; those with no time come last."""

    kind: Annotated[
        str | None, Field(description="alarm, timer, reminder, todo, note, event or task.")
    ] = None
    state: Annotated[str | None, _STATE_DOC] = None
    list: str | None = None
    project: str | None = None
    thread: str | None = None
    tag: str | None = None
    pinned: bool | None = None
    parent: Annotated[str | None, Field(description="Only the subtasks of this todo.")] = None
    parents: Annotated[
        Sequence[str] | None, Field(max_length=500, description="The subtasks of any of these.")
    ] = None
    source: Annotated[
        str | None, Field(description='Who added them, such as "cli" or "agent:kit".')
    ] = None
    assignee: str | None = None
    search: Annotated[
        str | None, Field(max_length=500, description="Words to find, in any order.")
    ] = None
    overdue: bool | None = None
    due_before: Annotated[Time, Field(description="A time or date, not included.")] = None
    due_after: Annotated[Time, Field(description="A time or date, not included.")] = None
    priority: Annotated[int | str | None, Field(description="At least this.")] = None
    done_since: Annotated[Time, Field(description="A time or date.")] = None
    series: Annotated[str | None, Field(description="A repeating todo's id: its rounds.")] = None
    hidden: Annotated[bool | None, Field(description="Only the todos that are hidden.")] = None
    deleted: Annotated[bool, Field(description="List the deleted ones instead.")] = False
    limit: Annotated[int, Field(ge=1, le=500)] = 100
    after: Annotated[
        str | None, Field(description="The id of the last item of the page before.")
    ] = None
    cursor: Annotated[bool, Field(description="Answer with {items, last_event}.")] = False


class Lists(Call):
    """The lists and the tags, each with how many items it has."""

    state: Annotated[str | None, _STATE_DOC] = None


class Rename(Call):
    """Rename a list. If the new name is in use, the two lists become one."""

    list: str
    to: str


class Renamed(events.Payload):
    type = "planner.list-renamed"
    list: str
    to: str
    owner: str = OWNER
    people: tuple[str, ...] = ()
    """Those whom it is shared with."""


async def list_(scheduler: Scheduler, input: List, actor: Actor) -> Any:
    await scheduler.ready()
    wanted = await _filter_of(scheduler, input, actor)
    settings, now, after = scheduler.settings.of_person(actor.person), scheduler.now(), None
    if input.after is not None:
        after = summary_of(
            await _item(scheduler, input.after, actor), settings, now, with_words=False
        )
    if _is_for_the_store(scheduler, wanted):
        found = list_items(scheduler.repository, wanted, settings, now, after, input.limit)
    else:
        found = scheduler.index.items(wanted, settings, now, after, input.limit)
    items, last_event = await found
    views = [item_view(item, settings, now) for item in items]
    return {"items": views, "last_event": last_event} if input.cursor else views


def _is_for_the_store(scheduler: Scheduler, wanted: Filter) -> bool:
    """A scan costs more than the search index's answer, and far less than building that index."""
    if store_can_seek(wanted):
        return True
    if scheduler.index.is_ready_for(wanted):
        return False
    # A passive planner lives for one command, so it would never use the index again.
    return store_can_scan(wanted) or (scheduler.context.passive and not wanted.search)


async def _item(scheduler: Scheduler, id: str, actor: Actor) -> Item:
    item = (await scheduler.repository.get([tidy_id(id)])).get(tidy_id(id))
    if item is None or not actor.sees(item):
        raise no_such_item(id)
    return item


async def _filter_of(scheduler: Scheduler, input: List, actor: Actor) -> Filter:
    settings = scheduler.settings.of_person(actor.person)
    given = FIELDS.parse(given_in(input, "limit", "after", "cursor", "state"))
    given = {name: value for name, value in given.items() if value not in (None, "")}
    if "parents" in given:
        given["parents"] = frozenset(map(tidy_id, given["parents"]))
    if "tag" in given:
        given["tag"] = given["tag"].strip().removeprefix("#")
    if "/" in given.get("list", ""):
        owner, name = settings.household.list_named(actor.person, given["list"])
        given |= {"list": name, "list_owner": owner} if name != given["list"] else {}
    if "series" in given:
        todo = await _item(scheduler, given["series"], actor)
        given["series"] = todo.series or todo.id
    for name in given.keys() & {"due_before", "due_after", "done_since"}:
        given[name] = _bound(settings, scheduler.now(), name, given[name])
    if "done_since" in given:
        given["done_since"] = given["done_since"].timed
    usual = "done" if "done_since" in given else "open"
    state = input.state or ("all" if input.deleted or "series" in given else usual)
    return Filter(_STATE.parse("state", state), seen_by=actor.keys, **given)


def _bound(settings: Settings, now: int, name: str, value: TimeText) -> Bound:
    """A given date is left out whole. Beside an instant, an item's date counts from its start."""
    zone, is_after = settings.zone, name == "due_after"
    spec = read_time(name, value, Kind.TODO, zone, now, past=True, locale=settings.locale)
    if spec.at_ms is None:
        assert spec.day is not None
        if is_after:
            check_year(name, spec.day)
            return Bound(instant_of(spec.day + timedelta(1), MIDNIGHT, zone) - 1, day_ms(spec.day))
        return Bound(instant_of(spec.day, MIDNIGHT, zone), day_ms(spec.day))
    last_day_begun = day_ms(local_of(spec.at_ms - 1, zone).date())
    return Bound(spec.at_ms, last_day_begun if is_after else last_day_begun + 1)


async def lists(scheduler: Scheduler, input: Lists, actor: Actor) -> Json:
    await scheduler.ready()
    wanted = Filter(_STATE.parse("state", input.state or "open"), seen_by=actor.keys)
    found = list(await scheduler.index.summaries(wanted, scheduler.settings, scheduler.now()))
    return {
        "lists": _list_rows(scheduler.settings, actor, found),
        "tags": _counted(tag for one in found for tag in one.tags),
    }


def _list_rows(settings: Settings, actor: Actor, found: Iterable[Summary]) -> list[Json]:
    """A row for each person's list. Those that are shared, or another's, say whose they are."""
    names: dict[str, list[str]] = {}
    for one in found:
        if one.list and one.list_owner:
            names.setdefault(one.list_owner, []).append(one.list)
    rows: dict[ListKey, Json] = {}
    for owner, own in names.items():
        for row in _counted(own):
            key = list_key(owner, row["name"])
            if same(owner, actor.person):
                rows[key] = row
            elif actor.keys is None or key in actor.keys:
                rows[key] = row | {"owner": owner}
    for share in settings.household.shares_of(actor.person):
        row = rows.setdefault(share.key, {"name": share.list, "count": 0})
        row |= {"owner": share.owner, "people": list(share.people)}
    return [rows[key] for key in sorted(rows, key=lambda key: (key.name, key.owner))]


def _counted(names: Iterable[str]) -> list[Json]:
    """Names that differ only in case are one, under its most common spelling."""
    rows: dict[str, Json] = {}
    for name, count in Counter(names).most_common():
        rows.setdefault(name.casefold(), {"name": name, "count": 0})["count"] += count
    return [rows[key] for key in sorted(rows)]


async def rename(scheduler: Scheduler, input: Rename, actor: Actor) -> Json:
    old, new = (FIELDS["list"].value.parse("list", name) for name in (input.list, input.to))
    if not (old and new):
        raise bad_input("A list's name cannot be empty. Give both list and to.")
    await scheduler.ready()
    household = scheduler.settings.household
    owner, old = household.list_named(actor.person, old)
    sharing.check_is_own(actor, owner, old, "rename")
    share = household.share(list_key(owner, old))
    renamed = share and await _renamed_share(scheduler, share, new)
    wanted = Filter("all", list=old, seen_by=frozenset({list_key(owner, old)}))
    found = list(await scheduler.index.summaries(wanted, scheduler.settings, scheduler.now()))
    if not (found or share):
        raise PlannerError("not_found", f"There is no list {quoted(old)}. See planner.lists.")
    # A long list is renamed in several commits, so first make sure that none will be refused.
    for ids in _batches(found):
        for item in (await scheduler.repository.get(ids)).values():
            actor.check_owns(item)
    if share:
        actor.check_human("rename a shared list")
    # A shared list stays its owner's. Any other goes where an add to the new name would.
    target = (owner, new) if share else household.list_named(actor.person, new)

    def begin(change: Change) -> None:
        change.emit(Renamed(old, new, owner, share.people if share else ()))
        if renamed:
            sharing.put_share(renamed, change)
        elif not same(old, new):
            sharing.free_name(owner, old, change)

    await scheduler.decide(begin, actor)
    for ids in _batches(found):
        await scheduler.decide(partial(_move, ids, target), actor)
    if share and not same(old, new):  # Last, so that its people lose sight of no item meanwhile.
        await scheduler.decide(partial(sharing.put_share, Share(owner, old, ())), actor)
    return {"list": new, "moved": len(found)}


async def _renamed_share(scheduler: Scheduler, share: Share, name: str) -> Share:
    if same(share.list, name):
        return Share(share.owner, name, share.people, share.apart)
    if await sharing.has_list(scheduler, share.owner, name):
        raise bad_input(
            f"{quoted(share.list)} is shared, and its people would see all of {quoted(name)} too. "
            f"Choose a name that is not in use, or rename {quoted(name)} into it."
        )
    return await sharing.share_of(scheduler, share.owner, name, share.people)


def _batches(found: Sequence[Summary]) -> list[list[str]]:
    starts = range(0, len(found), _RENAMED_AT_ONCE)
    return [[one.id for one in found[start : start + _RENAMED_AT_ONCE]] for start in starts]


def _move(ids: list[str], to: tuple[str, str], change: Change) -> None:
    def move(item: Item) -> None:
        addressing.put_on(item, *to)
        item.progress.fresh = False
        change.announce(item)

    for_each(change, ids, move)
