"""Puts an item in time, from whichever of its time fields a caller gives."""

import re
from datetime import date, time, timedelta

from msgspec.structs import replace

from vyre_planner.engine import moments
from vyre_planner.engine.change import Json
from vyre_planner.engine.saying import Said, instant, local_text, read_time
from vyre_planner.model.errors import bad_input, quoted
from vyre_planner.model.item import MIDNIGHT, UTC, Item, day_ms
from vyre_planner.model.settings import Settings
from vyre_planner.when.repeat import Repeat, read_repeat, repeat_data
from vyre_planner.when.rounds import anchor
from vyre_planner.when.wall import DAY, HOUR, SECOND, instant_of, local_of, wall_text

WHEN = ("at", "in_ms", "due", "date", "wall")
FIELDS = frozenset({*WHEN, "tz", "floating", "repeat", "duration_ms", "end", "all_day"})
MORNING = time(9)

_NAMES_ITS_TIMES = re.compile(r"HOURLY|MINUTELY|BYHOUR", re.IGNORECASE)


def place(item: Item, given: Json, settings: Settings, now: int, *, past: bool = False) -> None:
    """Lay the time fields in `given` over the item. `past` lets an alarm or reminder be late."""
    past = past or item.kind in ("todo", "event", "note")
    old = item.__copy__()
    _set_zone(item, given, settings)
    if item.kind == "timer":
        return _set_timer(item, given, now, past)
    said = said_in(item, given, now, past)
    if said.tz and said.tz != item.tz:
        item.tz, item.floating = said.tz, False
    if "repeat" in given:
        item.repeat, said = _read_rule(item, given["repeat"], said, now)
    if said == Said() and any(given.get(name, 0) is None for name in ("at", "due", "date")):
        if item.kind == "event":
            raise bad_input("An event cannot be without a start. Give at, or a date.")
        item.at = item.date = item.wall = item.slot = None
        if not given.get("repeat"):
            item.repeat = None
    if (given.get("wall", "") is None and said.at_ms is None) or given.get("all_day"):
        item.wall, item.at = None, item.at if item.kind not in ("todo", "event") else None
    if item.repeat:
        _set_repeat(item, old, said, "repeat" in given, settings, now)
    else:
        _set_once(item, old, said, now)
    if item.kind == "event":
        _set_end(item, old, given, now)
    elif "duration_ms" in given:
        item.duration_ms = given["duration_ms"]
    if not past and item.at != old.at and not item.has_rounds:
        check_ahead(item, item.at, now)
    return None


def check_ahead(item: Item, at: int | None, now: int) -> None:
    if at is not None and at < now:
        raise bad_input(
            f"{local_text(at, item.zone)} is in the past. "
            f"It is now {local_text(now, item.zone)} in {item.tz}. Give a later time."
        )


def _set_zone(item: Item, given: Json, settings: Settings) -> None:
    tz, floating = given.get("tz"), given.get("floating")
    if floating and tz and tz != settings.timezone:
        raise bad_input(
            f"A floating item follows the timezone setting ({settings.timezone}), "
            f"so it cannot have tz {quoted(tz)}. Drop one of the two."
        )
    if floating is not None:
        item.floating = floating
    elif tz:
        item.floating = False
    elif "floating" in given or "tz" in given:
        item.floating = item.kind in ("alarm", "timer")
    if tz or item.floating or "tz" in given:
        item.tz = tz or settings.timezone


