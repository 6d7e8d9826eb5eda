"""A browser's subscription is one of the owner's channels, with the same retries and audit."""

import msgspec

from vyre_planner.host import Caller, Json
from vyre_planner.notify.channels import checked
from vyre_planner.notify.channels.push import Push, new_key, public_key
from vyre_planner.notify.config import Channel
from vyre_planner.notify.delivery import id_of
from vyre_planner.notify.sender import in_thread
from vyre_planner.notify.tools import inputs
from vyre_planner.notify.worker import Worker


async def change(worker: Worker, given: inputs.PushSettings, caller: Caller) -> Json:
    if given.model_fields_set:
        async with worker.paused():
            await worker.config.set_state({"planner_label": given.planner_label}, caller)
    return {"planner_label": worker.config.state.planner_label}


async def _private_key(worker: Worker, caller: Caller) -> str:
    config = worker.config
    if key := config.state.push_key:
        return key
    key = await in_thread(new_key)
    async with worker.paused():
        key = config.state.push_key or key
        await config.set_state({"push_key": key}, caller)
    return key


async def key(worker: Worker, _: inputs.PushKey, caller: Caller) -> Json:
    private = await _private_key(worker, caller)
    return {"key": await in_thread(lambda: public_key(private))}


def _name(endpoint: str) -> str:
    return f"push-{id_of(ascii(endpoint.strip()))}"


async def subscribe(worker: Worker, given: inputs.Subscribe, caller: Caller) -> Json:
    name, private = _name(given.endpoint), await _private_key(worker, caller)
    fields = {"endpoint": given.endpoint.strip(), **given.keys.model_dump(), "key": private}
    await in_thread(lambda: checked(Push, fields))
    async with worker.paused():
        # A resend is harmless: a notification replaces the one with the same tag.
        old = worker.config.find(name) or Channel(name=name, type=Push.type, idempotent=True)
        if old.fields != fields:
            new = msgspec.structs.replace(old, type=Push.type, fields=fields)
            await worker.config.set_channel(new, caller)
    return {"subscribed": True, "channel": name, "enabled": worker.config.settings.enabled}


async def unsubscribe(worker: Worker, given: inputs.Unsubscribe, caller: Caller) -> Json:
    async with worker.paused():
        if channel := worker.config.find(_name(given.endpoint)):
            await worker.remove_channel(channel, caller)
    return {"removed": channel is not None}
