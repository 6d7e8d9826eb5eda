"""The commands that look at time: today, an agenda, the rings to come and those unanswered."""

from collections.abc import Container
from datetime import date, time, timedelta
from itertools import groupby

import click

from vyre_planner.surfaces.cli import format, params
from vyre_planner.surfaces.cli.command import command
from vyre_planner.surfaces.cli.format import warn_if_not_running
from vyre_planner.surfaces.cli.ids import short
from vyre_planner.surfaces.cli.session import Session
from vyre_planner.surfaces.cli.terminal import Cell
from vyre_planner.surfaces.client.space import Json
from vyre_planner.surfaces.readable import Local, span_text

_SPANS = {"week": 7, "fortnight": 14, "month": 31}
_SECTION_ROWS = 5
_OVERDUE_ROWS = 10
_MOST_ROUNDS_SHOWN = 6
_FIRST_WORDS = (
    "remind me to call the printer at 6",
    "timer 10 minutes",
    "alarm 6:30 on weekdays",
    "todo file taxes by friday",
)


def show_today(session: Session) -> None:
    rings, today = session.call("planner.ringing"), session.call("planner.agenda")
    if session.json:
        session.emit(*({"section": "ringing"} | ring for ring in rings))
        return _emit_agenda(session, today)
    local = session.local
    now = local.at(local.now_ms)
    session.say(
        (f"{now:%A} {now.day} {now:%B},", "bold"),
        (local.clock(local.now_ms), "bold"),
        (local.zone_name, "dim"),
    )
    if rings:
        session.heading("Ringing", "alert")
        session.table(format.ring_cells(ring, local) for ring in rings)
        session.say(("Answer with planner done, snooze or dismiss.", "dim"))
    _show_agenda(session, today, {ring["item"] for ring in rings})
    listed = (*rings, *today["entries"], *today["todos"], *today.get("overdue", ()))
    shown = {one.get("item") or one["id"] for one in listed}
    if _show_beyond_today(session, today, shown):
        return warn_if_not_running(session)
    session.heading("Nothing is planned. Try:")
    return session.table([f"  planner add {words}"] for words in _FIRST_WORDS)


def _show_beyond_today(session: Session, today: Json, shown: set[str]) -> bool:
    """Later days, pins and todos. False if the planner is empty."""
    local = session.local
    soonest = session.call("planner.list", {"limit": 1})
    first_of: dict[str, Json] = {}
    for entry in session.call("planner.agenda", {"from": today["to"], "next": 50})["entries"]:
        first_of.setdefault(entry["item"], entry)
    if ahead := list(first_of.values())[:3]:
        session.heading("Coming up")
        session.table(
            format.entry_cells(entry, local, _day_and_time(entry, local)) for entry in ahead
        )
        shown |= {entry["item"] for entry in ahead}
    _show_section(
        session,
        "Pinned",
        session.call("planner.list", {"pinned": True}),
        shown,
        "planner list --pinned",
    )
    todos = session.call("planner.list", {"kind": "todo"})
    _show_section(
        session,
        "To do",
        sorted(todos, key=lambda t: -(t["priority"] or 0)),
        shown,
        "planner list todos",
    )
    if soonest and not shown:
        session.heading("Nothing is planned.")
    return bool(shown or soonest)


def _show_section(
    session: Session, heading: str, items: list[Json], shown: set[str], command: str
) -> None:
    if fresh := [item for item in items if item["id"] not in shown]:
        session.heading(heading)
        session.table(format.item_rows(fresh[:_SECTION_ROWS], session.local))
        shown.update(item["id"] for item in fresh)
    if len(fresh) > _SECTION_ROWS:
        session.say((f"and more: {command}", "dim"))


def _emit_agenda(session: Session, agenda: Json) -> None:
    for section in ("overdue", "entries", "todos"):
        session.emit(*({"section": section} | one for one in agenda.get(section, ())))


