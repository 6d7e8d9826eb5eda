import asyncio
import json
import os
import socket
import stat
from contextlib import asynccontextmanager
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import httpx
import pytest
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from tests.kernel.bare import until
from tests.story import refused

STREAM, ECHO = "/v1/events/stream", "/v1/tools/library.echo"


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@asynccontextmanager
async def served(space, **options):
    async with space.kernel.serve(**options):
        daemon = json.loads((space.home / "daemon.json").read_text())
        async with httpx.AsyncClient(
            base_url=daemon["url"],
            headers=bearer(daemon["token"]),
            timeout=30,
            trust_env=False,
            verify=False,  # Plain HTTP: loading the certificates would only cost time.
        ) as client:
            yield client


@pytest.fixture
async def web(space):
    async with served(space) as client:
        yield client


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


async def heard(response, count):
    events = []
    async for line in response.aiter_lines():
        if line.startswith("data: "):
            events.append(json.loads(line[6:]))
        if len(events) == count:
            break
    return events


async def say(space, count, words=""):
    transaction = space.own.transaction()
    for _ in range(count):
        transaction.emit("library.said", {"words": words})
    await space.own.gateway.save(transaction)


async def test_daemon_json_is_private_and_lasts_as_long_as_the_server(space):
    path = space.home / "daemon.json"
    async with served(space) as web:
        daemon = json.loads(path.read_text())
        assert (list(daemon), daemon["pid"]) == (["url", "token", "pid"], os.getpid())
        assert (web.base_url.host, stat.S_IMODE(path.stat().st_mode)) == ("127.0.0.1", 0o600)
        with refused("unavailable", "--port"):
            async with space.kernel.serve(port=web.base_url.port):
                pass
    assert not path.exists()
    async with served(space) as web:
        assert (await web.post(ECHO, headers=bearer(daemon["token"]))).status_code == 401


async def test_a_call_gives_data_or_an_error_with_a_fitting_status(web):
    assert (await web.post(ECHO, json={"words": "é"})).json() == {"data": {"words": "é"}}
    for body in (b"", b"\xef\xbb\xbf{}\r\n"):
        assert (await web.post(ECHO, content=body)).json() == {"data": {"words": ""}}
    statuses = {"bad_input": 400, "denied": 403, "not_found": 404, "version_conflict": 409}
    for code, status in (statuses | {"busy": 429, "unavailable": 503}).items():
        assert refusal(await web.post(ECHO, json={"refuse": code})) == (status, code)
    assert refusal(await web.post("/v1/tools/none")) == (404, "not_found")
    assert refusal(await web.get(ECHO)) == (404, "not_found")


async def test_bad_json_is_bad_input(web):
    for body in (b"{", b"[]", b"7", b"\xff", b'{"words": NaN}', b'"\\ud800"', b"[" * 100_000):
        assert refusal(await web.post(ECHO, content=body)) == (400, "bad_input")


async def test_a_body_over_1_mb_is_refused_however_it_is_sent(web):
    async def chunks():
        for _ in range(11):
            yield b" " * 100_000

    def send_and_close():
        request = Request(f"{web.base_url}{ECHO}", b" " * 8_000_000, dict(web.headers))
        with pytest.raises(HTTPError) as caught:
            build_opener(ProxyHandler({})).open(request)
        return caught.value.code

    assert (await web.post(ECHO, content=b" " * 1_000_000)).status_code == 200
    assert refusal(await web.post(ECHO, content=b" " * 1_000_001)) == (413, "bad_input")
    assert refusal(await web.post(ECHO, content=chunks())) == (413, "bad_input")
    assert await asyncio.to_thread(send_and_close) == 413


async def test_every_v1_route_needs_a_token(space, web):
    token = web.headers.pop("Authorization").split()[1]
    routes = [("GET", path) for path in ("/v1/tools", STREAM, "/v1/link/events", "/v1/none")]
    for method, path in [*routes, ("POST", ECHO), ("DELETE", ECHO)]:
        for headers in ({}, bearer("wrong"), {"Authorization": f"Basic {token}"}):
            response = await web.request(method, path, headers=headers, params={"token": token})
            assert refusal(response) == (401, "denied")
    assert (space.own.calls, (await web.get("/healthz")).json()) == ([], {"ok": True})


async def test_the_token_alone_says_who_calls_and_survives_a_restart(space):
    agent = bearer((await space.call("tokens.create", caller="mcp"))["token"])
    async with served(await space.open()) as web:
        web.headers.update(agent | {"X-Caller": "cli"})
        (tool,) = (await web.get("/v1/tools")).json()["tools"]
        assert (tool["name"], tool["description"]) == ("library.open", "Say some words back.")
        assert "words" in tool["input_schema"]["properties"]
        assert refusal(await web.post(ECHO, params={"caller": "cli"})) == (403, "denied")
        assert refusal(await web.get(STREAM)) == (403, "denied")


