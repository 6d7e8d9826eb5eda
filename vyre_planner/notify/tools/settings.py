"""Turning delivery on and off, its limits, and who holds each role."""

import msgspec

from vyre_planner.errors import bad_input, quoted
from vyre_planner.host import Caller, Json
from vyre_planner.notify.config import Config, Settings
from vyre_planner.notify.service import Service
from vyre_planner.notify.text import folded
from vyre_planner.notify.tools import inputs

_MOST_NAMED = 5


async def change(service: Service, given: inputs.Settings, caller: Caller) -> Json:
    if changes := given.model_dump(exclude_unset=True):
        await service.worker.change_settings(lambda: _changed(service.config, changes), caller)
    return msgspec.structs.asdict(service.config.settings)


def _changed(config: Config, changes: Json) -> Settings:
    if name := changes.get("fallback"):
        if (channel := config.find(name)) is None:
            raise bad_input(f"The fallback {quoted(name)} is no channel. Add that channel first.")
        if channel.shared:
            raise bad_input(f"{channel.name} is shared. Give a channel with one address.")
        changes["fallback"] = channel.name
    values = config.settings.stored() | changes
    return Settings(**{name: value for name, value in values.items() if value is not None})


async def set_role(service: Service, given: inputs.SetRole, caller: Caller) -> Json:
    people = list({folded(person): person for person in given.people}.values())
    await service.worker.set_role(given.role, people, caller)
    return await list_roles(service, inputs.ListRoles(), caller)


async def list_roles(service: Service, _: inputs.ListRoles, __: Caller) -> Json:
    roles = (role for _, role in sorted(service.config.roles.items()))
    return {"roles": [{"role": role.role, "people": list(role.people)} for role in roles]}


def warnings_for(config: Config, names: list[str]) -> list[str]:
    reasons = list(filter(None, map(config.why_unreachable, dict.fromkeys(names))))
    if len(reasons) > _MOST_NAMED:
        reasons[_MOST_NAMED:] = [f"and {len(reasons) - _MOST_NAMED:,} more"]
    warnings = []
    if reasons:
        remedy = "Check the name, or give them a channel with planner notify setup."
        warnings.append(f"Not everyone can be reached: {'; '.join(reasons)}. {remedy}")
    if not config.settings.enabled:
        warnings.append("Delivery is off, so nothing will be sent. See planner notify setup.")
    return warnings
