"""One date and time for an item: what was said, made whole from what the item had."""

from datetime import date, time, timedelta

from vyre_planner.engine.saying import Said, at_instant, local_text
from vyre_planner.errors import bad_input
from vyre_planner.model.item import Item
from vyre_planner.when.wall import instant_of, local_of

MORNING = time(9)
DATED = ("todo", "event")
"""The kinds that may have a date with no time of day, and whose date may be past."""


def own_time(item: Item) -> Said:
    """The date and the time of day that the item has."""
    if item.at is None or item.all_day:
        return Said(day=date.fromisoformat(item.date) if item.date else None)
    shown = at_instant(item.at, item.zone)
    wall = time.fromisoformat(item.wall) if item.wall and not item.repeat else shown.wall
    return Said(day=shown.day, wall=wall)


def usual_wall(item: Item) -> time | None:
    if item.kind == "alarm":
        raise bad_input('An alarm needs a time of day. Give at or wall, such as "07:00".')
    return None if item.kind in DATED else MORNING


def completed(item: Item, said: Said, had: Said, now: int) -> Said:
    if said.at_ms is not None and not item.all_day:
        return said
    wall = said.wall or had.wall or (usual_wall(item) if said.day else None)
    day = said.day or (_day_for(item, said.wall, had.day, now) if said.wall else had.day)
    if day is None or wall is None or item.all_day:
        return Said(day=day)
    return Said(instant_of(day, wall, item.zone), day, wall)


def _day_for(item: Item, wall: time, had: date | None, now: int) -> date:
    """A time of day alone stays on the item's date if that still stands, else takes its next."""
    today = local_of(now, item.zone).date()
    if had and (item.kind in DATED or had > today):
        return had
    return today + timedelta(instant_of(today, wall, item.zone) < now)


def set_time(item: Item, at: int | None, day: date | None, now: int) -> None:
    """A time that differs is armed afresh. A todo that is given a past one does not ring for it."""
    before = (item.at, item.date)
    item.at, item.date = at, day.isoformat() if day else None
    if (item.at, item.date) != before:
        overdue = item.kind == "todo" and day and (at is None or at < now)
        item.since = now - 1 if overdue else None
        if at is not None and item.last_s is not None and item.last_s > now // 1000:
            item.last_s = None


def check_ahead(item: Item, at: int | None, now: int) -> None:
    if at is not None and at < now:
        raise bad_input(
            f"{local_text(at, item.zone)} is in the past. "
            f"It is now {local_text(now, item.zone)} in {item.tz}. Give a later time."
        )
