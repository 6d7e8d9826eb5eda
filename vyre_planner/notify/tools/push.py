"""A browser's subscription is one of the owner's channels, with the same retries and audit."""

import msgspec

from vyre_planner.host import Caller, Json
from vyre_planner.notify.channels import checked
from vyre_planner.notify.channels.push import Push, new_key, public_key
from vyre_planner.notify.delivery import id_of
from vyre_planner.notify.directory import Channel
from vyre_planner.notify.pump import Pump
from vyre_planner.notify.tools import inputs
from vyre_planner.notify.wire import in_thread


async def change(pump: Pump, given: inputs.PushSettings, caller: Caller) -> Json:
    if given.model_fields_set:
        async with pump.paused():
            await pump.directory.set_state({"planner_label": given.planner_label}, caller)
    return {"planner_label": pump.directory.state.planner_label}


async def _private_key(pump: Pump, caller: Caller) -> str:
    directory = pump.directory
    if key := directory.state.push_key:
        return key
    key = await in_thread(new_key)
    async with pump.paused():
        key = directory.state.push_key or key
        await directory.set_state({"push_key": key}, caller)
    return key


async def key(pump: Pump, _: inputs.PushKey, caller: Caller) -> Json:
    private = await _private_key(pump, caller)
    return {"key": await in_thread(lambda: public_key(private))}


def _name(endpoint: str) -> str:
    return f"push-{id_of(ascii(endpoint.strip()))}"


async def subscribe(pump: Pump, given: inputs.Subscribe, caller: Caller) -> Json:
    name, private = _name(given.endpoint), await _private_key(pump, caller)
    fields = {"endpoint": given.endpoint.strip(), **given.keys.model_dump(), "key": private}
    await in_thread(lambda: checked(Push, fields))
    async with pump.paused():
        # A resend is harmless: a notification replaces the one with the same tag.
        old = pump.directory.find(name) or Channel(name=name, type=Push.type, idempotent=True)
        if old.fields != fields:
            new = msgspec.structs.replace(old, type=Push.type, fields=fields)
            await pump.directory.set_channel(new, caller)
    return {"subscribed": True, "channel": name, "enabled": pump.directory.settings.enabled}


async def unsubscribe(pump: Pump, given: inputs.Unsubscribe, caller: Caller) -> Json:
    async with pump.paused():
        if channel := pump.directory.find(_name(given.endpoint)):
            await pump.remove_channel(channel, caller)
    return {"removed": channel is not None}
