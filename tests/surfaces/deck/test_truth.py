"""The page says only what is so, and says what it leaves out."""

import pytest
from playwright.async_api import expect

from tests.surfaces.deck.browser import press, visit

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_dates_are_dates_in_the_preview_and_the_toast(box):
    await box.call("planner.settings", timezone="America/New_York")
    await box.add(kind="event", title="fair", at="2027-01-06", all_day=True)
    await box.add("remind me to stretch at 6pm")
    page = await box.device()
    words, preview = page.locator("#words"), page.locator(".preview")
    await words.fill("event trip from jan 11 to jan 15")
    await expect(preview).to_contain_text("Mon 11 Jan – Fri 15 Jan")
    await words.fill("todo water the plants every friday")
    await expect(preview).to_contain_text("then Fri 15 Jan, Fri 22 Jan")

    await press(page, "fair")
    await page.get_by_label("Ends").fill("2027-01-07")
    await page.keyboard.press("Enter")
    await expect(page.locator(".toast")).to_have_text("Saved: fair · Wed 6 Jan – Thu 7 Jan")
    await expect(page.locator(".editor")).to_have_count(0)
    await press(page, "stretch")
    await page.get_by_label("Paused").check()
    await press(page, "Save")
    await expect(page.locator(".toast")).to_have_text("Saved: stretch · paused")
    await visit(page, "Upcoming")
    await expect(page.get_by_role("region", name="Paused")).to_contain_text("stretch")


async def test_today_folds_what_is_frequent_and_shows_what_is_still_owed(box):
    await box.add(kind="reminder", title="sip", at="08:00", repeat="every 5 minutes")
    await box.add("remind me to cook dinner at 7pm")
    await box.add(kind="event", title="fair", at="2027-01-03T10:00", end="2027-01-06T10:00")
    await box.add(kind="todo", title="taxes", due="2027-01-01")
    await box.add(kind="reminder", title="held", at="06:10", quiet="06:00-07:00")
    snoozed = await box.add("remind me to stretch at 6:10am")
    for index in range(4):
        await box.add(kind="note", title=f"note {index}", pinned=True)
    await box.call("records.create", type="reminder", data={"title": "some day"})
    await box.run_until("Mon 06:11")
    await box.snooze(snoozed, minutes=30)
    page = await box.device()
    today = page.get_by_role("region", name="Today")
    await expect(today.locator(".entry", has_text="sip")).to_contain_text("192 times")
    await expect(today).to_contain_text("cook dinner")
    await expect(today.locator(".entry", has_text="held")).to_contain_text("held until 07:00")
    await expect(today.locator(".entry", has_text="stretch").last).to_contain_text("6:41")
    await expect(today.locator(".past")).to_have_count(0)
    await expect(page.get_by_role("region", name="Tomorrow")).to_contain_text("Goes onfair")
    await expect(page.get_by_role("link", name="More pinned notes")).to_be_visible()

    await visit(page, "Week")
    await expect(page.get_by_role("region", name="Overdue")).to_contain_text("taxes")
    await visit(page, "Upcoming")
    await expect(page.get_by_role("region", name="No date")).to_contain_text("some day")
