"""What a device needs beyond the answers: its own copy of the schedule, and Undo."""

import logging

from vyre_planner.engine import undo
from vyre_planner.engine.views import item_view
from vyre_planner.errors import code_of
from vyre_planner.host import Json
from vyre_planner.model.actor import Actor
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.tools import agenda, inputs
from vyre_planner.tools.answers import target_of

log = logging.getLogger(__name__)


async def upcoming(scheduler: Scheduler, input: inputs.Upcoming, actor: Actor) -> Json:
    """A Deck keeps this answer to ring from, which earns it a head start."""
    schedule, head_start = await agenda.upcoming(scheduler, input, actor), scheduler.head_start
    if (actor.name == "deck" or actor.is_member) and head_start.is_news(schedule["to"]):
        try:
            await scheduler.decide(lambda change: head_start.note(change, schedule["to"]), None)
        except Exception as error:
            if code_of(error) != "unavailable":
                raise
            # With a disk that is full, a device needs the schedule more than ever.
            log.warning("That a device holds the schedule could not be saved: %s", error)
    return schedule


async def undo_(scheduler: Scheduler, input: inputs.Undo, actor: Actor) -> Json:
    target = target_of(input)
    item = await scheduler.decide(lambda change: undo.undo(change, target), actor)
    return item_view(item, scheduler.settings, scheduler.now())
