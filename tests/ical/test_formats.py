"""Other apps' exports, through the tool that the command line and the Deck both use."""

import base64
import csv
import io
import json
import os
import shutil
import subprocess
import zipfile

import pytest

from tests.story import DAY, MINUTE, refused

pytestmark = pytest.mark.usefixtures("worker_in_thread")

TODOIST = """\
TYPE,CONTENT,DESCRIPTION,PRIORITY,INDENT,DATE,DATE_LANG,TIMEZONE,DEADLINE
meta,view_style=list
task,File taxes @money,"Forms are in
the shed",1,1,2 Feb 2027 09:35,en,GMT -3:00,
note,"Last year's [[file {""file_name"":""a.pdf"",""file_url"":""https://example.org/a""}]]"
task,Find receipts,,4,2,,en,,9 Apr
,,,,,,,,
section,Garden
task,Water plants,,2,1,every! 3 days,en,Europe/Berlin,
task,Bins,,3,1,ev tue at 8pm,en,Europe/Berlin,
task,Rent,,4,1,every last day,en,,
task,Call Jörg,,4,1,jeden Tag,de,,
task,Sweep,,4,1,today,en,,
"""
TICKTICK = """\
"Date: 2027-01-03+0000"
"Status:
0 Normal"
Folder Name,List Name,Title,Kind,Tags,Content,Is Check list,Start Date,Due Date,Reminder,Repeat,\
Priority,Status,Created Time,Completed Time,Timezone,Is All Day,taskId,parentId
,Home,Socks,TEXT,,,N,,,,,1,2,2026-01-01T00:00:01+0000,2026-06-01T10:00:00+0000,,,2,1
,Home,Pack,CHECKLIST,"trip,bag","By the door
▫Boots
▪Map",Y,2027-01-02T23:00:00+0000,2027-01-05T23:00:00+0000,P0DT9H0M0S,,5,0,\
2026-01-01T00:00:00+0000,,Europe/Copenhagen,true,1,
Life,Health,Pills,TEXT,,,N,,2027-01-04T19:00:00+0000,PT0S;-PT30M,FREQ=DAILY;INTERVAL=1,3,0,\
2026-01-01T00:00:02+0000,2027-01-03T19:00:00+0000,Europe/Berlin,false,3,
,Home,Wifi,NOTE,,On the router,N,,,,,0,0,2026-01-01T00:00:03+0000,,,,4,
,Home,Sail,TEXT,,,N,,,,,0,-1,2026-01-01T00:00:04+0000,,,,5,
"""
TODO_TXT = """\
(A) 2026-12-01 Call Ann +family @phone due:2027-01-08 t:2027-01-03
x 2026-12-20 2026-12-01 Mail a@example.org about 2+2 pri:B
Water ferns rec:2w due:2027-01-05
Pay rent rec:+1m due:2027-01-31 https://example.org/pay
Book hall due:soon
"""


def takeout(*tasks, **more):
    task_list = {"title": "Mine", "items": tasks, **more}
    return json.dumps({"kind": "tasks#taskLists", "items": [task_list, {"title": "Empty"}]})


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


async def imported(planner, text, name=None, **options):
    data = base64.b64encode(text if isinstance(text, bytes) else text.encode()).decode()
    answer = await planner.call("ical.import.file", data=data, name=name, **options)
    while "upload" in answer:
        answer = await planner.call("ical.import.file", upload=answer["upload"])
    return answer


async def items_of(planner):
    return {item["title"]: item for item in await planner.call("planner.list", state="all")}


def picked(item, names):
    return [item[name] for name in names.split()]


async def test_todoist_keeps_lists_subtasks_notes_labels_dates_and_repeats(planner):
    answer = await imported(planner, TODOIST, "Home [2181147709].csv")
    assert picked(answer, "format added lists skipped") == ["todoist", 7, ["Home"], []]
    items = await items_of(planner)
    taxes = items["File taxes"]
    assert picked(taxes, "tags priority at") == [["money"], 3, planner.ms("2027-02-02 12:35Z")]
    assert taxes["body"] == "Forms are in\nthe shed\n\nLast year's [a.pdf](https://example.org/a)"
    assert picked(items["Find receipts"], "parent priority due") == [taxes["id"], 0, "2027-04-09"]
    assert picked(items["Water plants"], "due at tags") == ["2027-01-04", None, ["Garden"]]
    assert items["Water plants"]["repeat"]["from"] == "done"
    assert (planner.text(items["Bins"]["at"]), items["Rent"]["due"]) == ("Tue 20:00", "2027-01-31")
    assert picked(items["Call Jörg"], "due body") == [None, "Date: jeden Tag"]
    (warning,) = answer["warnings"]
    assert "Call Jörg" in warning["reason"] and "jeden Tag" in warning["reason"]


