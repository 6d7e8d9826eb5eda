"""What a type of channel is: its fields, their check, and a way to send."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, Protocol, TypeVar

import msgspec

from vyre_planner.host import Json, hookspec
from vyre_planner.notify.message import Message
from vyre_planner.notify.outcome import Outcome

T = TypeVar("T")

HIDDEN = "(hidden)"
NO_PLUGIN = "the plugin for this type of channel is missing"


class Wire(Protocol):
    """The ways out that every channel shares."""

    @property
    def timeout_s(self) -> float: ...

    async def post(self, url: str, body: bytes, headers: Mapping[str, str]) -> Outcome: ...

    async def request(
        self, method: str, url: str, body: bytes, headers: Mapping[str, str]
    ) -> tuple[Outcome, bytes]:
        """As `post`, with any method. Also gives the answer's body, or the start of a long one."""

    async def in_thread(self, work: Callable[[], T]) -> T: ...


class Transport(msgspec.Struct, frozen=True):
    """A subclass's fields are those that `notify.channel.set` takes for its `type`."""

    type: ClassVar[str]
    secrets: ClassVar[tuple[str, ...]] = ()
    group: ClassVar[int] = 50
    """The most rings in one message."""
    paced: ClassVar[bool] = False
    """It interrupts a person, so past ten messages a minute the rest become one summary."""
    local: ClassVar[bool] = False
    """It acts on this machine, so only a caller at the machine may set it."""
    address_field: ClassVar[str | None] = None
    """The field in which `{email}` or `{phone}` stands for each recipient's own."""

    def check(self) -> None:
        """Refuse a bad field, when it is set. Runs off the event loop."""

    def shown(self) -> Json:
        values = msgspec.structs.astuple(self)
        fields = dict(zip(self.__struct_encode_fields__, values, strict=True))
        return fields | {name: HIDDEN for name in self.secrets if fields[name]}

    async def send(self, message: Message, wire: Wire) -> Outcome:
        raise NotImplementedError


@hookspec
def vyre_notify_channels() -> Sequence[type[Transport]] | None:
    """Give more types of channel."""
