"""Done, snooze and dismiss."""

from msgspec.structs import replace

from vyre_planner.engine import answers
from vyre_planner.engine.answers import Answered, Reply, Target
from vyre_planner.engine.change import Change
from vyre_planner.engine.timespec import NOTHING, completed, local_text, read_time
from vyre_planner.engine.views import firing_view, item_view
from vyre_planner.errors import bad_input
from vyre_planner.host import Json
from vyre_planner.model import values
from vyre_planner.model.actor import Actor
from vyre_planner.model.firing import Action
from vyre_planner.model.item import Item, Kind
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.tools import inputs
from vyre_planner.when.wall import DAY, MINUTE

_SNOOZE_MIN = 9
_LONGEST_SNOOZE_MS = 7 * DAY
_MINUTES = values.whole(1, _LONGEST_SNOOZE_MS // MINUTE)


def tidy_id(id: str) -> str:
    return id.strip().lower()


def target_of(input: inputs.Get) -> Target:
    """The most exact of the ways given: a device may send all that a ring carried."""
    if input.firing is not None:
        return Target(firing=tidy_id(input.firing))
    if input.key is not None:
        return Target(key=input.key)
    if input.item is not None:
        return Target(item=tidy_id(input.item), round=getattr(input, "round", None))
    raise bad_input("Say which one: give item, firing or key.")


def _credited(input: inputs.Answer, actor: Actor) -> Actor:
    if not input.by:
        return actor
    actor.check_person("answer in another's name")
    return replace(actor, by=input.by)


def _shown(scheduler: Scheduler, answered: Answered) -> Json:
    view = {
        "item": item_view(answered.item, scheduler.settings, scheduler.now()),
        "firing": answered.firing and firing_view(answered.firing),
    }
    return {"already": True, **view} if answered.already else view


async def _end(scheduler: Scheduler, input: inputs.Done, actor: Actor, reply: Reply) -> Json:
    target = target_of(input)
    answered = await scheduler.decide(
        lambda change: answers.answer(change, target, reply),
        _credited(input, actor),
    )
    return _shown(scheduler, answered)


async def done(scheduler: Scheduler, input: inputs.Done, actor: Actor) -> Json:
    return await _end(scheduler, input, actor, Reply(Action.DONE, skip=input.skip))


async def dismiss(scheduler: Scheduler, input: inputs.Dismiss, actor: Actor) -> Json:
    return await _end(
        scheduler, input, actor, Reply(Action.DISMISS, skip=input.skip, keep=input.keep)
    )


async def snooze(scheduler: Scheduler, input: inputs.Snooze, actor: Actor) -> Json:
    target = target_of(input)
    answered = await scheduler.decide(
        lambda change: answers.answer(change, target, Reply(Action.SNOOZE, _until(change, input))),
        _credited(input, actor),
    )
    until = {} if answered.already else {"until": answered.until}
    return _shown(scheduler, answered) | until


def _until(change: Change, input: inputs.Snooze) -> int:
    if input.until is None:
        minutes = _SNOOZE_MIN if input.minutes is None else input.minutes
        return change.now + int(_MINUTES.parse("minutes", minutes)) * MINUTE
    if input.minutes is not None:
        raise bad_input("minutes and until both give the time. Drop one.")
    blank = Item(id="", kind=Kind.REMINDER, title="", tz=change.own_settings.timezone)
    now, locale = change.now, change.own_settings.locale
    spec = read_time("until", input.until, blank.kind, blank.zone, now, past=False, locale=locale)
    until = completed(blank, spec, NOTHING, change.now).at_ms or change.now
    if until > change.now + _LONGEST_SNOOZE_MS:
        raise bad_input(
            f"until {local_text(until, blank.zone)} is over 7 days off. "
            "Snooze for less, or give the item a new time with planner.update."
        )
    return max(until, 0)
