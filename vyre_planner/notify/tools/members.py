"""What a member may do: set up their own phones, and read their own audit.

A member's channel is saved as `MEMBER/NAME`, and shown to them as `NAME`. So two people can each
have a "phone", and no one learns another's names by trying them.
"""

from urllib.parse import urlsplit

from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.host import Caller, Json, is_member, person_of
from vyre_planner.notify import audit
from vyre_planner.notify.channels.ntfy import Ntfy
from vyre_planner.notify.channels.push import Push
from vyre_planner.notify.config import Channel, Config
from vyre_planner.notify.service import Service
from vyre_planner.notify.text import folded
from vyre_planner.notify.tools import channels, inputs

_TYPES = (Ntfy.type, Push.type)
_FIELDS = ("enabled", "label", "tz", "subject", "template", "device")
_NTFY_FIELDS = ("url", "token")
_MOST_CHANNELS = 20
_IS_OFF = "Delivery is off, so no ring will come. Ask the owner to turn it on."


def member_of(caller: Caller) -> str | None:
    return person_of(caller) if is_member(caller) else None


def _own(config: Config, member: str) -> list[Channel]:
    return [channel for channel in config.channels_of(member) if channel.type in _TYPES]


def is_own(config: Config, channel: Channel, member: str) -> bool:
    return channel in _own(config, member)


def check_room(config: Config, member: str, name: str) -> None:
    if config.find(name) is None and len(_own(config, member)) >= _MOST_CHANNELS:
        raise bad_input(f"You have {_MOST_CHANNELS} devices, which is the most. Remove one first.")


def _short_name(channel: Channel) -> str:
    return channel.name.removeprefix(f"{channel.member}/") if channel.member else channel.name


def _shown(config: Config, channel: Channel) -> Json:
    return channels.shown(config, channel) | {"name": _short_name(channel)}


def _find(config: Config, member: str, name: str) -> Channel | None:
    return next((c for c in _own(config, member) if folded(_short_name(c)) == folded(name)), None)


def _named(config: Config, caller: Caller, name: str) -> Channel:
    if channel := _find(config, person_of(caller), name):
        return channel
    message = f"You have no channel {quoted(name)}. See notify.channel.list."
    raise PlannerError("not_found", message)


def _denied(what: str) -> PlannerError:
    return PlannerError("denied", f"A member may not {what}. Ask the owner to.")


async def set_channel(service: Service, given: inputs.SetChannel, caller: Caller) -> Json:
    config, member = service.config, person_of(caller)
    old = _find(config, member, given.name)
    name, type = (old.name, old.type) if old else (f"{member}/{given.name}", Ntfy.type)
    if folded(given.type or type) != type:
        raise _denied(f"set a channel of type {quoted(given.type)}")
    if old is None and config.find(name):
        raise bad_input(f"The name {quoted(given.name)} is taken. Choose another.")
    check_room(config, member, name)
    changes = _changes(given, _shown(config, old) if old else {}, type, member)
    if "url" in changes or old is None:
        _check_topic(config, changes.get("url"))
    if "url" in changes:
        changes.setdefault("token", None)  # The owner's is only for a topic that we chose.
    allowed = inputs.SetChannel.model_construct(name=name, type=type, person=member, **changes)
    shown = _shown(config, await channels.save(service, allowed, caller))
    return shown if config.settings.enabled else shown | {"warning": _IS_OFF}


def _changes(given: inputs.SetChannel, shown: Json, type: str, member: str) -> Json:
    """The given fields that differ from how the channel is shown."""
    if folded(given.person or member) != folded(member):
        raise _denied("set another person's channel")
    values = given.model_dump(exclude_unset=True, exclude={"name", "type", "person"})
    changes = {name: value for name, value in values.items() if value != shown.get(name)}
    for name in changes.keys() - _FIELDS - set(_NTFY_FIELDS if type == Ntfy.type else ()):
        raise _denied(f"set a channel's {quoted(name)}")
    return changes


def _check_topic(config: Config, url: object) -> None:
    """With no url, a new topic is made. One that is given is on the owner's server, and free."""
    servers = {_server_of(ntfy) for ntfy in channels.ntfy_in_use(config)}
    if not servers:
        raise PlannerError(
            "denied", "There is no ntfy server here yet. Ask the owner to run planner notify setup."
        )
    if url is None:
        return
    server, _, topic = str(url).strip().rstrip("/").rpartition("/")
    others = (config.transport(c) for c in config.channels.values() if c.type == Ntfy.type)
    is_taken = any(isinstance(other, Ntfy) and other.topic == topic for other in others)
    if server not in servers or is_taken or "?" in topic or "#" in topic:
        raise PlannerError(
            "denied",
            "A member's url is a topic of their own on the owner's ntfy server. "
            "Leave it out to be given one.",
        )


def _server_of(ntfy: Ntfy) -> str:
    parts = urlsplit(ntfy.on_server(""))
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}".rstrip("/")


async def list_channels(service: Service, _: inputs.ListChannels, caller: Caller) -> Json:
    own = sorted(_own(service.config, person_of(caller)), key=_short_name)
    return {"channels": [_shown(service.config, channel) for channel in own]}


async def remove_channel(service: Service, given: inputs.RemoveChannel, caller: Caller) -> Json:
    channel = _named(service.config, caller, given.name)
    await service.worker.remove_channel(channel.name, caller)
    return {"removed": _short_name(channel)}


async def test_channel(service: Service, given: inputs.TestChannel, caller: Caller) -> Json:
    channel = _named(service.config, caller, given.name)
    return await channels.send_test(service, channel) | {"channel": _short_name(channel)}


async def read_audit(service: Service, given: inputs.Audit, caller: Caller) -> Json:
    if given.everyone:
        raise _denied("read everyone's audit")
    await service.worker.flush()
    page = audit.Page(given.after or 0, given.limit)
    return {"rows": await audit.of_member(service, person_of(caller), given.item, page)}
