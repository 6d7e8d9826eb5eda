"""The verbs that look at time: today, an agenda, the rings to come and those unanswered."""

from datetime import date, time, timedelta
from itertools import groupby

import click

from vyre_planner.surfaces.cli import fields, lines
from vyre_planner.surfaces.cli.echo import warn_if_not_running
from vyre_planner.surfaces.cli.frame import verb
from vyre_planner.surfaces.cli.ids import short
from vyre_planner.surfaces.cli.run import Run
from vyre_planner.surfaces.cli.terminal import Cell
from vyre_planner.surfaces.reach.space import Json
from vyre_planner.surfaces.readable import Local, span_text

_SPANS = {"week": 7, "fortnight": 14, "month": 31}
_GLANCE = 5
_FIRST_WORDS = (
    "remind me to call the printer at 6",
    "timer 10 minutes",
    "alarm 6:30 on weekdays",
    "todo file taxes by friday",
)


def show_today(run: Run) -> None:
    rings, today = run.call("planner.ringing"), run.call("planner.agenda")
    if run.json:
        run.emit(*({"section": "ringing"} | ring for ring in rings))
        return _emit_agenda(run, today)
    local = run.local
    now = local.at(local.now_ms)
    run.say((f"{now:%A} {now.day} {now:%B}, {now:%H:%M}", "bold"), (local.zone_name, "dim"))
    if rings:
        run.heading("Ringing", "alert")
        run.table(lines.ring_cells(ring, local) for ring in rings)
        run.say(("Answer with planner done, snooze or dismiss.", "dim"))
    _show_agenda(run, today)
    shown = {one.get("item") or one["id"] for one in (*rings, *today["entries"], *today["todos"])}
    if _show_the_rest(run, today, shown):
        return warn_if_not_running(run)
    run.heading("Nothing is planned. Try:")
    return run.table([f"  planner add {words}"] for words in _FIRST_WORDS)


def _show_the_rest(run: Run, today: Json, shown: set[str]) -> bool:
    """What slipped, what follows today, and what has no time. False if the planner is empty."""
    local = run.local
    soonest = run.call("planner.list", {"limit": 50})
    slipped = [item for item in soonest if _has_slipped(item, today["from"])]
    _glance(run, "Never answered", slipped, shown, "planner list")
    if ahead := run.call("planner.agenda", {"from": today["to"], "next": 3})["entries"]:
        run.heading("Coming up")
        run.table(lines.entry_cells(entry, local, _day_and_time(entry, local)) for entry in ahead)
        shown |= {entry["item"] for entry in ahead}
    _glance(
        run, "Pinned", run.call("planner.list", {"pinned": True}), shown, "planner list --pinned"
    )
    todos = run.call("planner.list", {"kind": "todo"})
    _glance(
        run,
        "To do",
        sorted(todos, key=lambda t: -(t["priority"] or 0)),
        shown,
        "planner list todos",
    )
    if soonest and not shown:
        run.heading("Nothing is planned.")
    return bool(shown or soonest)


def _has_slipped(item: Json, day_start_ms: int) -> bool:
    rings_once = item["kind"] in ("alarm", "timer", "reminder") and not item["paused"]
    return rings_once and (item["snooze_until"] or item["at"] or day_start_ms) < day_start_ms


def _glance(run: Run, heading: str, items: list[Json], shown: set[str], command: str) -> None:
    if fresh := [item for item in items if item["id"] not in shown]:
        run.heading(heading)
        run.table(lines.item_rows(fresh[:_GLANCE], run.local))
        shown.update(item["id"] for item in fresh)
    if len(fresh) > _GLANCE:
        run.say((f"and more: {command}", "dim"))


def _emit_agenda(run: Run, agenda: Json) -> None:
    for section in ("entries", "todos"):
        run.emit(*({"section": section} | one for one in agenda.get(section, ())))


