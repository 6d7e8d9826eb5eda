"""Adding, reading, editing and undoing, as a person does them on the page."""

import re

import pytest
from playwright.async_api import expect

from tests.surfaces.deck.browser import PHONE, press, until

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_the_empty_page_teaches_and_each_example_is_what_it_says(box):
    page = await box.device()
    taught = {
        "Today": ["Reminder", "Timer", "Alarm", "Todo", "Event", "Note"],
        "Todos": ["Todo"] * 3,
        "Notes": ["Note"],
    }
    examples = page.locator(".welcome button")
    for view, kinds in taught.items():
        await page.get_by_role("link", name=view).dispatch_event("click")
        await expect(examples).to_have_count(len(kinds))
        for index, kind in enumerate(kinds):
            await page.locator("#words").clear()
            await examples.nth(index).dispatch_event("click")
            await expect(page.locator(".preview .kind")).to_have_text(kind)
    assert await box.titles() == []


async def test_words_are_previewed_and_added_by_keyboard_alone(box):
    page = await box.device()
    words, preview = page.locator("#words"), page.locator(".preview")
    await page.keyboard.press("n")
    await page.keyboard.insert_text("remind me to pay on 3/4")
    reason = (await box.call("planner.parse", text="remind me to pay on 3/4"))["reason"]
    await expect(preview).to_have_text(reason)
    await page.keyboard.press("Enter")

    await words.fill("remind me to call the printer at 6pm")
    await expect(preview.locator("> *")).to_have_text(
        ["Reminder", "call the printer", "Today 18:00", "in 12 h"]
    )
    await page.keyboard.press("Enter")
    await expect(words).to_have_value("")
    await expect(page.locator(".entry")).to_contain_text(["18:00call the printer"])
    assert await box.titles() == ["call the printer"]

    await page.keyboard.press("Escape")
    await page.keyboard.press("u")
    await expect(page.get_by_text("Nothing planned")).to_be_visible()

    await words.fill("oat milk")
    await expect(preview.locator(".kind")).to_have_text("Note")
    await press(page, "Make it a todo")
    await page.keyboard.press("Enter")
    await expect(page.get_by_label("Done: oat milk")).to_be_visible()

    await words.fill("Soup\n\n- leeks at 6pm\n- stock")
    await page.keyboard.press("Enter")
    [note] = await until(lambda: box.call("planner.list", kind="note"))
    assert (note["title"], note["body"]) == ("Soup", "- leeks at 6pm\n- stock")


async def test_the_day_has_a_now_line_and_timers_count_down(box):
    await box.add("event standup today 9-9:30am")
    await box.add("remind me to water the plants at 6pm")
    await box.add("event review friday 2-3pm")
    await box.add("todo file taxes by thursday")
    await box.add("todo send the invoice today at 4pm")
    await box.add(kind="event", title="fair", at="2027-01-03T10:00", end="2027-01-05T10:00")
    await box.run_until("Mon 12:00")
    await box.add("tea timer 10 min")
    page = await box.device()
    today = page.get_by_role("region", name="Today")
    await expect(today.locator("li")).to_contain_text(
        ["Goes onfair", "standup", "12:00", "16:00send the invoice", "water the plants"]
    )
    await expect(page.get_by_role("timer")).to_have_text(re.compile(r"^(10|9|8):\d\d"))
    await box.run_until("Mon 12:04")
    await box.add("note: anything that makes the page read the clock again")
    await expect(page.get_by_role("timer")).to_have_text(re.compile(r"^[654]:\d\d"))

    await page.keyboard.press("2")
    await expect(page.locator(".day")).to_have_count(7)
    await expect(page.get_by_role("region", name="Thursday")).to_contain_text("file taxes")
    await expect(page.get_by_role("region", name="Friday")).to_contain_text("14:00review")
    await press(page, "The week after")
    await expect(page.get_by_text("Nothing set.")).to_have_count(7)

    await page.keyboard.press("1")
    await today.get_by_label("Done: send the invoice").click()
    await until(lambda: box.titles(state="done"))
    await box.jump_to("Wed 12:00")
    slipped = page.get_by_role("region", name="Never answered")
    await expect(slipped.locator(".title")).to_have_text(["water the plants", "tea"])
    await slipped.get_by_label("Done: tea").click()
    await expect(slipped.locator(".title")).to_have_text(["water the plants"])


