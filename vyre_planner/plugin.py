"""The planner as a module of a kernel: its manifest, and its start."""

from functools import partial
from typing import Any

from vyre_planner.errors import PlannerError
from vyre_planner.host import Caller, Context, Erasing, EventRelay, Json, Pruning, hookimpl
from vyre_planner.manifest import read_manifest
from vyre_planner.runtime import pruning
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.tools import access, erasing, inputs, pairing, people
from vyre_planner.tools.callers import actor_of
from vyre_planner.tools.forwarding import Link
from vyre_planner.tools.parsing import parsed
from vyre_planner.tools.settings import configured
from vyre_planner.tools.table import TOOLS, Serve


@hookimpl
def vyre_manifest() -> Json:
    return read_manifest("planner")


@hookimpl
async def vyre_start(context: Context) -> None:
    defaults = configured(context)
    scheduler = (
        await Scheduler.open(context, context.gateway, defaults) if context.gateway else None
    )

    async def parse(input: inputs.Parse, caller: Caller) -> Json | None:
        now = context.clock.now()
        if scheduler is None:
            return parsed(input, actor_of(context, caller, input.as_), defaults, now)
        actor = await access.actor_for(scheduler, caller, input)
        return parsed(input, actor, scheduler.settings.of_person(actor.person), now)

    context.add_tool("planner.parse", inputs.Parse, parse)
    if scheduler is None:
        for name, (model, _) in (*TOOLS.items(), *pairing.TOOLS.items()):
            context.add_tool(name, model, _refuse)
        return
    link = Link(scheduler)
    for name, (model, serve) in TOOLS.items():
        context.add_tool(name, model, partial(_call, link, name, serve))
    for name, (model, run) in pairing.TOOLS.items():
        context.add_tool(name, model, partial(run, link))
    access.grant_access(scheduler)
    if isinstance(context, EventRelay):
        context.relay_events(lambda: link.box)
    if isinstance(context, Pruning):
        context.keep_log_after(scheduler.queue.saved_cursor)
        context.on_prune(partial(pruning.prune, context, scheduler))
    if isinstance(context, Erasing):
        purge_entries = partial(erasing.purge_entries, context, scheduler.repository.gateway)
        context.on_erase(purge_entries, erasing.WORDS)
    await link.load()
    await scheduler.start()
    await people.finish_replanning(scheduler)


async def _call(link: Link, name: str, serve: Serve, input: Any, caller: Caller) -> Any:
    actor = await access.actor_for(link.scheduler, caller, input)
    if link.box:
        return await link.forward(link.box, name, input, actor)
    return await serve(link.scheduler, input, actor)


async def _refuse(input: Any, caller: Caller) -> None:
    raise PlannerError("unavailable", "The kernel is off. Set kernel.enabled to true.")