def said_in(item: Item, given: Json, now: int, past: bool) -> Said:
    """What the fields that say when come to, together."""
    zone, said = item.zone, Said()
    named = [name for name in ("at", "in_ms", "due") if given.get(name) is not None]
    if "in_ms" in named and len(named) > 1:
        raise bad_input(f"{named[0]} and {named[1]} both give the time. Drop one.")
    if "in_ms" in named:
        said = Said(instant("in_ms", now + given["in_ms"], now), elapsed=True)
    elif named:
        said = read_time(named[0], given[named[0]], item.kind, zone, now, past)
    if named and item.repeat and (wall := _time_of_day(given[named[0]])):
        said = Said(wall=wall)
    for name in (*named[1:], "date"):
        if given.get(name) is not None:
            day = read_time(name, given[name], "todo", zone, now, past)
            said = _joined(item, said, day, f"{name} {quoted(given[name])}")
    if given.get("wall"):
        wall = time.fromisoformat(given["wall"])
        said = _joined(item, said, Said(wall=wall), f"wall {quoted(given['wall'])}")
    return said


def _time_of_day(value: object) -> time | None:
    """Words that are a time of day alone, which on a repeat leave its days as they are."""
    from vyre_planner.model.errors import PlannerError
    from vyre_planner.when.wall import read_wall

    try:
        return read_wall(value) if isinstance(value, str) else None
    except PlannerError:
        return None


def _joined(item: Item, said: Said, more: Said, what: str) -> Said:
    if said == Said():
        return more
    (day, wall), (more_day, more_wall) = _local(item, said), _local(item, more)
    same_day = not (day and more_day) or day == more_day
    if not same_day or (wall and more_wall and f"{wall:%H%M}" != f"{more_wall:%H%M}"):
        in_gap = same_day and day and more_wall and said.at_ms is not None
        if not (
            in_gap and day and more_wall and instant_of(day, more_wall, item.zone) == said.at_ms
        ):
            raise bad_input(f"{what} does not agree with the time given beside it. Drop one.")
    at_ms = more.at_ms if said.at_ms is None else said.at_ms
    return Said(at_ms, day or more_day, more_wall or wall, tz=said.tz or more.tz)


def _local(item: Item, said: Said) -> tuple[date | None, time | None]:
    if said.at_ms is None or said.wall:
        return said.day, said.wall
    local = local_of(said.at_ms, item.zone)
    return local.date(), time(local.hour, local.minute, local.second)


def _own(item: Item) -> tuple[date | None, time | None]:
    """The date and time of day that the item has now."""
    if item.at is None or item.all_day:
        return date.fromisoformat(item.date) if item.date else None, None
    day, wall = _local(item, Said(item.at))
    return day, time.fromisoformat(item.wall) if item.wall and not item.repeat else wall


def _usual_wall(item: Item) -> time | None:
    if item.kind == "alarm":
        raise bad_input('An alarm needs a time of day. Give at or wall, such as "07:00".')
    return None if item.kind in ("todo", "event") else MORNING


def resolved(item: Item, old: Item, said: Said, now: int) -> Said:
    """What was said, made whole from what the item had."""
    day, wall = _local(item, said)
    if said.at_ms is not None and not (item.kind == "event" and item.all_day):
        return Said(said.at_ms, day, wall, said.elapsed)
    old_day, old_wall = _own(old) if item.at is not None or item.date else (None, None)
    if item.at is None:
        old_wall = None
    if day is None and wall is None:
        day, wall = old_day, old_wall
    elif wall is None:
        wall = old_wall or _usual_wall(item)
    elif day is None:
        today = local_of(now, item.zone).date()
        keeps_day = old_day and (item.kind in ("todo", "event") or old_day > today)
        passed = instant_of(today, wall, item.zone) < now
        day = old_day if keeps_day else today + timedelta(passed)
    if day is None or wall is None or (item.kind == "event" and item.all_day):
        return Said(None, day)
    return Said(instant_of(day, wall, item.zone), day, wall)


def _set_once(item: Item, old: Item, said: Said, now: int) -> None:
    item.moved, item.slot = (), None
    if said == Said() and item.at is not None and (old.tz == item.tz or not old.wall):
        if old.has_rounds:
            item.since = None
        return
    said = resolved(item, old, said, now)
    item.at, item.date = said.at_ms, said.day and said.day.isoformat()
    item.wall = said.wall and wall_text(said.wall.replace(second=0))
    if said.elapsed and item.floating:
        item.wall = item.date = None
    _arm_once(item, old, now)