async def test_ticktick_keeps_checklists_whole_days_alerts_and_completion(planner):
    assert picked(await imported(planner, TICKTICK), "format added warnings") == ["ticktick", 7, []]
    items = await items_of(planner)
    pack = items["Pack"]
    assert picked(pack, "due at hidden_until alerts") == ["2027-01-06", None, "2027-01-03", [-540]]
    assert picked(pack, "body tags priority") == ["By the door", ["trip", "bag"], 3]
    subtasks = await planner.call("planner.list", parent=pack["id"], state="all")
    assert {one["title"]: one["state"] for one in subtasks} == {
        "Boots": "open",
        "Map": "done",
        "Socks": "done",
    }
    assert items["Socks"]["done_at"] == planner.ms("2026-06-01 10:00Z")
    assert (items["Wifi"]["kind"], items["Sail"]["state"]) == ("note", "cancelled")
    assert picked(items["Pills"], "state list project") == ["open", "Health", "Life"]
    assert await planner.upcoming(hours=24) == ["Mon 19:30", "Mon 20:00"]


async def test_google_tasks_keeps_each_eras_dates_and_repeats_only_one_round(planner):
    def round_on(day):
        scheduled = [{"start": "2020-01-01T00:00:00Z"}, {"current": True, "start": f"{day}T23:00Z"}]
        return {"id": day, "title": day, "scheduled_time": scheduled, "task_recurrence_id": "r"}

    text = takeout(
        {
            "id": "b",
            "title": "Sub",
            "parent": "a",
            "status": "completed",
            "completed": "2026-12-01",
        },
        {"id": "a", "title": "Old", "due": "2027-02-01T00:00:00.000Z", "starred": True},
        {"id": "a", "title": "Timed", "due": "2027-02-01T18:30:00Z", "notes": "a\nb"},
        {"id": "c", "title": "Gone", "deleted": True},
        *map(round_on, ("2027-01-02", "2027-01-04")),
        recurrences=[
            {"id": "r", "schedule": {"interval": {"daily": {}, "interval_multiplier": 2}}}
        ],
    )
    answer = await imported(planner, text)
    assert answer["added"] == 5 and '"Gone"' in answer["skipped"][0]["reason"]
    items = await items_of(planner)
    assert picked(items["Old"], "due at priority list") == ["2027-02-01", None, 3, "Mine"]
    assert picked(items["Timed"], "wall body") == ["19:30", "a\nb"]
    assert picked(items["Sub"], "parent state") == [items["Old"]["id"], "done"]
    assert picked(items["2027-01-02"], "due repeat") == ["2027-01-03", None]
    assert items["2027-01-04"]["repeat"]["interval"] == 2


async def test_todo_txt_keeps_priorities_tags_dates_and_both_kinds_of_repeat(planner):
    answer = await imported(planner, TODO_TXT, list="Inbox")
    assert picked(answer, "format added lists") == ["todo.txt", 5, ["Inbox"]]
    items = await items_of(planner)
    call, mail = items["Call Ann"], items["Mail a@example.org about 2+2"]
    assert picked(call, "priority tags") == [3, ["family", "phone"]]
    assert picked(call, "due hidden_until") == ["2027-01-08", "2027-01-03"]
    assert (mail["priority"], planner.text(mail["done_at"], "%F")) == (2, "2026-12-20")
    assert items["Book hall"]["body"] == "Due date: soon"
    for title in ("Water ferns", "Pay rent https://example.org/pay"):
        await planner.done(items[title])
    dues = [item["due"] for item in await planner.call("planner.list")]
    assert dues == ["2027-01-08", "2027-01-18", "2027-02-28", None]


