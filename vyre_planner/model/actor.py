"""Who may do what."""

import msgspec

from vyre_planner.errors import PlannerError, quoted
from vyre_planner.model.item import Item, Kind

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

    def check_person(self, act: str) -> None:
        if not self.is_person:
            raise PlannerError("denied", f"{self.source} may not {act}. Ask the person to.")

    def may_stand_for(self, caller: str) -> bool:
        """Whether it may put that caller's name to an act, and so to a job that runs as it.

        These are the callers for which the host would give it a token.
        """
        if caller == self.name or self.name in _AT_THE_MACHINE:
            return True
        return self.is_person and not (caller in _AT_THE_MACHINE or caller.startswith("module:"))

    def check_owns(self, item: Item) -> None:
        # A job runs with its author's rights, so even moving another's would borrow them.
        trusted = self.is_trusted and item.kind is not Kind.JOB
        if not (self.is_person or trusted or is_own(item, self.source)):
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
