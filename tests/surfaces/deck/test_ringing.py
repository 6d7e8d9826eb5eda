"""Rings and answers across devices, in reach of the box and out of it."""

import pytest
from playwright.async_api import expect

from tests.story import MINUTE
from tests.surfaces.deck.browser import PHONE, press, until

pytestmark = pytest.mark.asyncio(loop_scope="session")

KEPT_RINGS = """async () => {
  const { device } = await import("/deck/box/storage.js");
  return (await device.get("seen"))?.kept.schedule.rings.length;
}"""
WATCH_SOUND = """() => {
  window.sounds = [];
  const { start } = AudioBufferSourceNode.prototype;
  AudioBufferSourceNode.prototype.start = function () {
    const sound = { loop: this.loop, peak: this.buffer.getChannelData(0).some((s) => s > 0.3) };
    this.onended = () => (sound.ended = true);
    sounds.push(sound);
    start.call(this);
  };
}"""
SOUND_TWICE = """async () => {
  const { soundAlarm } = await import("/deck/app/sound.js");
  soundAlarm(20);
  while (!sounds.at(-1).ended) await new Promise((resume) => setTimeout(resume, 10));
  soundAlarm(20);
  return sounds.length;
}"""


async def prepared(box, **options):
    """A device that has saved its schedule, and whose clock the test can move."""
    page = await box.stranger(**options)
    await page.clock.install()
    await page.goto((await box.grant())["url"])
    await until(lambda: page.evaluate(KEPT_RINGS))
    return page


async def test_two_pages_ring_and_an_answer_in_one_clears_the_other(box):
    alarm = await box.add("alarm 7am")
    laptop, phone = await box.device(), await box.device(**PHONE)
    await laptop.evaluate(WATCH_SOUND)
    await laptop.get_by_role("heading", name="Planner").click()

    await box.run_until("Mon 07:05")
    for page in (laptop, phone):
        await expect(page.locator(".banner")).to_have_count(1)
        await expect(page.locator(".banner")).to_contain_text("7:00")
    await expect(laptop).to_have_title("(1) Alarm · Planner")
    assert await until(lambda: laptop.evaluate("sounds")) == [{"loop": True, "peak": True}]

    await press(phone, "Done")
    await expect(laptop.locator(".banner")).to_have_count(0)
    await until(lambda: laptop.evaluate("sounds[0].ended"))
    assert await laptop.evaluate(SOUND_TWICE) == 3
    [firing] = await box.firings(alarm)
    assert (firing["action"], firing["by"], firing["ring"]) == ("done", "deck", 2)


async def test_a_rings_link_opens_it_and_later_says_what_became_of_it(box):
    first = await box.add("remind me to stretch at 6:10am")
    await box.add("remind me to drink water at 6:11am")
    await box.run_until("Mon 06:11")
    [firing] = await box.firings(first)
    page = await box.device()
    await page.goto(f"{box.url}/planner/{firing['id']}")
    await expect(page.locator(".banner strong")).to_have_text(["stretch", "drink water"])

    await page.keyboard.press("s")
    await expect(page.locator(".notice")).to_contain_text("stretch Snoozed by the Deck")
    assert box.text((await box.get(first))["snooze_until"]) == "Mon 06:20"
    await page.get_by_label("Snooze for").select_option(label="1 hour")
    await expect(page.locator(".toast")).to_contain_text("7:11: drink water")


async def test_a_page_cut_off_rings_by_itself_and_its_answer_is_not_rung_again(box):
    alarm = await box.add("alarm 7am every day")
    page = await prepared(box, worker=True)
    await page.evaluate("navigator.serviceWorker.ready.then(() => {})")
    await box.stop()
    await expect(page.get_by_text("Out of reach.")).to_be_visible()
    await expect(page.locator(".banner")).to_have_count(0)

    await page.clock.fast_forward(61 * MINUTE)
    await expect(page.locator(".banner")).to_contain_text("rung by this device")
    await press(page, "Done")
    await expect(page.get_by_text("Your answer is kept here")).to_be_visible()
    await page.reload()
    await expect(page.get_by_text("1 answer waits to be sent")).to_be_visible()
    await expect(page.locator(".entry").first).to_contain_text("Alarm")
    await expect(page.locator(".banner")).to_have_count(0)

    await box.start()
    await page.clock.fast_forward(5000)
    [answer] = await until(lambda: box.events("planner.acked"))
    assert answer["key"] == f"planner-{alarm['id']}-{box.ms('Mon 07:00') // 1000}"
    assert (answer["action"], answer["by"], answer["unrung"]) == ("done", "deck", True)
    await expect(page.get_by_text("Out of reach.")).to_have_count(0)
    await box.run_until("Tue 07:00")
    assert await box.rings() == ["Tue 07:00"]
    await expect(page.locator(".banner")).to_have_count(1)


async def test_a_snooze_out_of_reach_rings_again_and_the_last_answer_counts(box):
    reminder = await box.add("remind me to stretch at 6:10am")
    page = await prepared(box)
    await page.context.set_offline(True)
    await expect(page.get_by_text("Out of reach.")).to_be_visible()
    await page.clock.fast_forward(10 * MINUTE)
    await press(page, "Snooze 9 min")
    await expect(page.locator(".banner")).to_have_count(0)
    await page.clock.fast_forward(9 * MINUTE)
    await press(page, "Done")

    await box.run_until("Mon 06:20")
    await page.context.set_offline(False)
    [answer] = await until(lambda: box.events("planner.acked"))
    assert answer["action"] == "done"
    assert (await box.get(reminder))["state"] == "done"


async def test_the_stream_resumes_from_its_cursor(box):
    early = await box.add("remind me to stretch at 6:10am")
    await box.add("remind me to drink water at 6:20am")
    page = await box.device()
    await box.run_until("Mon 06:10")
    await expect(page.locator(".banner strong")).to_have_text(["stretch"])
    [heard] = await box.log("planner.fired")

    await page.context.set_offline(True)
    await expect(page.get_by_text("Out of reach.")).to_be_visible()
    await box.done(early)
    await box.run_until("Mon 06:20")
    async with page.expect_request("**/v1/events/stream*") as resumed:
        await page.context.set_offline(False)
    assert f"after={heard['id']}&" in (await resumed.value).url
    await expect(page.locator(".banner strong")).to_have_text(["drink water"])
