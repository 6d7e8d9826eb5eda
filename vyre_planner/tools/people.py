"""Adding, changing and removing members, and each one's own settings."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated

from pydantic import Field

from vyre_planner.engine import handover
from vyre_planner.engine.change import Change
from vyre_planner.engine.filters import Filter
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.host import Json, People, Person, people_of
from vyre_planner.model import events
from vyre_planner.model.actor import Actor
from vyre_planner.model.item import Item
from vyre_planner.model.people import EVERYONE, entry_of, same, shares_in
from vyre_planner.model.settings import CAN_BE_OFF, SETTINGS
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.runtime.unit_of_work import NotLoaded
from vyre_planner.store import state
from vyre_planner.store.queries import list_items
from vyre_planner.tools.inputs import Call, given_in

SINCE_EVENT = "since_event"
"""In a member's settings: where the log stood when they joined."""
_REPLANNING = "replanning"
"""In a member's settings: their items have yet to follow a change, so a restart finishes that."""
_RESERVED = ("me", EVERYONE)
_AT_ONCE = 200
_MOST_DELETED = 1_000_000
_FORMS = {
    "email": (re.compile(r"[^\s@<>,;\"\\]+@[^\s@<>,;\"\\]+"), "ann@example.org"),
    "phone": (re.compile(r"\+?[0-9][0-9 ()./-]{2,30}|\([0-9 ()./-]{2,30}"), "+49 30 1234567"),
}


class Named(Call):
    name: Annotated[str, Field(max_length=200, description='One word, such as "ann".')]


class Add(Named):
    """Add a member, who can then be rung by name, share lists and sign in."""

    timezone: Annotated[str | None, Field(description="The Space's by default.")] = None
    quiet: Annotated[str | None, Field(description='Quiet hours, such as "22:00-07:00".')] = None
    email: Annotated[str | None, Field(max_length=254)] = None
    phone: Annotated[str | None, Field(max_length=40)] = None


class Update(Add):
    """Change a member's zone, quiet hours or addresses. null clears one."""


class List(Call):
    """List the members."""


class Remove(Named):
    """Remove a member, and sign their devices out. Their items pass to the owner."""


def roster(scheduler: Scheduler) -> People:
    people = people_of(scheduler.context)
    if people is None:
        raise PlannerError("unavailable", "This host keeps one person. Upgrade it to add members.")
    return people


def _existing(scheduler: Scheduler, name: str) -> Person:
    person = roster(scheduler).get(name.strip())
    if person is None:
        raise PlannerError("not_found", f"{quoted(name)} is not a member. See people.list.")
    return person


def view_of(person: Person) -> Json:
    return {name: getattr(person, name) for name in ("name", "timezone", "quiet", "email", "phone")}


def _checked(input: Add) -> Json:
    given = {name: (text or "").strip() or None for name, text in given_in(input, "name").items()}
    for name, (form, example) in _FORMS.items():
        if (text := given.get(name)) and not (form.fullmatch(text) and text.isprintable()):
            raise bad_input(f'{name} cannot be {quoted(text)}. Give one like "{example}".')
    fields = SETTINGS.dump(SETTINGS.parse(given))
    return fields | {"quiet": None} if fields.get("quiet") == "off" else fields


async def add(scheduler: Scheduler, input: Add, actor: Actor) -> Json:
    return view_of(await admit(scheduler, input, {}, actor))


async def admit(scheduler: Scheduler, input: Add, settings: Json, actor: Actor) -> Person:
    actor.check_person("add a member")
    name, caller = input.name.strip(), scheduler.context.caller(actor.name)
    if name.casefold() in _RESERVED:
        raise bad_input(f"name cannot be {quoted(name)}, which has its own meaning. Try another.")
    # Items may be `to` them already, and those now take their zone and quiet hours.
    own = {SINCE_EVENT: scheduler.repository.gateway.last_event}
    own |= {_REPLANNING: True} if await _ids(scheduler, name, "open") else {}
    person = await roster(scheduler).add(
        name, _checked(input) | {"settings": settings | own}, caller
    )
    await _replan(scheduler, person)
    return person


async def update(scheduler: Scheduler, input: Update, actor: Actor) -> Json:
    actor.check_person("change a member")
    return view_of(await change_member(scheduler, input.name, _checked(input), {}, actor))


