"""vdirsyncer, todoman and khal against a real daemon, on the real clock."""

import json
import os
import shutil
import subprocess
from datetime import date, timedelta

import pytest

from tests.surfaces.processes import Home

PROGRAMS = ("vdirsyncer", "todo", "khal")

pytestmark = pytest.mark.skipif(
    not (all(map(shutil.which, PROGRAMS)) or os.environ.get("CI")),
    reason="Put vdirsyncer, todoman and khal on the PATH: pip install them in a venv of their own.",
)

VDIRSYNCER = """
[general]
status_path = "{folder}/status"
[pair planner]
a = "local"
b = "remote"
collections = ["from b"]
[storage local]
type = "filesystem"
path = "{folder}/calendars"
fileext = ".ics"
[storage remote]
type = "caldav"
url = "{url}"
username = "{username}"
password = "{password}"
"""
TODOMAN = 'path = "{folder}/calendars/*"\ncache_path = "{folder}/todo.db"\ndate_format = "%Y-%m-%d"'
KHAL = """
[calendars]
[[events]]
path = {folder}/calendars/events
[default]
default_calendar = events
[locale]
dateformat = %Y-%m-%d
longdateformat = %Y-%m-%d
timeformat = %H:%M
datetimeformat = %Y-%m-%d %H:%M
longdatetimeformat = %Y-%m-%d %H:%M
local_timezone = Europe/Berlin
default_timezone = Europe/Berlin
[sqlite]
path = {folder}/khal.db
"""


class Laptop:
    def __init__(self, folder, password):
        self.folder = folder
        for program, config in zip(PROGRAMS, (VDIRSYNCER, TODOMAN, KHAL), strict=True):
            (folder / f"{program}.py").write_text(config.format(folder=folder, **password))

    def run(self, program, *arguments, input=""):
        done = subprocess.run(
            [program, "-c", self.folder / f"{program}.py", *arguments],
            input=input,
            capture_output=True,
            text=True,
            env=os.environ | {"TZ": "Europe/Berlin"},
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def todos(self):
        return {one["summary"]: one for one in json.loads(self.run("todo", "--porcelain", "list"))}


def test_a_laptop_reads_and_writes_the_planner(tmp_path):
    home, day = Home(tmp_path / "home"), date.today() + timedelta(3)
    with home.serve() as daemon:

        def items(**filters):
            return daemon.call("planner.list", filters)

        bins = {"title": "Bins", "due": f"{day}T20:00", "repeat": "every week", "list": "Home"}
        bins = daemon.call("planner.add", bins | {"escalate_max": 7})
        daemon.call("planner.add", {"kind": "event", "title": "Dentist", "at": f"{day}T10:00"})
        laptop = Laptop(tmp_path, *home.json("calendar", "password", "laptop"))
        laptop.run("vdirsyncer", "discover", input="y\n" * 9)
        laptop.run("vdirsyncer", "sync")

        laptop.run("todo", "done", str(laptop.todos()["Bins"]["id"]))
        laptop.run("todo", "new", "--list", "home", "--due", str(day), "--priority", "high", "Tax")
        laptop.run(
            "khal", "new", "--alarms", "30m", "--repeat", "weekly", str(day), "14:00", "Yoga"
        )
        laptop.run("vdirsyncer", "sync")

        assert [one["id"] for one in items(state="done")] == [bins["id"]]
        found = {one["title"]: one for one in items()}
        assert len(items()) == 4
        assert (found["Bins"]["due"], found["Bins"]["escalate_max"]) == (str(day + timedelta(7)), 7)
        assert (found["Tax"]["list"], found["Tax"]["priority"]) == ("Home", 3)
        assert (found["Yoga"]["wall"], found["Yoga"]["alerts"]) == ("14:00", [30])

        daemon.call("planner.update", {"item": found["Tax"]["id"], "title": "Tax return"})
        daemon.call("planner.update", {"item": found["Yoga"]["id"], "wall": "15:00"})
        laptop.run("vdirsyncer", "sync")
    assert sorted(laptop.todos()) == ["Bins", "Tax return"]
    assert len(list((tmp_path / "calendars/home").glob("*.ics"))) == 3
    agenda = laptop.run("khal", "list", "-f", "{start-time} {title}", "-df", "", str(day), "8d")
    assert agenda.splitlines() == ["10:00 Dentist", "15:00 Yoga", "15:00 Yoga"]
