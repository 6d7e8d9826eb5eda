"""The cron verbs and `planner notify`, as people run them, and what a kill leaves behind."""

import asyncio
import shlex
import signal
import subprocess
import sys
import time

import pytest

from kernel_stub import FakeClock, Kernel
from tests.notify.peers import STALL, Hook, Ntfy
from tests.surfaces.processes import Home, objects, until


class Cron(Home):
    def out(self, line, status=0):
        done = self.invoke(*shlex.split(line))
        assert done.returncode == status, done.stderr
        return objects(done.stdout)

    def words(self, line):
        return self.invoke(*shlex.split(line), terminal=True).stdout

    def verdicts(self, line="deliver", status=0):
        return [result["verdict"] for result in self.out(line, status) if "verdict" in result]

    def hook(self, peer):
        self.out(f"notify channels set hook type=webhook url={peer.url}")
        self.out("notify settings enabled=yes backoff_base_ms=1 backoff_max_ms=1")
        return peer

    def due(self, *titles, rang=False, **fields):
        """Reminders that fell due six minutes ago."""

        async def add():
            clock = FakeClock(int(time.time()) * 1000 - 420_000)
            config = {"kernel": {"passive": not rang}}
            async with Kernel.open(self.path, clock=clock, config=config) as kernel:
                given = {"kind": "reminder", "at": clock.now() + 60_000} | fields
                items = [await kernel.call("planner.add", given | {"title": t}) for t in titles]
                await clock.advance(60_000)
            return items

        return asyncio.run(add())


@pytest.fixture
def home(tmp_path):
    return Cron(tmp_path / "home")


def test_due_rings_and_lists_and_leaves_the_sending_to_deliver(home, peer):
    hook = home.hook(peer())
    pills, _ = home.due("pills", "tea")
    assert (len(home.out("due")), hook.requests) == (2, [])
    home.out(f"ack {pills['id']}")
    assert [ring["title"] for ring in home.out("due")] == ["tea"]
    assert (home.verdicts(), home.verdicts(), hook.titles) == (["ok"], [], [["tea"]])


def test_due_leaves_out_what_quiet_hours_hold(home):
    home.due("pills", rang=True)
    start, end = (time.strftime("%H:%M", time.gmtime(time.time() + s)) for s in (-120, 3600))
    home.out(f"settings timezone=UTC quiet={start}-{end}")
    assert home.out("due") == []


def test_escalate_prints_only_what_its_own_pass_moved_up(home):
    home.due("pills", rang=True, escalate_to=["on-call"])
    home.due("tea")
    assert [(r["title"], r["ring"], r["role"]) for r in home.out("escalate")] == [
        ("pills", 2, "on-call")
    ]
    assert home.out("escalate") == []


def test_a_failure_is_the_exit_status_and_can_be_redriven(home, peer):
    hook, [item] = home.hook(peer(503, 503)), home.due("pills")
    assert home.verdicts("deliver --max-attempts 2") == ["retry"]
    assert home.verdicts("deliver --max-attempts 2", status=1) == ["failed"]
    assert "HTTP 503" in home.words("notify deliveries --state FAILED")
    [failed] = home.out("notify deliveries --state failed")
    home.out(f"redrive {failed['id']}", status=2)
    home.out(f"redrive {failed['id'][:4]} --note 'it is back'")
    assert (home.verdicts(), len(hook.ids), len(set(hook.ids))) == (["ok"], 3, 1)
    assert home.out(f"audit {item['id'][:4]}")[-1]["event"] == "delivered"
    assert "it is back (by cli)" in home.words(f"audit {failed['id'][:4]}")


def test_a_given_channel_gets_each_ring_once_with_delivery_off(home):
    home.due("pills")
    message, result = home.out("deliver --channel stdout")
    assert (message["rings"][0]["title"], result["verdict"]) == ("pills", "ok")
    assert home.out("deliver --channel stdout") == []
    assert home.verdicts("deliver --channel log") == ["ok"]
    assert len(objects((home.path / "rings.log").read_text())) == 1
    home.out("deliver --channel exec", status=2)
    [failed] = home.out("deliver --channel exec --exec-cmd false", status=1)
    home.out(f"redrive {failed['delivery']} --note mended")
    assert home.verdicts("deliver --channel exec --exec-cmd true") == ["ok"]
    assert "Delivery is off" in home.words("deliver")


