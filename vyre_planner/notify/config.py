"""What the person has set: settings, channels and roles. Memory changes only after the store."""

import secrets

import msgspec

from vyre_planner.errors import PlannerError, quoted
from vyre_planner.host import OWNER, Caller, Gateway, Json, People, Record, Transaction
from vyre_planner.notify.channels.address import slots_of
from vyre_planner.notify.delivery import id_of
from vyre_planner.notify.text import folded
from vyre_planner.notify.transport import Transport

_STATE, _CHANNEL, _ROLE = "notify_state", "notify_channel", "notify_role"
_STATE_ID = "notifystate2"


class Settings(msgspec.Struct, frozen=True):
    enabled: bool = False
    max_attempts: int = 5
    backoff_base_ms: int = 15_000
    backoff_max_ms: int = 900_000
    budget: int = 2000
    concurrency: int = 8
    timeout_ms: int = 10_000
    fallback: str | None = None

    def stored(self) -> Json:
        return {k: v for k, v in msgspec.structs.asdict(self).items() if v is not None}


class State(msgspec.Struct, frozen=True):
    settings: Settings = Settings()
    planner_label: bool = False
    labelled_members: tuple[str, ...] = ()
    """Those who have turned on their own `planner_label`."""
    cursor: int = 0
    last_pass: int | None = None
    enabled_at: int = 0
    link_key: str = ""
    push_key: str | None = None

    def shows_titles(self, member: str | None) -> bool:
        """Whether a Web Push to this member, or to the owner, may carry an item's words."""
        return self.planner_label if member is None else folded(member) in self.labelled_members


