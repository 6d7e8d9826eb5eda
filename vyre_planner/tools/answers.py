"""Done, snooze and dismiss."""

from msgspec.structs import replace

from vyre_planner.engine import answers
from vyre_planner.engine.answers import Answered, Target
from vyre_planner.engine.change import Change
from vyre_planner.engine.timespec import NOTHING, completed, local_text, read_time
from vyre_planner.engine.views import firing_view, item_view
from vyre_planner.errors import bad_input
from vyre_planner.host import Json
from vyre_planner.model.actor import Who
from vyre_planner.model.fields import checked
from vyre_planner.model.item import Item
from vyre_planner.runtime.scheduler import Live
from vyre_planner.tools import inputs
from vyre_planner.when.wall import DAY, MINUTE

_SNOOZE_MIN = 9
_LONGEST_SNOOZE_MS = 7 * DAY


def tidy_id(id: str) -> str:
    return id.strip().lower()


def target_of(input: inputs.Get) -> Target:
    """The most exact of the ways given: a device may send all that a ring carried."""
    if input.firing is not None:
        return Target(firing=tidy_id(input.firing))
    if input.key is not None:
        return Target(key=input.key)
    if input.item is not None:
        return Target(item=tidy_id(input.item))
    raise bad_input("Say which one: give item, firing or key.")


def _credited(input: inputs.Answer, who: Who) -> Who:
    if not input.by:
        return who
    who.check_person("answer in another's name")
    return replace(who, by=input.by)


def _shown(live: Live, answered: Answered) -> Json:
    view = {
        "item": item_view(answered.item, live.settings, live.now()),
        "firing": answered.firing and firing_view(answered.firing),
    }
    return {"already": True, **view} if answered.already else view


async def _end(live: Live, input: inputs.Done, who: Who, action: str) -> Json:
    target = target_of(input)
    answered = await live.decide(
        lambda change: answers.answer(change, target, action, skip=input.skip),
        _credited(input, who),
    )
    return _shown(live, answered)


async def done(live: Live, input: inputs.Done, who: Who) -> Json:
    return await _end(live, input, who, "done")


async def dismiss(live: Live, input: inputs.Dismiss, who: Who) -> Json:
    return await _end(live, input, who, "dismiss")


async def snooze(live: Live, input: inputs.Snooze, who: Who) -> Json:
    target = target_of(input)
    answered = await live.decide(
        lambda change: answers.answer(change, target, "snooze", until=_until(change, input)),
        _credited(input, who),
    )
    until = {} if answered.already or not answered.firing else {"until": answered.firing.until}
    return _shown(live, answered) | until


def _until(change: Change, input: inputs.Snooze) -> int:
    if input.until is None:
        minutes: int | None = checked({"minutes": input.minutes})["minutes"]
        return change.now + (minutes or _SNOOZE_MIN) * MINUTE
    if input.minutes is not None:
        raise bad_input("minutes and until both give the time. Drop one.")
    blank = Item(id="", kind="reminder", title="", tz=change.settings.timezone)
    said = read_time("until", input.until, blank.kind, blank.zone, change.now, past=False)
    until = completed(blank, said, NOTHING, change.now).at_ms or change.now
    if until > change.now + _LONGEST_SNOOZE_MS:
        raise bad_input(
            f"until {local_text(until, blank.zone)} is over 7 days off. "
            "Snooze for less, or give the item a new time with planner.update."
        )
    return max(until, 0)