def _show_agenda(run: Run, agenda: Json) -> None:
    local = run.local
    first = local.at(agenda["from"]).date()

    def day_of(entry: Json) -> date:
        return max(first, local.day_of(entry))

    # A todo whose time of day is still ahead has a place in the day. The others are just due.
    entries, due = list(agenda["entries"]), []
    for todo in agenda.get("todos", ()):
        if (todo["at"] or 0) >= max(agenda["from"], local.now_ms):
            entries.append(todo | {"item": todo["id"], "all_day": False})
        else:
            due.append(todo)
    entries.sort(key=lambda entry: (day_of(entry), not entry["all_day"], entry["at"]))
    for day, of_day in groupby(entries, day_of):
        run.heading(_capital(local.day(day)))
        run.table(_timeline(list(of_day), day, local))
    if due:
        run.heading("Due")
        run.table(lines.item_rows(due, local))


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _timeline(entries: list[Json], day: date, local: Local) -> list[list[Cell]]:
    rows = [lines.entry_cells(entry, local, _time(entry, day, local)) for entry in entries]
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


def _days(local: Local, words: str, days: int | None) -> Json:
    from vyre_planner.parser import parse_when
    from vyre_planner.when.wall import instant_of

    first, span = local.today, _SPANS.get(words.lower().removeprefix("this ").strip())
    if words.lower().split() == ["next", "week"]:
        first, span = first + timedelta(7 - first.weekday()), 7
    elif words and not span:
        first = parse_when(words, now=local.now_ms, tz=local.zone_name, kind="todo", past=True).day
    last = first + timedelta(days or span or 1)
    return {
        "from": instant_of(first, time(), local.zone),
        "to": instant_of(last, time(), local.zone),
    }


@verb(
    "agenda",
    examples=[
        "planner agenda tomorrow",
        "planner agenda week",
        "planner agenda monday --days 5 --busy",
        "planner agenda --next 3",
    ],
)
@click.argument("words", metavar="[DAY | week | month]", nargs=-1)
@click.option("--days", type=click.IntRange(1, 400), help="How many days from DAY.")
@click.option("--from", type=fields.moment, metavar="TIME", help="Instead of DAY.")
@click.option("--to", type=fields.moment, metavar="TIME", help="Instead of --days.")
@click.option("--next", type=int, metavar="COUNT", help="The next entries, however far off.")
@click.option("--busy", is_flag=True, default=None, help="Only when you are busy.")
def agenda(run: Run, words: tuple[str, ...], days: int | None, **flags: object) -> None:
    """Show today, another day or several."""
    wanted = fields.given_fields(run.space, flags)
    if words or days:
        start = wanted.get("from", "")
        day = " ".join(words) or str(run.local.at(start).date() if type(start) is int else start)
        wanted = _days(run.local, day, days) | wanted
    found = run.call("planner.agenda", wanted)
    if "busy" in found:
        run.rows(found["busy"], lambda span: _busy_cells(span, run.local), "You are free.")
    elif run.json:
        _emit_agenda(run, found)
    elif found["entries"] or found.get("todos"):
        _show_agenda(run, found)
    else:
        run.say(("Nothing is planned.", "dim"))
    if found.get("truncated"):
        run.note("There is more than one answer can hold. Ask for fewer days.")


def _busy_cells(span: Json, local: Local) -> list[Cell]:
    return [
        local.range(span["start"], span["end"]),
        (span_text(span["end"] - span["start"]), "dim"),
    ]


@verb("upcoming", examples=["planner upcoming", "planner upcoming --hours 6"])
@click.option("--hours", type=int, help="How far ahead: 48 by default, 72 at most.")
def upcoming(run: Run, **flags: object) -> None:
    """List every ring to come, each round of a repeat included."""

    def cells(ring: Json) -> list[Cell]:
        return [
            (short(ring["item"]), "dim"),
            lines.kind_cell(ring["kind"]),
            lines.title_of(ring),
            run.local.when(ring["at"]),
            ("snoozed" if ring.get("snoozed") else "", "dim"),
        ]

    found = run.call("planner.upcoming", fields.given_fields(run.space, flags))
    run.rows(found["entries"], cells, "Nothing will ring in that time.")


@verb("ringing", examples=["planner ringing"])
def ringing(run: Run) -> None:
    """List the rings that no one has answered."""
    rings = run.call("planner.ringing")
    run.rows(rings, lambda ring: lines.ring_cells(ring, run.local), "Nothing is ringing.")
