"""Settings, the Gate and failed deliveries."""

import pytest
from playwright.async_api import expect

from tests.story import MINUTE
from tests.surfaces.deck.browser import press

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_setting_is_saved_as_it_is_changed_or_its_refusal_is_shown(box):
    page = await box.device("Settings")
    for label, typed in (("Quiet hours", "10pm-7am"), ("Ring again after", "0")):
        await page.get_by_label(label).fill(typed)
        await page.keyboard.press("Enter")
    await expect(page.locator(".toast.bad")).to_contain_text("escalate_after")
    await expect(page.get_by_label("Quiet hours")).to_have_value("22:00-07:00")

    await press(page, "Use this device's zone, America/New_York")
    await expect(page.get_by_label("Time zone")).to_have_value("America/New_York")
    settings = await box.call("planner.settings")
    assert (settings["quiet"], settings["escalate_after"]) == ("22:00-07:00", 5)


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
    await press(held.first, "Reject")
    await expect(held).to_have_count(1)
    assert not sent.exists()
    await press(held, "Approve")
    await expect(held).to_have_count(0)
    await box.call("notify.run")
    assert len(sent.read_text().splitlines()) == 1
