"""Syncing and creating events through any connector. The planner sees no credentials."""

import asyncio
import re

from vyre_planner.engine import create, schedule
from vyre_planner.engine.timespec import local_text
from vyre_planner.errors import PlannerError, bad_input, code_of, quoted
from vyre_planner.host import Context, Json
from vyre_planner.model.actor import Actor
from vyre_planner.model.item import UTC, Item, Kind
from vyre_planner.model.patch import Patch
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.tools import inputs
from vyre_planner.tools.inputs import given_in
from vyre_planner.tools.items import shown
from vyre_planner.when.wall import local_of

_CONNECTOR_TOOLS = (".accounts", ".calendar.sync", ".calendar.create")
_COUNTS = ("events", "added", "changed", "removed")


def _connectors(context: Context) -> list[str]:
    tools = context.tool_names()
    names = [tool.removesuffix(".accounts") for tool in tools if tool.endswith(".accounts")]
    return [name for name in names if all(name + tool in tools for tool in _CONNECTOR_TOOLS)]


async def sync(scheduler: Scheduler, input: inputs.Sync, actor: Actor) -> Json:
    names = _connectors(scheduler.context)
    reports = await asyncio.gather(*(_synced(scheduler.context, name) for name in names))
    await scheduler.ready()
    accounts = [report.get("accounts") or 0 for report in reports]
    if any(isinstance(found, list) for found in accounts):
        joined: object = [one for found in accounts if isinstance(found, list) for one in found]
    else:
        joined = sum(accounts)
    counts = {name: sum(report.get(name) or 0 for report in reports) for name in _COUNTS}
    errors = [error for report in reports for error in report.get("errors") or ()]
    named = [name for report in reports for name in report.get("account_names", ())]
    whole = {"synced_at": scheduler.now(), "accounts": joined, "account_names": named, **counts}
    return whole | {"errors": errors} if errors else whole


async def _account_names(context: Context, connector: str) -> list[str]:
    listed = await context.call(f"{connector}.accounts", {})
    accounts = listed["accounts"] if isinstance(listed, dict) else listed
    return [account["name"] if isinstance(account, dict) else account for account in accounts]


async def _synced(context: Context, connector: str) -> Json:
    report: Json = {}
    try:
        report["account_names"] = await _account_names(context, connector)
        report |= await context.call(f"{connector}.calendar.sync", {})
    except Exception as error:
        if code_of(error) is None:
            raise
        report["errors"] = [{"account": connector, "error": str(error)}]
    return report


async def create_event(scheduler: Scheduler, input: inputs.CreateEvent, actor: Actor) -> Json:
    is_an_invite = input.account and input.attendees
    if not (is_an_invite or (actor.is_trusted and not input.account)):
        actor.check_person("create an event that is not an invite, with an account and attendees")
    given = given_in(input, "start", "attendees", "account", "why", "rrule")
    given |= {"at": input.start, "repeat": {"rrule": input.rrule} if input.rrule else None}
    patch = Patch.parse({name: value for name, value in given.items() if value is not None})
    if not patch.title:
        raise bad_input("title cannot be empty. Give it some words.")
    if input.account:
        return await _create_there(scheduler, input, input.account.strip(), patch, actor)
    if input.attendees:
        raise bad_input("An invite is sent from a calendar. Give account, or leave out attendees.")
    patch = Patch.of(patch.values | {"kind": Kind.EVENT})
    return shown(scheduler, await scheduler.decide(lambda c: create.add(c, actor, patch), actor))


async def _create_there(
    scheduler: Scheduler, input: inputs.CreateEvent, wanted: str, patch: Patch, actor: Actor
) -> Json:
    context, event = (
        scheduler.context,
        Item(id="", kind=Kind.EVENT, title="", tz=scheduler.settings.timezone),
    )
    settings = scheduler.settings
    schedule.set_times(event, patch, settings, scheduler.now(), locale=settings.locale)
    tool, account = await _tool_for(context, wanted)
    asked = {name: value for name, value in patch.values.items() if name not in ("at", "repeat")}
    asked = {name: value for name, value in asked.items() if value is not None}
    if event.repeat:
        asked["rrule"] = event.repeat.rrule
    asked |= {"start": event.at, "end": event.end, "account": account, "tz": event.tz}
    if event.all_day:
        asked |= {"start": str(event.date), "end": local_of(event.end or 0, UTC).date().isoformat()}
    caller = context.caller(actor.name)
    if not input.attendees:
        made: Json = await context.call(tool, asked, caller)
        await scheduler.ready()
        return made
    asked["attendees"] = attendees = _addresses(input.attendees)
    when = event.date if event.all_day else local_text(event.at or 0, event.zone)
    why = input.why or f"Invite {', '.join(attendees)} to {quoted(patch.title)} on {when}."
    held = await context.hold(tool, asked, caller, why)
    return {"held": held, "message": "Nothing is sent until the person approves it at the Gate."}


def _addresses(given: list[str] | str) -> list[str]:
    listed = re.split("[,;]", given) if isinstance(given, str) else given
    return [_address(one) for one in listed]


def _address(text: str) -> str:
    address = text.strip().removeprefix("mailto:")
    name, _, host = address.partition("@")
    if not (name and host and address.isprintable()) or " " in address or len(address) > 254:
        raise bad_input(f'The attendee {quoted(text)} is no address. Try "name@example.com".')
    return address


async def _tool_for(context: Context, wanted: str) -> tuple[str, str]:
    """The connector's tool that creates on an account, and the account's own spelling."""
    tools: dict[str, str] = {}
    for connector in _connectors(context):
        for name in await _account_names(context, connector):
            tools.setdefault(name, f"{connector}.calendar.create")
    for name in sorted(tools, key=lambda name: name != wanted):
        if name.casefold() == wanted.casefold():
            return tools[name], name
    known = f"Use one of: {', '.join(tools)}." if tools else "Connect a calendar first."
    raise PlannerError("not_found", f"There is no account {quoted(wanted)}. {known}")
