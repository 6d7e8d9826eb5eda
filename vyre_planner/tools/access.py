"""What the host is told about agents: which are trusted, and which events each may follow."""

from collections.abc import Sequence
from functools import partial

from vyre_planner.host import AgentAccess, Caller, Event
from vyre_planner.model.actor import agent_name, is_own
from vyre_planner.runtime.scheduler import Scheduler


def grant_access(scheduler: Scheduler) -> None:
    """On a host without these abilities, no agent has a stream or changes the person's todos."""
    if isinstance(context := scheduler.context, AgentAccess):
        context.trust_agents(lambda caller: is_trusted(scheduler, caller.source))
        context.share_events(partial(_own_events, scheduler))


def is_trusted(scheduler: Scheduler, source: str) -> bool:
    return agent_name(source) in scheduler.settings.trusted_agents


async def _own_events(scheduler: Scheduler, caller: Caller, events: Sequence[Event]) -> list[Event]:
    """Those about an item that the agent added or was assigned."""
    about = [(event, id) for event in events if (id := event.payload.get("item"))]
    items = await scheduler.repository.get(list({id for _, id in about})) if about else {}
    own = {id for id, item in items.items() if is_own(item, caller.source)}
    return [event for event, id in about if id in own]
