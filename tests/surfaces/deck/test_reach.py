"""The Deck for everyone: with a screen reader, in Firefox, and under a path."""

import asyncio
import json
import os
import shutil
import socket
from contextlib import asynccontextmanager

import httpx
import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from tests.surfaces.deck.browser import PHONE, WIDE, press, until, visit
from tests.surfaces.deck.firefox import NO_FIREFOX, firefox, firefox_path

pytestmark = pytest.mark.asyncio(loop_scope="session")

VIEWS = ("Week", "Month", "Todos", "Notes", "Upcoming", "Search", "Settings")


def need(program, advice):
    if not program:
        (pytest.fail if "CI" in os.environ else pytest.skip)(advice)


async def serious(page):
    found = (await Axe().run(page, options={"resultTypes": ["violations"]})).response["violations"]
    grave = [one for one in found if one["impact"] in ("serious", "critical")]
    return [(one["id"], node["html"][:100]) for one in grave for node in one["nodes"]]


@pytest.mark.parametrize("device", [WIDE, PHONE | {"color_scheme": "dark"}], ids=["wide", "phone"])
async def test_axe_finds_nothing_serious_in_any_view(box, device):
    for words in ("event fair today 7-9am", "todo taxes by friday !high", "tea timer 50 min"):
        await box.add(words)
    await box.add(
        kind="note", title="Soup", body="- [x] leeks\n[a](https://x.example)", pinned=True
    )
    await box.add("alarm 6:01am")
    await box.run_until("Mon 06:01")
    page = await box.stranger(**device)
    await page.goto(box.url)
    await expect(page.get_by_label("Code")).to_be_visible()
    assert await serious(page) == []
    await page.goto((await box.grant())["url"])
    await page.get_by_role("button", name="taxes").press("Enter")
    await expect(page.locator(".editor")).to_be_visible()
    assert await serious(page) == []
    for view in VIEWS:
        await page.get_by_role("link", name=view, exact=True).first.press("Enter")
        await expect(page.locator(".view > *").first).to_be_visible()
        assert await serious(page) == [], view


@asynccontextmanager
async def proxy(target, folder):
    """Caddy, serving `target` under /home/planner/."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    route = {
        "match": [{"path": ["/home/planner/*"]}],
        "handle": [
            {"handler": "rewrite", "strip_path_prefix": "/home/planner"},
            {"handler": "reverse_proxy", "upstreams": [{"dial": target.removeprefix("http://")}]},
        ],
    }
    server = {"listen": [address], "routes": [route], "automatic_https": {"disable": True}}
    admin = {"disabled": True, "config": {"persist": False}}
    config = folder / "caddy.json"
    config.write_text(json.dumps({"admin": admin, "apps": {"http": {"servers": {"x": server}}}}))
    homes = {"XDG_DATA_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}
    caddy = await asyncio.create_subprocess_exec(
        *("caddy", "run", "--config", config),
        env=os.environ | homes,
        stderr=asyncio.subprocess.DEVNULL,
    )
    url = f"http://{address}/home/planner/"

    async def is_up():
        try:
            async with httpx.AsyncClient(trust_env=False) as http:
                return (await http.get(url)).is_success
        except httpx.ConnectError:
            return False

    try:
        await until(is_up)
        yield url
    finally:
        caddy.kill()
        await caddy.wait()


async def test_it_works_under_a_path(box, tmp_path):
    need(shutil.which("caddy"), "This needs Caddy on PATH: apt install caddy.")
    alarm = await box.add("alarm 7am")
    async with proxy(box.url, tmp_path) as url:
        page, asked = await box.stranger(worker=True), []
        page.context.on("request", lambda request: asked.append(request.url))
        await page.goto(f"{url}#{(await box.grant())['url'].partition('#')[2]}")
        await visit(page, "Todos")
        await expect(page).to_have_url(f"{url}#todos")
        await box.run_until("Mon 07:00")
        await expect(page.locator(".banner")).to_have_count(1)
        assert await page.evaluate("navigator.serviceWorker.ready.then((r) => r.scope)") == url
        [firing] = await box.firings(alarm)
        await page.goto(f"{url}planner/{firing['id']}")
        await press(page.locator(".banner.opened"), "Done")
        await expect(page.locator(".notice")).to_contain_text("Done by")
    await page.reload()
    await expect(page.get_by_text("Out of reach.")).to_be_visible()
    assert [one for one in asked if not one.startswith(url)] == []


async def test_the_main_flows_work_in_firefox(box, tmp_path):
    need(firefox_path(), NO_FIREFOX)
    async with firefox(tmp_path / "profile") as page:
        await page.open((await box.grant())["url"])
        await page.type("#words", "remind me to stretch at 6:10am\n")
        await page.type("#words", "add milk to the shopping list\n")
        await page.click(".entry .title")
        await page.type("#edit-title", " well\n")
        await page.shows(".toast", "Saved: stretch well")
        await box.run_until("Mon 06:10")
        await page.click(".banner .done")
        await page.shows(".toast", "Done: stretch well")
        await page.click("nav a[href$=week]")
        await page.shows(".hours", "Mon")
        await page.click("nav a[href$=todos]")
        await page.shows(".lists", "milk")

        await page.run("await navigator.serviceWorker.ready")
        await box.stop()
        await page.shows(".notice", "Out of reach.")
        await page.click(".tick input")
        await page.type("#words", "add tea to the shopping list\n")
        await page.shows(".notice", "2 changes wait")
        await until(lambda: page.run("return localStorage.getItem('draft: words') === null"))
        await page.reload()
        await page.shows(".notice", "2 changes wait")
        await box.start()
        await page.shows(".lists", "tea")
    assert await box.titles() == ["tea"]
