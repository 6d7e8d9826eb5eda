"""The browser's side of Web Push: the planner's real payloads, given to the real service worker.

A browser subscribes only with its maker's push service, so `PushService` stands in for that one
step. It takes the planner's requests on loopback, decrypts them and hands them to Chromium.
"""

import asyncio
import base64
import json
import os

import http_ece
import pytest
import pytest_asyncio
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from playwright.async_api import expect
from starlette.responses import Response
from starlette.routing import Route

from kernel_stub import Kernel
from tests.story import MINUTE
from tests.surfaces.deck.browser import until

pytestmark = pytest.mark.asyncio(loop_scope="session")

SUBSCRIBE = """(json) => {
  let held = null;
  PushManager.prototype.getSubscription = async () => held;
  PushManager.prototype.subscribe = async (options) => {
    globalThis.asked = options;
    return (held = { ...json, toJSON: () => json, unsubscribe: async () => (held = null) });
  };
}"""
# In turn with the worker: reading the list while one is being shown makes Chromium forget it.
LISTED = 'await navigator.locks.request("notifications", () => registration.getNotifications())'
SHOWN = f"""async () => ({LISTED}).map(({{ title, body, tag, actions }}) => (
  {{ title, body, tag, actions: actions.map((a) => a.action) }}
))"""
PRESS = f"""async (action) => {{
  const [notification] = {LISTED};
  const event = new NotificationEvent("notificationclick", {{ notification, action }});
  await new Promise((finish) => {{
    // An answer that cannot be sent is tried again for minutes, so wait only until it is saved.
    new BroadcastChannel("answers").onmessage = finish;
    event.waitUntil = (work) => work.then(finish, finish);
    dispatchEvent(event);
  }});
}}"""
LOSE_SUBSCRIPTION = """() => new Promise((finish, fail) => {
  const event = new ExtendableEvent("pushsubscriptionchange");
  event.waitUntil = (work) => work.then(finish, fail);
  dispatchEvent(event);
})"""
IS_UNSUBSCRIBED = "PushManager.prototype.getSubscription().then((held) => !held)"
AT_ONCE = """(payloads) => Promise.all(payloads.map((payload) => new Promise((finish) => {
  const event = new PushEvent("push", { data: JSON.stringify(payload) });
  event.waitUntil = (work) => work.then(finish, finish);
  dispatchEvent(event);
})))"""


def encoded(raw):
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


class PushService:
    def __init__(self):
        self.key, self.auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        self.payloads = asyncio.Queue()

    async def take(self, request):
        body = await request.body()
        self.payloads.put_nowait(
            http_ece.decrypt(body, private_key=self.key, auth_secret=self.auth)
        )
        return Response(status_code=201)

    async def subscribe(self, box, url):
        point = self.key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        keys = {"p256dh": encoded(point), "auth": encoded(self.auth)}
        self.origin = box.url
        self.page = page = await box.device("Settings", worker=True, permissions=["notifications"])
        await page.evaluate("navigator.serviceWorker.ready.then(() => {})")
        self.subscription = {"endpoint": url, "expirationTime": None, "keys": keys}
        await page.evaluate(SUBSCRIBE, self.subscription)
        await page.get_by_label("Push rings to this device").click()
        await until(lambda: self.is_set(box, "notify.settings", "enabled"))
        await expect(page.get_by_label("Push rings to this device")).to_be_checked()
        [self.worker] = page.context.service_workers
        self.devtools, self.registration = await page.context.new_cdp_session(page), asyncio.Queue()
        self.devtools.on("ServiceWorker.workerRegistrationUpdated", self._registered)
        await self.devtools.send("ServiceWorker.enable")
        self.id = await asyncio.wait_for(self.registration.get(), 30)

    def _registered(self, update):
        for registration in update["registrations"]:
            self.registration.put_nowait(registration["registrationId"])

    async def is_set(self, box, tool, name):
        return (await box.call(tool))[name]

    async def deliver(self):
        data = (await asyncio.wait_for(self.payloads.get(), 30)).decode()
        message = {"origin": self.origin, "registrationId": self.id, "data": data}
        await self.devtools.send("ServiceWorker.deliverPushMessage", message)
        return json.loads(data)

    async def shown(self):
        return await self.worker.evaluate(SHOWN)

    async def shows(self, *notifications):
        return sorted(await self.shown(), key=lambda one: one["tag"]) == list(notifications)

    async def shows_only(self, *tags):
        return tuple(one["tag"] for one in await self.shown()) == tags

    async def press(self, action):
        await until(self.shown)
        await self.worker.evaluate(PRESS, action)


