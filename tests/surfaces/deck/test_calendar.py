"""Rounds in the editor, the hour grid, the month, review and timers."""

import pytest
from playwright.async_api import expect

from tests.surfaces.deck.browser import WIDE, choose, press, until, visit

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def week(box, title):
    agenda = await box.call("planner.agenda", {"from": "2027-01-04", "to": "2027-01-10"})
    return [box.text(entry["start"]) for entry in agenda["entries"] if entry["title"] == title]


async def test_the_editor_acts_on_the_round_that_was_pressed(box):
    await box.add("remind me to stretch every weekday at 8am")
    page = await box.device("Week")

    async def open_round(day):
        await page.get_by_role("region", name=day).locator("button.title").press("Enter")

    async def move(day, hour, rounds):
        await open_round(day)
        await page.get_by_label("Pick a time").fill(hour)
        await page.get_by_label("When").press("Enter")
        await choose(page, rounds)
        await expect(page.locator(".editor")).to_have_count(0)

    await move("Wednesday", "07:00", "All")
    assert await week(box, "stretch") == [f"{d} 07:00" for d in ("Mon", "Tue", "Wed", "Thu", "Fri")]
    await move("Tomorrow", "10:00", "This one")
    await move("Thursday", "09:00", "This and later")
    assert await week(box, "stretch") == [
        *("Mon 07:00", "Tue 10:00", "Wed 07:00", "Thu 09:00", "Fri 09:00")
    ]
    await open_round("Friday")
    await press(page, "Delete")
    await choose(page, "This and later")
    await expect(page.locator(".entry")).to_have_count(4)
    await open_round("Tomorrow")
    await page.get_by_role("button", name="Skip this one").press("Enter")
    await expect(page.locator(".entry")).to_have_count(3)
    assert await week(box, "stretch") == ["Mon 07:00", "Wed 07:00", "Thu 09:00"]

    await box.run_until("Mon 07:00")
    await press(page, "Done")
    await expect(page.locator(".toast")).to_contain_text("Done")
    await open_round("Wednesday")
    await expect(page.locator(".editor")).to_contain_text("1 done")


async def test_an_event_gets_alerts_and_a_repeat_and_a_meeting_can_be_read(box):
    event = await box.add("event dentist wednesday 2-3pm")
    meeting = {"title": "board", "starts_at": "2027-01-04T12:00:00Z", "calendar": "work"}
    await box.call("records.create", type="event", data=meeting | {"notes": "Dial 4711"})
    page = await box.device()
    await press(page, "dentist")
    await page.get_by_label("Alerts").fill("1 day and 90 minutes")
    await page.get_by_label("Repeat").fill("every 2 weeks")
    await page.get_by_label("Ends").fill("2027-01-06 16:00")
    await page.keyboard.press("Enter")
    await expect(page.locator(".editor")).to_have_count(0)
    saved = await box.get(event)
    assert (saved["alerts"], saved["repeat"]["interval"]) == ([1440, 90], 2)
    assert (box.text(saved["at"]), box.text(saved["end"])) == ("Wed 14:00", "Wed 16:00")
    await press(page, "board")
    await expect(page.locator(".editor")).to_contain_text("Dial 4711")

    await box.run_until("Tue 14:00")
    await press(page.locator(".banner", has_text="dentist"), "Got it")
    await until(lambda: box.events("planner.acked"))
    assert box.text((await box.get(event))["next_fire"]) == "Wed 12:30"


async def test_the_grid_puts_overlaps_side_by_side_and_dragging_moves(box):
    dentist = await box.add("event dentist tomorrow 10-11am")
    await box.add("event review tomorrow 10:30am-12pm")
    await box.add("todo taxes by friday")
    page = await box.device("Week", **WIDE)

    async def drag(source, right, down):
        spot = await source.bounding_box()
        x, y = spot["x"] + spot["width"] / 2, spot["y"] + 8
        await page.mouse.move(x, y)
        await page.mouse.down()
        await page.mouse.move(x + right, y + down, steps=3)
        await page.mouse.up()

    left, right = (page.locator(".block", has_text=title) for title in ("dentist", "review"))
    one, other = await left.bounding_box(), await right.bounding_box()
    assert one["x"] + one["width"] <= other["x"] and one["y"] < other["y"]
    day_px = (await page.locator(".column").first.bounding_box())["width"]
    await drag(left, 2 * day_px, 1.5 * (one["height"] + 1))
    await expect(page.locator(".toast")).to_contain_text("Moved: dentist")
    moved = await box.get(dentist)
    assert (box.text(moved["at"]), box.text(moved["end"])) == ("Thu 11:30", "Thu 12:30")
    await expect(page.locator(".editor")).to_have_count(0)
    await page.keyboard.press("u")
    await expect(page.locator(".toast")).to_contain_text("Moved back")
    assert await week(box, "dentist") == ["Tue 10:00"]

    await visit(page, "Month")
    await expect(page.locator(".cell")).to_have_count(35)
    cell = await page.locator(".cell").first.bounding_box()
    await drag(page.locator("[data-day='2027-01-08'] .chip"), 0, cell["height"])
    await expect(page.locator("[data-day='2027-01-15'] .chip")).to_have_text("taxes")
    await press(page, "The month after")
    await expect(page.locator(".pager strong")).to_have_text("February 2027")


async def test_review_filters_and_changes_several_at_once(box):
    for title, fields in {
        "a": {"tags": ["x"]},
        "b": {"tags": ["x"], "priority": 3},
        "c": {},
    }.items():
        await box.add(kind="todo", title=title, due="2027-01-01", **fields)
    page = await box.device("Upcoming")
    await page.get_by_label("Tag").select_option("#x")
    await expect(page.locator(".review .title")).to_have_count(2)
    await press(page.get_by_role("region", name="Overdue"), "Select all")
    await press(page, "Postpone")
    await expect(page.get_by_role("region", name="Tomorrow").locator(".title")).to_have_count(2)
    assert await box.titles(overdue=True) == ["c"]

    await page.get_by_label("Priority").select_option("High")
    await expect(page.locator(".review .title")).to_have_text(["b"])
    await press(page, "Select")
    await page.get_by_label("Select b").check()
    await page.get_by_label("Move to list").fill("Work")
    await page.keyboard.press("Enter")
    await expect(page.locator(".review .details")).to_contain_text("Work")
    await page.get_by_role("button", name="Select all").press("Enter")
    await press(page, "Finish")
    assert await until(lambda: box.titles(state="done", list="work")) == ["b"]


async def test_a_timer_is_paused_lengthened_and_resumed(box):
    timer = await box.add("tea timer 10 min")
    page = await box.device()
    await page.get_by_role("button", name="Pause tea").press("Enter")
    await expect(page.get_by_role("timer")).to_have_text("10:00")
    await expect(page.locator(".countdown")).to_contain_text("paused")
    await page.get_by_role("button", name="+1 min").press("Enter")
    await expect(page.get_by_role("timer")).to_have_text("11:00")
    await box.run_until("Mon 06:30")
    await press(page, "Resume tea")
    await expect(page.locator(".countdown")).to_contain_text("6:41")
    assert box.text((await box.get(timer))["next_fire"]) == "Mon 06:41"
