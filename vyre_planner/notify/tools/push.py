"""A browser's subscription is one of the owner's channels, with the same retries and audit."""

import msgspec

from vyre_planner.host import Caller, Json
from vyre_planner.notify.channels import checked
from vyre_planner.notify.channels.push import Push, new_key, public_key
from vyre_planner.notify.config import Channel
from vyre_planner.notify.delivery import id_of
from vyre_planner.notify.sender import in_thread
from vyre_planner.notify.tools import inputs
from vyre_planner.notify.service import Service


async def change(service: Service, given: inputs.PushSettings, caller: Caller) -> Json:
    if given.model_fields_set:
        async with service.worker.paused():
            await service.config.set_state({"planner_label": given.planner_label}, caller)
    return {"planner_label": service.config.state.planner_label}


async def _private_key(service: Service, caller: Caller) -> str:
    config = service.config
    if key := config.state.push_key:
        return key
    key = await in_thread(new_key)
    async with service.worker.paused():
        key = config.state.push_key or key
        await config.set_state({"push_key": key}, caller)
    return key


async def key(service: Service, _: inputs.PushKey, caller: Caller) -> Json:
    private = await _private_key(service, caller)
    return {"key": await in_thread(lambda: public_key(private))}


def _name(endpoint: str) -> str:
    return f"push-{id_of(ascii(endpoint.strip()))}"


async def subscribe(service: Service, given: inputs.Subscribe, caller: Caller) -> Json:
    name, private = _name(given.endpoint), await _private_key(service, caller)
    fields = {"endpoint": given.endpoint.strip(), **given.keys.model_dump(), "key": private}
    await in_thread(lambda: checked(Push, fields))
    async with service.worker.paused():
        # A resend is harmless: a notification replaces the one with the same tag.
        old = service.config.find(name) or Channel(name=name, type=Push.type, idempotent=True)
        if old.fields != fields:
            new = msgspec.structs.replace(old, type=Push.type, fields=fields)
            await service.config.set_channel(new, caller)
    return {"subscribed": True, "channel": name, "enabled": service.config.settings.enabled}


async def unsubscribe(service: Service, given: inputs.Unsubscribe, caller: Caller) -> Json:
    return {"removed": await service.worker.remove_channel(_name(given.endpoint), caller)}