@pytest_asyncio.fixture(loop_scope="session")
async def push(box, tmp_path):
    service = PushService()
    route = Route("/device", service.take, methods=["POST"])
    async with Kernel.open(tmp_path / "service") as host, host.serve(routes=[route]) as url:
        await service.subscribe(box, f"{url}/device")
        yield service


async def test_a_push_shows_a_notification_and_an_answer_elsewhere_replaces_it(box, push):
    key = (await box.call("push.key"))["key"]
    assert await push.page.evaluate("asked") == {
        "userVisibleOnly": True,
        "applicationServerKey": key,
    }
    manifest = await push.devtools.send("Page.getAppManifest")
    faults = (await push.devtools.send("Page.getInstallabilityErrors"))["installabilityErrors"]
    assert manifest["errors"] == []
    assert {fault["errorId"] for fault in faults} <= {"in-incognito"}

    reminder = await box.add("remind me to call the clinic at 6:10am")
    await push.page.goto("about:blank")
    await box.run_until("Mon 06:10")
    tag = (await push.deliver())["tag"]
    assert await until(push.shown) == [
        {"title": "Reminder", "body": "", "tag": tag, "actions": ["done", "snooze"]}
    ]

    await box.done(reminder)
    assert (await push.deliver())["kind"] == "planner-ack"
    # A push that showed nothing would count against the subscription.
    note = {"title": "Done", "body": "", "tag": tag, "actions": []}
    await until(lambda: push.shows(note))

    # An answer right behind its ring replaces it, and costs no other ring its notification.
    rings = [{"kind": "planner", "title": "Alarm", "tag": tag} for tag in "ab"]
    await push.worker.evaluate(AT_ONCE, [*rings, {"kind": "planner-ack", "tag": "a"}])
    ring = {"title": "Alarm", "body": "", "tag": "b", "actions": []}
    await until(lambda: push.shows(note | {"tag": "a"}, ring))


async def test_a_subscription_that_the_browser_drops_is_made_again(box, push):
    switch = push.page.get_by_label("Push rings to this device")
    [channel] = (await box.call("notify.channel.list"))["channels"]
    await box.call("notify.channel.remove", name=channel["name"])
    await box.add("note: anything that makes the page read again")
    await expect(switch).not_to_be_checked()

    await push.worker.evaluate(SUBSCRIBE, push.subscription)
    await push.worker.evaluate(LOSE_SUBSCRIPTION)
    [channel] = (await box.call("notify.channel.list"))["channels"]
    assert channel["device"].startswith("Chrome")


async def test_a_tap_opens_the_ring_buttons_answer_even_with_the_box_away_and_push_ends(box, push):
    page = push.page
    await page.get_by_label("Show titles in pushes").click()
    await until(lambda: push.is_set(box, "push.settings", "planner_label"))
    await page.get_by_role("link", name="Today").click()
    alarm = await box.add("alarm 7am")
    await box.run_until("Mon 07:00")
    path = (await push.deliver())["path"]
    assert (await until(push.shown))[0]["body"] == "Alarm"
    await push.press("")
    await expect(page).to_have_url(box.url + path)
    await expect(page.locator(".banner.opened")).to_contain_text("Alarm")
    await until(push.shows_only)
    await box.run_until("Mon 07:05")
    await push.deliver()
    await push.press("snooze")
    await until(lambda: box.events("planner.acked"))
    assert box.text((await box.get(alarm))["snooze_until"]) == "Mon 07:14"

    await box.clock.advance(10 * MINUTE)
    await push.deliver()
    await expect(page.locator(".banner")).to_have_count(1)
    await box.stop()
    await push.press("done")
    await expect(page.locator(".banner")).to_have_count(0)
    await box.start()
    await until(lambda: box.titles(state="done"))
    assert [(f["action"], f["by"]) for f in await box.firings(alarm)] == [
        ("snooze", "deck"),
        ("done", "deck"),
    ]

    await page.get_by_role("link", name="Settings").click()
    switch = page.get_by_label("Push rings to this device")
    await switch.click()
    await until(lambda: page.evaluate(IS_UNSUBSCRIBED))
    assert (await box.call("notify.channel.list"))["channels"] == []
    await expect(switch).not_to_be_checked()
    async with page.expect_response("**/push.subscribe"):
        await switch.click()
    [token] = (await box.call("tokens.list"))["tokens"]
    await box.call("tokens.revoke", id=token["id"])
    await until(lambda: page.evaluate(IS_UNSUBSCRIBED))
