import socket
from urllib.parse import urlsplit

from tests.surfaces.cli.test_supervision import started_with
from tests.surfaces.processes import objects

NOISE = """
import logging, threading, warnings
from vyre_planner.surfaces.cli import supervision
async def noise(_):
    warnings.warn("old\\nways")
    thread = threading.Thread(target=lambda: 1 / 0)
    thread.start()
    thread.join()
    for number in range(100):
        logging.getLogger("noise").error("again %d", number)
supervision.feed_watchdog = noise"""


def test_all_of_standard_error_is_json_and_repeats_are_left_out(home):
    started_with(home, NOISE)
    (home.path / "config.toml").write_text("[kernel]\npassive = true\n")
    with home.serve("--log-format", "json") as daemon:
        with socket.create_connection(("127.0.0.1", urlsplit(daemon.url).port)) as client:
            client.sendall(b"not HTTP\r\n\r\n")
            daemon.wait_for("Invalid HTTP request")
        daemon.wait_for("Nothing will ring")
    lines = objects(daemon.stderr)
    assert all({"time", "level", "logger", "message"} <= line.keys() for line in lines)
    loggers = [line["logger"] for line in lines]
    assert {"uvicorn.error", "py.warnings"} <= set(loggers) and loggers.count("noise") == 5
    [traceback] = [line["traceback"] for line in lines if "traceback" in line]
    assert traceback.startswith("Traceback") and "ZeroDivisionError" in traceback


def test_a_refusal_to_start_is_json_too(home):
    (home.path / "config.toml").write_text("[kernel]\npasive = true\n")
    done = home.run("serve", "--log-format", "json")
    [line] = objects(done.stderr)
    assert (done.returncode, line["level"]) == (1, "error") and "'passive'" in line["message"]


async def test_a_failed_delivery_is_logged_with_no_address_name_or_title(ward, peer, caplog):
    hook = peer(503, 400)
    hook.body, hook.url = b"cannot show insulin to ann@example.org", f"{hook.url}/s3cret"
    await ward.channel("anns-phone", hook)
    await ward.ring("insulin")
    await ward.next_try()
    id = (await ward.delivery())["id"]
    retry, failure = caplog.records
    assert (retry.levelname, failure.levelname) == ("WARNING", "ERROR")
    assert f"{id} failed (webhook, transient: HTTP 503)" in retry.getMessage()
    assert f"{id} failed (webhook, permanent: HTTP 400)" in failure.getMessage()
    assert not [word for word in ("insulin", "ann@", "anns", "s3cret") if word in caplog.text]


async def test_a_ring_that_reaches_no_one_is_logged(ward, caplog):
    await ward.call("people.add", name="Bridget")
    await ward.ring("insulin", to=["Bridget"])
    assert await ward.states() == ["failed"]
    assert "failed (no channel)" in caplog.text and "Bridget" not in caplog.text
