"""The settings: the config's, under those that the person has changed."""

from msgspec.structs import replace
from pydantic import model_validator

from vyre_planner.engine.change import Change
from vyre_planner.errors import PlannerError
from vyre_planner.host import Context, Json
from vyre_planner.model.actor import Actor
from vyre_planner.model.fields import checked
from vyre_planner.model.settings import PUBLIC, Settings
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.store import state
from vyre_planner.tools import inputs
from vyre_planner.tools.inputs import given_in


def _checked(given: Json) -> Json:
    """The two settings that can be off are then None."""
    off = [n for n in ("quiet", "todo_wall") if str(given.get(n)).strip().lower() in ("off", "")]
    given = checked(given | dict.fromkeys(off))
    return given | {"quiet": None} if given.get("quiet") == "off" else given


class Config(inputs.Settings):
    @model_validator(mode="after")
    def _check(self) -> "Config":
        try:
            _checked(given_in(self))
        except PlannerError as error:
            raise ValueError(error.message) from None
        return self


def configured(context: Context) -> Settings:
    given = _checked(given_in(context.read_config(Config)))
    given = {name: value for name, value in given.items() if value is not None}
    return Settings(**given if "timezone" in given else given | {"timezone": _system_zone()})


def _system_zone() -> str:
    from tzlocal import get_localzone_name

    zone: str = checked({"timezone": get_localzone_name() or "UTC"})["timezone"]
    return zone


async def settings(scheduler: Scheduler, input: inputs.Settings, actor: Actor) -> Json:
    if given := given_in(input):
        actor.check_person("change the settings")
        wanted = _checked(given)
        await scheduler.decide(lambda change: _change(change, scheduler.defaults, wanted), actor)
    return {name: getattr(scheduler.settings, name) for name in PUBLIC}


def _change(change: Change, defaults: Settings, given: Json) -> None:
    old, stored = change.settings, change.facts.entry(state.SETTINGS) or {}
    # A null turns quiet or todo_wall off, and puts any other back to its default.
    kept = {
        n: v for n, v in (stored | given).items() if v is not None or n in ("quiet", "todo_wall")
    }
    new = replace(defaults, **kept)
    for name in ("event_lead", "todo_wall"):
        if getattr(new, name) != getattr(old, name):
            kept[f"{name}_since"] = change.now
    if kept != stored:
        change.settings, change.entries[state.SETTINGS] = replace(defaults, **kept), kept
    if new != old:
        change.emit("planner.schedule", {"reason": "settings"})
