"""The commands of the household and service pages, run as printed, and a member's own commands."""

import re
import shlex
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest

from tests.surfaces.processes import Home, objects

DOCS = Path(__file__).parents[2] / "docs"


class Accepting(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def peer():
    """Stands where the pages have a host on the internet."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Accepting) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def out(home, *words):
    done = home.invoke(*words)
    assert done.returncode == 0, (words, done.stderr)
    return objects(done.stdout)


def run_page(home, page, peer):
    """What each command printed, by its first two words."""
    text = (DOCS / page).read_text("utf-8").replace("\\\n", "")
    text = text.replace("notify setup", f"notify setup --server {peer}")
    text = text.replace("https://example.org", peer).replace("smtp.example.org", "127.0.0.1")
    commands = map(shlex.split, re.findall(r"^\$ planner (.*)", text, re.MULTILINE))
    return {" ".join(words[:3]): out(home, *words) for words in commands}


def test_the_household_page(tmp_path, peer):
    home = Home(tmp_path / "home")
    with home.serve():
        said = run_page(home, "household.md", peer)
    (pills,), (dinner,) = said["add remind dad"], said["add remind everyone"]
    assert (pills["to"], pills["escalate_to"]) == (["dad"], ["owner"])
    assert (pills["wall"], pills["tz"], pills["title"]) == (
        "08:00", "America/New_York", "take his pills",
    )  # fmt: skip
    assert (dinner["title"], dinner["to"]) == ("dinner", ["owner", "dad", "ann"])
    assert "ann" in dinner["warning"]
    assert said["todo put the"][0]["assignee"] == "person:ann"
    assert "#sign-in=" in said["token --person ann"][0]["url"]
    assert said["people remove ann"][0]["items"] == 3


def test_the_service_page(tmp_path, peer):
    said = run_page(Home(tmp_path / "home"), "service.md", peer)
    (visit,) = said["add --kind reminder"]
    assert (visit["to"], visit["wall"], visit["tz"]) == (["Ann"], "10:00", "Europe/Lisbon")
    assert "warning" not in visit
    assert said["people edit Ann"][0]["email"] == "ann.lee@example.org"


def test_a_members_link_signs_in_that_member_and_no_one_else(tmp_path):
    home = Home(tmp_path / "home")
    out(home, "people", "add", "Ann")
    with home.serve() as daemon:
        (offer,) = out(home, "token", "--person", "ann")
        traded = {"code": offer["code"]}
        httpx.post(f"{daemon.url}/deck/sign-in", json=traded, trust_env=False).raise_for_status()
        assert [token["caller"] for token in out(home, "token", "list")] == ["person:Ann"]
        assert home.invoke("token", "--person", "zed").returncode == 1


def test_the_remind_command_takes_a_name(tmp_path):
    home = Home(tmp_path / "home")
    out(home, "people", "add", "ann")
    (hers,), (own,) = (
        out(home, "remind", f"{words} at 5pm") for words in ("ann to run", "call ann")
    )
    assert (hers["title"], hers["to"], own["title"], own["to"]) == (
        "run",
        ["ann"],
        "call ann",
        None,
    )


def test_a_member_uses_the_command_line_and_an_export_carries_the_household(tmp_path, monkeypatch):
    box, laptop, other = (Home(tmp_path / name) for name in ("box", "laptop", "other"))
    out(box, "people", "add", "ann")
    out(box, "todo", "milk", "--list", "shopping")
    out(box, "note", "the owner's own")
    out(box, "lists", "share", "shopping", "ann")
    (made,) = out(box, "token", "create", "person:ann")
    with box.serve() as daemon:
        with monkeypatch.context() as environment:
            environment.setenv("PLANNER_URL", daemon.url)
            environment.setenv("PLANNER_TOKEN", made["token"])
            out(laptop, "todo", "see the doctor tomorrow 9am")
            assert out(laptop, "status")[0]["problems"] == []
            out(laptop, "settings", "timezone", "Asia/Tokyo", "escalate_max", "1")
        out(laptop, "pair", daemon.url, made["token"])
        assert [item["title"] for item in out(laptop, "list")] == ["see the doctor", "milk"]
    assert "doctor" not in box.invoke("export").stdout
    (tmp_path / "all.json").write_text(box.invoke("export", "--json").stdout)
    out(other, "import", tmp_path / "all.json")
    assert out(other, "export", "--json") == out(box, "export", "--json")
    assert out(other, "people")[0]["timezone"] == "Asia/Tokyo"
    assert [item["title"] for item in out(other, "list")] == ["milk", "the owner's own"]
    assert len(out(other, "list", "--everyone")) == 3
