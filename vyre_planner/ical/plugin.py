"""The connector's hooks: its manifest, and its start."""

from functools import partial
from typing import Any

from vyre_planner.errors import PlannerError
from vyre_planner.host import Caller, Context, Erasing, Json, hookimpl
from vyre_planner.ical import erasing, inputs
from vyre_planner.ical.connector import Connector
from vyre_planner.manifest import read_manifest

_TOOLS: dict[str, tuple[type[inputs.Input], Any]] = {
    "ical.connect": (inputs.Connect, Connector.connect),
    "ical.accounts": (inputs.Accounts, Connector.accounts),
    "ical.disconnect": (inputs.Disconnect, Connector.disconnect),
    "ical.calendar.sync": (inputs.Sync, Connector.sync),
    "ical.calendar.create": (inputs.Create, Connector.create),
    "ical.import": (inputs.Import, Connector.import_),
    "ical.import.file": (inputs.ImportFile, Connector.import_file),
    "ical.export": (inputs.Export, Connector.export),
    "ical.feed": (inputs.Feed, Connector.feed),
}


@hookimpl
def vyre_manifest() -> Json:
    return read_manifest("ical")


@hookimpl
async def vyre_start(context: Context) -> None:
    connector = Connector(context, context.gateway) if context.gateway else None
    for name, (model, method) in _TOOLS.items():
        context.add_tool(name, model, partial(method, connector) if connector else _off)
    if context.gateway and isinstance(context, Erasing):
        context.on_erase(partial(erasing.erase, context, context.gateway))
    if connector:
        await connector.start()


async def _off(given: inputs.Input, caller: Caller) -> Json:
    raise PlannerError("unavailable", "The kernel is off. Set kernel.enabled to true.")
