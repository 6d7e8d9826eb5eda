"""Imports of other apps' tasks beside our own JSON import.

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


def run(count=10_000):
    """The JSON export is of the items that the first format made."""
    with tempfile.TemporaryDirectory() as path:
        folder, seconds = Path(path), {}
        for name, write in FORMATS.items():
            (folder / "tasks").write_text(write(tasks_of(count)))
            seconds[name] = import_s(Home(folder / name), folder / "tasks", count)
        command(Home(folder / "Todoist"), folder / "export.json", "export", "--json")
        peer = import_s(Home(folder / "again"), folder / "export.json", count)
    return [
        Figure(f"Import of {count:,} tasks, {name}", ours, peer, "s", "<=3", "our JSON import")
        for name, ours in seconds.items()
    ]


if __name__ == "__main__":
    show(run(*map(int, sys.argv[1:])))
