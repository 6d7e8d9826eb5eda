"""The settings: the config's, under those that the person has changed."""

from pydantic import model_validator

from vyre_planner.engine.change import Change
from vyre_planner.errors import PlannerError
from vyre_planner.host import Context, Json
from vyre_planner.model import events
from vyre_planner.model.actor import Actor
from vyre_planner.model.settings import SETTINGS, Settings
from vyre_planner.runtime.scheduler import Scheduler
from vyre_planner.store import state
from vyre_planner.tools import inputs
from vyre_planner.tools.inputs import given_in

_CAN_BE_OFF = ("quiet", "todo_wall", "date_order", "clock")
_SHOWN = SETTINGS.where(lambda field: field.shown)


def _checked(given: Json) -> Json:
    """As they are stored. One that is turned off is None."""
    off = [n for n in _CAN_BE_OFF if str(given.get(n, True)).strip().lower() in ("off", "none", "")]
    return SETTINGS.dump(SETTINGS.parse(given | dict.fromkeys(off)))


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
    return Settings(**SETTINGS.load(given | {"timezone": given.get("timezone") or _system_zone()}))


def _system_zone() -> str:
    from tzlocal import get_localzone_name

    return get_localzone_name() or "UTC"


async def settings(scheduler: Scheduler, input: inputs.Settings, actor: Actor) -> Json:
    if given := given_in(input):
        actor.check_person("change the settings")
        wanted = _checked(given)
        await scheduler.decide(lambda change: _change(change, scheduler.defaults, wanted), actor)
    return SETTINGS.dump({name: getattr(scheduler.settings, name) for name in _SHOWN})


def _change(change: Change, defaults: Settings, given: Json) -> None:
    old, stored = change.settings, change.facts.entry(state.SETTINGS) or {}
    # A null turns off a setting that can be off, and puts any other back to its default.
    kept = {n: v for n, v in (stored | given).items() if v is not None or n in _CAN_BE_OFF}
    new = defaults.under(kept)
    for name in ("event_lead", "todo_wall"):
        if getattr(new, name) != getattr(old, name):
            kept[f"{name}_since"] = change.now
    if kept != stored:
        change.settings, change.entries[state.SETTINGS] = defaults.under(kept), kept
    if new != old:
        change.emit(events.ScheduleChanged("settings"))