def _arm_once(item: Item, old: Item, now: int) -> None:
    if (item.at, item.date) != (old.at, old.date):
        overdue = item.kind == "todo" and item.date and (item.at is None or item.at < now)
        item.since = now - 1 if overdue else None
        if item.at is not None and item.last_s is not None and item.last_s > now // 1000:
            item.last_s = None


def _read_rule(
    item: Item, value: Json | str | None, said: Said, now: int
) -> tuple[Repeat | None, Said]:
    if value is None:
        return None, said
    if item.kind == "note":
        raise bad_input("A note never rings, so it cannot repeat. Add a reminder or a todo.")
    if isinstance(value, str) and "FREQ=" not in value.upper():
        from vyre_planner.parser import parse_repeat

        rule, wall = parse_repeat(value, now=now, tz=item.tz)
        if wall and said.at_ms is None and said.wall is None:
            said = said._replace(wall=wall)
    else:
        rule = read_repeat({"rrule": value} if isinstance(value, str) else value)
    if rule.from_ and item.kind in ("event", "task"):
        raise bad_input('Only a todo, reminder or alarm repeats from "done". Drop repeat.from.')
    return rule, said


def _set_repeat(
    item: Item, old: Item, said: Said, new_rule: bool, settings: Settings, now: int
) -> None:
    assert item.repeat is not None
    day, wall = _local(item, said)
    if not new_rule and not item.has_rounds and (day or item.tz != old.tz):
        return move_round(item, old, said, now)
    rule = item.repeat if new_rule else _loosened(item.repeat, day, wall)
    if (
        day is None
        and not rule.start
        and ((new_rule and not old.has_rounds) or not item.has_rounds)
    ):
        day = (
            _own(old)[0]
            if item.date and (item.kind in ("todo", "event") or (old.at or 0) > now)
            else None
        )
    if wall is None and not (new_rule and _has_own_time(rule)):
        wall = (old.clock[0] if item.wall else item.at and _own(old)[1]) or None
    if wall is None and not _has_own_time(rule):
        wall = _usual_wall(item)
    if item.all_day or (wall is None and not _has_own_time(rule)):
        today = day_ms(local_of(now, settings.zone).date().isoformat())
        first = day and day_ms(day.isoformat())
        item.repeat, item.wall = anchor(rule, MIDNIGHT, UTC, today - 1, first)[0], None
        return _set_first_round(item, old, first, today - 1, now)
    first = said.at_ms or (day and instant_of(day, wall or MIDNIGHT, item.zone))
    item.repeat, wall = anchor(rule, wall, item.zone, now, first)
    item.wall = wall_text(wall)
    return _set_first_round(item, old, first, now, now)


def _has_own_time(rule: Repeat) -> bool:
    named = ":" in (rule.start or "") or _NAMES_ITS_TIMES.search(rule.rrule or "")
    return rule.every in ("minute", "hour") or bool(named)


def _loosened(rule: Repeat, day: date | None, wall: time | None) -> Repeat:
    """A rule that is given a new first time lets go of what it took from the old one."""
    if day is None:
        return replace(rule, start=None) if wall and rule.every in ("minute", "hour") else rule
    if rule.every == "week" and len(rule.days) == 1:
        rule = replace(rule, days=())
    return replace(rule, start=None, day=rule.day if rule.day == -1 else None)


def move_round(item: Item, old: Item, said: Said, now: int) -> None:
    """A todo stands for one round, so moving it leaves the rule and its time of day alone."""
    said = resolved(item, old, said, now)
    item.slot = item.slot or (old.place if item.tz == old.tz else None)
    item.at, item.date = said.at_ms, said.day and said.day.isoformat()
    _arm_once(item, old, now)