async def test_revoking_a_token_ends_its_stream(space, web):
    made = await space.call("tokens.create", caller="deck")
    web.headers.update(bearer(made["token"]))
    async with web.stream("GET", STREAM, params={"type": "book.*"}) as stream:
        await space.call("tokens.revoke", id=made["id"])
        await space.book()
        assert await heard(stream, 1) == []
    assert (await web.post(ECHO)).status_code == 401


async def test_a_foreign_host_or_origin_is_refused(space):
    async with served(space, url="https://planner.example.org/") as web:
        for headers, status in [
            ({"Host": "other.example"}, 403),
            ({"Host": "localhost.other.example"}, 403),
            ({"Host": "["}, 403),
            ({"Origin": "https://other.example"}, 403),
            ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Origin": "null"}, 403),
            ({"Origin": str(web.base_url)}, 200),
            ({"Host": f"localhost:{web.base_url.port}"}, 200),
            ({"Host": "planner.example.org", "Origin": "https://planner.example.org"}, 200),
        ]:
            assert (await web.post(ECHO, headers=headers)).status_code == status, headers
    assert len(space.own.calls) == 3
    assert (await space.open()).own.context.url == "https://planner.example.org"


async def test_a_module_adds_routes_behind_the_same_guard(space):
    space.own.context.add_routes(lambda: [Route("/shelf", lambda _: PlainTextResponse("full"))])
    async with served(space) as web:
        assert (await web.get("/shelf")).text == "full"
        assert (await web.get("/shelf", headers={"Host": "other.example"})).status_code == 403


async def test_health_follows_the_disk_with_no_write_to_help_it(space, web):
    await space.book()
    with space.full_disk():
        with refused("unavailable"):
            await space.book()
        during = await web.get("/healthz")
    assert (during.status_code, during.json()) == (503, {"ok": False})
    assert (await web.get("/healthz")).status_code == 200
    assert len(await space.events()) == 1


async def test_health_follows_a_stalled_module(space, web):
    problems = [None, "Stalled."]
    space.own.context.add_health(problems.pop)
    assert [(await web.get("/healthz")).status_code for _ in range(2)] == [503, 200]


@pytest.mark.parametrize("path", [STREAM, "/v1/link/events"])
async def test_a_stream_starts_now_unless_given_a_cursor(space, web, path):
    await say(space, 2)
    async with web.stream("GET", path) as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        await space.book()
        assert await heard(stream, 1) == await space.events("book.*")
    async with web.stream("GET", path, params={"after": 0}, headers={"Last-Event-ID": "1"}) as s:
        assert [event["id"] for event in await heard(s, 2)] == [2, 3]
    assert refusal(await web.get(path, params={"after": "x"})) == (400, "bad_input")


async def test_a_stream_resumed_amid_writes_and_after_a_restart_loses_none(space):
    async def write():
        for _ in range(20):
            await say(space, 30)

    ids = [0]
    for _ in range(2):
        async with served(await space.open()) as web, asyncio.TaskGroup() as writes:
            writes.create_task(write())
            for _ in range(5):
                async with web.stream("GET", STREAM, params={"after": ids[-1]}) as stream:
                    ids += [event["id"] for event in await heard(stream, 100)]
    assert ids == list(range(1001))


async def test_a_client_that_stops_reading_is_dropped_and_harms_no_other(
    space, web, monkeypatch, caplog
):
    loop, token = asyncio.get_running_loop(), web.headers["Authorization"]
    async with web.stream("GET", STREAM, params={"type": "book.*"}) as healthy:
        monkeypatch.setattr("kernel_stub.http.stream.SEND_S", 0.1)
        with socket.socket() as deaf:
            deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            deaf.setblocking(False)
            await loop.sock_connect(deaf, ("127.0.0.1", web.base_url.port))
            ask = f"GET {STREAM}?after=0 HTTP/1.1\r\nHost: localhost\r\nAuthorization: {token}"
            await loop.sock_sendall(deaf, f"{ask}\r\n\r\n".encode())
            await say(space, 600, "x" * 16_000)
            await until(lambda: "stopped reading" in caplog.text)
            await space.book()
            assert [event["id"] for event in await heard(healthy, 1)] == [601]
            received = 0
            while chunk := await loop.sock_recv(deaf, 2**20):
                received += len(chunk)
    assert received < 500 * 16_000, "What was still unsent is let go with the connection."
    assert [record.levelname for record in caplog.records] == ["WARNING"]
