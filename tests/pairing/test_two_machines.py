"""Pairing between real processes, on the real clock."""

from urllib.parse import urlsplit

from tests.surfaces.processes import Home, objects


def test_watch_misses_no_ring_while_the_box_restarts(tmp_path):
    box = Home(tmp_path / "box", '[planner]\ntimezone = "Asia/Tokyo"\n')
    laptop = Home(tmp_path / "laptop")
    with box.serve() as daemon:
        token = daemon.call("tokens.create", {"caller": "cli"})["token"]
        assert objects(laptop.invoke("pair", daemon.url, token).stdout)[0]["paired"]
        assert objects(laptop.invoke("parse", "alarm 7am").stdout)[0]["tz"] == "Asia/Tokyo"
        assert "is the box's" in laptop.invoke("status", terminal=True).stdout
        # The token goes straight to a plain address. Heeding this proxy would be an error.
        laptop.env |= {"http_proxy": "unusable://", "no_proxy": "", "NO_PROXY": ""}
        with laptop.start("watch") as watch:
            watch.wait_for("Watching")
            laptop.invoke("add", "timer 1 second", "--title", "first")
            watch.wait_for("first")
            daemon.stop()
            failed = laptop.invoke("add", "timer 1 second")
            assert failed.returncode == 1 and "box_unreachable" in failed.stderr
            assert "07:00" in laptop.invoke("parse", "alarm 7am", terminal=True).stdout
            box.invoke("add", "timer 1 second", "--title", "second")
            with box.serve(port=urlsplit(daemon.url).port):
                watch.wait_for("second")
                [first, _] = objects(laptop.invoke("ringing").stdout)
                laptop.invoke("done", first["item"])
                watch.wait_for("planner.acked")
    seen = [(line["type"], line.get("title")) for line in objects(watch.stdout)]
    assert seen == [
        ("planner.fired", "first"),
        ("planner.fired", "second"),
        ("planner.acked", None),
    ]
    assert objects(laptop.invoke("pair", "--remove").stdout) == [{"paired": False}]
    assert laptop.invoke("list").stdout == ""