async def test_todos_nest_by_list_and_done_and_delete_can_be_undone(box):
    trip = await box.add(kind="todo", title="pack", list="Trip")
    await box.add("add milk to the shopping list")
    page = await box.device("Todos")
    await expect(page.locator(".cards h2")).to_have_text(["shopping", "Trip"])

    await press(page, "pack")
    await page.get_by_label("New subtask").fill("passport")
    await page.keyboard.press("Enter")
    subtask = page.locator(".rows .rows").get_by_label("Done: passport")
    await subtask.click()
    await expect(page.locator(".rows .rows .finished")).to_have_text("passport")
    assert await box.titles(parent=trip["id"], state="done") == ["passport"]
    await press(page, "Undo")
    await expect(page.locator(".finished")).to_have_count(0)

    await press(page, "milk")
    await press(page, "Delete")
    await expect(page.locator(".cards h2")).to_have_text(["Trip"])
    await press(page, "Undo")
    await expect(page.locator(".cards h2")).to_have_text(["shopping", "Trip"])


async def test_an_edit_outlives_redraws_and_keeps_what_changed_elsewhere(box):
    item = await box.add("remind me to call the bank at 10am")
    page = await box.device()
    await press(page, "call the bank")
    when = page.get_by_label("When")
    await expect(when).to_have_value("2027-01-04 10:00")
    await when.fill("25:00")
    await page.keyboard.press("Enter")
    await expect(page.locator(".editor .problem")).to_contain_text("25:00")

    await when.fill("tomorrow at 3")
    await box.update(item, title="call the bank about the card")
    await box.add("remind me to stretch at 7am")
    await expect(page.get_by_role("button", name="stretch")).to_be_visible()
    await expect(when).to_be_focused()
    await page.get_by_label("Repeat").fill("every tuesday")
    await page.keyboard.press("Enter")
    tomorrow = page.get_by_role("region", name="Tomorrow")
    await expect(tomorrow).to_contain_text("15:00call the bank about the card")
    assert (await box.get(item))["repeat"]["days"] == [2]


async def test_search_finds_the_open_the_done_and_the_deleted(box):
    await box.add(kind="note", title="Cellar", body="the boiler code is 4711")
    await box.done(await box.add("todo service the boiler"))
    await box.call("planner.delete", item=(await box.add("todo boiler quote"))["id"])
    await box.add("todo buy flour")
    page = await box.device()
    titles = page.locator(".rows .title")
    await page.keyboard.press("/")
    await page.keyboard.type("Boiler")
    await expect(titles).to_have_text(["Cellar"])
    await page.get_by_label("Show").select_option("Done")
    await expect(titles).to_have_text(["service the boiler"])
    await page.get_by_label("Show").select_option("Deleted")
    await press(page, "Restore")
    await expect(page.get_by_text("Nothing matches.")).to_be_visible()
    assert "boiler quote" in await box.titles()


async def test_every_view_fits_a_phone_in_light_and_dark(box):
    for kind in ("todo", "note", "reminder", "timer"):
        await box.add(kind=kind, title="W" * 200, **({} if kind == "note" else {"in_ms": 60_000}))
    await box.add(kind="alarm", title="W" * 200, in_ms=1000)
    await box.clock.advance(1000)
    page = await box.device(**PHONE)
    await expect(page.get_by_text("Allow sound")).to_be_visible()
    assert await page.evaluate("document.documentElement.scrollWidth") == 360
    for view in ("Week", "Todos", "Notes", "Search", "Settings", "Today"):
        await page.get_by_role("link", name=view, exact=True).tap()
        await expect(page.locator(".view > *").first).to_be_visible()
        assert await page.evaluate("document.documentElement.scrollWidth") == 360, view

    for scheme, is_dark in (("light", False), ("dark", True)):
        await page.emulate_media(color_scheme=scheme)
        colour = await page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (int(colour[4:].split(",")[0]) < 128) == is_dark