@pytest.mark.skipif(not shutil.which("task"), reason="Needs Taskwarrior: apt install taskwarrior")
@pytest.mark.parametrize("as_array", [1, 0])
async def test_the_real_taskwarriors_export_has_one_todo_for_each_series(
    planner, tmp_path, as_array
):
    (tmp_path / "rc").write_text(f"confirmation=no\nverbose=nothing\njson.array={as_array}\n")
    env = {"TASKDATA": str(tmp_path / "tasks"), "TASKRC": str(tmp_path / "rc")}

    def task(words):
        command, variables = ["task", *words.split()], os.environ | env | {"TZ": "Europe/Berlin"}
        return subprocess.run(command, env=variables, capture_output=True, check=True).stdout

    for words in (
        "add call wait:2097-02-01 due:2097-02-03T08:00 priority:M +phone project:home.admin",
        "1 annotate ask for Ann",
        "add gone",
        "2 delete",
        "log filed",
        "add rent due:2097-01-31 recur:monthly",
        "add audit due:2097-01-15 recur:3m",
        "rc.recurrence.limit=3 list",
        "/audit/ +CHILD due.before:2097-02-01 done",
    ):
        task(words)
    answer = await imported(planner, task("export"))
    assert answer["format"] == "taskwarrior" and '"gone"' in answer["skipped"][0]["reason"]
    items = await planner.call("planner.list", state="all")
    assert [picked(item, "title state due") for item in items] == [
        ["audit", "done", "2097-01-15"],
        ["rent", "open", "2097-01-31"],
        ["call", "open", "2097-02-03"],
        ["audit", "open", "2097-04-15"],
        ["filed", "done", None],
    ]
    call = picked(items[2], "wall hidden_until priority tags list body")
    assert call == ["08:00", "2097-02-01", 2, ["phone"], "home.admin", "ask for Ann"]
    assert items[3]["repeat"]["interval"] == 3


@pytest.mark.parametrize("text", [TODOIST, TICKTICK, TODO_TXT, takeout({"title": "a"})])
async def test_a_dry_run_changes_nothing_and_a_second_import_adds_nothing(planner, text):
    log = await planner.log()
    tried = await imported(planner, text, "first", dry_run=True)
    assert await planner.log() == log
    assert await imported(planner, text, "first") | {"dry_run": True} == tried
    before = await items_of(planner)
    await planner.restart("Mon 06:01")
    await planner.clock.jump(3 * DAY)
    again = await imported(planner, text, "renamed")
    assert picked(again, "added changed unchanged") == [0, 0, len(before)]


async def test_nothing_in_the_past_rings(planner):
    await planner.call("planner.settings", todo_wall="05:00")
    late = TICKTICK.replace("2027-01-04T19", "2027-01-04T04").replace("2027-01-05T", "2026-12-05T")
    await imported(planner, late)
    await imported(
        planner, "2020-01-01 Late due:2027-01-04\n2020-01-01 Later due:2020-01-04 rec:+w"
    )
    await planner.restart()
    await planner.clock.advance(60 * MINUTE)
    assert await planner.rings() == []


async def test_a_later_export_adds_and_ticks_and_leaves_the_persons_edits(planner):
    await imported(planner, "(A) Call Ann\nSweep\n", "todo.txt")
    await planner.update((await items_of(planner))["Call Ann"], title="Call Ann back")
    answer = await imported(planner, "New\n(B) Call Ann\nx 2027-01-03 Sweep\n", "todo.txt")
    assert picked(answer, "added changed") == [1, 2]
    items = await items_of(planner)
    assert (items["Call Ann back"]["priority"], items["Sweep"]["state"]) == (2, "done")


async def test_a_later_export_reaches_the_open_round_of_a_todo_that_was_ticked_here(planner):
    line = "Water ferns rec:+1w due:2027-01-05 t:2027-01-04"
    await imported(planner, line, "todo.txt")
    await planner.done(*await planner.call("planner.list"))
    await imported(planner, f"(A) {line}", "todo.txt")
    rounds = [
        picked(one, "state priority") for one in await planner.call("planner.list", state="all")
    ]
    assert rounds == [["done", 0], ["open", 3]]


async def test_tasks_with_no_date_keep_the_files_order(planner):
    titles = [f"step {number}" for number in range(30)]
    await imported(planner, "\n".join(titles), format="todotxt")
    assert await planner.titles() == titles


@pytest.mark.parametrize("text", [TODOIST, TICKTICK])
@pytest.mark.parametrize("separator", [";", "\t"])
async def test_a_csv_that_a_spreadsheet_saved_again_reads_the_same(planner, text, separator):
    await imported(planner, text, "Home.csv")
    spellings = {"true": "TRUE", "false": "FALSE", "1": "1.0", "TYPE": "Type ", "Status": "STATUS"}
    rows = [["My tasks"], [], *csv.reader(io.StringIO(text)), [""] * 3]
    saved = io.StringIO()
    for row in rows:
        cells = [spellings.get(cell, cell) for cell in row]
        csv.writer(saved, delimiter=separator).writerow(cells + [""] * (25 - len(cells)))
    answer = await imported(planner, f"\ufeff{saved.getvalue()}", "Home.csv")
    assert picked(answer, "added changed unchanged") == [0, 0, 7]


async def test_a_backup_zip_gives_a_list_for_each_project(planner):
    milk = "TYPE,CONTENT\ntask,Milk\ntask,Milk\n"
    members = {"🦋 Shop [1].csv": milk, "Work [2].csv": milk, "a.png": "", "__MACOSX/._b.csv": "\0"}
    answer = await imported(planner, zipped(members))
    assert picked(answer, "added lists") == [4, ["🦋 Shop", "Work"]]
    assert [one["uid"] for one in answer["skipped"]] == ["a.png"]