def _set_first_round(item: Item, old: Item, first: int | None, after: int, now: int) -> None:
    rounds = moments.rounds(item)
    assert rounds is not None and item.repeat is not None
    if item.kind == "event":
        first = rounds.after(first - SECOND if first else after) or rounds.latest(after)
        if first is not None and not item.repeat.start:
            start = local_of(first, item.clock[1]).date().isoformat()
            item.repeat = replace(item.repeat, start=start)
        first = rounds_start if (rounds_start := _very_first(item)) is not None else first
    elif item.has_rounds:
        if (item.repeat, item.wall, item.tz) == (old.repeat, old.wall, old.tz):
            return
        item.since = min(now, first - SECOND) if first and first >= now else now
        first = rounds.after(item.since)
    elif first is None or (item.kind != "todo" and first < now):
        first = rounds.after(after)
    if first is None:
        raise bad_input(
            f"The repeat {quoted(repeat_data(item.repeat))} has no round left after "
            f"{local_text(now, item.zone)} in {item.tz}. Give a later until, or a larger count."
        )
    item.at = first if item.wall else None
    item.date = local_of(first, item.clock[1]).date().isoformat()
    item.moved, item.slot = (), None
    if item.kind == "todo":
        item.series = item.series or item.id
    if not item.has_rounds:
        _arm_once(item, old, now)


def _very_first(item: Item) -> int | None:
    rounds = moments.rounds(item)
    return rounds and rounds.after(moments.MIN_MS - DAY)


def _set_timer(item: Item, given: Json, now: int, past: bool) -> None:
    if given.get("repeat"):
        raise bad_input('A timer cannot repeat. Add a reminder with repeat {"every": "minute"}.')
    said = said_in(item, given, now, past)
    length = given.get("duration_ms")
    if said != Said():
        at = resolved(item, item, said, now).at_ms or now
        if not past and not said.elapsed:
            check_ahead(item, at, now)
        length = length or at - now
    elif length is not None:
        at = now + length
    elif item.at is None or given.get("at", 0) is None:
        raise bad_input('A timer needs a length. Say "timer 10 minutes", or give duration_ms.')
    else:
        return
    if not past and not SECOND <= min(length, at - now) <= max(length, at - now) <= 30 * DAY:
        raise bad_input(f"A timer cannot run for {at - now:,} ms. Give 1 second to 30 days.")
    item.at, item.duration_ms, item.since = at, max(length, 0), None


def _set_end(item: Item, old: Item, given: Json, now: int) -> None:
    if item.at is None and item.date is None:
        raise bad_input('An event needs a start. Give at, such as "friday 12pm", or a date.')
    item.all_day = item.at is None
    start = item.at = item.place or 0
    usual = DAY if item.all_day else HOUR
    kept = old.at is not None and old.end and old.all_day == item.all_day and "end" not in given
    item.end = start + (
        given.get("duration_ms") or ((old.end or 0) - (old.at or 0) if kept else usual)
    )
    if given.get("end") is not None:
        item.end = _read_end(item, given["end"], start, now)
    if item.end < start:
        raise bad_input(
            f"The end {local_text(item.end, item.zone)} is before the start "
            f"{local_text(start, item.zone)}. Give a later end."
        )
    item.end = max(item.end, start + DAY * item.all_day)


def _read_end(item: Item, value: object, start: int, now: int) -> int:
    # Words such as "1pm" or "+2h" are read from the start.
    said = read_time("end", value, "event", item.zone, start, True)
    day = _local(item, said)[0]
    assert day is not None
    if not item.all_day:
        return instant_of(day, MIDNIGHT, item.zone) if said.at_ms is None else said.at_ms
    on_a_date = said.at_ms is not None and said.at_ms % DAY == 0
    return said.at_ms or 0 if on_a_date else day_ms(day.isoformat())


def date_text(utc_midnight: int) -> str:
    return local_of(utc_midnight, UTC).date().isoformat()
