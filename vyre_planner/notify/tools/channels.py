"""Setting, listing, testing and removing channels. A bad one is refused when it is set."""

from collections.abc import Iterator
from itertools import chain

import msgspec
from msgspec.structs import replace

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.host import OWNER, Caller, Json, is_member, person_of
from vyre_planner.notify import template
from vyre_planner.notify.channels import checked
from vyre_planner.notify.channels.address import slots_of
from vyre_planner.notify.channels.ntfy import Ntfy, new_topic
from vyre_planner.notify.channels.push import Push
from vyre_planner.notify.compose import notice_of
from vyre_planner.notify.config import Channel, Config
from vyre_planner.notify.delivery import UNSAVED
from vyre_planner.notify.dispatch import new_message_id
from vyre_planner.notify.sender import in_thread
from vyre_planner.notify.service import Service
from vyre_planner.notify.text import folded, one_line
from vyre_planner.notify.tools import inputs
from vyre_planner.notify.transport import HIDDEN, Transport
from vyre_planner.when.zones import zone_of

_AT_THE_MACHINE = ("cli", "local")
_LONGEST_FIELDS = 20_000
_TEST = "This is a test. Rings will arrive here."
_ALWAYS_SHOWN = ("name", "type", "person", "enabled", "label", "idempotent", "approved", "tz")
_SHOWN_IF_SET = ("subject", "template", "shared", "device")


def shown(config: Config, channel: Channel) -> Json:
    row = {name: getattr(channel, name) for name in _ALWAYS_SHOWN}
    row |= {name: value for name in _SHOWN_IF_SET if (value := getattr(channel, name))}
    if channel.shared:
        row["person"] = None
    transport = config.transport(channel)
    return row | transport.shown() if transport else row


def check_caller(kind: type[Transport], caller: Caller) -> None:
    if kind.local and caller.name not in _AT_THE_MACHINE:
        raise PlannerError(
            "denied",
            f"{caller.name} may not set a channel of type {kind.type}, which acts on this "
            "machine. Use the command line there.",
        )


async def set_one(service: Service, given: inputs.SetChannel, caller: Caller) -> Json:
    return shown(service.config, await save(service, given, caller))


async def save(service: Service, given: inputs.SetChannel, caller: Caller) -> Channel:
    config, old = service.config, service.config.find(given.name)
    if folded(given.name).startswith(UNSAVED):
        raise bad_input(f"A name cannot start with {quoted(UNSAVED)}. Choose another.")
    kind = _kind(config, given, old)
    check_caller(kind, caller)
    common, own = _split(given, kind)
    fields = _fields(config, own, old if old and old.type == kind.type else None)
    if kind is Ntfy and "url" not in fields and (beside := next(ntfy_in_use(config), None)):
        fields = _present({"token": beside.token, "url": beside.on_server(new_topic())}) | fields
    transport = await in_thread(lambda: checked(kind, fields, inputs.SetChannel.model_fields))
    common |= {"type": kind.type, "fields": fields}
    if is_member(caller) and old is None:
        common["member"] = person_of(caller)
    return await service.worker.set_channel(lambda: _merged(config, common, transport), caller)


def _merged(config: Config, changes: Json, transport: Transport) -> Channel:
    old = config.find(changes["name"])
    # Deliveries know a channel by its name, so the first spelling stays.
    values = msgspec.structs.asdict(old) | changes | {"name": old.name} if old else changes
    channel = Channel(**_present(values | {"shared": _is_shared(config, changes, transport, old)}))
    if channel.shared and channel.name == config.settings.fallback:
        raise bad_input("The fallback has one address. Set another fallback first.")
    return channel


def ntfy_in_use(config: Config) -> Iterator[Ntfy]:
    """The ntfy channels that the owner has set, their own first."""
    for channel in chain(config.channels_of(OWNER), config.channels.values()):
        is_candidate = channel.type == Ntfy.type and channel.member is None
        if is_candidate and isinstance(transport := config.transport(channel), Ntfy):
            yield transport


