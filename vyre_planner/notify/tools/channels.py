"""Setting, listing, testing and removing channels. A bad one is refused when it is set."""

import msgspec

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.host import Caller, Json
from vyre_planner.notify.channels import checked
from vyre_planner.notify.channels.push import Push
from vyre_planner.notify.config import Channel, Config
from vyre_planner.notify.delivery import UNSAVED
from vyre_planner.notify.compose import notice_of
from vyre_planner.notify.dispatch import new_message_id
from vyre_planner.notify.sender import in_thread
from vyre_planner.notify.text import folded, one_line
from vyre_planner.notify.tools import inputs
from vyre_planner.notify.transport import Transport
from vyre_planner.notify.service import Service
from vyre_planner.when.zones import zone_of

_AT_THE_MACHINE = ("cli", "local")
_LONGEST_FIELDS = 20_000
_TEST = "This is a test. Rings will arrive here."


def shown(config: Config, channel: Channel) -> Json:
    transport, common = config.transport(channel), msgspec.structs.asdict(channel)
    del common["fields"]
    return common | (transport.shown() if transport else {})


def check_caller(kind: type[Transport], caller: Caller) -> None:
    if kind.local and caller.name not in _AT_THE_MACHINE:
        raise PlannerError(
            "denied",
            f"{caller.name} may not set a channel of type {kind.type}, which acts on this "
            "machine. Use the command line there.",
        )


async def set_one(service: Service, given: inputs.SetChannel, caller: Caller) -> Json:
    config, old = service.config, service.config.find(given.name)
    if folded(given.name).startswith(UNSAVED):
        raise bad_input(f"A name cannot start with {quoted(UNSAVED)}. Choose another.")
    kind = _kind(config, given, old)
    check_caller(kind, caller)
    fields = _fields(
        config, given.model_extra or {}, old if old and old.type == kind.type else None
    )
    await in_thread(lambda: checked(kind, fields, inputs.SetChannel.model_fields))
    common = given.model_dump(exclude_unset=True, include=set(inputs.SetChannel.model_fields))
    if common.get("tz") is not None:
        common["tz"] = zone_of(common["tz"]).key
    async with service.worker.paused():
        old = config.find(given.name)
        # Deliveries know a channel by its name, so the first spelling stays.
        own = {"name": old.name if old else given.name, "type": kind.type, "fields": fields}
        channel = Channel(**_present((msgspec.structs.asdict(old) if old else {}) | common | own))
        await config.set_channel(channel, caller)
    return shown(config, channel)


def _kind(config: Config, given: inputs.SetChannel, old: Channel | None) -> type[Transport]:
    name = folded(given.type or (old.type if old else ""))
    if name in config.types and (name != Push.type or (old and old.type == name)):
        return config.types[name]
    known = ", ".join(name for name in config.types if name != Push.type)
    fault = f"{quoted(given.type)} is not a type of channel" if given.type else "type is required"
    raise bad_input(f"{fault}. Give one of: {known}.")


def _fields(config: Config, given: Json, old: Channel | None) -> Json:
    """The type's own fields. One that comes back as it was shown keeps its hidden parts."""
    transport = config.transport(old) if old else None
    as_shown = transport.shown() if transport else {}
    tidy = {k: v.strip() if isinstance(v, str) and k != "password" else v for k, v in given.items()}
    changed = {k: v for k, v in tidy.items() if k not in as_shown or v != as_shown[k]}
    fields = _present((old.fields if old else {}) | changed)
    if len(repr(fields)) > _LONGEST_FIELDS:
        raise bad_input(f"A channel's fields take at most {_LONGEST_FIELDS:,} characters.")
    return fields


def _present(values: Json) -> Json:
    return {name: value for name, value in values.items() if value is not None}


async def list_all(service: Service, _: inputs.ListChannels, __: Caller) -> Json:
    config = service.config
    return {"channels": [shown(config, config.channels[name]) for name in sorted(config.channels)]}


async def remove(service: Service, given: inputs.RemoveChannel, caller: Caller) -> Json:
    channel = service.config.named(given.name)
    await service.worker.remove_channel(channel.name, caller)
    return {"removed": channel.name}


async def test(service: Service, given: inputs.TestChannel, _: Caller) -> Json:
    channel = service.config.named(given.name)
    notice = notice_of(new_message_id(), _TEST, channel, service.context)
    outcome = await service.worker.send_now(channel, notice)
    ok = outcome.kind == "ok"
    verdict = "ok" if ok else "failed"
    return {
        "channel": channel.name,
        "ok": ok,
        "verdict": verdict,
        "detail": one_line(outcome.detail),
    }
