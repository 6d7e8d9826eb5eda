"""Who may do what."""

import msgspec

from vyre_planner.errors import PlannerError, quoted
from vyre_planner.model import audience
from vyre_planner.model.item import Item, Kind
from vyre_planner.model.people import OWNER, Keys

PERSON = ("cli", "local", "deck", "capsule")
_AT_THE_MACHINE = ("cli", "local")


class Actor(msgspec.Struct, frozen=True):
    name: str
    """The caller, as the host names it."""
    source: str
    label: str | None
    is_person: bool
    is_agent: bool
    by: str
    """Whom an answer is credited to."""
    is_trusted: bool = False
    """An agent that the setting `trusted_agents` names."""
    person: str = OWNER
    """The member who calls. Every other caller works for the owner."""
    device: str | None = None
    """The id of the stored token that it called with."""
    contacts: tuple[str, ...] = ()
    """The roles, and the people who are not members, that the words of this call can name."""
    keys: Keys | None = None
    """Which items it sees, as `audience` explains. None for all of them."""

    @property
    def is_member(self) -> bool:
        return self.person != OWNER

    def sees(self, item: Item) -> bool:
        return audience.sees(self.keys, item)

    def check_human(self, act: str) -> None:
        """For what the owner and members do, and agents do not."""
        if not self.is_member:
            self.check_person(act)

    def check_person(self, act: str) -> None:
        if not self.is_person:
            whom = "owner" if self.is_member else "person"
            raise PlannerError("denied", f"{self.source} may not {act}. Ask the {whom} to.")

    def may_stand_for(self, caller: str) -> bool:
        """Whether it may put that caller's name to an act, and so to a job that runs as it.

        These are the callers for which the host would give it a token.
        """
        if caller == self.name or self.name in _AT_THE_MACHINE:
            return True
        return self.is_person and not (caller in _AT_THE_MACHINE or caller.startswith("module:"))

    def check_owns(self, item: Item) -> None:
        """That it may change an item, which it sees."""
        if not audience.changes(self.keys, item):
            raise PlannerError(
                "denied",
                f"{quoted(item.title)} is {item.maker}'s, so {self.source} may answer it but not "
                "change it. Ask them to.",
            )
        self.check_may_answer(item)

    def check_may_answer(self, item: Item) -> None:
        # A job runs with its author's rights, so even moving another's would borrow them.
        trusted = self.is_trusted and item.kind is not Kind.JOB
        if not (self.is_person or self.is_member or trusted or is_own(item, self.source)):
            raise PlannerError(
                "denied",
                f"{quoted(item.title)} was added by {item.source}, so {self.source} may not "
                "change or answer it. Ask the person to.",
            )


def is_own(item: Item, source: str) -> bool:
    """Whether that source added the item or was assigned it."""
    return item.source == source or (bool(item.assignee) and source == f"agent:{item.assignee}")


def agent_name(source: str) -> str:
    """As `trusted_agents` names an agent. `mcp` is the assistant, and no agent of that name."""
    if not source.startswith("agent:"):
        return "mcp"
    return source if source == "agent:mcp" else source.removeprefix("agent:")


def source_of(caller: str) -> str:
    return caller.removeprefix("mcp:")


def caller_of(source: str) -> str:
    return f"mcp:{source}" if source.startswith("agent:") else source