def test_one_bad_home_does_not_stop_the_others(home, tmp_path, peer):
    hook, bad = home.hook(peer()), Cron(tmp_path / "bad")
    home.due("pills")
    (bad.path / "space.db").write_text("not a store" * 100)
    typo = tmp_path / "typo"
    done = home.invoke("deliver", "--home", bad.path, "--home", typo, "--home", home.path)
    assert (done.returncode, str(bad.path) in done.stderr, hook.titles) == (1, True, [["pills"]])
    assert f"{typo}: There is no such folder" in done.stderr and not typo.exists()
    assert objects(done.stdout)[0]["home"] == str(home.path)


@pytest.mark.parametrize("verb", ["deliver", "due", "escalate"])
def test_a_mistyped_home_fails_and_is_not_made(home, tmp_path, verb):
    done = home.invoke(verb, "--home", tmp_path / "typo")
    assert (done.returncode, "no such folder" in done.stderr) == (1, True)
    assert not (tmp_path / "typo").exists()


def test_a_home_that_hangs_does_not_hold_up_the_next(home, tmp_path, peer, monkeypatch):
    class Next(Hook):
        def answer(self, request):
            hanging.go.set()
            return 200

    monkeypatch.setattr("vyre_planner.surfaces.cli.commands.cron._PATIENCE_S", 0.2)
    other, hanging = Cron(tmp_path / "other"), home.hook(peer(STALL))
    other.hook(peer(kind=Next))
    home.due("pills")
    other.due("tea")
    assert home.verdicts(f"deliver --home {home.path} --home {other.path}") == ["ok", "ok"]


def test_overlapping_runs_send_nothing_twice(home, peer):
    hook = home.hook(peer())
    home.due("pills", "tea")
    runs = [
        subprocess.Popen([*home.command, "deliver"], env=home.env, stdout=subprocess.PIPE)
        for _ in range(3)
    ]
    printed = [line for run in runs for line in objects(run.communicate()[0])]
    assert ([run.returncode for run in runs], len(printed), len(hook.rings)) == ([0, 0, 0], 2, 2)


def test_with_a_daemon_the_verbs_go_through_it(home, peer):
    hook = home.hook(peer())
    home.due("pills")
    with home.serve() as daemon:
        assert (home.verdicts(), home.out("escalate"), len(home.out("due"))) == (["ok"], [], 1)
        assert home.out("deliver --channel stdout")[0]["rings"][0]["link"].startswith(daemon.url)
    assert len(hook.requests) == 1


def test_a_kill_between_the_send_and_the_mark_ends_in_a_resend_under_the_same_id(home, peer):
    hook = home.hook(peer(STALL))
    home.due("pills")
    with home.start("deliver") as running:
        until(lambda: hook.requests)
        running.stop(signal.SIGKILL)
    assert (home.verdicts("deliver --max-attempts 1"), hook.ids[1:]) == (["ok"], hook.ids[:1])


DYING = """
import asyncio, os, sys, time
from kernel_stub import FakeClock, Kernel
from vyre_planner.host import hookimpl

class Killer:
    @hookimpl
    def vyre_manifest(self):
        return {"name": "killer"}

    @hookimpl
    def vyre_start(self, context):
        context.gateway.watch([sys.argv[2]], lambda _: os.kill(os.getpid(), 9))

async def main():
    config, clock = {"notify": {"automatic": False}}, FakeClock(int(time.time() - 2) * 1000)
    async with Kernel.open(sys.argv[1], clock=clock, config=config, modules=[Killer()]) as kernel:
        await kernel.call("planner.add", {"kind": "timer", "title": "pills", "in_ms": 1000})
        await clock.advance(1000)
        await kernel.call("notify.run")

asyncio.run(main())
"""


@pytest.mark.parametrize("after", ["planner.fired", "notify.attempt", "notify.delivered"])
def test_a_kill_right_after_any_commit_loses_and_repeats_nothing(home, peer, after):
    hook = home.hook(peer())
    assert subprocess.run([sys.executable, "-c", DYING, home.path, after]).returncode == -9
    assert len(hook.requests) == (after == "notify.delivered")
    home.out("deliver")
    attempts = [row["detail"].split()[-1] for row in home.out("audit") if row["event"] == "attempt"]
    assert (hook.titles, set(attempts)) == ([["pills"]], set(hook.ids))


