"""Alarms, timers, reminders, todos, notes and a calendar that never drop a ring."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vyre_planner.parser import parse

__all__ = ["parse"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that a command that reads no words does not build the grammar.
    if name == "parse":
        from vyre_planner.parser import parse

        return parse
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
