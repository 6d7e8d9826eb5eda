"""A real Chromium, and a daemon on the fake clock for its pages to visit."""

import asyncio
import json
import shutil
import time
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import urlsplit

import httpx
from playwright.async_api import async_playwright, expect

from tests.proxies import mounted_at
from tests.story import Story
from vyre_planner.surfaces.deck import mount

NO_BROWSER = "The Deck needs Chromium on PATH: apt install chromium, or brew install chromium."
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

WIDE = {"viewport": {"width": 1100, "height": 800}}

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    # Each window would load its address bar's pages, which takes longer than most tests.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,"
    "SpareRendererForSitePerProcess,PaintHolding,MediaRouter,OptimizationHints,AimEnabled,"
    "LensOverlay,HttpsUpgrades,NetworkTimeServiceQuerying,PreconnectToSearch",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# Small and still, since every frame is drawn without a GPU.
_DEVICE = {
    "locale": "en-GB",
    "timezone_id": "America/New_York",
    "reduced_motion": "reduce",
    "viewport": {"width": 900, "height": 640},
}
_PATIENCE_MS = 30_000


def chromium_path():
    return next(filter(None, map(shutil.which, _NAMES)), None)


@asynccontextmanager
async def chromium():
    expect.set_options(timeout=_PATIENCE_MS)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium_path(), args=_FLAGS)
        yield browser
        await browser.close()


class Box(Story):
    """A Space that also serves the Deck, at the same address after a restart."""

    def __init__(self, browser, home, outside=None, **arguments):
        """`outside` is its address behind a proxy. Under /s/mounted it is mounted."""
        super().__init__(home, **arguments)
        self.outside = outside
        self.browser, self.port, self.faults = browser, 0, []
        self._devices = AsyncExitStack()

    async def start(self, **kernel):
        await super().start(**kernel)
        routes = [*mount(self.kernel), mounted_at("/s/mounted")]
        serving = self.kernel.serve(port=self.port, url=self.outside, routes=routes)
        self.url = await self.opened.enter_async_context(serving)
        self.port = urlsplit(json.loads((self.home / "daemon.json").read_text())["url"]).port
        return self

    async def close(self):
        await self._devices.aclose()
        await self.stop()

    def client(self, **options):
        token = json.loads((self.home / "daemon.json").read_text())["token"]
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.AsyncClient(
            base_url=self.url, headers=headers, trust_env=False, verify=False, **options
        )

    async def grant(self, **invitation):
        async with self.client() as http:
            return (await http.post("/deck/sign-in-codes", json=invitation)).json()

    async def stranger(self, worker=False, **options):
        """A page in a browser profile of its own, in another zone than the planner's."""
        options = _DEVICE | options
        workers = "allow" if worker else "block"
        context = await self.browser.new_context(service_workers=workers, **options)
        self._devices.push_async_callback(context.close)
        context.on("weberror", lambda error: self.faults.append(error.error.stack))
        context.on("console", self._note_violation)
        return await context.new_page()

    def _note_violation(self, message):
        if "Content Security Policy" in message.text or "Trusted" in message.text:
            self.faults.append(message.text)

    async def device(self, view=None, person=None, **options):
        """A page that is signed in and has drawn its first screen."""
        page = await self.stranger(**options)
        await page.goto((await self.grant(person=person))["url"])
        await expect(page.locator(".view > *").first).to_be_visible()
        if view:
            await page.get_by_role("link", name=view, exact=True).click()
        return page


async def until(read):
    """Wait for `read()` to give something, and give that."""
    async with asyncio.timeout(_PATIENCE_MS / 1000):
        while not (found := await read()):
            await asyncio.sleep(0.02)
    return found


@asynccontextmanager
async def slow(page, tool):
    """Calls of `tool` reach the box only once the block has ended."""
    released = asyncio.Event()

    async def hold(route):
        await released.wait()
        await route.continue_()

    await page.route(f"**/{tool}", hold)
    try:
        yield
    finally:
        released.set()


async def cut(page):
    await page.context.set_offline(True)
    await expect(page.get_by_text("Out of reach.")).to_be_visible()


async def tap_twice(target, between=None):
    """Two taps 200 ms apart by the device's clock, however long the page takes between them."""
    await target.scroll_into_view_if_needed()
    spot = await target.bounding_box()
    place = {"x": spot["x"] + spot["width"] / 2, "y": spot["y"] + spot["height"] / 2}
    devtools, began = await target.page.context.new_cdp_session(target.page), time.time()
    for timestamp in (began, began + 0.2):
        for type in ("mousePressed", "mouseReleased"):
            tap = {"type": type, "button": "left", "clickCount": 1, "timestamp": timestamp}
            await devtools.send("Input.dispatchMouseEvent", tap | place)
        if between and timestamp == began:
            await between()


def visit(page, view):
    return page.get_by_role("link", name=view, exact=True).first.click()


def choose(page, answer):
    return page.get_by_role("dialog").get_by_role("button", name=answer, exact=True).press("Enter")


def press(within, name):
    return within.get_by_role("button", name=name, exact=True).click()
