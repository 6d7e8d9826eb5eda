"""Items, rings and agenda entries as a person reads them.

Whatever is saved is echoed back in these words, so that a misread time is seen at once.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta

from vyre_planner.surfaces.cli.ids import short
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.cli.terminal import Cell
from vyre_planner.surfaces.client.space import Json
from vyre_planner.surfaces.readable import Local, span_text

_COLOURS = {"alarm": "red", "timer": "yellow", "reminder": "cyan", "todo": "green",
            "event": "magenta", "task": "blue"}  # fmt: skip
_DAY_MS = 86_400_000
_EXCEPTIONS = 5


def _list_text(item: Json) -> str:
    """Whoever adds to another's list sees at once that it is not their own."""
    return "/".join(filter(None, (item.get("list_owner"), item["list"])))


def _for_whom(item: Json) -> str:
    return (item.get("assignee") or "").removeprefix("person:") or ", ".join(item.get("to") or ())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def kind_cell(kind: str) -> Cell:
    return "Job" if kind == "task" else kind.capitalize(), _COLOURS.get(kind, "dim")


def title_of(one: Json) -> str:
    """Empty if it only repeats the kind. A timer with no name goes by its length."""
    if (title := one.get("title") or "") != kind_cell(one["kind"])[0]:
        return title
    return span_text(one["duration_ms"]) if one.get("duration_ms") else ""


def repeat_text(item: Json) -> str:
    """An older daemon, such as a paired box, leaves the words to us."""
    if item.get("repeat_text"):
        return str(item["repeat_text"])
    from vyre_planner.when.repeat import read_repeat
    from vyre_planner.when.words import repeat_text as in_words
    from vyre_planner.when.zones import zone_of

    wall = time.fromisoformat(item["wall"]) if item.get("wall") else None
    return in_words(read_repeat(item["repeat"]), wall, zone_of(item["tz"]))


def alerts_text(item: Json, local: Local) -> str:
    return ", ".join(_alert_text(item, lead, local) for lead in item["alerts"]) or "none"


def _alert_text(item: Json, lead_min: int, local: Local) -> str:
    if not _is_dated(item):
        return f"{span_text(lead_min * 60_000)} before" if lead_min else "at the start"
    # The alerts of a date count back from its midnight, and are easier read as times of day.
    days, minute = divmod(-lead_min, 1440)
    clock = local.time_of_day(datetime.min + timedelta(minutes=minute))
    away = f"{counted(abs(days), 'day')} {'before' if days < 0 else 'after'}"
    return f"{clock} {away if days else 'on the day'}"


def _is_dated(item: Json) -> bool:
    return bool(item.get("all_day") or (item.get("date") and item.get("at") is None))