def test_setup_makes_a_topic_sends_a_test_and_keeps_the_topic_next_time(home, peer):
    ntfy = peer(kind=Ntfy)
    [made] = home.out(f"notify setup --server {ntfy.url}/")
    words = home.words(f"notify setup --server {ntfy.url} --label")
    topic = made["url"].rpartition("/")[2]
    assert (made["url"] in words, "█" in words, len(topic) > 24) == (True, True, True)
    home.due("pills")
    assert (home.verdicts(), [m["topic"] for m in ntfy.messages]) == (["ok"], [topic] * 3)
    assert ntfy.messages[2]["message"].startswith("pills")


def test_setting_up_only_anothers_phone_is_not_silent_and_leaves_room_for_ones_own(home, ntfy):
    server = ntfy()
    [anns] = home.out(f"notify setup --server {server.url} --person ann")
    assert "owner has no enabled channel" in home.words("status")
    home.due("pills")
    assert (home.verdicts(status=1), home.out("status")[0]["ok"]) == (["failed"], False)
    words = home.words(f"notify setup --server {server.url}")
    for setting in ("Instant delivery", "Keep alerting for highest priority", "upstream-base-url"):
        assert setting in words
    mine, hers = home.out("notify channels")
    assert (mine["person"], hers["person"], hers["url"]) == ("owner", "ann", anns["url"])
    assert anns["subscribe"] == f"{anns['url'].replace('http', 'ntfy')}?secure=false"
    assert [len(server.messages(c["url"].rpartition("/")[2])) for c in (mine, hers)] == [1, 1]


def test_a_member_sets_up_their_phone_and_reads_their_audit(home, tmp_path, ntfy, monkeypatch):
    server, laptop = ntfy(), Cron(tmp_path / "laptop")
    home.out(f"notify setup --server {server.url}")
    home.out("people add ann")
    [made], [item] = home.out("token create person:ann"), home.due("pills", to=["ann"])
    with home.serve() as daemon:
        laptop.env |= {"PLANNER_URL": daemon.url, "PLANNER_TOKEN": made["token"]}
        for name in ("PLANNER_URL", "PLANNER_TOKEN"):
            monkeypatch.setenv(name, laptop.env[name])
        [hers] = laptop.out("notify setup")
        assert hers["url"].startswith(f"{server.url}/planner-") and hers["test"]["ok"]
        assert [c["url"] for c in laptop.out("notify channels")] == [hers["url"]]
        assert laptop.out("notify setup --label")[0]["url"] == hers["url"]
        assert "ann has no enabled channel" in laptop.words(f"audit {item['id'][:4]}")


def test_wording_headers_and_meta_are_typed_as_in_a_shell(home, peer):
    hook = home.hook(peer())
    headers = ["headers=X-Key: a:b", 'header={"X-Ward": "7"}']
    home.invoke("notify", "channels", "set", "hook", *headers, r"template={title}\nnow")
    home.out("notify channels set hook headers=s3cret", status=2)
    home.out("add note later --meta {id:17}", status=2)
    assert home.out("""add note later --meta '{"id": 17}'""")[0]["meta"] == {"id": 17}
    home.due("pills")
    home.out("deliver")
    [request] = hook.requests
    assert (request.headers["X-Key"], request.headers["X-Ward"]) == ("a:b", "7")
    assert request.json["text"] == "pills\nnow"


def test_setup_says_so_when_the_test_is_not_sent(home, peer):
    done = home.invoke("notify", "setup", "--server", peer(403).url)
    assert (done.returncode, "HTTP 403" in done.stderr) == (1, True)


def test_channels_roles_and_settings_take_what_people_type(home, peer):
    hook = peer()
    fields = ["Type=webhook", f"url={hook.url}", "secret=-", "person=nurse", "idempotent=YES"]
    shown = home.invoke(
        "notify", "channels", "set", "pager", *fields, input="s3cret\r\n", terminal=True
    )
    assert "idempotent" in shown.stdout and "secret=(hidden)" in shown.stdout
    assert home.verdicts("notify channels test Pager") == ["ok"]
    assert "webhook-signature" in hook.requests[0].headers
    assert home.out("notify roles on-call nurse, porter") == [
        {"role": "on-call", "people": ["nurse", "porter"]}
    ]
    assert "nobody" in home.words("notify roles ON-CALL --nobody")
    home.out("notify roles on-call", status=2)
    assert home.out("notify settings max-attempts 8")[0]["max_attempts"] == 8
    assert home.out("notify settings max_attempts=")[0]["max_attempts"] == 5
    home.out("notify settings budget=many", status=2)
    home.out("notify channels remove pager")
    assert home.out("notify") == []
