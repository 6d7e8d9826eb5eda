"""`planner.parse`, the one tool that needs no store."""

from vyre_planner.engine.timespec import read_time
from vyre_planner.host import Json
from vyre_planner.model.actor import Actor
from vyre_planner.model.item import FIELDS, Kind
from vyre_planner.model.settings import Settings
from vyre_planner.model.values import check_unicode
from vyre_planner.tools import inputs


def parsed(input: inputs.Parse, actor: Actor, settings: Settings, now: int) -> Json | None:
    # Building the grammar takes a while.
    from vyre_planner.engine.phrases import speaker_of
    from vyre_planner.parser import parse_for

    check_unicode("text", input.text)
    given = FIELDS.parse({"kind": input.kind, "tz": input.tz})
    speaker = speaker_of(actor, settings, given["tz"])
    if isinstance(input.now, str):
        now = read_time("now", input.now, Kind.REMINDER, speaker.zone, now, True).at_ms or now
    elif input.now is not None:
        now = read_time("now", input.now, Kind.REMINDER, speaker.zone, 0, True).at_ms or 0
    return parse_for(speaker, input.text, now=now, kind=given["kind"] and str(given["kind"]))
