"""`planner.parse`, the one tool that needs no store."""

from vyre_planner.engine.timespec import read_time
from vyre_planner.host import Json
from vyre_planner.model.item import FIELDS, Kind
from vyre_planner.tools import inputs
from vyre_planner.when.zones import zone_of


def parsed(input: inputs.Parse, now: int, tz: str) -> Json | None:
    from vyre_planner.parser import parse

    given = FIELDS.parse({"kind": input.kind, "tz": input.tz or tz})
    if isinstance(input.now, str):
        now = (
            read_time("now", input.now, Kind.REMINDER, zone_of(given["tz"]), now, True).at_ms or now
        )
    elif input.now is not None:
        now = read_time("now", input.now, Kind.REMINDER, zone_of(given["tz"]), 0, True).at_ms or 0
    return parse(input.text, now=now, tz=given["tz"], kind=given["kind"] and str(given["kind"]))
