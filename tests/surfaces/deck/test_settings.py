"""Settings, the Gate and failed deliveries."""

import pytest
from playwright.async_api import expect

from tests.story import MINUTE
from tests.surfaces.deck.browser import cut, press, tap_twice, visit

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_setting_is_saved_as_it_is_changed_or_its_refusal_is_shown(box):
    page = await box.device("Settings")
    for label, typed in (("Quiet hours", "10pm-7am"), ("Ring again after", "0")):
        await page.get_by_label(label).fill(typed)
        await page.keyboard.press("Enter")
    await expect(page.locator(".toast.bad")).to_contain_text("Ring again after")
    await expect(page.get_by_label("Ring again after")).to_have_value("5")
    await expect(page.get_by_label("Ring again after")).to_be_focused()
    await expect(page.locator("body")).not_to_contain_text("escalate_after")
    await expect(page.get_by_label("Quiet hours")).to_have_value("22:00-07:00")

    await press(page, "Use this device's zone, America/New_York")
    await expect(page.get_by_label("Time zone")).to_have_value("America/New_York")
    settings = await box.call("planner.settings")
    assert (settings["quiet"], settings["escalate_after"]) == ("22:00-07:00", 5)

    await cut(page)
    await page.get_by_label("Ring before an event").fill("45")
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("“45” was not saved.")).to_be_visible()
    await expect(page.get_by_label("Ring before an event")).to_have_value("10")


async def test_the_clock_the_weeks_start_and_trusted_agents_are_set_and_followed(box):
    await box.add("remind me to stretch at 6pm")
    page = await box.device("Settings")
    await page.get_by_label("Clock").select_option("12 hours")
    await page.get_by_label("Weeks start on").select_option("Sunday")
    await page.get_by_label("Date order").select_option("3 April")
    await page.get_by_label("Trusted agents").fill("mcp, scout")
    await page.keyboard.press("Enter")
    await expect(page.locator(".toast")).to_have_text("Saved: Trusted agents")
    settings = await box.call("planner.settings")
    assert (settings["date_order"], settings["trusted_agents"]) == ("dmy", ["mcp", "scout"])
    await visit(page, "Week")
    await expect(page.locator(".entry time")).to_have_text("6:00 pm")
    await visit(page, "Month")
    await expect(page.locator(".weekday").first).to_have_text("Sun")


async def test_a_failure_of_an_answered_ring_is_not_sent_again_and_can_be_dismissed(box, tmp_path):
    (tmp_path / "file").write_text("where the channel needs a folder")
    await box.call("notify.settings", enabled=True, max_attempts=1)
    await box.call("notify.channel.set", name="diary", type="log", path=f"{tmp_path}/file/rings")
    reminder = await box.add("remind me to stretch in 1 minute")
    await box.clock.advance(MINUTE)
    await box.call("notify.run")
    await box.done(reminder)
    page = await box.device("Settings")
    await expect(page.get_by_text("nothing to send again")).to_be_visible()
    await expect(page.get_by_role("button", name="Send again")).to_have_count(0)
    await press(page, "Dismiss")
    await expect(page.get_by_text("Failed deliveries")).to_have_count(0)


async def test_a_failed_delivery_shows_its_audit_and_can_be_sent_again(box, tmp_path):
    folder = tmp_path / "diary"
    folder.write_text("a file, where the channel needs a folder")
    await box.call("notify.settings", enabled=True, max_attempts=1)
    await box.call("notify.channel.set", name="diary", type="log", path=str(folder / "rings"))
    await box.add("remind me to stretch in 1 minute")
    page = await box.device()
    await box.clock.advance(MINUTE)
    await expect(page.locator(".notice")).to_contain_text("1 delivery failed.")
    await page.get_by_role("link", name="Review").click()
    await page.get_by_text("Audit", exact=True).click()
    await expect(page.locator("article h3")).to_have_text("stretch")
    await expect(page.locator(".audit li")).to_contain_text(["created", "failed"])

    folder.unlink()
    await page.get_by_label("Note").fill("moved the file")
    await press(page, "Send again")
    await expect(page.get_by_text("Failed deliveries")).to_have_count(0)
    await box.call("notify.run")
    assert "stretch" in (folder / "rings").read_text()
    [row] = [r for r in (await box.call("notify.audit"))["rows"] if r["event"] == "redriven"]
    assert row["actor"] == "deck" and "moved the file" in row["detail"]


async def test_the_gate_holds_an_act_until_it_is_approved_or_rejected(box, tmp_path):
    sent = tmp_path / "fallback"
    await box.call("notify.channel.set", name="last resort", type="log", path=str(sent))
    await box.call("notify.settings", enabled=True, fallback="last resort")
    await box.call("planner.settings", escalate_max=0)
    for words in ("remind me to stretch in 1 minute", "remind me to drink water in 2 minutes"):
        await box.add(words)
    page = await box.device()
    for _ in range(8):
        await box.clock.advance(MINUTE)
        await box.call("notify.run")
    await expect(page.locator(".notice")).to_contain_text("2 acts wait for your approval.")
    await page.get_by_role("link", name="Review").click()

    held = page.get_by_role("region", name="Held at the Gate").locator("article")
    await expect(held.first).not_to_contain_text("module:")
    reject = held.first.get_by_role("button", name="Reject")
    await tap_twice(reject, between=lambda: expect(held).to_have_count(1))
    await expect(held).to_have_count(1)
    assert not sent.exists()
    await press(held, "Approve")
    await expect(held).to_have_count(0)
    await box.call("notify.run")
    assert len(sent.read_text().splitlines()) == 1
