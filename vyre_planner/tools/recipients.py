"""The warning for an item that names a recipient who cannot be reached."""

from vyre_planner.errors import code_of
from vyre_planner.host import Context
from vyre_planner.model.item import Item

FIELDS = ("to", "assignee", "rotate", "escalate_to")
"""Those that name recipients."""
_CHECK = "recipients.check"
"""Delivery's tool, as only delivery knows the roles and the channels."""


async def warnings(context: Context, item: Item) -> tuple[str, ...]:
    # Whoever has no channel of their own knows it, and is not told so at every add.
    others = (name for name in item.recipients if name != item.maker)
    names = dict.fromkeys([*others, *(item.escalate_to or ())])
    if not names or _CHECK not in context.tool_names():
        return ()
    try:
        return tuple((await context.call(_CHECK, {"names": list(names)}))["warnings"])
    except Exception as error:
        if code_of(error) is None:
            raise
        return (f"It is saved, but its recipients could not be checked. {error}",)
