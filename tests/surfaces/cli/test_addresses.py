"""A daemon whose address has a path, or is HTTPS."""

import asyncio

from kernel_stub import Kernel
from tests.proxies import authority_of, caddy, mounted_at, passing, spare_port, stripping


async def test_commands_reach_a_space_under_a_path_over_https(home, tmp_path, monkeypatch):
    port, origin = spare_port(), f"https://127.0.0.1:{spare_port()}"
    async with (
        Kernel.open(tmp_path / "box") as kernel,
        kernel.serve(port=port, routes=[mounted_at("/s/mounted")]),
        caddy(tmp_path, origin, stripping("/s/stripped", port), passing("/s/mounted", port)),
    ):
        token = await kernel.call("tokens.create", {"caller": "cli"})
        monkeypatch.setenv("PLANNER_TOKEN", token["token"])
        monkeypatch.setenv("PLANNER_URL", f"{origin}/s/mounted")
        assert "not trusted" in await asyncio.to_thread(home.refusal, "note", "in vain")

        monkeypatch.setenv("SSL_CERT_FILE", str(authority_of(tmp_path)))
        for path in ("/s/mounted", "/s/stripped/"):
            monkeypatch.setenv("PLANNER_URL", origin + path)
            await asyncio.to_thread(home.one, "note", f"by {path}")
        titles = {item["title"] for item in await kernel.call("planner.list")}
    assert titles == {"by /s/mounted", "by /s/stripped/"}
