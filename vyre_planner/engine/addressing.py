"""The fields that name people or a list: who may set them, and to what."""

from typing import Any

from vyre_planner.engine.change import Change
from vyre_planner.errors import PlannerError, bad_input, quoted
from vyre_planner.model.actor import Actor
from vyre_planner.model.audience import list_of
from vyre_planner.model.item import FIELDS, Item, Kind
from vyre_planner.model.patch import Patch
from vyre_planner.model.people import EVERYONE, MOST_NAMES, OWNER, PREFIX, Household, same

ADDRESS_FIELDS = ("to", "escalate_to", "rotate", "assignee", "list")


def named(household: Household, actor: Actor, field: str, names: tuple[str, ...]) -> list[str]:
    """People as they spell their names. The owner's `to` and ladder may hold any other name too,
    since a role or someone who has only a channel is known to delivery alone."""
    found: list[str] = []
    for name in (name.removeprefix(PREFIX) for name in names):
        if same(name, EVERYONE) and field != "escalate_to":
            found += household.names()
        elif spelled := household.spelling(actor.person if same(name, "me") else name):
            found.append(spelled)
        elif name and field in ("to", "escalate_to") and not actor.is_member:
            found.append(name)
        else:
            code = "denied" if actor.is_member and field != "people" else "bad_input"
            raise PlannerError(
                code, f"{field} cannot have {quoted(name)}. Give a member's name, or {OWNER}."
            )
    if len(found) > MOST_NAMES:
        raise bad_input(f"{field} comes to {len(found):,} people. Name at most {MOST_NAMES}.")
    return found


def sole_recipient(patch: Patch) -> str | None:
    """The one person that a patch has an item ring, if it names just one."""
    given = patch.values
    if given.keys().isdisjoint(("assignee", "rotate", "to")):
        return None
    if (assignee := given.get("assignee") or "").startswith(PREFIX):
        return assignee.removeprefix(PREFIX)
    names: tuple[str, ...] = (given.get("rotate") or ())[:1] or given.get("to") or ()
    return names[0].removeprefix(PREFIX) if len(names) == 1 else None


def set_field(change: Change, actor: Actor, item: Item, name: str, value: Any) -> None:
    household = change.settings.household
    if name == "list":
        _set_list(household, actor, item, value)
        return
    if act := FIELDS[name].person_only:
        actor.check_human(act)
    elif not actor.is_trusted:
        actor.check_human(f"set {name} unless the setting trusted_agents names it")
    if name == "assignee":
        item.assignee = _assignee(household, actor, value)
    elif name in ("to", "rotate"):
        names = tuple(dict.fromkeys(named(household, actor, name, value or ())))
        setattr(item, name, names or None)
    else:
        item.escalate_to = tuple(named(household, actor, name, value or ())) or None


def _assignee(household: Household, actor: Actor, value: str | None) -> str | None:
    if value and value.startswith(PREFIX):
        names = named(household, actor, "assignee", (value,))
        if len(names) > 1:
            raise bad_input("A todo has one assignee. To ring several people, give to.")
        return PREFIX + names[0]
    if value and actor.is_member:
        why = f"{quoted(value)} would be an agent, and only the owner assigns to those."
        raise PlannerError("denied", f'{why} For a person, give "{PREFIX}{value}".')
    return value


def _set_list(household: Household, actor: Actor, item: Item, name: str | None) -> None:
    put_on(item, *(household.list_named(actor.person, name) if name else (item.maker, None)))


def put_on(item: Item, owner: str, name: str | None) -> None:
    item.list, item.list_owner = name, owner if name and not same(owner, item.maker) else None


def follow_parent(change: Change, item: Item) -> None:
    """A new subtask on no list joins its parent's, if that is shared, so that all see it whole."""
    parent = change.visible(item.parent) if item.parent and not item.list else None
    key = parent and list_of(parent)
    if parent and key and change.settings.household.share(key) and change.may_change(parent):
        put_beside(item, parent)


def put_beside(item: Item, other: Item) -> None:
    """Put it on the other's list."""
    put_on(item, other.list_owner or other.maker, other.list)


def start_rotation(item: Item, patch: Patch) -> None:
    """The first round is the first name's, unless it is assigned to one of them already."""
    if not (item.rotate and "rotate" in patch):
        return
    if item.repeat is None:
        raise bad_input("rotate hands on the rounds of a repeating todo. Give a repeat too.")
    if item.assignee not in [PREFIX + name for name in item.rotate]:
        if patch.values.get("assignee"):
            raise bad_input(f"The assignee {quoted(item.assignee)} is not in rotate. Add them.")
        item.assignee = PREFIX + item.rotate[0]


def pass_on(successor: Item) -> None:
    """Hand a series' next todo to the next in its rotation."""
    if successor.kind is Kind.TODO and successor.rotate:
        turns = [PREFIX + name for name in successor.rotate]
        last = turns.index(successor.assignee) if successor.assignee in turns else -1
        successor.assignee = turns[(last + 1) % len(turns)]
