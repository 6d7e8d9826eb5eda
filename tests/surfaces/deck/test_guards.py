"""Words stay words, and only a signed-in page of our own can act."""

import json

import pytest
from playwright.async_api import expect
from starlette.responses import HTMLResponse
from starlette.routing import Route

from kernel_stub import Kernel
from tests.surfaces.deck.browser import choose, press

pytestmark = pytest.mark.asyncio(loop_scope="session")

MARKUP = "<img src=x onerror=alert(1)><script>alert(1)</script>"
SCRIPT = "javascript:alert(1)"
MARKDOWN = """async (texts) => {
  const { markdown } = await import("/deck/text/markdown.js");
  const { built } = await import("/deck/views/dom.js");
  return texts.map((text) => built(markdown(text)).innerHTML);
}"""


async def test_markup_and_script_links_stay_text_in_every_view(box):
    labels = {"title": MARKUP, "list": MARKUP, "tags": ["<b>x</b>"]}
    body = f"{MARKUP} [a]({SCRIPT}) [b](JaVaScRiPt:x) [c](data:text/html,x) ![d](/healthz) **bold**"
    await box.add(kind="note", body=body, pinned=True, **labels)
    await box.add(kind="todo", **labels)
    await box.add(kind="reminder", in_ms=1000, **labels)
    event = {"title": MARKUP, "starts_at": "2027-01-04T12:00:00Z", "place": MARKUP, "url": SCRIPT}
    await box.call("records.create", type="event", data=event | {"calendar": MARKUP})
    await box.clock.advance(1000)

    page = await box.device()
    await expect(page.locator(".banner strong")).to_have_text(MARKUP)
    await expect(page.locator(".markdown")).to_have_text(body.replace("**", ""))
    await expect(page.locator(".entry", has_text="13:00")).to_contain_text(MARKUP * 2)
    await page.locator("#words").fill(f"todo {MARKUP}")
    await expect(page.locator(".preview strong")).to_have_text(MARKUP)
    for view in ("Today", "Week", "Todos", "Notes", "Search"):
        await page.get_by_role("link", name=view, exact=True).click()
        await expect(page.locator(".view")).to_contain_text(MARKUP)
        await expect(page.locator("main :is(img, script, b, a:not([href^='/#']))")).to_have_count(0)


async def test_markdown_is_drawn_and_long_runs_of_marks_lose_nothing(box):
    link = '<a href="https://example.org/a_(b)" target="_blank" rel="noopener noreferrer">x</a>'
    cases = {
        "\ufeff# Wifi\r\n\r\n**a** *b* ~~c~~": (
            "<h4>Wifi</h4><p><strong>a</strong> <em>b</em> <del>c</del></p>"
        ),
        "[x](https://example.org/a_(b))": f"<p>{link}</p>",
        "snake_case_name, 2 * 3 * 4, \\*": "<p>snake_case_name, 2 * 3 * 4, *</p>",
        "- a\n- `<b>`": "<ul><li>a</li><li><code>&lt;b&gt;</code></li></ul>",
        "> a\n```\n# b": "<blockquote><p>a</p></blockquote><pre># b</pre>",
        **{run: f"<p>{run}</p>" for run in ("[" * 100_000, "[a](" * 25_000, "x" + " _a" * 33_000)},
    }
    page = await box.stranger()
    await page.goto(box.url)
    *drawn, deep = await page.evaluate(MARKDOWN, [*cases, ">" * 100_000])
    assert drawn == list(cases.values())
    assert deep.count("<blockquote>") + deep.count("&gt;") == 100_000


async def test_a_link_works_once_a_code_can_be_typed_and_revoking_signs_out(box):
    await box.add("todo a private matter")
    link = (await box.grant())["url"]
    laptop, phone = await box.stranger(), await box.stranger()
    await laptop.goto(link)
    await expect(laptop.get_by_text("a private matter")).to_be_visible()
    assert laptop.url == f"{box.url}/"
    assert await laptop.context.cookies() == []

    await phone.goto(link)
    await expect(phone.get_by_role("alert")).to_contain_text("link is wrong, used or out of date")
    await laptop.get_by_role("link", name="Settings").click()
    await press(laptop, "Sign in another device")
    await phone.get_by_label("Code").fill((await laptop.locator("code.code").inner_text()).lower())
    await phone.keyboard.press("Enter")
    await expect(phone.get_by_text("a private matter")).to_be_visible()
    await expect(laptop.get_by_text("That code has been used")).to_be_visible()
    await expect(laptop.locator("main")).not_to_contain_text("127.0.0.1")

    await press(laptop.locator("li", has_text="Another device"), "Sign out")
    await choose(laptop, "Sign out")
    await expect(phone.get_by_role("alert")).to_have_text("This device has been signed out.")
    await expect(phone.get_by_text("a private matter")).to_have_count(0)
    await press(laptop.locator("li", has_text="This device"), "Sign out")
    await choose(laptop, "Sign out")
    await expect(laptop.get_by_label("Code")).to_be_visible()
    assert (await box.call("tokens.list"))["tokens"] == []


async def test_another_site_can_neither_call_the_planner_nor_frame_the_deck(box, tmp_path):
    page = await box.device()
    token = json.loads((box.home / "daemon.json").read_text())["token"]
    framing = Route("/", lambda _: HTMLResponse(f'<iframe src="{box.url}"></iframe>'))
    async with Kernel.open(tmp_path / "other") as other, other.serve(routes=[framing]) as site:
        await page.goto(site)
        await page.evaluate(
            """([url, token]) => Promise.allSettled(["cors", "no-cors"].map((mode) => fetch(url, {
              mode, method: "POST", body: '{"text": "todo x"}',
              headers: { Authorization: `Bearer ${token}` },
            }))).then(() => {})""",
            [f"{box.url}/v1/tools/planner.add", token],
        )
        await expect(page.frame_locator("iframe").locator("#deck")).to_have_count(0)
    assert await box.titles() == []
    assert all("frame-ancestors" in fault for fault in box.faults)
    box.faults.clear()
