import asyncio
import json
import os
import sys

import pytest

from tests.kernel.bare import until
from tests.story import refused

CALLS_BACK = """
import http.client, os, sys
door = http.client.HTTPConnection(os.environ["PLANNER_URL"].removeprefix("http://"))
for tool in ("library.open", "library.echo"):
    token = {"Authorization": "Bearer " + os.environ["PLANNER_TOKEN"]}
    door.request("POST", "/v1/tools/" + tool, "{}", token)
    answer = door.getresponse()
    answer.read()
    print(answer.status, end=" ")
print(os.environ["PLANNER_JOB_KEY"], os.environ["PLANNER_TOKEN"])
"""


async def run(closed, command, text="", caller="mcp", **jobs):
    space = await closed.open(jobs={"commands": {"mcp": command}, **jobs})
    return await space.call("agents.job", key="k1", text=text, caller=caller, by="module:library")


async def test_the_text_is_input_and_no_shell_reads_it(closed):
    text = "$(echo no); `echo` é"
    assert await run(closed, "cat", text) == {"ok": True, "result": text}
    assert await run(closed, "echo '$HOME' *") == {"ok": True, "result": "$HOME *"}


async def test_a_job_calls_back_with_its_callers_rights_and_no_more(closed):
    outcome = await run(closed, [sys.executable, "-Sc", CALLS_BACK])
    assert outcome == {"ok": True, "result": "200 403 k1 [token]"}
    assert [caller.name for caller in closed.own.calls] == ["mcp"]


@pytest.mark.parametrize(
    ("command", "ok", "result"),
    [
        ("sh -c 'echo said; echo warned >&2'", True, "said"),
        ("sh -c 'echo said; echo broke >&2; exit 3'", False, "Exit status 3. broke"),
        ("sh -c 'yes | tr -d \"\\n\" | head -c 200000'", True, "y" * 10_000),
        ("/no/such", False, "/no/such cannot be run: No such file or directory."),
    ],
    ids=["warning", "failure", "long", "absent"],
)
async def test_the_result_says_what_happened(closed, command, ok, result):
    outcome = await run(closed, command)
    assert (outcome["ok"], outcome["result"].partition(" Check")[0]) == (ok, result)


async def test_a_job_is_stopped_at_the_time_limit(closed):
    outcome = await run(closed, "sleep 600", timeout_s=0.05)
    assert (outcome["ok"], "time limit of 0.05 s" in outcome["result"]) == (False, True)


async def test_closing_the_space_ends_a_running_job(closed, tmp_path):
    pid = tmp_path / "pid"
    command = ["sh", "-c", 'echo $$ > "$0"; exec sleep 600', str(pid)]
    context = (await closed.open(jobs={"commands": {"person": command}})).own.context
    job = context.spawn(context.call("agents.job", {"key": "k", "text": "", "caller": "deck"}))
    await until(lambda: pid.exists() and pid.read_text())
    await closed.close()
    with pytest.raises(asyncio.CancelledError):
        await job
    with pytest.raises(ProcessLookupError):
        os.kill(json.loads(pid.read_text()), 0)


async def test_only_a_module_runs_a_job_and_only_with_its_callers_command(closed):
    outcome = await run(closed, "cat", caller="mcp:agent:kit")
    assert (outcome["ok"], "[jobs.commands]" in outcome["result"]) == (False, True)
    with refused("denied", "for modules"):
        await closed.call("agents.job", key="k", text="", caller="mcp")


async def test_a_job_is_told_its_item_thread_and_project(closed):
    names = ["PLANNER_JOB_ITEM", "PLANNER_JOB_THREAD", "PLANNER_JOB_PROJECT"]
    space = await closed.open(jobs={"commands": {"mcp": ["printenv", *names]}})
    job = {"key": "k1", "text": "", "caller": "mcp", "item": "k3f9", "project": "the roof"}
    outcome = await space.call("agents.job", **job, by="module:library")
    assert outcome == {"ok": True, "result": "k3f9\n\nthe roof"}