BAD_FILES = {
    "Row 9 (line 10): PRIORITY": TODOIST.replace(",,3,1,", ",,urgent,1,"),
    "Row 13 (line 14) is cut off": TODOIST + 'task,"Unended',
    "more cells": TODOIST + "task,a,b,4,1,,,,,,extra",
    "Row 8 (line 11): Status": TICKTICK[:-45],
    "Row 2: the task has no uuid": '[{"uuid": "a", "description": "b"}, {"description": "c"}]',
    "items[0].items[1].title": takeout({"title": "a"}, {"title": ["b"]}),
    "line 1 column": takeout({"title": "a"})[:-9],
    "Line 12 is not UTF-8": TODOIST.encode("cp1252"),
    '"b.csv": Row 2': zipped({"a.csv": TODOIST, "b.csv": "TYPE,CONTENT\nchore,a"}),
    "cut off, damaged": zipped({"a.csv": TODOIST})[:-30],
    "no .csv": zipped({"xl/sheet1.xml": ""}),
    "give --format": "Just some words",
}


@pytest.mark.parametrize("cause", BAD_FILES)
async def test_a_bad_file_changes_nothing_and_its_error_names_the_place(planner, cause):
    with refused("bad_input", cause):
        await imported(planner, BAD_FILES[cause])
    assert await planner.titles(state="all") == []


async def test_a_zip_that_unpacks_past_the_limit_is_refused(planner):
    with refused("bad_input", "50 MB unpacked"):
        await imported(planner, zipped({"a.csv": TODOIST + "\n" * (51 << 20)}))


async def test_a_named_encoding_is_honoured(planner):
    await imported(planner, TODOIST.encode("utf-16"), encoding="utf-16")
    assert "Call Jörg" in await planner.titles()


async def test_a_file_comes_in_parts_from_one_caller_and_is_forgotten_if_left(planner):
    async def part(data, **fields):
        return await planner.call(
            "ical.import.file", data=base64.b64encode(data).decode(), **fields
        )

    first = await part(b"(A) Call J\xc3", more=True)
    with refused("not_found"):
        await part(b"\xb6rg", caller="deck", **first)
    assert (await part(b"\xb6rg", **first))["first_added"] == ["Call Jörg"]
    left = await part(b"(A) Sweep", more=True)
    await planner.clock.advance(10 * MINUTE)
    with refused("not_found", "again"):
        await part(b"", **left)
    with refused("denied"):
        await part(b"(A) Sweep", caller="mcp")


async def test_the_same_tool_takes_our_own_json_export(open_planner):
    planner, other = await open_planner(), await open_planner()
    await planner.add("note gloves are in bay 3")
    text = json.dumps(await planner.call("archive.export"))
    for dry_run, counts in ((True, [1, 0]), (False, [1, 0]), (False, [0, 1])):
        assert picked(await imported(other, text, dry_run=dry_run), "added unchanged") == counts
    assert await other.titles() == await planner.titles()


@pytest.mark.parametrize(
    "words", ["every week", "every other week", "every! month", "every 2 months", "every year"]
)
async def test_a_todoist_repeat_that_names_no_day_starts_today(planner, words):
    await imported(planner, f"TYPE,CONTENT,DATE\ntask,Mop,{words}\n", "Home.csv")
    assert (await items_of(planner))["Mop"]["due"] == "2027-01-04"


async def test_todoist_reads_a_zone_that_is_not_whole_hours(planner):
    text = "TYPE,CONTENT,DATE,TIMEZONE\ntask,Call,2 Feb 2027 09:30,GMT +5:30\n"
    assert (await imported(planner, text, "Home.csv"))["warnings"] == []
    assert (await items_of(planner))["Call"]["at"] == planner.ms("2027-02-02 04:00Z")


@pytest.mark.parametrize("mark", ["=", "'"])
async def test_ticktick_is_the_same_when_a_spreadsheet_has_rewritten_its_cells(planner, mark):
    header = "List Name,Title,Status,Created Time,Due Date,Reminder\n"
    await imported(planner, f"{header}Home,Pay,0,2026-02-27 14:59:52,2027-02-27 09:00:00,-PT60M")
    saved = f"{header}Home,Pay,0,2/27/2026 14:59,2/27/2027 9:00,{mark}-PT60M"
    assert picked(await imported(planner, saved), "added changed warnings") == [0, 0, []]
    assert (await items_of(planner))["Pay"]["alerts"] == [60]
