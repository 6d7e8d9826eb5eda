"""Adding an item: once for each idempotency key, and no faster than an agent is allowed."""

from vyre_planner.engine import schedule, update
from vyre_planner.engine.change import Change, Json
from vyre_planner.engine.timespec import WHEN
from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.model.actor import Actor
from vyre_planner.model.fields import checked
from vyre_planner.model.item import Item
from vyre_planner.when.wall import HOUR, MINUTE

ADDS_AN_HOUR = 200

_TITLES = {"alarm": "Alarm", "timer": "Timer", "reminder": "Reminder"}


def add(change: Change, actor: Actor, given: Json, text: str | None, key: str | None) -> Item:
    mark = None if key is None else f"add:{actor.source}:{key}"
    first = mark and change.facts.entry(mark)
    if first and (item := change.find(first["item"])):
        return item
    item = _made(change, actor, given, text)
    if actor.is_agent:
        _count(change, actor)
    if mark:
        change.entries[mark] = {"item": item.id}
    return item


def _made(change: Change, actor: Actor, given: Json, text: str | None) -> Item:
    settings, given = change.settings, checked(given)
    if text and text.strip():
        from vyre_planner.engine.phrases import fields_of

        given = checked(fields_of(text, given, given.get("tz", settings.timezone), change.now))
    kind = given.pop("kind", None) or _kind_of(given)
    if kind == "event":
        actor.check_person("add an event; an invite goes through planner.calendar.create")
    title = given.pop("title", None) or _title_of(kind, given)
    item = Item(
        id=change.facts.new_id(),
        kind=kind,
        title=title,
        tz=settings.timezone,
        floating=kind in ("alarm", "timer"),
        source=actor.source,
        added_by=actor.label,
    )
    if kind == "task":
        item.author, item.run_count = actor.name, 0
    change.add(item)
    update.set_fields(change, actor, item, given)
    schedule.set_times(item, given, settings, change.now)
    if item.at is None and kind not in ("todo", "note"):
        raise bad_input(f'This {kind} has no time. Give at, such as "tomorrow 9am", or a repeat.')
    update.set_state(change, item, given.get("state", "open"))
    return item


def _kind_of(given: Json) -> str:
    if "due" in given or "assignee" in given:
        return "todo"
    if "end" in given or given.get("all_day"):
        return "event"
    if any(name in given for name in (*WHEN, "repeat")):
        return "reminder"
    if "duration_ms" in given:
        return "timer"
    return "todo" if any(name in given for name in ("list", "priority", "parent")) else "note"


def _title_of(kind: str, given: Json) -> str:
    lines = (given.get("body") or "").strip().splitlines()
    if kind == "note" and lines:
        return lines[0].lstrip("# ")[:80] or "Note"
    if kind not in _TITLES:
        raise bad_input('There is nothing to add. Give text, such as "alarm 7am", or a title.')
    return _TITLES[kind]


def _count(change: Change, actor: Actor) -> None:
    name, now = f"adds:{actor.source}", change.now
    recent = [at for at in (change.facts.entry(name) or {}).get("at", ()) if now - HOUR < at <= now]
    if len(recent) >= ADDS_AN_HOUR:
        wait_min = (recent[0] + HOUR - now - 1) // MINUTE + 1
        raise PlannerError(
            "busy",
            f"{actor.source} has added {ADDS_AN_HOUR} items in the last hour, which is the limit. "
            f"Try again in {wait_min} min.",
        )
    change.entries[name] = {"at": [*recent, now]}
