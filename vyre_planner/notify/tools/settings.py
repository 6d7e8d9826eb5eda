"""Turning delivery on and off, its limits, and who holds each role."""

import msgspec

from vyre_planner.errors import bad_input, quoted
from vyre_planner.host import Caller, Json
from vyre_planner.notify import check
from vyre_planner.notify.directory import Role, Settings
from vyre_planner.notify.pump import Pump
from vyre_planner.notify.text import folded
from vyre_planner.notify.tools import inputs


async def change(pump: Pump, given: inputs.Settings, caller: Caller) -> Json:
    if given.model_fields_set:
        async with pump.paused():
            await _change(pump, given.model_dump(exclude_unset=True), caller)
        pump.follow()
    return msgspec.structs.asdict(pump.directory.settings)


async def _change(pump: Pump, changes: Json, caller: Caller) -> None:
    directory, old = pump.directory, pump.directory.settings
    if name := changes.get("fallback"):
        if (channel := directory.find(name)) is None:
            raise bad_input(f"The fallback {quoted(name)} is no channel. Add that channel first.")
        changes["fallback"] = channel.name
    values = {k: v for k, v in (msgspec.structs.asdict(old) | changes).items() if v is not None}
    new, state = Settings(**values), Json(settings=values)
    if new.enabled and not old.enabled:
        # The cursor starts from now, so that no backlog is sent.
        pump.intake.cursor = pump.gateway.last_event
        state |= {"cursor": pump.intake.cursor, "enabled_at": pump.context.clock.now()}
    await directory.set_state(state, caller)
    if new.enabled != old.enabled:
        for delivery in list(pump.ledger.queue.pending.values()):
            if not delivery.is_guest:
                pump.ledger.end(delivery, "skipped", check.TURNED_OFF)
        await pump.ledger.save()


def _shown(role: Role) -> Json:
    return {"role": role.role, "people": list(role.people)}


async def set_role(pump: Pump, given: inputs.SetRole, caller: Caller) -> Json:
    people = list({folded(person): person for person in given.people}.values())
    async with pump.paused():
        await pump.directory.set_role(given.role, people, caller)
        await pump.dispatch.hand_over(given.role)
        await pump.ledger.save()
    pump.kick()
    return await list_roles(pump, inputs.ListRoles(), caller)


async def list_roles(pump: Pump, _: inputs.ListRoles, __: Caller) -> Json:
    return {"roles": [_shown(role) for _, role in sorted(pump.directory.roles.items())]}
