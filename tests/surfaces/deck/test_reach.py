"""The Deck for everyone: with a screen reader, and in Firefox."""

import os

import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from tests.surfaces.deck.browser import PHONE, WIDE, until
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