def _show_agenda(session: Session, agenda: Json, ringing: Container[str] = ()) -> None:
    local = session.local
    first = local.at(agenda["from"]).date()

    def day_of(entry: Json) -> date:
        return max(first, local.day_of(entry))

    # One that is ringing, or is in the days shown, has a line already.
    overdue = [
        entry
        for entry in agenda.get("overdue", ())
        if entry["item"] not in ringing and not agenda["from"] <= entry["at"] < agenda["to"]
    ]
    if overdue:
        session.heading("Never answered")
        session.table(format.entry_cells(e, local, _day_and_time(e, local)) for e in overdue)
    # A todo whose time of day is still ahead has a place in the day. The others are just due.
    entries, due, late = list(agenda["entries"]), [], []
    for todo in agenda.get("todos", ()):
        if (todo["at"] or 0) >= max(agenda["from"], local.now_ms):
            entries.append(todo | {"item": todo["id"], "all_day": False})
        elif todo["at"] is None and todo["due"] >= local.today.isoformat():
            due.append(todo)
        elif todo["id"] not in ringing:
            late.append(todo)
    entries.sort(key=lambda entry: (day_of(entry), not entry["all_day"], entry["at"]))
    for day, of_day in groupby(entries, day_of):
        session.heading(_capital(local.day(day)))
        session.table(_timeline(_folded(list(of_day), local.now_ms), day, local))
    if due:
        session.heading("Due")
        due.sort(key=lambda todo: (todo["due"], -todo["priority"]))
        session.table(format.item_rows(due, local))
    if late:
        _show_overdue(session, late)


def _show_overdue(session: Session, todos: list[Json]) -> None:
    session.heading("Due earlier")
    most_urgent = sorted(todos, key=lambda todo: -todo["priority"])[:_OVERDUE_ROWS]
    session.table(format.item_rows(most_urgent, session.local))
    if more := len(todos) - len(most_urgent):
        ways = "planner list --overdue shows them, and planner postpone --overdue moves them."
        session.say((f"and {more:,} more. {ways}", "dim"))


def _folded(entries: list[Json], now_ms: int) -> list[Json]:
    """A reminder with many rounds in the day gets one line, at its next, so as to hide nothing."""
    rounds: dict[str, list[Json]] = {}
    for entry in entries:
        if entry["kind"] != "event" and not entry.get("snoozed"):
            rounds.setdefault(entry["item"], []).append(entry)
    frequent = {id: own for id, own in rounds.items() if len(own) > _MOST_ROUNDS_SHOWN}
    kept = [one for one in entries if one["item"] not in frequent or one.get("snoozed")]
    for own in frequent.values():
        coming = next((one for one in own if one["at"] > now_ms), own[-1])
        kept.append(coming | {"rounds": len(own)})
    return sorted(kept, key=lambda entry: (not entry["all_day"], entry["at"]))


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _timeline(entries: list[Json], day: date, local: Local) -> list[list[Cell]]:
    rows = [format.entry_cells(entry, local, _time(entry, day, local)) for entry in entries]
    begun = sum(entry["all_day"] or entry["at"] <= local.now_ms for entry in entries)
    if day == local.today and begun < len(entries):
        wait = f"next {local.distance(entries[begun]['at'])}"
        now: list[Cell] = [(local.clock(local.now_ms), "green"), ("now", "green"), ""]
        rows.insert(begun, [*now, (wait, "green")])
    return rows


def _time(entry: Json, day: date, local: Local) -> str:
    if entry["all_day"]:
        return "all day"
    moments = dict.fromkeys(filter(None, (entry["at"], entry.get("end"))))
    return "–".join(
        (local.clock if local.at(ms).date() == day else local.moment)(ms) for ms in moments
    )


def _day_and_time(entry: Json, local: Local) -> str:
    day = local.day_of(entry)
    return f"{local.day(day)} {_time(entry, day, local)}"


