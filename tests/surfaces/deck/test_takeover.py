"""Another daemon takes over behind one address, and answers are lost on the way."""

import pytest
from playwright.async_api import expect

from tests.proxies import caddy, passing, spare_port
from tests.surfaces.deck.browser import Box, press, until

pytestmark = pytest.mark.asyncio(loop_scope="session")

UNSURE = {"error": {"code": "unavailable", "message": "This may or may not be saved."}}


async def lose_answer(page, tool):
    """The next call of `tool` is carried out, and answered with a 503."""

    async def lose(route):
        await route.fetch()
        await route.fulfill(status=503, json=UNSURE)

    await page.route(f"**/{tool}", lose, times=1)


async def test_the_page_comes_back_by_itself_from_a_proxys_errors(browser, tmp_path):
    origin = f"http://127.0.0.1:{spare_port()}"
    box = await Box(browser, tmp_path / "home", origin).start()
    try:
        async with caddy(tmp_path, origin, passing("", box.port)):
            await box.add("alarm 7am")
            page, early = await box.device(), await box.grant()
            await box.stop()
            await expect(page.get_by_text("Out of reach.")).to_be_visible()
            await page.locator("#words").fill("todo buy tea")
            await page.keyboard.press("Enter")
            await page.keyboard.type("half a thou")
            await box.start()
            await expect(page.locator(".toast")).to_contain_text("Added: buy tea")
            await box.run_until("Mon 07:00")
            await expect(page.locator(".banner")).to_have_count(1)
            await expect(page.locator("#words")).to_have_value("half a thou")
            assert await box.titles(kind="todo") == ["buy tea"]

            late = await box.stranger()
            await late.goto(early["url"])
            await expect(late.get_by_role("alert")).to_contain_text("has restarted since")
    finally:
        await box.close()
    assert box.faults == []


async def test_an_add_whose_answer_is_lost_is_one_item_and_cannot_be_taken_back(box):
    page = await box.device("Todos")

    async def add_and_go_down(route):
        await route.fetch()
        await page.route("**/v1/**", lambda route: route.fulfill(status=502))
        await route.fulfill(status=503, json=UNSURE)

    await page.route("**/planner.add", add_and_go_down, times=1)
    await page.locator("#words").fill("buy tea in 2 hours")
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("Out of reach.")).to_be_visible()
    await expect(page.locator(".outbox")).to_contain_text("waits for the planner's answer")
    await expect(page.locator(".outbox button")).to_have_count(0)
    await page.unroute("**/v1/**")
    await expect(page.locator(".toast")).to_contain_text("Added: buy tea")
    assert await box.titles() == ["buy tea"]


async def test_a_tick_whose_answer_is_lost_finishes_one_round(box):
    await box.add("todo water the plants every day")
    page = await box.device("Todos")
    await lose_answer(page, "planner.done")
    await page.locator(".tick input").click()
    await expect(page.locator(".toast")).to_contain_text("water the plants")
    todos = await box.call("planner.list", state="all")
    assert sorted(todo["state"] for todo in todos) == ["done", "open"]


@pytest.mark.parametrize("more", ["", " and salt"])
async def test_an_edit_whose_answer_is_lost_is_not_merged_in_twice(box, more):
    note = await box.add(kind="note", title="Soup", body="leeks")
    page = await box.device("Notes")
    await press(page, "Soup")
    await page.locator("#edit-body").fill("leeks\npepper")
    await lose_answer(page, "planner.update")
    await press(page, "Save")
    await expect(page.locator(".editor .problem")).to_contain_text("may not be saved")
    await page.locator("#edit-body").fill(f"leeks\npepper{more}")
    await page.get_by_role("button", name="Save", exact=True).press("Enter")
    await expect(page.locator(".toast")).to_contain_text("Saved: Soup")
    await expect(page.locator(".editor")).to_have_count(0)
    assert (await box.get(note))["body"] == f"leeks\npepper{more}"


@pytest.mark.parametrize("read", ["planner.ringing", "brief/todos"])
async def test_a_read_that_fails_while_the_stream_stays_open_is_made_again(box, read):
    page, failed = await box.device("Todos"), []
    await expect(page.get_by_text("No todos")).to_be_visible()

    async def fail(route):
        failed.append(route)
        await route.fulfill(status=503, json={"ok": False})

    async def has_failed():
        return failed

    await page.route(f"**/{read}", fail)
    await box.add("todo buy tea")
    await until(has_failed)
    await page.wait_for_timeout(600)  # Past the reads that the add's own events bring.
    await page.unroute(f"**/{read}")
    await expect(page.locator(".lists")).to_contain_text("buy tea")
    await expect(page.get_by_text("Out of reach.")).to_have_count(0)
