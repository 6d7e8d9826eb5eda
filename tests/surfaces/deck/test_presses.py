"""One press is one act, and Undo takes back the last."""

import pytest
from playwright.async_api import expect

from tests.story import MINUTE
from tests.surfaces.deck.browser import PHONE, press, slow, tap_twice, until

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_two_taps_answer_one_ring_an_arrow_none_and_undo_rings_it_again(box):
    for title in ("a long title " * 38, "stretch", "drink"):
        await box.add(kind="reminder", title=title, in_ms=MINUTE)
        await box.clock.advance(1000)
    await box.clock.advance(MINUTE)
    page = await box.device(**PHONE)
    banners = page.locator(".banner")
    await expect(page.locator(".banners .count")).to_have_text("3 rings")
    assert (await banners.last.bounding_box())["height"] < 200

    await tap_twice(banners.first.locator(".done"), lambda: expect(banners).to_have_count(2))
    await expect(page.locator(".toast")).to_contain_text("Done: drink")
    await banners.first.get_by_label("Snooze for").press("ArrowDown")
    await page.keyboard.press("Escape")
    await page.get_by_role("button", name="Undo").press("Enter")
    await expect(banners).to_have_count(3)
    [answer] = await box.events("planner.acked")
    keys = [ring["key"] for ring in await box.call("planner.ringing")]
    assert len(keys) == 3 and answer["key"] not in keys


async def test_a_ticked_todo_keeps_its_place_and_its_subtasks(box):
    trip = await box.add(kind="todo", title="pack", list="Shopping", due="2027-01-05")
    await box.done(await box.add(kind="todo", title="passport", parent=trip["id"]))
    await box.add(kind="todo", title="milk", list="shopping", due="2027-01-06")
    await box.add(kind="todo", title="tea", list="shopping", due="2027-01-07")
    page = await box.device("Todos")
    titles = page.locator(".lists .title")
    await expect(page.locator(".lists h2")).to_have_count(1)
    await expect(titles).to_have_text(["pack", "passport", "milk", "tea"])

    await tap_twice(
        page.get_by_label("Done: milk"),
        lambda: until(lambda: box.titles(search="milk", state="done")),
    )
    await expect(page.get_by_label("Done: milk")).to_be_checked()
    assert await box.titles() == ["pack", "tea"]

    await press(page, "pack")
    await page.get_by_label("New subtask").fill("charger by friday !high")
    async with slow(page, "planner.add"):
        await page.get_by_role("button", name="Save").dblclick()
    await expect(page.locator(".toast")).to_contain_text("Added: charger")
    [charger] = await box.call("planner.list", parent=trip["id"])
    assert (charger["due"], charger["priority"]) == ("2027-01-08", 3)
    await page.keyboard.press("u")
    await expect(page.locator(".toast")).to_contain_text("Deleted: charger")
    assert await box.titles() == ["pack", "tea"]

    await page.get_by_label("Done: passport").press("Space")
    await expect(page.locator(".toast")).to_contain_text("Reopened: passport")
    await expect(page.get_by_label("Done: passport")).to_be_focused()
    await box.done(trip)
    await expect(page.locator(".finished .title")).to_have_text(["pack"])
    await expect(page.locator(".rows .rows .title")).to_have_text(["passport"])
