"""Who gets a token, and who does not."""

import asyncio
import json

import httpx
import pytest

from kernel_stub import FakeClock, Kernel
from vyre_planner.surfaces.deck import mount
from vyre_planner.surfaces.deck.codes import LIFE_MS, MAX_GUESSES

NOW = 1_798_761_600_000


class Door:
    def __init__(self, kernel, http, token):
        self.kernel, self.http, self.token = kernel, http, token

    async def ask(self, token, **headers):
        headers["Authorization"] = f"Bearer {token}"
        return await self.http.post("/deck/sign-in-codes", headers=headers)

    async def grant(self):
        grant = (await self.ask(self.token)).json()
        return grant | {"secret": grant["url"].partition("#sign-in=")[2]}

    async def offer(self, **offer):
        return await self.http.post("/deck/sign-in", json=offer)

    async def callers(self):
        return [token["caller"] for token in (await self.kernel.call("tokens.list"))["tokens"]]


@pytest.fixture
async def door(tmp_path):
    async with (
        Kernel.open(tmp_path, clock=FakeClock(NOW)) as kernel,
        kernel.serve(url="https://planner.example.org", routes=mount(kernel)),
    ):
        daemon = json.loads((tmp_path / "daemon.json").read_text())
        async with httpx.AsyncClient(base_url=daemon["url"], trust_env=False, verify=False) as http:
            yield Door(kernel, http, daemon["token"])


async def test_a_link_is_traded_once_for_a_deck_token(door):
    grant = await door.grant()
    assert grant["url"].startswith("https://planner.example.org/#sign-in=")
    assert grant["expires_at"] == NOW + LIFE_MS

    offers = await asyncio.gather(*(door.offer(secret=grant["secret"]) for _ in range(5)))
    assert sorted(offer.status_code for offer in offers) == [200, 403, 403, 403, 403]
    [won] = [offer for offer in offers if offer.is_success]
    assert door.kernel.caller_of(won.json()["token"]).name == "deck"
    assert "set-cookie" not in won.headers
    assert (await door.offer(code=grant["code"])).status_code == 403
    assert await door.callers() == ["deck"]


async def test_a_code_is_read_as_people_type_it(door):
    for typed in (
        str.lower,
        lambda code: f" {code.replace('-', ' ')}\r\n",
        lambda code: "\ufeff" + code.replace("-", "–"),
        lambda code: code.replace("-", "").replace("0", "o").replace("1", "l"),
    ):
        assert (await door.offer(code=typed((await door.grant())["code"]))).status_code == 200


async def test_a_code_goes_out_of_date(door):
    early, late = await door.grant(), await door.grant()
    await door.kernel.clock.advance(LIFE_MS - 1)
    assert (await door.offer(code=early["code"])).status_code == 200
    await door.kernel.clock.advance(1)
    assert (await door.offer(code=late["code"])).status_code == 403
    assert (await door.offer(secret=late["secret"])).status_code == 403


async def test_wrong_codes_stop_typing_but_lock_no_one_out(door):
    grant = await door.grant()
    for _ in range(MAX_GUESSES):
        assert (await door.offer(code="UUUU-UUUU")).status_code == 403
    refused = await door.offer(code=grant["code"])
    assert (refused.status_code, refused.json()["error"]["code"]) == (429, "busy")
    # The link's field is no way around the limit.
    assert (await door.offer(secret=grant["code"].replace("-", ""))).status_code == 403
    assert await door.callers() == []

    assert (await door.offer(secret=grant["secret"])).status_code == 200
    assert (await door.offer(code=(await door.grant())["code"])).status_code == 200


async def test_only_the_persons_live_token_gets_a_code(door):
    agent = await door.kernel.call("tokens.create", {"caller": "mcp:agent:scout"})
    phone = await door.kernel.call("tokens.create", {"caller": "deck"})
    assert (await door.http.post("/deck/sign-in-codes")).status_code == 401
    assert (await door.ask(agent["token"])).status_code == 403
    assert (await door.ask(phone["token"])).status_code == 200
    await door.kernel.call("tokens.revoke", {"id": phone["id"]})
    assert (await door.ask(phone["token"])).status_code == 401


async def test_another_site_can_neither_ask_for_a_code_nor_spend_one(door):
    offer = {"code": (await door.grant())["code"]}
    for foreign in ({"Origin": "https://other.example"}, {"Host": "other.example"}):
        assert (await door.ask(door.token, **foreign)).status_code == 403
        spent = await door.http.post("/deck/sign-in", json=offer, headers=foreign)
        assert spent.status_code == 403
    assert (await door.offer(**offer)).status_code == 200


async def test_what_is_no_code_is_refused(door):
    await door.grant()
    for body in (
        b"",
        b"[]",
        b'{"code": 7}',
        b'{"code": "\xff"}',
        b'{"caller": "cli"}',
        b" " * 5000,
    ):
        refused = await door.http.post("/deck/sign-in", content=body)
        assert (refused.status_code, refused.json()["error"]["code"]) == (400, "bad_input")
    for offer in ({}, {"code": "é" * 8}, {"secret": "é"}):
        assert (await door.offer(**offer)).status_code == 403
    assert await door.callers() == []


async def test_the_page_comes_with_a_strict_policy_and_only_its_own_files(door):
    page = await door.http.get("/planner/abcdefghijkl")
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    again = await door.http.get("/", headers={"If-None-Match": page.headers["etag"]})
    assert again.status_code == 304
    for path in ("/deck/codes.py", "/deck/%2e%2e/codes.py", "/deck/"):
        assert (await door.http.get(path)).status_code == 404