def round_text(item: Json, ms: int, local: Local) -> str:
    """A round that has no time of day is its date's midnight in UTC."""
    if item.get("all_day") or not item.get("wall"):
        return local.day(datetime.fromtimestamp(ms // 1000, UTC).date())
    return local.moment(ms)


def exception_text(item: Json, exception: Json, local: Local) -> str:
    changes = [name for name in ("skipped", "added") if exception.get(name)]
    if "at" in exception:
        changes.append(f"moved to {round_text(item, exception['at'], local)}")
    if "end" in exception and not item.get("all_day"):
        changes.append(f"ends {local.moment(exception['end'])}")
    changes += [f'"{exception["title"]}"'] if "title" in exception else []
    changes += [f"at {exception['where']}"] if "where" in exception else []
    return f"{round_text(item, exception['round'], local)}: {', '.join(changes) or 'changed'}"


def when_cell(item: Json, local: Local) -> Cell:
    if item.get("deleted_at"):
        return f"deleted {local.moment(item['deleted_at'])}", "dim"
    if item.get("state", "open") != "open":
        ended = local.moment(item["done_at"]) if item.get("done_at") else ""
        return f"{item['state']} {ended}".strip(), "dim"
    if paused := item.get("paused"):
        until = "" if paused is True else f" until {local.date_text(paused)}"
        left = f", {span_text(item['remaining_ms'])} left" if item.get("remaining_ms") else ""
        return f"paused{until}{left}", "dim"
    if item.get("snooze_until"):
        return f"snoozed until {local.when(item['snooze_until'])}"
    if item.get("waits_on") and item["at"] is None:
        return f"when {short(item['waits_on'])} is done"
    if item["kind"] == "event" and (item.get("all_day") or item.get("end")):
        return _event_time(item, local)
    if item.get("at") is not None:
        is_late = item["at"] < local.now_ms and item["kind"] != "event"
        return local.when(item["at"]), "red" if is_late else ""
    if day := item.get("due") or item.get("date"):
        due = date.fromisoformat(day)
        return f"due {local.day(due)}", "red" if due < local.today else ""
    return ""


def _event_time(item: Json, local: Local) -> str:
    if item.get("all_day") or item.get("at") is None:
        first = date.fromisoformat(item["date"])
        if not item.get("end"):
            days = 1
        elif item["at"] is None:  # As `planner.parse` gives it, ending at a local midnight.
            days = (local.at(item["end"]).date() - first).days
        else:
            days = round((item["end"] - item["at"]) / _DAY_MS)
        length = f"{days} days" if days > 1 else "all day"
        return f"{local.day(first)}, {length}"
    return local.range(item["at"], item["end"])


def _details(item: Json, local: Local) -> str:
    """Priority, list, tags and the like, as one text."""
    is_elsewhere = item.get("wall") and item["tz"] != local.zone_name
    found = [
        "!" * (item.get("priority") or 0),
        "pinned" if item.get("pinned") else "",
        f"[{_list_text(item)}]" if item.get("list") else "",
        *(f"#{tag}" for tag in item.get("tags") or ()),
        item.get("account") or "",
        repeat_text(item) if item.get("repeat") and not item.get("problem") else "",
        f"alerts: {alerts_text(item, local)}" if item.get("alerts") else "",
        "silent" if item["kind"] == "event" and item.get("alerts") == [] else "",
        _hidden_text(item.get("hidden_until"), local),
        f"({item['wall']} {item['tz']})" if is_elsewhere else "",
        f"at {item['where']}" if item.get("where") else "",
        f"for {whom}" if (whom := _for_whom(item)) else "",
        f"by {item['added_by']}" if item.get("added_by") else "",
        f"problem: {item['problem']}" if item.get("problem") else "",
    ]
    return "  ".join(filter(None, found))


def _hidden_text(until: int | str | None, local: Local) -> str:
    if isinstance(until, str) and until > local.today.isoformat():
        return f"hidden until {local.date_text(until)}"
    if isinstance(until, int) and until > local.now_ms:
        return f"hidden until {local.moment(until)}"
    return ""


def start_text(ring: Json, local: Local) -> str:
    """When the thing itself is, for an event's ring or an alert. Empty for any other."""
    if (start := ring.get("start")) is None:
        return ""
    if ring.get("all_day"):
        return f"{'due' if ring['kind'] == 'todo' else 'on'} {local.day(local.at(start).date())}"
    return f"{'starts' if ring['kind'] == 'event' else 'due'} {local.when(start)}"


def item_cells(item: Json, local: Local, id: str | None = None, depth: int = 0) -> list[Cell]:
    return [
        (short(item.get("id", "")) if id is None else id, "dim"),
        kind_cell(item["kind"]),
        "  " * depth + title_of(item),
        when_cell(item, local),
        (_details(item, local), "red" if item.get("problem") else "dim"),
    ]


def item_rows(items: Sequence[Json], local: Local) -> list[list[Cell]]:
    """Subtasks go under their parents, and ids that start alike are shown whole."""
    starts = Counter(short(item["id"]) for item in items)
    listed = {item["id"] for item in items}
    children: dict[str | None, list[Json]] = {}
    for item in items:
        children.setdefault(item["parent"] if item["parent"] in listed else None, []).append(item)
    rows = []
    # Depth first from the roots. All items follow them, in case a cycle of parents has no root.
    waiting = [(item, 0) for item in reversed([*children.get(None, ()), *items])]
    while waiting:
        item, depth = waiting.pop()
        if (id := item["id"]) in listed:
            listed.remove(id)
            rows.append(item_cells(item, local, id if starts[short(id)] > 1 else None, depth))
            waiting += [(child, depth + 1) for child in reversed(children.get(id, ()))]
    return rows


def ring_cells(ring: Json, local: Local) -> list[Cell]:
    notes = [
        "alert" if ring.get("early") else "",
        f"ring {ring['ring']}" if ring["ring"] > 1 else "",
        "missed" if ring.get("missed") else "",
        f"for {ring['role']}" if ring.get("role") else "",
    ]
    # `due` is cut to whole seconds. Add half of one, or a punctual ring would read "1 s ago".
    due_ms = ring["due"] * 1000 + 500
    return [
        (short(ring["item"]), "dim"),
        kind_cell(ring["kind"]),
        (title_of(ring), "bold"),
        start_text(ring, local) or local.when(due_ms),
        (", ".join(filter(None, notes)), "red"),
    ]


def entry_cells(entry: Json, local: Local, when: str) -> list[Cell]:
    is_over = not entry["all_day"] and (entry.get("end") or entry["at"]) < local.now_ms
    notes = [entry.get("where") and f"at {entry['where']}", entry.get("account")]
    notes.append("snoozed" if entry.get("snoozed") else "")
    notes.append(f"{entry['rounds']:,} times in the day" if entry.get("rounds") else "")
    return [
        (when, "dim" if is_over else "bold"),
        ("" if entry.get("account") else short(entry["item"]), "dim"),
        kind_cell(entry["kind"]),
        (title_of(entry), "dim" if is_over else ""),
        ("  ".join(filter(None, notes)), "dim"),
    ]


NOT_RUNNING = "Nothing will ring until `planner serve` is running, or cron runs `planner deliver`."


def echo(session: Session, item: Json, lead: str = "") -> None:
    """An item's line, and a repeat's next and changed rounds. Nothing if the output is JSON."""
    if session.json:
        return
    local = session.local
    session.table([[(lead, "bold"), *item_cells(item, local)]])
    if item.get("next") and not item.get("paused"):
        is_dated = item.get("all_day") or item["at"] is None
        rounds = (
            local.day(local.at(ms).date()) if is_dated else local.moment(ms) for ms in item["next"]
        )
        session.say((f"      next: {', '.join(rounds)}", "dim"))
    exceptions = item.get("exceptions") or ()
    ahead = [one for one in exceptions if one.get("at", one["round"]) > local.now_ms - _DAY_MS]
    for exception in ahead[:_EXCEPTIONS]:
        session.say((f"      {exception_text(item, exception, local)}", "dim"))
    if len(ahead) > _EXCEPTIONS:
        session.say((f"      and more: planner show {short(item['id'])}", "dim"))


def echo_saved(session: Session, item: Json, lead: str = "") -> None:
    if session.json:
        session.emit(item)
    echo(session, item, lead)
    if item.get("warning"):
        session.note(item["warning"])
    if item.get("next_fire") or (item.get("at") and item.get("state") == "open"):
        warn_if_not_running(session)


def echo_all_saved(session: Session, items: Sequence[Json], lead: str) -> None:
    if session.json:
        session.emit(*items)
    else:
        session.table([(lead, "bold"), *item_cells(item, session.local)] for item in items)
    if any(item["next_fire"] for item in items):
        warn_if_not_running(session)


def warn_if_not_running(session: Session) -> None:
    if not session.space.keeps_time():
        session.note(NOT_RUNNING)