class Channel(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    type: str
    person: str = OWNER
    enabled: bool = True
    label: bool = False
    idempotent: bool = False
    approved: bool = False
    """A standing approval: as the fallback, it sends without asking at the Gate."""
    tz: str | None = None
    subject: str | None = None
    template: str | None = None
    shared: bool = False
    """It serves every person whose address it can fill in, and not `person`."""
    member: str | None = None
    """The member who set it up. None if the owner did."""
    device: str | None = None
    """The name of a browser that has subscribed."""
    token_id: str | None = None
    """The token that it subscribed with, and ends with."""
    fields: Json = {}


class Role(msgspec.Struct, frozen=True):
    role: str
    people: tuple[str, ...] = ()
    version: int = 0
    """0 for a name that stands only for the person who has it."""


class Config:
    """Holds what the store holds. Names are keys in their `folded` form."""

    def __init__(
        self, gateway: Gateway, types: dict[str, type[Transport]], people: People | None
    ) -> None:
        self._gateway, self._people = gateway, people
        self.types = types
        self.state = State()
        self.channels: dict[str, Channel] = {}
        self.roles: dict[str, Role] = {}
        self._channel_ids: dict[str, str] = {}
        self._by_person: dict[str, dict[str, Channel]] = {}
        self._shared: dict[str, Channel] = {}
        self._holders: dict[str, set[str]] = {}
        self._stored = False

    async def load(self) -> None:
        if record := (await self._gateway.get([_STATE_ID])).get(_STATE_ID):
            self.keep_state(record)
        for record in (await self._gateway.find(_CHANNEL, {"name": {"set": True}})).records:
            self._keep_channel(record)
        for record in (await self._gateway.find(_ROLE)).records:
            self._keep_role(record)

    @property
    def settings(self) -> Settings:
        return self.state.settings

    def write_state(self, transaction: Transaction, changes: Json) -> None:
        if self._stored:
            transaction.update(_STATE, _STATE_ID, changes)
        else:
            transaction.create(_STATE, {"link_key": secrets.token_hex(32), **changes}, _STATE_ID)

    def keep_state(self, record: Record) -> None:
        self.state, self._stored = msgspec.convert(record.data, State), True

    async def save(self, transaction: Transaction) -> None:
        """Save a transaction that may write the state."""
        if record := (await self._gateway.save(transaction)).get(_STATE_ID):
            self.keep_state(record)

    async def set_state(self, changes: Json, caller: Caller | None) -> None:
        transaction = self._gateway.transaction(caller)
        self.write_state(transaction, changes)
        await self.save(transaction)

    def find(self, name: str | None) -> Channel | None:
        return self.channels.get(folded(name or ""))

    def named(self, name: str) -> Channel:
        if channel := self.find(name):
            return channel
        raise PlannerError(
            "not_found", f"There is no channel {quoted(name)}. See notify.channel.list."
        )

    def channels_of(self, person: str) -> list[Channel]:
        """Those that get this person's rings, which the fallback does not."""
        channels = list(self._by_person.get(folded(person), {}).values())
        channels += (channel for channel in self._shared.values() if self.serves(channel, person))
        return [channel for channel in channels if channel.name != self.settings.fallback]

    def is_member(self, name: str) -> bool:
        return self._people is not None and self._people.get(name) is not None

    @property
    def has_members(self) -> bool:
        return bool(self._people)

    def contact(self, name: str) -> dict[str, str] | None:
        """Such of a member's `email` and `phone` as they have now. None for anyone else."""
        person = self._people.get(name) if self._people else None
        if person is None:
            return None
        return {k: v for k, v in (("email", person.email), ("phone", person.phone)) if v}

    def serves(self, channel: Channel, person: str) -> bool:
        """Whether the channel is this person's, or is shared and has an address for them."""
        if not channel.shared:
            return folded(channel.person) == folded(person)
        contact, transport = self.contact(person), self.transport(channel)
        return contact is not None and (transport is None or slots_of(transport) <= contact.keys())

    def transport(self, channel: Channel) -> Transport | None:
        """None if the plugin that gave its type is gone, or no longer takes its fields."""
        try:
            return msgspec.convert(channel.fields, self.types[channel.type])
        except (KeyError, msgspec.ValidationError):
            return None

    async def set_channel(self, channel: Channel, caller: Caller) -> None:
        transaction, data = self._gateway.transaction(caller), msgspec.structs.asdict(channel)
        if id := self._channel_ids.get(folded(channel.name)):
            transaction.update(_CHANNEL, id, data)
        else:
            id = transaction.create(_CHANNEL, data)
        self._keep_channel((await self._gateway.save(transaction))[id])

    async def remove_channel(self, channel: Channel, caller: Caller | None) -> None:
        transaction, id = self._gateway.transaction(caller), self._channel_ids[folded(channel.name)]
        # A deleted record lingers for a month, and its secrets should not.
        transaction.update(_CHANNEL, id, {"fields": None})
        transaction.delete(_CHANNEL, id)
        if self.settings.fallback == channel.name:
            settings = msgspec.structs.asdict(self.settings) | {"fallback": None}
            self.write_state(transaction, {"settings": settings})
        await self.save(transaction)
        self._forget_channel(folded(channel.name))

    def _keep_channel(self, record: Record) -> None:
        channel = msgspec.convert(record.data, Channel)
        name = folded(channel.name)
        self._forget_channel(name)
        self.channels[name], self._channel_ids[name] = channel, record.id
        self._index_of(channel)[name] = channel

    def _forget_channel(self, name: str) -> None:
        if channel := self.channels.pop(name, None):
            del self._channel_ids[name], self._index_of(channel)[name]

    def _index_of(self, channel: Channel) -> dict[str, Channel]:
        if channel.shared:
            return self._shared
        return self._by_person.setdefault(folded(channel.person), {})

    def role(self, name: str | None) -> Role:
        """Who a name stands for: a member, else a role's holders, else whoever has that name.

        None is the owner in person, as there may also be a role named `owner`.
        """
        if name is None:
            return Role(OWNER, (OWNER,))
        person = Role(name, (name,))
        return person if self.is_member(name) else self.roles.get(folded(name), person)

    def roles_of(self, person: str) -> list[str]:
        """The roles that they hold, folded. One with a person's name does not count."""
        held = (name for name, holders in self._holders.items() if folded(person) in holders)
        return [name for name in held if name != OWNER and not self.is_member(name)]

    def other_recipients(self) -> list[str]:
        """The names that only delivery knows: roles, and people who have just a channel."""
        people = (channel.person for channel in self.channels.values() if not channel.shared)
        names = dict.fromkeys([*(role.role for role in self.roles.values()), *people])
        return [name for name in names if folded(name) != OWNER and not self.is_member(name)]

    def why_unreachable(self, recipient: str | None) -> str | None:
        """Why a ring to this person or role would reach no one."""
        role = self.role(recipient)
        name = role.role
        if any(channel.enabled for person in role.people for channel in self.channels_of(person)):
            return None
        if role.version:
            return f"no one with an enabled channel holds the role {name}"
        if lacking := " or ".join(self._lacking_addresses(name)):
            return f"{name} has no enabled channel, and no {lacking} for a shared one"
        if folded(name) == OWNER or self.is_member(name) or self.channels_of(name):
            return f"{name} has no enabled channel"
        return f"{name} is neither a role nor a person with a channel"

    def _lacking_addresses(self, name: str) -> list[str]:
        """What the enabled shared channels need of this member, and they do not have."""
        contact = self.contact(name)
        if contact is None:
            return []
        transports = (self.transport(one) for one in self._shared.values() if one.enabled)
        needed = {slot for one in transports if one is not None for slot in slots_of(one)}
        return sorted(needed - contact.keys())

    async def set_role(self, name: str, people: list[str], caller: Caller) -> None:
        transaction, id = self._gateway.transaction(caller), id_of(_ROLE, folded(name))
        if folded(name) in self.roles:
            transaction.update(_ROLE, id, {"role": name, "people": people})
        else:
            transaction.create(_ROLE, {"role": name, "people": people}, id)
        self._keep_role((await self._gateway.save(transaction))[id])

    def _keep_role(self, record: Record) -> None:
        role = Role(record.data["role"], tuple(record.data["people"]), record.version)
        self.roles[folded(role.role)] = role
        self._holders[folded(role.role)] = set(map(folded, role.people))
