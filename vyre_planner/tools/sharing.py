"""Sharing a list with other people."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from pydantic import Field

from vyre_planner.engine import addressing
from vyre_planner.engine.change import Change
from vyre_planner.engine.filters import Filter
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.host import Json
from vyre_planner.model import events
from vyre_planner.model.actor import Actor
from vyre_planner.model.item import FIELDS
from vyre_planner.model.people import Share, entry_of, list_key, same, shares_in
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.store import state
from vyre_planner.tools.inputs import Call

_MOST_SHARES = 100
"""Of one person's lists."""


class ShareList(Call):
    """Share one of your lists with exactly these people. With none, it is private again."""

    people: Annotated[list[str] | str, Field(description='Their names, or "everyone".')]
    list: str


async def share(scheduler: Scheduler, input: ShareList, actor: Actor) -> Json:
    actor.check_human("share a list")
    household, typed = scheduler.settings.household, FIELDS["list"].value.parse("list", input.list)
    if not typed:
        raise bad_input("list cannot be empty. Give its name.")
    owner, name = household.list_named(actor.person, typed)
    check_is_own(actor, owner, name, "share")
    given = FIELDS["to"].value.parse("people", input.people) or ()
    names = addressing.named(household, actor, "people", given)
    people = [one for one in dict.fromkeys(names) if not same(one, owner)]
    new = await share_of(scheduler, owner, name, people)
    await scheduler.decide(partial(put_share, new), actor)
    return {"list": name, "owner": owner, "people": people}


def check_is_own(actor: Actor, owner: str, name: str, act: str) -> None:
    if not same(owner, actor.person):
        raise PlannerError("denied", f"The list {quoted(name)} is {owner}'s. Ask them to {act} it.")


async def has_list(scheduler: Scheduler, person: str, name: str) -> bool:
    key = list_key(person, name)
    wanted = Filter("all", seen_by=frozenset({key}))
    found = await scheduler.index.summaries(wanted, scheduler.settings, scheduler.now())
    return bool(next(found, None) or scheduler.settings.household.share(key))


async def share_of(scheduler: Scheduler, owner: str, name: str, people: Sequence[str]) -> Share:
    await scheduler.ready()
    apart = [person for person in people if await has_list(scheduler, person, name)]
    return Share(owner, name, tuple(people), tuple(apart))


def put_share(new: Share, change: Change) -> None:
    """A list with no people is not shared."""
    shares = shares_in(change.facts.entry(state.SHARES))
    old = shares.pop(new.key, None)
    if old == (new if new.people else None):
        return
    if new.people:
        if sum(same(one.owner, new.owner) for one in shares.values()) >= _MOST_SHARES:
            raise bad_input(f"{new.owner} shares {_MOST_SHARES} lists, the most. Unshare one.")
        shares[new.key] = new
    change.entries[state.SHARES] = entry_of(shares.values())
    change.emit(events.ListShared(new.list, new.owner, new.people))
    for person in sorted(set(new.people) ^ set(old.people if old else ())):
        change.emit(events.ScheduleChanged("sharing", person))


def free_name(person: str, name: str, change: Change) -> None:
    """They have renamed their own list, so its old name can mean one that is shared with them."""
    if any(person in one.apart for one in change.settings.household.shares_of(person)):
        shares = shares_in(change.facts.entry(state.SHARES)).values()
        change.entries[state.SHARES] = entry_of(
            Share(one.owner, one.list, one.people, tuple(p for p in one.apart if p != person))
            if same(one.list, name)
            else one
            for one in shares
        )
