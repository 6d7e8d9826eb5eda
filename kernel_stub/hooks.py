"""The pluggy hooks by which a module joins a kernel. Public and versioned."""

from collections.abc import Awaitable
from typing import Any

import pluggy

PROJECT = "vyre"
ENTRY_POINTS = "vyre.modules"
HOST_VERSION = 1

hookimpl = pluggy.HookimplMarker(PROJECT)
hookspec = pluggy.HookspecMarker(PROJECT)


@hookspec
def vyre_manifest() -> dict[str, Any] | None:
    """Give the module's manifest."""


@hookspec
def vyre_start(context: Any) -> Awaitable[None] | None:
    """Add the module's tools to `context`, and return once it has caught up."""


@hookspec
def vyre_hookspecs() -> object:
    """Give a namespace of hooks that the module itself offers to other plugins."""