async def change_member(
    scheduler: Scheduler, name: str, fields: Json, settings: Json, actor: Actor
) -> Person:
    """Save a member's fields and settings, and have their items follow. None clears one."""
    async with scheduler.changing_members:
        person, caller = _existing(scheduler, name), scheduler.context.caller(actor.name)
        merged = person.settings | settings | {_REPLANNING: True}
        fields = fields | {"settings": {n: v for n, v in merged.items() if _kept(n, v)}}
        person = await roster(scheduler).update(person.name, fields, caller)
        await _replan(scheduler, person)
    return person


def _kept(name: str, value: object) -> bool:
    """A null turns off a setting that can be off, and puts any other back to the Space's."""
    return value is not None or name in CAN_BE_OFF


async def finish_replanning(scheduler: Scheduler) -> None:
    for person in list(people_of(scheduler.context) or ()):
        await _replan(scheduler, person)


async def _replan(scheduler: Scheduler, person: Person) -> None:
    if not person.settings.get(_REPLANNING):
        return
    # Finding a floating item carries it to its zone, and closing a change sets the next wake.
    await _each(scheduler, await _ids(scheduler, person.name, "open"), Change.all_ringing, None)
    await scheduler.decide(lambda c: c.emit(events.ScheduleChanged("settings", person.name)), None)
    settings = {name: value for name, value in person.settings.items() if name != _REPLANNING}
    await roster(scheduler).update(person.name, {"settings": settings}, None)


async def _ids(scheduler: Scheduler, name: str, state: str) -> list[str]:
    """Of the items that name them, that they made, or that are on a list of theirs."""
    wanted = Filter(state, seen_by=frozenset({name.casefold()}), whole=True)
    found = await scheduler.index.summaries(wanted, scheduler.settings, scheduler.now())
    return [one.id for one in found]


async def _each(
    scheduler: Scheduler,
    ids: Sequence[str],
    act: Callable[[Change, Item], object],
    actor: Actor | None,
) -> None:
    def rule(batch: Sequence[str], change: Change) -> None:
        items, lacks_records = [], False
        for id in batch:  # Each asks for its record, so that one fetch serves them all.
            try:
                items.append(change.find(id))
            except NotLoaded:
                lacks_records = True
        if lacks_records:
            raise NotLoaded
        for item in filter(None, items):
            act(change, item)

    for start in range(0, len(ids), _AT_ONCE):
        await scheduler.decide(partial(rule, ids[start : start + _AT_ONCE]), actor)


async def list_(scheduler: Scheduler, input: List, actor: Actor) -> Json:
    if actor.is_member or actor.is_agent:
        actor.check_person("list the members")
    return {"people": [view_of(person) for person in people_of(scheduler.context) or ()]}


async def remove(scheduler: Scheduler, input: Remove, actor: Actor) -> Json:
    """They are forgotten last, so that after a crash the same call finishes the work."""
    actor.check_person("remove a member")
    people, caller = roster(scheduler), scheduler.context.caller(actor.name)
    async with scheduler.changing_members:
        name = _existing(scheduler, input.name).name
        await people.sign_out(name, caller)
        count = await _hand_over(scheduler, name, actor)
        await people.remove(name, caller)
        count += await _hand_over(scheduler, name, actor)  # What a call under way still added.
    return {"name": name, "removed": True, "items": count, "message": _outcome(name, count)}


async def _hand_over(scheduler: Scheduler, name: str, actor: Actor) -> int:
    ids = await _ids(scheduler, name, "all")
    wanted = Filter("all", deleted=True, seen_by=frozenset({name.casefold()}))
    deleted, _ = await list_items(
        scheduler.repository, wanted, scheduler.settings, scheduler.now(), None, _MOST_DELETED
    )
    await scheduler.decide(partial(_leave_lists, name), actor)
    act = partial(handover.hand_over, leaver=name, heir=actor.source)
    await _each(scheduler, [*ids, *(item.id for item in deleted)], act, actor)
    return len(ids)


def _leave_lists(leaver: str, change: Change) -> None:
    old = list(shares_in(change.facts.entry(state.SHARES)).values())
    if any(same(name, leaver) for share in old for name in (share.owner, *share.people)):
        new = (handover.share_without(share, leaver) for share in old)
        change.entries[state.SHARES] = entry_of(share for share in new if share.people)
        change.emit(events.ScheduleChanged("sharing"))


def _outcome(name: str, count: int) -> str:
    signed_out = f"{name} is removed, and their devices are signed out."
    if not count:
        return f"{signed_out} They had no items."
    return (
        f"{signed_out} Their items ({count:,}) are all kept. What they made is now the owner's, "
        f'and their lists are named "LIST ({name})". What rang only them now rings its maker.'
    )
