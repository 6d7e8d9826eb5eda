"""The settings: the config's, under those that the person has changed."""

from typing import Annotated

from pydantic import Field, model_validator

from vyre_planner.engine.change import Change
from vyre_planner.errors import PlannerError
from vyre_planner.host import Context, Json
from vyre_planner.model import events
from vyre_planner.model.actor import Actor
from vyre_planner.model.settings import CAN_BE_OFF, SETTINGS, Settings
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.store import state
from vyre_planner.tools import inputs, people
from vyre_planner.tools.inputs import given_in

_SHOWN = SETTINGS.where(lambda field: field.shown)


def _checked(given: Json) -> Json:
    """As they are stored. One that is turned off is None."""
    off = [n for n in CAN_BE_OFF if str(given.get(n, True)).strip().lower() in ("off", "none", "")]
    return SETTINGS.dump(SETTINGS.parse(given | dict.fromkeys(off)))


class Config(inputs.Settings):
    head_start_s: Annotated[int, Field(ge=0, le=30)] = 0

    @model_validator(mode="after")
    def _check(self) -> "Config":
        try:
            _checked(given_in(self, "head_start_s"))
        except PlannerError as error:
            raise ValueError(error.message) from None
        return self


def configured(context: Context) -> Settings:
    config = context.read_config(Config)
    given = _checked(given_in(config, "head_start_s"))
    loaded = SETTINGS.load(given | {"timezone": given.get("timezone") or _system_zone()})
    return Settings(**loaded, head_start_ms=config.head_start_s * 1000)


def _system_zone() -> str:
    from tzlocal import get_localzone_name

    return get_localzone_name() or "UTC"


async def settings(scheduler: Scheduler, input: inputs.Settings, actor: Actor) -> Json:
    if actor.is_member:
        return await _members_own(scheduler, given_in(input), actor)
    if given := given_in(input):
        actor.check_person("change the settings")
        wanted = _checked(given)
        await scheduler.decide(lambda change: _change(change, scheduler.defaults, wanted), actor)
    return SETTINGS.dump({name: getattr(scheduler.settings, name) for name in _SHOWN})


async def _members_own(scheduler: Scheduler, given: Json, actor: Actor) -> Json:
    if "trusted_agents" in given:
        actor.check_person("set trusted_agents")
    if wanted := _checked(given):
        had = scheduler.settings.of_person(actor.person)
        fields: Json = {name: wanted.pop(name) for name in ("timezone", "quiet") if name in wanted}
        for name in wanted.keys() & {"event_lead", "todo_wall"}:
            if wanted[name] != SETTINGS.dump({name: getattr(had, name)})[name]:
                wanted[f"{name}_since"] = scheduler.now()
        await people.change_member(scheduler, actor.person, fields, wanted, actor)
    own = scheduler.settings.of_person(actor.person)
    shown = {name: getattr(own, name) for name in _SHOWN if name != "trusted_agents"}
    return SETTINGS.dump(shown) | {"person": actor.person}


def _change(change: Change, defaults: Settings, given: Json) -> None:
    old, stored = change.settings, change.facts.entry(state.SETTINGS) or {}
    # A null turns off a setting that can be off, and puts any other back to its default.
    kept = {n: v for n, v in (stored | given).items() if v is not None or n in CAN_BE_OFF}
    new = defaults.under(kept)
    for name in ("event_lead", "todo_wall"):
        if getattr(new, name) != getattr(old, name):
            kept[f"{name}_since"] = change.now
    if kept != stored:
        change.settings, change.entries[state.SETTINGS] = defaults.under(kept), kept
    if new != old:
        change.emit(events.ScheduleChanged("settings"))
