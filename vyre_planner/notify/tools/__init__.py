"""The table of tools. They are the person's, and need the kernel on."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from pydantic import BaseModel

from vyre_planner.errors import PlannerError
from vyre_planner.host import Caller, Context
from vyre_planner.notify.tools import channels, deliveries, inputs, push, settings
from vyre_planner.notify.service import Service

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
    "notify.audit": (inputs.Audit, deliveries.read_audit),
    "notify.status": (inputs.Status, deliveries.status),
    "notify.fallback": (inputs.Fallback, deliveries.approve_fallback),
    "push.settings": (inputs.PushSettings, push.change),
    "push.key": (inputs.PushKey, push.key),
    "push.subscribe": (inputs.Subscribe, push.subscribe),
    "push.unsubscribe": (inputs.Unsubscribe, push.unsubscribe),
}


def add_tools(context: Context, service: Service | None) -> None:
    async def call(name: str, tool: Tool, given: BaseModel, caller: Caller) -> Any:
        if not (caller.is_person or caller.approval):
            raise PlannerError("denied", f"{caller.name} may not call {name}. It is the person's.")
        if service is None:
            raise PlannerError("unavailable", "The kernel is off. Set kernel.enabled to true.")
        return await tool(service, given, caller)

    for name, (model, tool) in _TOOLS.items():
        context.add_tool(name, model, partial(call, name, tool))
