"""What the person has set: settings, channels and roles. Memory changes only after the store."""

import secrets

import msgspec

from vyre_planner.errors import PlannerError, quoted
from vyre_planner.host import Caller, Gateway, Json, Record, Transaction
from vyre_planner.notify.delivery import OWNER, id_of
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
    cursor: int = 0
    last_pass: int | None = None
    enabled_at: int = 0
    link_key: str = ""
    push_key: str | None = None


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
    fields: Json = {}


class Role(msgspec.Struct, frozen=True):
    role: str
    people: tuple[str, ...] = ()
    version: int = 0


class Config:
    """Holds what the store holds. Names are keys in their `folded` form."""

    def __init__(self, gateway: Gateway, types: dict[str, type[Transport]]) -> None:
        self._gateway = gateway
        self.types = types
        self.state = State()
        self.channels: dict[str, Channel] = {}
        self.roles: dict[str, Role] = {}
        self._channel_ids: dict[str, str] = {}
        self._by_person: dict[str, dict[str, Channel]] = {}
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
        channels = self._by_person.get(folded(person), {}).values()
        return [channel for channel in channels if channel.name != self.settings.fallback]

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
        self._by_person.setdefault(folded(channel.person), {})[name] = channel

    def _forget_channel(self, name: str) -> None:
        if channel := self.channels.pop(name, None):
            del self._channel_ids[name], self._by_person[folded(channel.person)][name]

    def role(self, name: str) -> Role:
        """Until it is set, a role has no one in it, but for `owner`."""
        unset = Role(name, (OWNER,) if folded(name) == OWNER else ())
        return self.roles.get(folded(name), unset)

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