def _days(session: Session, words: str, days: int | None) -> Json:
    from vyre_planner.parser import parse_period
    from vyre_planner.when.locale import Locale
    from vyre_planner.when.wall import instant_of

    local, settings = session.local, session.settings
    first, span = local.today, _SPANS.get(words.lower().removeprefix("this ").strip())
    if words and not span:
        locale = Locale(settings.get("date_order"), settings.get("week_start") or "monday")
        start, end = parse_period(words, now=local.now_ms, tz=local.zone_name, locale=locale)
        first = local.at(start).date()
        span = (local.at(end - 1).date() - first).days + 1
    last = first + timedelta(days or span or 1)
    return {
        "from": instant_of(first, time(), local.zone),
        "to": instant_of(last, time(), local.zone),
    }


@command(
    "agenda",
    examples=[
        "planner agenda tomorrow",
        "planner agenda week",
        "planner agenda monday --days 5 --busy",
        "planner agenda tomorrow --free 90m",
        "planner agenda --next 3",
    ],
)
@click.argument("words", metavar="[DAY | week | month]", nargs=-1)
@click.option("--days", type=click.IntRange(1, 400), help="How many days from DAY.")
@click.option("--from", type=params.moment, metavar="TIME", help="Instead of DAY.")
@click.option("--to", type=params.moment, metavar="TIME", help="Instead of --days.")
@click.option("--next", type=int, metavar="COUNT", help="The next entries, however far off.")
@click.option("--busy", is_flag=True, default=None, help="Only when you are busy.")
@click.option("--free", type=params.minutes, metavar="LENGTH", help="Only gaps this long or more.")
def agenda(session: Session, words: tuple[str, ...], days: int | None, **flags: object) -> None:
    """Show today, another day or several."""
    wanted = params.given_fields(session.space, flags)
    if words or days:
        start = wanted.get("from", "")
        day = " ".join(words) or str(
            session.local.at(start).date() if type(start) is int else start
        )
        wanted = _days(session, day, days) | wanted
    found = session.call("planner.agenda", wanted)
    if "busy" in found:
        session.rows(found["busy"], lambda span: _span_cells(span, session.local), "You are free.")
    elif "free" in found:
        session.rows(found["free"], lambda gap: _span_cells(gap, session.local), "There is no gap.")
    elif session.json:
        _emit_agenda(session, found)
    elif found["entries"] or found.get("todos") or found.get("overdue"):
        _show_agenda(session, found)
    else:
        session.say(("Nothing is planned.", "dim"))
    if found.get("truncated"):
        session.note("There is more than one answer can hold. Ask for fewer days.")


def _span_cells(span: Json, local: Local) -> list[Cell]:
    return [
        local.range(span["start"], span["end"]),
        (span_text(span["end"] - span["start"]), "dim"),
    ]


@command("upcoming", examples=["planner upcoming", "planner upcoming --hours 6"])
@click.option("--hours", type=int, help="How far ahead: 48 by default, 72 at most.")
def upcoming(session: Session, **flags: object) -> None:
    """List every ring to come, each round of a repeat included."""

    def cells(ring: Json) -> list[Cell]:
        return [
            (short(ring["item"]), "dim"),
            format.kind_cell(ring["kind"]),
            format.title_of(ring),
            session.local.when(ring["at"]),
            (format.start_text(ring, session.local), "dim"),
            ("snoozed" if ring.get("snoozed") else "", "dim"),
        ]

    found = session.call("planner.upcoming", params.given_fields(session.space, flags))
    session.rows(found["entries"], cells, "Nothing will ring in that time.")
    if found.get("truncated"):
        session.note("There is more than one answer can hold. Ask for fewer --hours.")


@command("ringing", examples=["planner ringing"])
def ringing(session: Session) -> None:
    """List the rings that no one has answered."""
    rings = session.call("planner.ringing")
    session.rows(rings, lambda ring: format.ring_cells(ring, session.local), "Nothing is ringing.")
