"""The hooks by which delivery joins a kernel."""

from collections.abc import Sequence
from typing import Any

from vyre_planner.host import Context, Gateway, Json, hookimpl
from vyre_planner.manifest import read_manifest
from vyre_planner.notify import alarms, transport
from vyre_planner.notify.channels import BUILT_IN
from vyre_planner.notify.channels.push import Push
from vyre_planner.notify.directory import Directory
from vyre_planner.notify.pump import Pump
from vyre_planner.notify.tools import add_tools
from vyre_planner.notify.tools.inputs import Config
from vyre_planner.notify.transport import Transport


@hookimpl
def vyre_manifest() -> Json:
    return read_manifest("notify")


@hookimpl
def vyre_hookspecs() -> object:
    return transport


@hookimpl
def vyre_notify_channels() -> Sequence[type[Transport]]:
    return BUILT_IN


@hookimpl
async def vyre_start(context: Context) -> None:
    automatic = context.read_config(Config).automatic and not context.passive
    add_tools(
        context, await _started(context, context.gateway, automatic) if context.gateway else None
    )


async def _started(context: Context, gateway: Gateway, automatic: bool) -> Pump:
    offered = [kind for kinds in context.hooks.vyre_notify_channels() for kind in kinds]
    directory = Directory(gateway, {kind.type: kind for kind in (*offered, *BUILT_IN, Push)})
    await directory.load()
    pump = Pump(context, gateway, directory, automatic)
    context.on_stop(pump.stop)
    context.add_health(lambda: alarms.problem(pump))
    context.add_routes(lambda: _routes(pump))
    if not context.passive:
        gateway.watch_writes(alarms.StoreAlarm(pump).notice)
    await pump.start()
    return pump


def _routes(pump: Pump) -> Sequence[Any]:
    from vyre_planner.notify.page import routes

    return routes(pump)
