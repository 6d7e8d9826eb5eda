"""The table of tools. They need the kernel on. Members get a few, for what is their own."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from pydantic import BaseModel

from vyre_planner.errors import PlannerError
from vyre_planner.host import Caller, Context, Json, is_member, open_to_members
from vyre_planner.notify.service import Service
from vyre_planner.notify.tools import channels, deliveries, inputs, members, push, settings

Tool = Callable[[Service, Any, Caller], Awaitable[Any]]

_TOOLS: dict[str, tuple[type[BaseModel], Tool]] = {
    "notify.settings": (inputs.Settings, settings.change),
    "notify.channel.set": (inputs.SetChannel, channels.set_one),
    "notify.channel.list": (inputs.ListChannels, channels.list_all),
    "notify.channel.remove": (inputs.RemoveChannel, channels.remove),
    "notify.channel.test": (inputs.TestChannel, channels.test),
    "notify.role.set": (inputs.SetRole, settings.set_role),
    "notify.role.list": (inputs.ListRoles, settings.list_roles),
    "notify.run": (inputs.Run, deliveries.run),
    "notify.deliveries": (inputs.Deliveries, deliveries.list_all),
    "notify.redrive": (inputs.Redrive, deliveries.redrive),
    "notify.dismiss": (inputs.Dismiss, deliveries.dismiss),
    "notify.audit": (inputs.Audit, deliveries.read_audit),
    "notify.status": (inputs.Status, deliveries.status),
    "notify.fallback": (inputs.Fallback, deliveries.approve_fallback),
    "push.settings": (inputs.PushSettings, push.change),
    "push.key": (inputs.PushKey, push.key),
    "push.subscribe": (inputs.Subscribe, push.subscribe),
    "push.unsubscribe": (inputs.Unsubscribe, push.unsubscribe),
}

_FOR_MEMBERS: dict[str, Tool] = {
    "notify.channel.set": members.set_channel,
    "notify.channel.list": members.list_channels,
    "notify.channel.remove": members.remove_channel,
    "notify.channel.test": members.test_channel,
    "notify.audit": members.read_audit,
    "push.settings": push.change,
    "push.key": push.key,
    "push.subscribe": push.subscribe,
    "push.unsubscribe": push.unsubscribe,
}


def add_tools(context: Context, service: Service | None) -> None:
    async def call(name: str, tool: Tool, given: BaseModel, caller: Caller) -> Any:
        if is_member(caller) and name in _FOR_MEMBERS:
            tool = _FOR_MEMBERS[name]
        elif not (caller.is_person or caller.approval):
            raise PlannerError("denied", f"{caller.name} may not call {name}. It is the person's.")
        if service is None:
            raise PlannerError("unavailable", "The kernel is off. Set kernel.enabled to true.")
        return await tool(service, given, caller)

    async def check_recipients(given: inputs.CheckRecipients, _: Caller) -> Json:
        return {"warnings": settings.warnings_for(service.config, given.names) if service else []}

    async def names(given: inputs.RecipientNames, _: Caller) -> Json:
        return {"names": service.config.other_recipients() if service else []}

    async def roles_of(given: inputs.RolesOf, _: Caller) -> Json:
        return {"roles": service.config.roles_of(given.person) if service else []}

    for name, (model, tool) in _TOOLS.items():
        context.add_tool(name, model, partial(call, name, tool))
    open_to_members(context, *_FOR_MEMBERS)
    # These are for the planner.
    context.add_tool("recipients.names", inputs.RecipientNames, names)
    context.add_tool("recipients.roles", inputs.RolesOf, roles_of)
    context.add_tool("recipients.check", inputs.CheckRecipients, check_recipients)
