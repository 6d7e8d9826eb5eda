"""A browser's subscription is one of its person's channels, with the same retries and audit."""

from urllib.parse import urlsplit

from msgspec.structs import replace

from vyre_planner.errors import PlannerError, quoted
from vyre_planner.host import OWNER, Caller, Json, token_of
from vyre_planner.notify.channels import checked
from vyre_planner.notify.channels.address import is_loopback
from vyre_planner.notify.channels.push import Push, new_key, public_key
from vyre_planner.notify.config import Channel
from vyre_planner.notify.delivery import id_of
from vyre_planner.notify.sender import in_thread
from vyre_planner.notify.service import Service
from vyre_planner.notify.text import folded
from vyre_planner.notify.tools import inputs
from vyre_planner.notify.tools.members import check_room, is_own, member_of

# A member chooses their endpoint, so it has to be a push service, and not some host of ours.
_PUSH_SERVICES = (
    ".fcm.googleapis.com", ".jmt17.google.com", ".push.services.mozilla.com", ".push.apple.com",
    ".notify.windows.com",
)  # fmt: skip


async def change(service: Service, given: inputs.PushSettings, caller: Caller) -> Json:
    config, member = service.config, member_of(caller)
    if given.model_fields_set:
        async with service.worker.paused():
            changes: Json = {"planner_label": given.planner_label}
            if member:
                others = [name for name in config.state.labelled_members if name != folded(member)]
                own = [folded(member)] if given.planner_label else []
                changes = {"labelled_members": others + own}
            await config.set_state(changes, caller)
    return {"planner_label": config.state.shows_titles(member)}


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
    config, member, name = service.config, member_of(caller), _name(given.endpoint)
    key = await _private_key(service, caller)
    fields = {"endpoint": given.endpoint.strip(), **given.keys.model_dump(), "key": key}
    await in_thread(lambda: checked(Push, fields))
    if member:
        _check_is_push_service(service, given.endpoint.strip())
        check_room(config, member, name)

    def make() -> Channel:
        old = config.find(name)
        if old is None or old.member != member:  # Another person may have signed in there.
            # A resend is harmless: a notification replaces the one with the same tag.
            old = Channel(name=name, type=Push.type, person=member or OWNER, idempotent=True)
        return replace(
            old, type=Push.type, fields=fields, member=member, token_id=token_of(caller),
            device=given.name or old.device,
        )  # fmt: skip

    await service.worker.set_channel(make, caller)
    return {"subscribed": True, "channel": name, "enabled": config.settings.enabled}


def _check_is_push_service(service: Service, endpoint: str) -> None:
    parts = urlsplit(endpoint)
    host, config = parts.hostname or "", service.config
    owners = (c.fields["endpoint"] for c in config.channels_of(OWNER) if c.type == Push.type)
    # A Space with no outside address has its members on this machine.
    is_local_space = is_loopback(urlsplit(service.context.url or "//localhost").hostname or "")
    if not (
        f".{host}".endswith(_PUSH_SERVICES)
        or parts.netloc in (urlsplit(other).netloc for other in owners)
        or (is_local_space and is_loopback(host))
    ):
        raise PlannerError(
            "denied",
            f"{quoted(host)} is not a push service that the planner knows. Use Chrome, Edge, "
            "Firefox or Safari, or set up ntfy.",
        )


async def unsubscribe(service: Service, given: inputs.Unsubscribe, caller: Caller) -> Json:
    channel, member = service.config.find(_name(given.endpoint)), member_of(caller)
    if channel is None or (member and not is_own(service.config, channel, member)):
        return {"removed": False}
    return {"removed": await service.worker.remove_channel(channel.name, caller)}
