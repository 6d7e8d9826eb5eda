"""CalDAV under a path: mounted, or behind a proxy that strips the path."""

from contextlib import AsyncExitStack

import httpx
import pytest

from tests.dav.client import Client, todo
from tests.proxies import caddy, mounted_at, passing, spare_port, stripping


@pytest.fixture(params=["mounted", "stripped", "both"])
async def under(request, planner, tmp_path):
    """The path that apps see, a client of the proxy, and the planner's own port."""
    port, origin = spare_port(), f"http://127.0.0.1:{spare_port()}"
    base, rule = {
        "mounted": ("/s/dav", passing("/s/dav", port)),
        "stripped": ("/s/home", stripping("/s/home", port)),
        "both": ("/planner/s/dav", stripping("/planner", port)),
    }[request.param]
    async with AsyncExitStack() as stack:
        serving = planner.kernel.serve(port=port, url=origin + base, routes=[mounted_at("/s/dav")])
        await stack.enter_async_context(serving)
        await stack.enter_async_context(caddy(tmp_path, origin, rule))
        http = httpx.AsyncClient(base_url=origin, verify=False, timeout=60, trust_env=False)
        password = await planner.call("dav.password.create", name="phone", caller="cli")
        assert password["url"] == f"{origin}{base}/dav/"
        yield base, Client(await stack.enter_async_context(http), password), port


async def test_an_app_finds_its_way_and_every_href_keeps_the_path(under, planner):
    base, phone, port = under
    for start in ("/.well-known/caldav", "/"):
        assert (await phone.send("PROPFIND", base + start)).headers["location"] == f"{base}/dav/"
    found = await phone.propfind(f"{base}/dav/", "D:current-user-principal", depth="0")
    principal = found.texts("current-user-principal")[f"{base}/dav/"]
    found = await phone.propfind(principal, "C:calendar-home-set", depth="0")
    phone.home = found.texts("calendar-home-set")[principal]
    assert phone.home == f"{base}/dav/calendars/owner/"

    await phone.make("shop/", "Shop", "VTODO")
    await phone.make("home/", "Home", "VTODO")
    await phone.put("shop/a%2Fb.ics", todo("one", "tea"))
    moved = f"{phone.home}home/tea.ics"
    whole = str(phone.http.base_url.join(moved))
    assert await phone.status("MOVE", "shop/a%2Fb.ics", destination=whole) == 201
    assert list(await phone.sync("home/")) == [moved]
    assert (await phone.multiget("home/", [moved]))[moved]
    assert [item["list"] for item in await planner.call("planner.list")] == ["Home"]
    elsewhere = "/s/other/dav/calendars/owner/shop/tea.ics"
    assert await phone.status("MOVE", moved, destination=elsewhere) == 404

    phone.http.base_url = f"http://127.0.0.1:{port}"
    assert list(await phone.propfind("/dav/", "D:displayname", depth="0")) == ["/dav/"]
