"""Nothing typed is lost: not to another tab, another view, a slow link or none."""

import pytest
from playwright.async_api import expect

from tests.surfaces.deck.browser import PHONE, cut, press, slow, until, visit

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def enter(page, words):
    await page.locator("#words").focus()
    await page.keyboard.insert_text(words)
    await page.keyboard.press("Enter")


async def test_two_edits_of_a_note_are_merged_or_both_shown(box):
    note = await box.add(kind="note", title="Soup", body="leeks\nstock\ncream")
    page = await box.device("Notes")
    text = page.get_by_label("Notes")
    await press(page, "Soup")
    await text.fill("leeks\nstock\ncream\nsalt")
    await box.update(note, body="two leeks\nstock\ncream", tags=["food"])
    await press(page, "Save")
    await expect(page.locator(".editor")).to_have_count(0)
    saved = await box.get(note)
    assert (saved["body"], saved["tags"]) == ("two leeks\nstock\ncream\nsalt", ["food"])

    await press(page, "Soup")
    await text.fill("mine")
    await box.update(note, body="theirs")
    await page.keyboard.press("Control+Enter")
    await expect(page.locator(".clash pre")).to_have_text("theirs")
    assert (await box.get(note))["body"] == "theirs"
    await page.reload()
    await page.get_by_role("button", name="Soup").click()
    await press(page, "Keep both")
    await text.press("Control+Enter")
    await expect(page.locator(".editor")).to_have_count(0)
    assert (await box.get(note))["body"] == "theirs\n\nmine"


async def test_a_draft_outlives_esc_another_title_a_view_a_reload_and_a_slow_save(box):
    item = await box.add("todo call the bank")
    await box.add("todo buy flour")
    page = await box.device("Todos")
    text, title = page.locator(".editor textarea"), page.get_by_role("button", name="call the bank")
    await page.locator("#words").fill("half a thou")
    await title.click()
    await text.fill("about the card")
    for leave in (
        lambda: page.keyboard.press("Escape"),
        lambda: page.get_by_role("button", name="buy flour").press("Enter"),
        page.go_back,
        page.reload,
    ):
        await leave()
        await expect(title).to_contain_text("not saved")
        await title.press("Enter")
        await expect(text).to_have_value("about the card")
    await expect(page.locator("#words")).to_have_value("half a thou")

    async with slow(page, "planner.update"), page.expect_request("**/planner.update"):
        await text.press("Control+Enter")
        await text.fill("about the card, and the loan")
    await expect(page.locator(".toast")).to_contain_text("Saved")
    await expect(page.locator(".editor[aria-busy]")).to_have_count(0)
    assert (await box.get(item))["body"] == "about the card"
    await expect(text).to_have_value("about the card, and the loan")
    await text.press("Control+Enter")
    await expect(page.locator(".editor")).to_have_count(0)
    assert (await box.get(item))["body"] == "about the card, and the loan"


async def test_quick_entries_on_a_slow_link_stay_apart_and_refused_words_come_back(box):
    page = await box.device()
    async with slow(page, "planner.parse"):
        await enter(page, "add rice to the shopping list")
        await enter(page, "add tea to the shopping list")
        await enter(page, "remind me to pay on 3/4")
        await expect(page.locator(".outbox li")).to_have_count(3)
    await expect(page.locator("#words")).to_have_value("remind me to pay on 3/4")
    await expect(page.locator(".preview .problem")).to_contain_text("3/4")
    assert sorted(await box.titles(list="shopping")) == ["rice", "tea"]


async def test_in_notes_words_are_a_note_and_a_phone_can_give_it_a_text(box):
    page = await box.device("Notes", **PHONE)
    titles = ["6pm call with Bob - minutes", "Alarm code for the office"]
    for title in titles:
        await enter(page, title)
        await page.keyboard.insert_text("line\n" * 30 + "the end")
        await page.get_by_role("button", name="Add", exact=True).press("Enter")
        await expect(page.get_by_role("heading", name=title)).to_be_visible()
    assert sorted(await box.titles(kind="note")) == titles
    card = page.locator("article").first
    folded = (await card.bounding_box())["height"]
    await press(card, "Read all")
    assert (await card.bounding_box())["height"] > 2 * folded


async def test_adds_and_ticks_out_of_reach_are_sent_once_and_read_as_of_the_typing(box):
    await box.add("add milk to the shopping list")
    page = await box.device("Todos", worker=True)
    await expect(page.get_by_label("Done: milk")).to_be_visible()
    await page.evaluate("navigator.serviceWorker.ready.then(() => {})")
    await box.stop()
    await expect(page.get_by_text("Out of reach.")).to_be_visible()
    await page.get_by_label("Done: milk").click()
    await enter(page, "add eggs to the shopping list")
    await enter(page, "remind me to move the car in 30 minutes")
    await expect(page.locator(".outbox li")).to_have_count(2)
    await until(lambda: page.evaluate("localStorage.getItem('draft: words') === null"))
    await page.reload()
    await expect(page.get_by_text("3 changes wait to be sent")).to_be_visible()
    await expect(page.get_by_label("Done: milk")).to_be_checked()

    await box.clock.advance(2 * 3_600_000)
    await box.start()
    await expect(page.locator(".banner")).to_contain_text("missed")
    [ring] = await box.call("planner.ringing")
    assert (ring["title"], box.text(ring["due_ms"])) == ("move the car", "Mon 06:30")
    assert await box.titles(kind="todo") == ["eggs"]
    await expect(page.locator(".outbox")).to_have_count(0)


async def test_an_add_whose_reply_is_lost_is_made_once(box):
    page = await box.device()

    async def lose_reply(route):
        await route.fetch()
        await route.abort()

    await page.route("**/planner.add", lose_reply, times=1)
    await enter(page, "todo buy flour")
    await expect(page.locator(".toast")).to_contain_text("Added: buy flour")
    assert await box.titles() == ["buy flour"]

    await visit(page, "Todos")
    await expect(page.locator(".lists")).to_be_visible()
    await cut(page)
    await press(page, "buy flour")
    await page.get_by_label("Title").fill("buy rye flour")
    await page.keyboard.press("Enter")
    await expect(page.locator(".editor .problem")).to_contain_text("may not be saved")
    await expect(page.get_by_label("Title")).to_have_value("buy rye flour")
