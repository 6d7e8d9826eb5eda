"""The hooks by which delivery joins a kernel."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from vyre_planner.host import (
    Context,
    Erasing,
    Gateway,
    Json,
    Monitoring,
    Pruning,
    hookimpl,
    people_of,
)
from vyre_planner.manifest import read_manifest
from vyre_planner.notify import erasing, failure_log, health, pruning, transport
from vyre_planner.notify.channels import BUILT_IN
from vyre_planner.notify.channels.push import Push
from vyre_planner.notify.config import Config
from vyre_planner.notify.metrics import Counts
from vyre_planner.notify.service import Service
from vyre_planner.notify.tools import add_tools
from vyre_planner.notify.tools.inputs import ModuleConfig
from vyre_planner.notify.transport import Transport
from vyre_planner.notify.worker import Worker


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
    automatic = context.read_config(ModuleConfig).automatic and not context.passive
    add_tools(
        context, await _started(context, context.gateway, automatic) if context.gateway else None
    )


async def _started(context: Context, gateway: Gateway, automatic: bool) -> Service:
    offered = [kind for kinds in context.hooks.vyre_notify_channels() for kind in kinds]
    types = {kind.type: kind for kind in (*offered, *BUILT_IN, Push)}
    config = Config(gateway, types, people_of(context))
    await config.load()
    worker = Worker(context, gateway, config, automatic)
    service = Service(context, gateway, config, worker)
    context.on_stop(worker.stop)
    context.add_health(lambda: health.problem(worker))
    context.add_routes(lambda: _routes(service))
    if not context.passive:
        gateway.watch_writes(health.StoreWarning(service).on_writes)
    gateway.watch(failure_log.TYPES, partial(failure_log.log_failures, config))
    if isinstance(context, Monitoring):
        counts = Counts(gateway, context.clock, worker.count_pending)
        context.add_metrics(counts.metrics)
        await counts.start(context.opened_at_event)
    if isinstance(context, Pruning):
        context.keep_log_after(worker.saved_cursor)
        context.on_prune(partial(pruning.prune, context, service))
    if isinstance(context, Erasing):
        context.on_erase(partial(erasing.erase, service), erasing.WORDS)
    await worker.start()
    return service


def _routes(service: Service) -> Sequence[Any]:
    from vyre_planner.notify.answer_page import routes

    return routes(service)
