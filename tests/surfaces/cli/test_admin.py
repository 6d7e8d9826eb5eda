"""Settings, status, backups, units, tokens and the Gate."""

import asyncio
import plistlib

import pytest

from kernel_stub import Kernel


def test_settings_are_typed_in_any_of_three_ways(home):
    found = home.one("settings", "timezone", "asia/tokyo", "escalate_max=1", "--event-lead", "1h")
    assert (found["timezone"], found["escalate_max"], found["event_lead"]) == ("Asia/Tokyo", 1, 60)
    assert "22:00-07:00" in home.words("settings", "quiet", "22:00-07:00")
    assert home.one("settings", "quiet", "none")["quiet"] is None


def test_a_bad_setting_changes_none(home):
    before = home.one("settings")
    assert "timezone" in home.refusal("settings", "escalate_max", 1, "timzone", "UTC")
    assert "soon" in home.refusal("settings", "event_lead", "soon")
    assert "value" in home.refusal("settings", "timezone", status=2)
    assert home.one("settings") == before


def test_status_says_what_rings_and_that_no_daemon_runs(home, ringing):
    ringing("stretch")
    home.out("timer", "1 hour", "--title", "bread")
    found = home.one("status")
    assert (found["ok"], found["daemon"], found["ringing"]) == (True, None, 1)
    seen = home.words("status")
    assert "not running" in seen and "bread" in seen and "planner notify setup" in seen


def test_status_reports_what_keeps_the_planner_from_working(home):
    (home.path / "config.toml").write_text("[kernel]\nenabled = false\n")
    found = home.one("status")
    assert not found["ok"] and "kernel is off" in " ".join(found["problems"])


def test_a_backup_is_a_store(home, tmp_path):
    home.out("note", "keep me")
    (tmp_path / "restored").mkdir()
    home.out("backup", tmp_path / "restored" / "space.db")
    assert home.titles("--home", tmp_path / "restored") == ["keep me"]
    assert "nowhere" in home.refusal("backup", tmp_path / "nowhere" / "copy.db")


def test_a_unit_keeps_an_awkward_home_as_one_word(home):
    flags = ["--home", '/srv/my "100%" $plans', "--port", 8000]
    unit = home.invoke("service", "systemd", *flags).stdout
    assert 'planner serve --home "/srv/my \\"100%%\\" $$plans" --port 8000\n' in unit
    agent = plistlib.loads(home.invoke("service", "launchd", *flags).stdout.encode())
    assert agent["ProgramArguments"][1:] == ["serve", *map(str, flags)]
    assert "control character" in home.refusal("service", "--url", "http://a\nUser=root")


def test_a_unit_takes_every_flag_of_serve(home):
    flags = "--all-spaces --advertise http://10.0.0.2:7707 --log-format json"
    assert f" {flags}\n" in home.invoke("service", "systemd", *flags.split()).stdout


def test_tokens_are_made_listed_and_revoked(home):
    made = home.one("token", "create", "mcp:agent:scout")
    listed = home.words("token", "list")
    assert "mcp:agent:scout" in listed and made["token"] not in listed
    home.out("token", "revoke", made["id"][:3])
    assert home.out("token", "list") == []
    assert "planner serve" in home.refusal("token")


@pytest.fixture
def held(home):
    from kernel_stub.tools.gate import hold

    async def ask():
        async with Kernel.open(home.path) as kernel:
            space = kernel._space
            input = {"text": "note: let through"}
            return await hold(space, "planner.add", input, space.caller("mcp"), "it is outward")

    return asyncio.run(ask())


@pytest.mark.parametrize(("verb", "titles"), [("approve", ["let through"]), ("reject", [])])
def test_the_gate_shows_an_act_and_settles_it_once(home, held, verb, titles):
    seen = home.words("gate")
    assert held[:4] in seen and "let through" in seen and "it is outward" in seen
    home.out("gate", verb, held[:4])
    assert "not_found" in home.refusal("gate", "approve", held[:4])
    assert home.titles() == titles
