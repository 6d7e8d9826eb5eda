"""Who may do what."""

import msgspec

from vyre_planner.errors import PlannerError, quoted
from vyre_planner.model.item import Item

PERSON = ("cli", "local", "deck", "capsule")


class Actor(msgspec.Struct, frozen=True):
    name: str
    """The caller, as the host names it."""
    source: str
    label: str | None
    is_person: bool
    is_agent: bool
    by: str
    """Whom an answer is credited to."""

    def check_person(self, act: str) -> None:
        if not self.is_person:
            raise PlannerError("denied", f"{self.source} may not {act}. Ask the person to.")

    def check_owns(self, item: Item) -> None:
        assigned = item.assignee is not None and self.source == f"agent:{item.assignee}"
        if not (self.is_person or assigned or item.source == self.source):
            raise PlannerError(
                "denied",
                f"{quoted(item.title)} was added by {item.source}, so {self.source} may not "
                "change or answer it. Ask the person to.",
            )


def source_of(caller: str) -> str:
    return caller.removeprefix("mcp:")


def caller_of(source: str) -> str:
    return f"mcp:{source}" if source.startswith("agent:") else source
