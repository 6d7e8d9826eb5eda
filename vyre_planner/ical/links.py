"""What an import remembers of each UID, and how a later file changes that. No I/O.

A link holds the fields that the file last gave, so a later import applies only what the file has
changed since, and the person's other edits stay. A UID is one item, named "". It is several only
while a series' overrides have come without their master, or if version 0.1.0 imported it.
"""

from datetime import date, time, timedelta

import msgspec
from msgspec.structs import replace

from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.ical.jobs import Incoming
from vyre_planner.ics.draft import NO_TITLE, TIME_FIELDS, Json, RoundException
from vyre_planner.ics.moments import ms_of, utc_of
from vyre_planner.when.wall import DAY, HOUR, instant_of, iso_ms, local_of
from vyre_planner.when.zones import zone_of

WHOLE = ""


class Versions(msgspec.Struct, frozen=True, omit_defaults=True):
    sequence: int = 0
    rounds: dict[int, int] = {}
    """The SEQUENCE of each round's override."""
    time_words: str = ""
    waiting: dict[str, Incoming] = {}
    """The rounds that came before their series, by RECURRENCE-ID."""


class Link(msgspec.Struct, frozen=True):
    """An `ical_import` record."""

    uid: str
    fields: dict[str, Json] = msgspec.field(default_factory=dict, name="said")
    """Inputs of `planner.add`, by the item's name."""
    items: dict[str, str] = {}
    """The items' ids, by the same names."""
    versions: Versions | None = None
    """None in a link that version 0.1.0 made."""


def link_of(data: Json) -> Link:
    link = msgspec.convert(data, Link, strict=False)
    for fields in link.fields.values():
        if fields.pop("done", False):
            fields["state"] = "done"
    return link


def merged(link: Link, incoming: Incoming) -> Link:
    """The link as the file leaves it. Raises if the file's version cannot be taken."""
    if incoming.override:
        return _with_round(link, incoming, incoming.override)
    known = link.versions or Versions()
    if incoming.sequence < known.sequence:
        raise _older()
    versions = Versions(incoming.sequence, incoming.round_sequences, incoming.time_words)
    if incoming.is_withdrawn:
        cancelled = {name: one | {"state": "cancelled"} for name, one in link.fields.items()}
        return replace(link, fields=cancelled, versions=versions)
    name = _name_of_main(link)
    before, fields = link.fields.get(name, {}), incoming.fields
    if incoming.time_words and incoming.time_words == known.time_words:
        # "Today" still means the day of the first import.
        fields = _without(fields, TIME_FIELDS) | {n: before[n] for n in TIME_FIELDS & set(before)}
    if "repeat" in fields and "repeat" in before:
        fields, versions = _with_newer_overrides(fields, versions, before, known)
    link = replace(link, fields={name: fields}, versions=versions)
    for one in known.waiting.values() if "repeat" in fields else ():
        if one.override and one.sequence > versions.rounds.get(
            one.override.round, versions.sequence
        ):
            link = _with_round(link, one, one.override)
    return link


def _name_of_main(link: Link) -> str:
    """Of several items, the one that stands for the whole from now on."""

    def rank(name: str) -> tuple[bool, bool, str]:
        fields = link.fields[name]
        return fields["kind"] != "todo", "repeat" not in fields, name

    return min(link.fields, key=rank, default=WHOLE)


def _with_newer_overrides(
    fields: Json, versions: Versions, before: Json, known: Versions
) -> tuple[Json, Versions]:
    """An override that came in a file of its own outlasts an older copy of the series."""
    exceptions, earlier = by_round(fields.get("exceptions")), by_round(before.get("exceptions"))
    newer = {
        round: sequence
        for round, sequence in known.rounds.items()
        if round in earlier
        and sequence > versions.rounds.get(round, versions.sequence)
        and (round in versions.rounds or round not in exceptions)
    }
    exceptions |= {round: earlier[round] for round in newer}
    return _with_exceptions(fields, exceptions), replace(versions, rounds=versions.rounds | newer)


