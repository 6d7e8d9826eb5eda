"""What every verb shares: help, flags, errors, ids and safe output."""

import json
import shlex
import subprocess

import click
import platformdirs
import pytest

from tests.surfaces.processes import PLANNER, Home, objects
from vyre_planner.errors import PlannerError
from vyre_planner.surfaces.cli import ids, terminal
from vyre_planner.surfaces.cli.app import planner
from vyre_planner.surfaces.client.home import home_of

VERBS = """add alarm timer remind todo note event later list show edit done skip snooze dismiss
delete restore reopen agenda upcoming ringing watch parse settings status backup serve service token
gate calendar import export notify pair mcp due deliver escalate ack redrive audit call
completion people lists postpone migrate spaces"""
HOSTILE = "pay \x1b[2J\x1b]0;owned\x07 the\u202e bill \x9b1m"


def test_the_help_lists_every_verb(home):
    listed = {line.split()[0] for line in home.words("--help").splitlines() if line.strip()}
    assert set(VERBS.split()) <= listed
    assert set(planner.list_commands(None)) == set(VERBS.split())


@pytest.mark.parametrize("name", VERBS.split())
def test_a_verbs_examples_use_only_flags_that_it_has(name):
    context = click.Context(planner)
    examples = planner.get_command(context, name).examples
    assert examples
    for example in examples:
        ours = next(part for part in example.split(" | ") if "planner" in part)
        words = shlex.split(ours, comments=True)
        command = planner
        for word in words[words.index("planner") + 1 :]:
            inner = isinstance(command, click.Group) and command.get_command(context, word)
            command = inner or command
        known = {flag for one in command.params for flag in (*one.opts, *one.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known, example


def test_home_and_json_go_before_or_after_the_verb(home, tmp_path):
    other = tmp_path / "other"
    home.out("--home", other, "note", "elsewhere")
    assert home.titles() == []
    for words in (["--json", "list", "--home", other], [f"--home={other}", "list", "--json"]):
        assert [item["title"] for item in objects(home.words(*words))] == ["elsewhere"]
    assert "one --home" in home.refusal("--home", other, "list", "--home", home.path, status=2)
    assert "empty" in home.refusal("list", "--home", "", status=2)


def test_the_home_is_the_flag_then_the_variable_then_the_data_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.setenv("PLANNER_HOME", "~/named")
    assert (home_of("~/given"), home_of()) == (tmp_path / "given", tmp_path / "named")
    monkeypatch.delenv("PLANNER_HOME")
    assert home_of() == platformdirs.user_data_path("vyre-planner", appauthor=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    assert home_of() == platformdirs.user_data_path("vyre-planner", appauthor=False)


def test_a_mistyped_verb_is_a_usage_error_that_names_the_nearest(home):
    assert "Did you mean 'snooze'?" in home.refusal("snoze", status=2)


def test_a_refusal_has_its_code_and_with_json_is_json(home):
    assert home.refusal("alarm", "7am", "--tz", "Mars/Olympus").startswith("planner: bad_input: ")
    failure = json.loads(home.refusal("--json", "show", "zzzz"))["error"]
    assert failure["code"] == "not_found" and "zzzz" in failure["message"]


def test_a_bad_config_is_named(home):
    (home.path / "config.toml").write_text("timezone = ")
    assert "config.toml" in home.refusal("list")


def test_a_damaged_store_is_refused_with_no_traceback_and_left_alone(home):
    (home.path / "space.db").write_bytes(b"not a store" * 500)
    done = home.run("list")
    assert done.returncode == 1 and "damaged" in done.stderr and "Traceback" not in done.stderr
    assert (home.path / "space.db").read_bytes() == b"not a store" * 500


def test_a_prefix_must_name_one_id():
    known = ["k3f9aaaaaaaa", "k3f9bbbbbbbb", "x7q2cccccccc"]
    assert ids.one_of(" X ", known, "item", "planner list") == "x7q2cccccccc"
    with pytest.raises(PlannerError, match="k3f9aaaaaaaa, k3f9bbbbbbbb") as refusal:
        ids.one_of("k3", known, "item", "planner list")
    assert refusal.value.code == "ambiguous"


def test_an_empty_id_names_nothing_even_with_one_item(home):
    home.out("note", "keep me")
    assert "empty" in home.refusal("delete", "")
    assert home.titles() == ["keep me"]


def test_users_text_never_commands_the_terminal(home):
    note = home.one("note", "--title", HOSTILE, "--body", f"{HOSTILE}\nsecond line")
    outputs = [home.words("list"), home.words("show", note["id"]), home.invoke("list").stdout]
    for output in outputs:
        assert "bill" in output and not set(output) & set("\x1b\x07\x9b\u202e")
    assert json.loads(outputs[2])["title"] == note["title"]


def test_columns_line_up_past_wide_letters():
    assert terminal.aligned([["", "会議", "x"], ["", "tea", "y"]]) == ["会議  x", "tea   y"]


def test_a_real_terminal_gets_colour_unless_it_asks_for_none(tmp_path):
    home = Home(tmp_path / "home")
    assert "\x1b[31mAlarm\x1b[0m" in home.terminal("alarm", "7am")
    home.env["NO_COLOR"] = "1"
    seen = home.terminal("list")
    assert "Alarm" in seen and "07:00" in seen and "\x1b" not in seen


def test_a_reader_that_leaves_early_causes_no_complaint(home):
    home.out("note", "unread")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*PLANNER, "list"], env=home.env, **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_the_shell_completes_verbs_and_ids(home, monkeypatch):
    note = home.one("note", "the door code")
    assert "_PLANNER_COMPLETE" in home.words("completion", "zsh")
    monkeypatch.setenv("_PLANNER_COMPLETE", "zsh_complete")
    for typed, wanted in (("sno", "snooze"), (f"show {note['id'][0]}", note["id"])):
        monkeypatch.setenv("COMP_WORDS", f"planner {typed}")
        monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
        assert wanted in home.invoke().stdout.split()
