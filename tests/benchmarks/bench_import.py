"""Imports of other apps' tasks beside our own JSON import, and a large iCalendar export.

Each is the real `planner` command on a fresh home, timed from start to exit.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import uuid
from datetime import date, timedelta
from pathlib import Path

from tests.benchmarks.figures import Figure, show
from tests.surfaces.processes import Home

TASKS = 10_000
EXPORTED = 100_000
MEMORY_MB = 200


def tasks_of(count):
    """Half are due on a day of the coming year, and one in fifty repeats weekly."""
    for number in range(count):
        due = date.today() + timedelta(days=1 + number % 360) if number % 2 == 0 else None
        yield number, f"Task {number}", f"tag{number % 7}", due, number % 50 == 0


def todoist(tasks):
    rows = [
        f"task,{title} @{tag},2,1,{'every week' if repeats else due or ''},en"
        for _, title, tag, due, repeats in tasks
    ]
    return "\n".join(["TYPE,CONTENT,PRIORITY,INDENT,DATE,DATE_LANG", *rows])


def ticktick(tasks):
    rows = [
        f"Inbox,{title},{tag},{f'{due}T00:00:00+0000' if due else ''},true,"
        f"{'FREQ=WEEKLY' if repeats else ''},3,0,2024-01-01T00:00:00+0000"
        for _, title, tag, due, repeats in tasks
    ]
    header = "List Name,Title,Tags,Due Date,Is All Day,Repeat,Priority,Status,Created Time"
    return "\n".join([header, *rows])


def google_tasks(tasks):
    items = [
        {"id": str(number), "title": title, "due": due and f"{due}T00:00:00Z"}
        for number, title, _, due, _ in tasks
    ]
    return json.dumps({"kind": "tasks#taskLists", "items": [{"title": "Inbox", "items": items}]})


def taskwarrior(tasks):
    return json.dumps(
        [
            {"uuid": str(uuid.UUID(int=number)), "description": title, "tags": [tag]}
            | ({"due": f"{due:%Y%m%d}T120000Z"} if due else {})
            | ({"status": "recurring", "recur": "weekly"} if repeats else {"status": "pending"})
            for number, title, tag, due, repeats in tasks
        ]
    )


def todo_txt(tasks):
    return "\n".join(
        f"(B) {title} +{tag} {f'due:{due}' if due else ''} {'rec:+1w' if repeats else ''}"
        for _, title, tag, due, repeats in tasks
    )


FORMATS = {
    "Todoist": todoist,
    "TickTick": ticktick,
    "Google Tasks": google_tasks,
    "Taskwarrior": taskwarrior,
    "todo.txt": todo_txt,
}


def command(home, output, *arguments):
    """Seconds, and the peak memory in MB of the command or of any process that it starts."""
    began = time.perf_counter()
    with open(output, "wb") as stdout:
        words = [*home.command, *map(str, arguments)]
        process = subprocess.Popen(words, env=home.env, stdout=stdout, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, f"planner {arguments[0]} failed."
    return time.perf_counter() - began, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 1024
    )


def import_s(home, path, count):
    seconds, _ = command(home, home.path / "answer", "import", path)
    answer = json.loads((home.path / "answer").read_text())
    assert answer == {"added": count, "changed": 0, "skipped": []}, str(answer)[:500]
    return seconds


def import_figures(folder, count):
    """Each format is set beside the JSON export of the items that it made."""
    for name, write in FORMATS.items():
        home, path = Home(folder / name), folder / f"{write.__name__}_file"
        path.write_text(write(tasks_of(count)))
        ours = import_s(home, path, count)
        command(home, folder / "export.json", "export", "--json")
        peer = import_s(Home(folder / f"{name} again"), folder / "export.json", count)
        yield Figure(
            f"Import of {count:,} tasks, {name}", ours, peer, "s", "<=3", "our JSON import"
        )


def export_figures(folder, count):
    home, first_ms = Home(folder / "large"), int(time.time() + 86_400) * 1000
    with open(folder / "large.json", "w") as archive:
        # Row by row: a child's peak memory starts at that of the process that starts it.
        archive.write('{"format": 1, "items": [')
        for number in range(count):
            id = f"{number:012}".translate(str.maketrans("0123456789", "abcdefghij"))
            kind = "todo" if number % 2 else "reminder"
            row = {
                "id": id,
                "kind": kind,
                "title": f"Item {number}",
                "at": first_ms + number * 60_000,
            }
            archive.write(("," if number else "") + json.dumps(row))
        archive.write("]}")
    peer = import_s(home, folder / "large.json", count)
    seconds, peak_mb = command(home, folder / "large.ics", "export")
    back = import_s(Home(folder / "back"), folder / "large.ics", count)
    name = f"iCalendar export of {count:,} items"
    yield Figure(f"{name}, peak memory", peak_mb, MEMORY_MB, "MB", "<=1", "the limit")
    yield Figure(name, seconds, peer, "s", "", "their JSON import")
    yield Figure("Importing that export", back, peer, "s", "", "their JSON import")


def run(tasks=TASKS, exported=EXPORTED):
    with tempfile.TemporaryDirectory() as folder:
        return [*export_figures(Path(folder), exported), *import_figures(Path(folder), tasks)]


if __name__ == "__main__":
    show(run(*map(int, sys.argv[1:])))
