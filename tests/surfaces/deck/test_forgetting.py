"""Erasing from the page, and a page that comes back to a pruned log."""

import pytest
from playwright.async_api import expect

from tests.story import DAY
from tests.surfaces.deck.browser import choose, cut, press, visit

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_an_item_is_erased_from_its_editor_or_from_among_the_deleted(box):
    await box.add(kind="note", title="Door code")
    await box.call("planner.delete", item=(await box.add("note Safe code"))["id"])
    page = await box.device("Notes")
    await press(page, "Door code")
    await page.locator("#edit-body").fill("a code that is not saved")
    await press(page, "Erase")
    await choose(page, "Cancel")
    assert await box.titles() == ["Door code"]
    await page.get_by_role("button", name="Erase").press("Enter")
    await choose(page, "Erase")
    await expect(page.locator(".toast")).to_have_text("Erased")
    assert "a code" not in await page.evaluate("JSON.stringify(localStorage)")
    await visit(page, "Search")
    await page.get_by_label("Show").select_option("Deleted")
    await press(page, "Erase")
    await choose(page, "Erase")
    await expect(page.get_by_text("Nothing matches.")).to_be_visible()
    assert " code" not in str(await box.log())


async def test_a_page_that_was_away_while_the_log_was_pruned_follows_again(box):
    await box.restart(keep_days=1)
    page = await box.device("Todos")
    await cut(page)
    await box.add("todo buy tea")
    await box.clock.advance(3 * DAY)
    async with page.expect_response(lambda response: response.status == 410):
        await page.context.set_offline(False)
    await expect(page.locator(".lists")).to_contain_text("buy tea")
    await box.add("alarm 7am")
    await box.run_until("Thu 07:00")
    await expect(page.locator(".banner")).to_have_count(1)