def _with_round(link: Link, incoming: Incoming, override: RoundException) -> Link:
    """The file has one round of a series, and not the series."""
    known, name = link.versions or Versions(), _name_of_main(link)
    series = link.fields.get(name, {})
    repeats = "repeat" in series
    if repeats and link.versions is None and _is_split(link):
        raise bad_input("Its series is here as several items. Import the whole series first.")
    round = _round_in(series, incoming, override) if repeats else override.round
    if incoming.sequence < known.rounds.get(round, 0):
        raise _older()
    versions = replace(known, rounds=known.rounds | {round: incoming.sequence})
    if repeats:
        exceptions = by_round(series.get("exceptions"))
        is_added = exceptions.get(round, {}).get("added", False)
        exceptions[round] = _exception_of(replace(override, round=round), incoming, series)
        if is_added:
            exceptions[round] = exceptions[round] | {"added": True}
        kept = {at: one for at, one in exceptions.items() if not _is_idle(one)}
        fields = {name: _with_exceptions(series, kept)}
    else:
        is_new = incoming.round_name not in link.fields
        name = WHOLE if is_new and WHOLE in link.fields else incoming.round_name
        fields = {name: incoming.fields}
        versions = replace(versions, waiting=known.waiting | {incoming.round_name: incoming})
        if incoming.is_withdrawn:
            before = link.fields.get(name)
            fields = {name: before | {"state": "cancelled"}} if before else {}
    return replace(link, fields=link.fields | fields, versions=versions)


def _is_split(link: Link) -> bool:
    return len(link.fields) > 1 or WHOLE not in link.fields


def _round_in(series: Json, incoming: Incoming, override: RoundException) -> int:
    """The round that a RECURRENCE-ID names, though it be a day for a time, or the reverse."""
    is_day = "T" not in incoming.round_name
    if "wall" not in series:
        day = utc_of((override.round + 12 * HOUR) // DAY * DAY).date()
        return ms_of(day + _start_to_due(series))
    if not is_day and "hidden_until" not in series:
        return override.round
    zone = zone_of(series["tz"])
    day = (utc_of(override.round) if is_day else local_of(override.round, zone)).date()
    return instant_of(day + _start_to_due(series), time.fromisoformat(series["wall"]), zone)


def _start_to_due(series: Json) -> timedelta:
    """A file names a todo's round by its start, and the planner by its due date."""
    if not ("hidden_until" in series and "date" in series):
        return timedelta()
    start = series["hidden_until"]
    if "T" in start:
        start = str(local_of(iso_ms(start), zone_of(series.get("tz", "UTC"))).date())
    return date.fromisoformat(series["date"]) - date.fromisoformat(start)


def _exception_of(override: RoundException, incoming: Incoming, series: Json) -> Json:
    if "state" in incoming.fields:
        return {"round": override.round, "skipped": True}
    exception: Json = msgspec.to_builtins(override)
    if override.at == override.round:
        del exception["at"]
    for name in ("title", "body", "where"):
        if incoming.fields.get(name, series.get(name)) not in (series.get(name), NO_TITLE):
            exception[name] = incoming.fields[name]
    return exception


def _is_idle(exception: Json) -> bool:
    """It changes nothing, or takes away a date that was only added."""
    return len(exception) == 1 or bool(exception.get("added") and exception.get("skipped"))


def by_round(exceptions: list[Json] | None) -> dict[int, Json]:
    return {exception["round"]: exception for exception in exceptions or ()}


def _with_exceptions(fields: Json, exceptions: dict[int, Json]) -> Json:
    listed = {"exceptions": [exceptions[round] for round in sorted(exceptions)]}
    return _without(fields, frozenset(listed)) | (listed if exceptions else {})


def _without(fields: Json, names: frozenset[str]) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def _older() -> PlannerError:
    return bad_input("A newer version of it is here already.")
