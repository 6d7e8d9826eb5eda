"""Who is calling."""

import re
from functools import lru_cache

import msgspec

from kernel_stub.errors import KernelError, shown

PERSON = ("cli", "local", "deck", "capsule")
AT_THE_MACHINE = ("cli", "local")
OWNER = "owner"
_ASSISTANT = ("mcp", "harness")
NAME = r"[\w.-]{1,64}"
_NAMED = re.compile(f"(mcp:agent|module|person):({NAME})")


class Caller(msgspec.Struct):
    name: str
    source: str
    is_person: bool = False
    is_agent: bool = False
    label: str | None = None
    module: str | None = None
    approval: str | None = None
    trusted_by: tuple[str, ...] = ()
    """The modules that let this agent or member work on the Tasks which carry their form."""
    person: str = OWNER
    """A member's name. Every other caller works for the owner."""
    token: str | None = None
    """The id of the stored token that it called with, if it did."""

    @property
    def is_member(self) -> bool:
        return self.person != OWNER

    @property
    def party(self) -> str:
        """As a Task names its doer or assigner."""
        return OWNER if self.is_person else self.source


@lru_cache(maxsize=256)
def caller_named(name: str, assistant: str | None = None) -> Caller:
    if name in PERSON:
        return Caller(name, name, is_person=True)
    if name in _ASSISTANT:
        return Caller(name, name, is_agent=True)
    match = _NAMED.fullmatch(name)
    if match is None:
        known = ", ".join((*PERSON, *_ASSISTANT, "mcp:agent:NAME", "module:NAME", "person:NAME"))
        raise KernelError("denied", f"{shown(name)} is not a caller. Use one of: {known}.")
    kind, label = match.groups()
    if kind == "person":
        return Caller(name, name, label=label, person=label)
    if kind == "module":
        return Caller(name, name, label=label, module=label)
    return Caller(
        name, f"agent:{label}", is_agent=True, label=None if label == assistant else label
    )
