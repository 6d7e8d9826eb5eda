"""What only delivery knows of recipients: who can be reached, and who holds which role."""

import re

from vyre_planner.errors import code_of
from vyre_planner.host import Context
from vyre_planner.model.item import Item
from vyre_planner.model.people import OWNER, same

FIELDS = ("to", "assignee", "rotate", "escalate_to")
"""Those that name recipients."""
_NAMES_SOMEONE = re.compile(r"\bremind\s+(?!me (to|at|in)\b)", re.IGNORECASE)
_CHECK, _NAMES, _ROLES = "recipients.check", "recipients.names", "recipients.roles"


async def roles_of(context: Context, person: str) -> frozenset[str]:
    """A member's roles, as keys: they see and answer what is sent to a role that they hold."""
    if same(person, OWNER) or _ROLES not in context.tool_names():
        return frozenset()
    return frozenset((await context.call(_ROLES, {"person": person}))["roles"])


async def others_in(context: Context, text: str | None) -> tuple[str, ...]:
    """The names beside the members' that these words could use, if they may name anyone."""
    if not (text and _NAMES_SOMEONE.search(text)) or _NAMES not in context.tool_names():
        return ()
    return tuple((await context.call(_NAMES, {}))["names"])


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
