"""Several Decks on one origin: at its root, mounted under a path, and behind a stripping proxy."""

from contextlib import AsyncExitStack

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.proxies import caddy, passing, spare_port, stripping
from tests.surfaces.deck.browser import Box, cut, press, visit

pytestmark = pytest.mark.asyncio(loop_scope="session")

_STORES = """async () => [
    ...(await indexedDB.databases()).map(({ name }) => name), ...Object.keys(localStorage),
].sort()"""


@pytest_asyncio.fixture(loop_scope="session")
async def spaces(browser, tmp_path):
    origin, boxes = f"http://127.0.0.1:{spare_port()}", []
    async with AsyncExitStack() as stack:
        for number, path in enumerate(("", "/s/mounted", "/s/stripped")):
            boxes.append(await Box(browser, tmp_path / str(number), origin + path).start())
            stack.push_async_callback(boxes[-1].close)
        root, mounted, stripped = (box.port for box in boxes)
        rules = (
            passing("/s/mounted", mounted),
            stripping("/s/stripped", stripped),
            passing("", root),
        )
        await stack.enter_async_context(caddy(tmp_path, origin, *rules))
        yield boxes
    assert [box.faults for box in boxes] == [[], [], []]


async def scope_of(page):
    """Of the worker that controls the page, once that is the page's own."""
    own = "new URL('deck/worker/worker.js', location.href).href"
    await page.evaluate(f"""new Promise((done) => setInterval(
        () => navigator.serviceWorker.controller?.scriptURL === {own} && done(), 20))""")
    return await page.evaluate("navigator.serviceWorker.getRegistration().then((r) => r.scope)")


async def test_each_space_keeps_its_own_sign_in_worker_drafts_and_waiting_adds(spaces):
    pages = [await spaces[0].device(worker=True)]
    await pages[0].locator("#words").fill("draft 0")
    assert await pages[0].evaluate(_STORES) == ["deck", "deck changes", "draft: words"]
    for box in spaces[1:]:
        pages.append(page := await pages[0].context.new_page())
        await page.goto(box.url + "/")
        await page.get_by_label("Code").fill((await box.grant())["code"])
        await press(page, "Sign in")
        await expect(page.locator("#words")).to_have_value("")
    for box, page in zip(spaces, pages, strict=True):
        assert await scope_of(page) == box.url + "/"

    await cut(pages[0])
    for number, page in enumerate(pages):
        await page.locator("#words").fill(f"note: of space {number}")
        await page.keyboard.press("Enter")
        await expect(page.locator(".outbox li")).to_have_count(1)
        await page.locator("#words").fill(f"draft {number}")
    for number, page in enumerate(pages):
        await page.reload()
        await expect(page.locator("#words")).to_have_value(f"draft {number}")
    await pages[0].context.set_offline(False)
    for number, (box, page) in enumerate(zip(spaces, pages, strict=True)):
        await expect(page.locator(".outbox")).to_have_count(0)
        assert await box.titles() == [f"of space {number}"]


async def test_a_deck_under_a_path_asks_for_nothing_outside_it(spaces):
    for box in spaces[1:]:
        alarm = await box.add("alarm 7am")
        page, asked = await box.stranger(worker=True), []
        page.context.on("request", lambda request, asked=asked: asked.append(request.url))
        await page.goto((await box.grant())["url"])
        await visit(page, "Todos")
        await expect(page).to_have_url(f"{box.url}/#todos")
        await box.run_until("Mon 07:00")
        await expect(page.locator(".banner")).to_have_count(1)
        [firing] = await box.firings(alarm)
        await page.goto(f"{box.url}/planner/{firing['id']}")
        await press(page.locator(".banner.opened"), "Done")
        await expect(page.locator(".notice")).to_contain_text("Done by")
        devtools = await page.context.new_cdp_session(page)
        manifest = (await devtools.send("Page.getAppManifest"))["manifest"]
        assert {manifest[name] for name in ("id", "scope", "startUrl")} == {f"{box.url}/"}
        assert [one for one in asked if not one.startswith(f"{box.url}/")] == []
