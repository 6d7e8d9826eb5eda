"""Turning delivery on and off, its limits, and who holds each role."""

import msgspec

from vyre_planner.errors import bad_input, quoted
from vyre_planner.host import Caller, Json
from vyre_planner.notify import eligibility
from vyre_planner.notify.config import Role, Settings
from vyre_planner.notify.text import folded
from vyre_planner.notify.tools import inputs
from vyre_planner.notify.worker import Worker


async def change(worker: Worker, given: inputs.Settings, caller: Caller) -> Json:
    if given.model_fields_set:
        async with worker.paused():
            await _change(worker, given.model_dump(exclude_unset=True), caller)
        worker.follow()
    return msgspec.structs.asdict(worker.config.settings)


async def _change(worker: Worker, changes: Json, caller: Caller) -> None:
    config, old = worker.config, worker.config.settings
    if name := changes.get("fallback"):
        if (channel := config.find(name)) is None:
            raise bad_input(f"The fallback {quoted(name)} is no channel. Add that channel first.")
        changes["fallback"] = channel.name
    values = {k: v for k, v in (msgspec.structs.asdict(old) | changes).items() if v is not None}
    new, state = Settings(**values), Json(settings=values)
    if new.enabled and not old.enabled:
        # The cursor starts from now, so that no backlog is sent.
        worker.router.cursor = worker.gateway.last_event
        state |= {"cursor": worker.router.cursor, "enabled_at": worker.context.clock.now()}
    await config.set_state(state, caller)
    if new.enabled != old.enabled:
        for delivery in list(worker.outbox.queue.pending.values()):
            if not delivery.is_guest:
                worker.outbox.end(delivery, "skipped", eligibility.TURNED_OFF)
        await worker.outbox.save()


def _shown(role: Role) -> Json:
    return {"role": role.role, "people": list(role.people)}


async def set_role(worker: Worker, given: inputs.SetRole, caller: Caller) -> Json:
    people = list({folded(person): person for person in given.people}.values())
    async with worker.paused():
        await worker.config.set_role(given.role, people, caller)
        await worker.dispatch.hand_over(given.role)
        await worker.outbox.save()
    worker.wake()
    return await list_roles(worker, inputs.ListRoles(), caller)


async def list_roles(worker: Worker, _: inputs.ListRoles, __: Caller) -> Json:
    return {"roles": [_shown(role) for _, role in sorted(worker.config.roles.items())]}
