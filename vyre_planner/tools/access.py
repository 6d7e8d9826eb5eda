"""What each caller reaches: the items that a call may see, and the events of a stream."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from vyre_planner.host import AgentAccess, Caller, Event, Json, is_member, open_to_members
from vyre_planner.model.actor import Actor, agent_name, is_own
from vyre_planner.model.item import Item
from vyre_planner.model.people import OWNER, same
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.tools import recipients
from vyre_planner.tools.callers import actor_of
from vyre_planner.tools.people import SINCE_EVENT

_FOR_MEMBERS = (
    "add", "list", "lists", "lists.rename", "lists.share", "get", "update", "done", "snooze",
    "dismiss", "delete", "bulk", "ringing", "upcoming", "agenda", "parse", "settings", "undo",
)  # fmt: skip


def grant_access(scheduler: Scheduler) -> None:
    """On a host without these abilities, no agent has a stream or changes the person's todos."""
    open_to_members(scheduler.context, *(f"planner.{name}" for name in _FOR_MEMBERS))
    if isinstance(context := scheduler.context, AgentAccess):
        # Which todos a member may change is for `model.audience` to say.
        context.trust_agents(lambda one: is_member(one) or _is_trusted(scheduler, one.source))
        context.share_events(partial(_events_for, scheduler))


def _is_trusted(scheduler: Scheduler, source: str) -> bool:
    return agent_name(source) in scheduler.settings.trusted_agents


async def actor_for(scheduler: Scheduler, caller: Caller, input: Any = None) -> Actor:
    """The caller, with the rights that this call has."""
    given = vars(input) if input else {}  # A model is slow to say that it lacks an attribute.
    actor = actor_of(scheduler.context, caller, given.get("as_"))
    if actor.is_agent and _is_trusted(scheduler, actor.source):
        actor = replace(actor, is_trusted=True)
    by_a_member, text = actor.is_member, given.get("text")
    if text and not by_a_member:
        actor = replace(actor, contacts=await recipients.others_in(scheduler.context, text))
    is_a_module = not (actor.is_person or actor.is_agent or by_a_member)
    # To answer in another's name, as a signed link does, is to answer for any of them.
    wants_all = given.get("everyone") or given.get("by")
    if given.get("everyone") and not is_a_module:
        actor.check_person("ask for everyone's items")
    household = scheduler.settings.household
    if is_a_module or (wants_all and actor.is_person):
        return actor
    if household.has_members or by_a_member:
        roles = await recipients.roles_of(scheduler.context, actor.person)
        return replace(actor, keys=household.keys_of(actor.person) | roles)
    return actor


async def _events_for(scheduler: Scheduler, caller: Caller, events: Sequence[Event]) -> list[Event]:
    """Each is judged as things stand now, so that unsharing holds on a stream that is open."""
    if caller.is_person and not scheduler.settings.household.has_members:
        return list(events)
    payloads = [event.payload for event in events]
    ids = list({payload["item"] for payload in payloads if "item" in payload})
    items = await scheduler.repository.get(ids) if ids else {}
    actor = await actor_for(scheduler, caller)
    member = scheduler.settings.household.member(actor.person)
    joined = member.settings.get(SINCE_EVENT, 0) if member else 0
    return [
        event
        for event, payload in zip(events, payloads, strict=True)
        if event.id > joined and _is_for(actor, payload, items.get(payload.get("item", "")))
    ]


def _is_for(actor: Actor, payload: Json, item: Item | None) -> bool:
    if actor.is_agent:
        is_about_its_own = item is not None and is_own(item, actor.source) and actor.sees(item)
        return is_about_its_own and "person" not in payload
    if "person" in payload:
        return same(payload["person"], actor.person)
    if "list" in payload:
        concerned = (payload.get("owner", OWNER), *payload.get("people", ()))
        return any(same(name, actor.person) for name in concerned)
    if "item" not in payload:
        return True
    if item is None or not actor.sees(item):
        return False
    # An old event may carry a title that the item had while it was private.
    titles = (None, item.title, *(one.title for one in item.exceptions))
    return same(item.maker, actor.person) or payload.get("title") in titles