def _kind(config: Config, given: inputs.SetChannel, old: Channel | None) -> type[Transport]:
    name = folded(given.type or (old.type if old else ""))
    if name in config.types and (name != Push.type or (old and old.type == name)):
        return config.types[name]
    known = ", ".join(name for name in config.types if name != Push.type)
    fault = f"{quoted(given.type)} is not a type of channel" if given.type else "type is required"
    raise bad_input(f"{fault}. Give one of: {known}.")


def _split(given: inputs.SetChannel, kind: type[Transport]) -> tuple[Json, Json]:
    """The given fields that any channel has, checked, and those of its type."""
    values = given.model_dump(exclude_unset=True)
    names = set(inputs.SetChannel.model_fields)
    # A plugin's type may have its own field by one of these names.
    names -= set(_SHOWN_IF_SET).intersection(kind.__struct_encode_fields__)
    common = {name: values.pop(name) for name in names & values.keys()}
    if common.get("tz") is not None:
        common["tz"] = zone_of(common["tz"]).key
    for name in ("subject", "template"):
        template.check(name, common.get(name) or "")
    return common, values


def _fields(config: Config, given: Json, old: Channel | None) -> Json:
    """The type's own fields. One that comes back as it was shown keeps its hidden parts."""
    transport, stored = config.transport(old) if old else None, old.fields if old else {}
    as_shown = transport.shown() if transport else {}
    changed = {}
    for name, given_value in given.items():
        value = _tidied(name, given_value, stored.get(name))
        if name not in as_shown or value != as_shown[name]:
            changed[name] = value
    fields = _present(stored | changed)
    if len(repr(fields)) > _LONGEST_FIELDS:
        raise bad_input(f"A channel's fields take at most {_LONGEST_FIELDS:,} characters.")
    return fields


def _tidied(name: str, value: object, stored: object) -> object:
    if isinstance(value, dict) and isinstance(stored, dict):
        return {key: stored.get(key, one) if one == HIDDEN else one for key, one in value.items()}
    return value.strip() if isinstance(value, str) and name != "password" else value


def _present(values: Json) -> Json:
    return {name: value for name, value in values.items() if value is not None}


def _is_shared(config: Config, common: Json, transport: Transport, old: Channel | None) -> bool:
    """As given. Otherwise a new channel is shared if its address has {email} or {phone}."""
    if common.get("shared") and common.get("person"):
        raise bad_input("A shared channel is no one person's. Give person or shared, not both.")
    if common.get("shared") and transport.paced:
        raise bad_input(f"{transport.type} goes to one person's devices, so it cannot be shared.")
    if "shared" in common or common.get("person"):
        return bool(common.get("shared"))
    before = config.transport(old) if old and old.type == transport.type else None
    if old is None or before is None:
        return bool(slots_of(transport))
    # An address that has lost its placeholder would get everyone's rings.
    return old.shared and bool(slots_of(transport) or not slots_of(before))


async def list_all(service: Service, _: inputs.ListChannels, __: Caller) -> Json:
    config = service.config
    return {"channels": [shown(config, config.channels[name]) for name in sorted(config.channels)]}


async def remove(service: Service, given: inputs.RemoveChannel, caller: Caller) -> Json:
    channel = service.config.named(given.name)
    await service.worker.remove_channel(channel.name, caller)
    return {"removed": channel.name}


async def test(service: Service, given: inputs.TestChannel, _: Caller) -> Json:
    channel = service.config.named(given.name)
    if given.person and not service.config.serves(channel, given.person):
        raise bad_input(f"{channel.name} has no address for {quoted(given.person)}. Try another.")
    if channel.shared and not given.person:
        raise bad_input(f"{channel.name} is shared. Give the person to send the test to.")
    return await send_test(service, replace(channel, person=given.person or channel.person))


async def send_test(service: Service, channel: Channel) -> Json:
    notice = notice_of(new_message_id(), _TEST, channel, service.context)
    outcome = await service.worker.send_now(channel, notice)
    ok = outcome.kind == "ok"
    verdict, detail = "ok" if ok else "failed", one_line(outcome.detail)
    return {"channel": channel.name, "ok": ok, "verdict": verdict, "detail": detail}
