"""A signed link shows its ring, answers it on a POST, and does nothing else."""

import httpx
import pytest

from tests.proxies import mounted_at, spare_port
from tests.story import DAY, MINUTE


@pytest.fixture
async def web(ward):
    async with ward.kernel.serve(), httpx.AsyncClient(trust_env=False, timeout=60) as client:
        yield client


async def test_opening_shows_the_ring_as_text_and_only_a_post_answers(ward, hook, web):
    [item] = await ward.ring("<script>alert(1)</script>")
    link = hook.rings[0]["link"]
    page = await web.get(link, params={"action": "done"})
    await web.head(link)
    assert "&lt;script&gt;" in page.text and "<script" not in page.text
    assert (await ward.get(item))["state"] == "open"
    assert "Done." in (await web.post(link, data={"action": "done"})).text
    assert (await ward.get(item))["state"] == "done"
    assert "already" in (await web.post(link)).text
    assert "<form" not in (await web.get(link)).text


@pytest.mark.parametrize("how", ["params", "data", "json"])
async def test_an_answer_names_its_recipient(ward, peer, web, how):
    nurse = peer()
    await ward.channel("nurse's", nurse, person="nurse")
    await ward.role("on-call", "nurse")
    await ward.ring("pills", escalate_to=["on-call"])
    await ward.wait(5 * MINUTE)
    for action, status in (("delete", 400), ("x" * 2000, 400), ("snooze", 200)):
        assert (
            await web.post(nurse.rings[0]["link"], **{how: {"action": action}})
        ).status_code == status
    assert [(ack["action"], ack["by"]) for ack in await ward.events("planner.acked")] == [
        ("snooze", "nurse")
    ]


async def test_an_old_link_does_not_answer_the_next_round(ward, hook, web):
    await ward.ring("pills", repeat="every hour")
    await ward.wait(60 * MINUTE)
    assert "already" in (await web.post(hook.rings[0]["link"])).text
    assert [ring["key"] for ring in await ward.call("planner.ringing")] == [hook.rings[1]["key"]]


async def test_an_altered_or_expired_link_is_refused(ward, hook, web):
    await ward.ring("pills", "tea")
    (root, token), (_, other) = (ring["link"].rsplit("/", 1) for ring in hook.rings)
    altered = [token[:n] + "23"[token[n] == "2"] + token[n + 1 :] for n in range(len(token))]
    for wrong in (*altered, other[:12] + token[12:], token[:-1], token + "=", "é", "-"):
        assert (await web.post(f"{root}/{wrong}")).status_code == 403
    await ward.wait(DAY + MINUTE)
    expired = await web.post(f"{root}/{token}")
    assert (expired.status_code, "expired" in expired.text) == (403, True)
    assert await ward.events("planner.acked") == []


async def test_a_link_works_in_a_space_that_is_mounted_under_a_path(ward, hook):
    port = spare_port()
    url = f"http://127.0.0.1:{port}/s/home"
    async with (
        ward.kernel.serve(port=port, url=url, routes=[mounted_at("/s/home")]),
        httpx.AsyncClient(trust_env=False, timeout=60) as web,
    ):
        [item] = await ward.ring("pills")
        link = hook.rings[0]["link"]
        assert link.startswith(f"{url}/ring/")
        assert '<form method="post">' in (await web.get(link)).text
        await web.post(link, data={"action": "done"})
    assert (await ward.get(item))["state"] == "done"
