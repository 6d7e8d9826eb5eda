"""The members and shared lists of an export. Tokens are not exported, so members sign in again."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

import msgspec
from pydantic import ValidationError

from vyre_planner.engine import addressing
from vyre_planner.errors import bad_input, code_of, quoted
from vyre_planner.host import Json, Person, people_of
from vyre_planner.model.actor import Actor
from vyre_planner.model.item import FIELDS
from vyre_planner.model.people import Share, entry_of
from vyre_planner.model.settings import SETTINGS
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.tools import people, sharing

_AT_ONCE = 200


def export(scheduler: Scheduler) -> Json:
    """Empty for a Space with one person."""
    members = [_row_of(person) for person in people_of(scheduler.context) or ()]
    shares = entry_of(scheduler.settings.household.shares())["lists"]
    return {"people": members, "shares": shares} if members else {}


def _row_of(person: Person) -> Json:
    row = {name: value for name, value in people.view_of(person).items() if value}
    settings = {name: value for name, value in person.settings.items() if name in SETTINGS}
    return row | {"settings": settings} if settings else row


async def import_(
    scheduler: Scheduler, members: Sequence[Any], shares: Sequence[Any], actor: Actor
) -> list[Json]:
    """A member or a list that is here already stays as it is. Gives what had to be left out."""
    return [
        *await _each(members, "name", partial(_add_member, scheduler, actor)),
        *await _each(shares, "list", partial(_add_share, scheduler, actor)),
    ]


async def _each(rows: Sequence[Any], key: str, add: Callable[[Any], Awaitable[None]]) -> list[Json]:
    async def fault_of(row: Any) -> Json | None:
        try:
            await add(row)
        except Exception as error:
            if code_of(error) in (None, "unavailable"):
                raise
            return {
                "id": quoted(row.get(key) if isinstance(row, dict) else row),
                "reason": str(error),
            }
        return None

    faults: list[Json | None] = []
    for start in range(0, len(rows), _AT_ONCE):
        faults += await asyncio.gather(*map(fault_of, rows[start : start + _AT_ONCE]))
    return list(filter(None, faults))


async def _add_member(scheduler: Scheduler, actor: Actor, row: Any) -> None:
    try:
        fields = dict(msgspec.convert(row, dict[str, Any]))
        settings = msgspec.convert(fields.pop("settings", {}), dict[str, Any])
        given = people.Add.model_validate(fields)
    except (msgspec.ValidationError, ValidationError):
        raise bad_input(f"{quoted(row)} is no exported member. Export it again.") from None
    if unknown := settings.keys() - SETTINGS.keys():
        raise bad_input(f"{quoted(min(unknown))} is not a setting. Correct or remove it.")
    if scheduler.settings.household.member(given.name.strip()) is None:
        await people.admit(scheduler, given, SETTINGS.dump(SETTINGS.parse(settings)), actor)


async def _add_share(scheduler: Scheduler, actor: Actor, row: Any) -> None:
    try:
        given = msgspec.convert(row, Share)
    except msgspec.ValidationError:
        raise bad_input(f"{quoted(row)} is no exported list. Export it again.") from None
    household = scheduler.settings.household
    owner = household.spelling(given.owner)
    if owner is None or FIELDS["list"].value.parse("list", given.list) != given.list:
        raise bad_input(
            f"{quoted(row)} needs a list's name, and a member or the owner as its owner."
        )
    names = addressing.named(household, actor, "people", given.people)
    if household.share(given.key):
        return
    if await sharing.has_list(scheduler, owner, given.list):
        raise bad_input(
            f"{owner} has a private list {quoted(given.list)} here, so it was not shared. "
            "Share it if that is meant."
        )
    share = await sharing.share_of(scheduler, owner, given.list, names)
    apart = tuple(name for name in names if name in (*share.apart, *given.apart))
    await scheduler.decide(
        partial(sharing.put_share, Share(owner, given.list, share.people, apart)), actor
    )
