"""A real Firefox, driven over Marionette: Playwright drives only its own patched build."""

import asyncio
import json
import shutil
from contextlib import asynccontextmanager

from tests.surfaces.deck.browser import until

NO_FIREFOX = "This needs Firefox on PATH: apt install firefox-esr, or brew install firefox."

_ENTER = "\ue007"
_PREFERENCES = {
    "marionette.port": 0,
    # No name is looked up and nothing is fetched ahead, so only the test's own server is reached.
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 0,
    "dom.push.connection.enabled": False,
    "app.update.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.startup.page": 0,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
    "ui.prefersReducedMotion": 1,
}


def firefox_path():
    return shutil.which("firefox-esr") or shutil.which("firefox")


class Page:
    def __init__(self, reader, writer):
        self._reader, self._writer = reader, writer

    async def read(self):
        length = int((await self._reader.readuntil(b":"))[:-1])
        return json.loads(await self._reader.readexactly(length))

    async def send(self, command, **arguments):
        message = json.dumps([0, 1, f"WebDriver:{command}", arguments]).encode()
        self._writer.write(b"%d:%b" % (len(message), message))
        _, _, error, result = await self.read()
        assert error is None, error
        return result

    async def open(self, url):
        await self.send("Navigate", url=url)

    async def reload(self):
        # Marionette's own Refresh is a forced one, which passes the service worker by.
        url = (await self.send("GetCurrentURL"))["value"]
        await self.open("about:blank")
        await self.open(url)

    async def run(self, body, *args):
        script = f"return (async () => {{ {body} }})()"
        return (await self.send("ExecuteScript", script=script, args=args))["value"]

    async def _find(self, selector):
        element = await until(
            lambda: self.run("return document.querySelector(arguments[0])", selector)
        )
        return next(iter(element.values()))

    async def click(self, selector):
        await self.send("ElementClick", id=await self._find(selector))

    async def type(self, selector, text):
        keys = text.replace("\n", _ENTER)
        await self.send("ElementSendKeys", id=await self._find(selector), text=keys)

    async def shows(self, selector, text):
        look = "return document.querySelector(arguments[0])?.textContent.includes(arguments[1])"
        await until(lambda: self.run(look, selector, text))


@asynccontextmanager
async def firefox(profile):
    profile.mkdir()
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in _PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    quiet = dict.fromkeys(("stdout", "stderr"), asyncio.subprocess.DEVNULL)
    flags = ("--headless", "--marionette", "--no-remote", "--profile", profile)
    process = await asyncio.create_subprocess_exec(firefox_path(), *flags, **quiet)
    try:
        port = profile / "MarionetteActivePort"
        async with asyncio.timeout(120):
            while not (port.exists() and port.read_text()):
                await asyncio.sleep(0.1)
        reader, writer = await asyncio.open_connection("127.0.0.1", int(port.read_text()))
        try:
            page = Page(reader, writer)
            await page.read()  # Its greeting.
            await page.send("NewSession")
            yield page
        finally:
            writer.close()
    finally:
        process.terminate()
        await process.wait()
