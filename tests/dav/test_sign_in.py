import subprocess
import sys

from tests.dav.client import Client
from tests.story import MINUTE, refused


def guesser(served, username="owner", password="guess"):
    return Client(served.http, {"username": username, "password": password})


async def test_a_password_is_shown_once_and_ends_when_revoked(planner, served, phone):
    made = phone.password
    assert (made["url"], made["username"]) == (f"{served.url}/dav/", "owner")
    assert await phone.status("PROPFIND", "") == 207
    [listed] = (await planner.call("dav.password.list"))["passwords"]
    assert (listed["name"], listed["last_used"]) == ("phone", planner.clock.now())
    stored = await planner.call("records.list", type="dav_password")
    assert made["password"] not in str([listed, stored, await planner.log()])

    await served.restart()
    assert await phone.status("PROPFIND", "") == 207
    await planner.call("dav.password.revoke", id=made["id"])
    assert await phone.status("PROPFIND", "") == 401
    with refused("not_found", made["id"]):
        await planner.call("dav.password.revoke", id=made["id"])
    await served.restart()
    assert await phone.status("PROPFIND", "") == 401


async def test_a_password_opens_caldav_alone_and_a_token_does_not_open_it(planner, served, phone):
    assert await phone.status("POST", "/v1/tools/planner.list") == 401
    bearer = {"Authorization": f"Bearer {phone.password['password']}"}
    assert (await served.http.post("/v1/tools/planner.list", headers=bearer)).status_code == 401
    token = await planner.call("tokens.create", {"caller": "deck"})
    assert await guesser(served, password=token["token"]).status("PROPFIND", "") == 401
    assert await guesser(served, "dad", phone.password["password"]).status("GET", "/dav/") == 401


async def test_only_the_person_makes_passwords_and_each_has_a_name(planner):
    with refused("denied"):
        await planner.call("dav.password.create", name="mine", caller="mcp")
    with refused("bad_input", "short name"):
        await planner.call("dav.password.create", name=" ")
    assert "--url" in (await planner.call("dav.password.create", name="phone"))["warning"]


async def test_a_request_with_no_password_is_challenged_and_is_no_guess(served, phone):
    for _ in range(12):
        response = await served.http.request("PROPFIND", "/dav/")
    assert response.status_code == 401
    assert response.headers["www-authenticate"].startswith("Basic ")
    assert await phone.status("PROPFIND", "") == 207


async def test_guesses_are_limited_without_locking_out_a_phone_that_works(planner, served, phone):
    await phone.collections()
    new_phone = await served.client()
    statuses = [await guesser(served).status("PROPFIND", "") for _ in range(11)]
    assert statuses == [401] * 10 + [429]
    refusal = await new_phone.send("PROPFIND", "")
    assert (refusal.status_code, refusal.headers["retry-after"]) == (429, "600")
    assert await phone.status("PROPFIND", "") == 207
    await planner.clock.advance(10 * MINUTE)
    assert await new_phone.status("PROPFIND", "") == 207


async def test_off_loopback_it_needs_https(phone):
    as_a_proxy_says = {"x_forwarded_for": "192.0.2.7"}
    refusal = await phone.send("PROPFIND", "", **as_a_proxy_says)
    assert (refusal.status_code, "HTTPS" in refusal.text) == (403, True)
    assert "www-authenticate" not in refusal.headers
    assert await phone.status("PROPFIND", "", **as_a_proxy_says, x_forwarded_proto="https") == 207


async def test_a_paired_machine_points_to_its_box(planner, phone, open_planner):
    await phone.collections()
    box = await open_planner()
    async with box.kernel.serve() as url:
        token = (await box.call("tokens.create", {"caller": "cli"}))["token"]
        await planner.call("link.pair", url=url, token=token)
        with refused("unavailable", url):
            await planner.call("dav.password.create", name="tablet")
        assert await phone.status("PROPFIND", "") == 503


UNUSED = """
import asyncio, sys, httpx
from kernel_stub import Kernel, KernelError

async def main():
    async with Kernel.open(sys.argv[1]) as kernel, kernel.serve(port=0) as url:
        await kernel.call("planner.add", {"kind": "todo", "title": "milk"})
        print(kernel.problems(), sorted(name[17:] for name in sys.modules if ".dav." in name))
        sys.modules["icalendar"] = None
        try:
            await kernel.call("dav.password.create", {"name": "phone"})
        except KernelError as error:
            print(error.code, error)
        async with httpx.AsyncClient(trust_env=False) as http:
            response = await http.request("PROPFIND", url + "/dav/")
        print(response.status_code, response.text)

assert "icalendar" not in sys.modules
asyncio.run(main())
"""


def test_unused_it_loads_next_to_nothing_and_without_its_extra_says_what_to_install(tmp_path):
    done = subprocess.run([sys.executable, "-c", UNUSED, tmp_path], capture_output=True, text=True)
    loaded, tool, route = done.stdout.strip().splitlines()
    assert loaded == "[] ['locks', 'members', 'passwords', 'plugin']"
    assert tool.startswith("unavailable") and ".[calendars]" in tool
    assert route.startswith("503") and ".[calendars]" in route
