"""Setting up with no terminal: a phone, a calendar, an app, a file, a backup and a member."""

import shutil

import httpx
import pytest
from playwright.async_api import expect
from starlette.responses import Response
from starlette.routing import Route

from kernel_stub import Kernel
from tests.story import Story
from tests.surfaces.deck.browser import PHONE, choose, press, until, visit

pytestmark = pytest.mark.asyncio(loop_scope="session")

CALENDAR = (
    "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nBEGIN:VEVENT\r\nUID:1\r\nSUMMARY:board\r\n"
    "DTSTART:20270104T120000Z\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
)


async def test_a_phone_a_calendar_and_an_app_are_set_up(box, tmp_path):
    published = []

    async def publish(request):
        published.append(await request.json())
        return Response("{}")

    routes = [
        Route("/", publish, methods=["POST"]),
        Route("/work.ics", lambda _: Response(CALENDAR, media_type="text/calendar")),
    ]
    page = await box.device("Settings")
    async with Kernel.open(tmp_path / "other") as host, host.serve(routes=routes) as url:
        await page.get_by_label("ntfy server").fill(url)
        await page.keyboard.press("Enter")
        await expect(page.get_by_role("img", name="The topic")).to_be_visible()
        await press(page, "Send a test ring")
        await expect(page.locator(".toast")).to_contain_text("took the test ring")
        await expect(page.locator(".steps")).to_contain_text(published[0]["topic"])
        assert (await box.call("notify.settings"))["enabled"]

        await page.get_by_text("Connect a calendar").click()
        await page.get_by_label("Calendar name").fill("Work")
        await page.get_by_label("Calendar address").fill(f"{url}/work.ics")
        await page.keyboard.press("Enter")
        await expect(page.get_by_role("region", name="Calendars")).to_contain_text("1 event")

    await page.get_by_label("The app or phone").fill("iPhone")
    await page.keyboard.press("Enter")
    await expect(page.locator(".shown-once code")).to_have_count(3)
    address, *sign_in = await page.locator(".shown-once code").all_inner_texts()
    async with httpx.AsyncClient(auth=tuple(sign_in), trust_env=False) as app:
        assert (await app.request("PROPFIND", address, headers={"Depth": "0"})).status_code == 207


async def test_a_file_is_imported_after_a_look_and_a_backup_opens(box, tmp_path):
    page = await box.device("Settings")
    tasks = {"name": "todo.txt", "mimeType": "text/plain", "buffer": b"(A) call mum\nbuy milk\n"}
    await page.get_by_label("Import a file").set_input_files(tasks)
    await expect(page.get_by_role("dialog")).to_contain_text("2 new")
    assert await box.titles() == []
    await choose(page, "Import")
    await expect(page.get_by_text("Imported todo.txt: 2 new.")).to_be_visible()

    async with page.expect_download() as download:
        await press(page, "Download a backup")
    (tmp_path / "copy").mkdir()
    shutil.copy(await (await download.value).path(), tmp_path / "copy" / "space.db")
    copy = await Story(tmp_path / "copy").start()
    try:
        assert sorted(await copy.titles()) == ["buy milk", "call mum"]
    finally:
        await copy.stop()


async def test_a_member_is_invited_and_a_shared_list_updates_live(box):
    await box.add("add milk to the shopping list")
    await box.add("todo a private matter")
    owner, ann = await box.device("Settings"), await box.stranger(**PHONE)
    await owner.get_by_label("A new member's name").fill("ann")
    await owner.keyboard.press("Enter")
    await ann.goto(box.url)
    await ann.get_by_label("Code").fill(await owner.locator("code.code").inner_text())
    await ann.keyboard.press("Enter")
    await expect(ann.locator(".notice")).to_contain_text("The owner of this planner can read")
    await visit(ann, "Todos")
    await expect(ann.get_by_text("No todos")).to_be_visible()

    await visit(owner, "Todos")
    await owner.get_by_text("Share", exact=True).click()
    await owner.get_by_label("ann").click()
    await expect(ann.locator(".lists .title")).to_have_text(["milk"])
    await press(owner, "milk")
    await owner.get_by_label("Assigned to").select_option("ann")
    await press(owner, "Save")
    await expect(ann.locator(".lists .for")).to_have_text("for you")
    await ann.get_by_label("Done: milk").tap()
    await expect(owner.locator(".lists .title")).to_have_text(["a private matter"])

    await visit(ann, "Settings")
    await ann.get_by_label("Quiet hours").fill("21:00-08:00")
    await ann.keyboard.press("Enter")
    await until(lambda: ann.get_by_text("Saved: Quiet hours").count())
    assert (await box.call("planner.settings"))["quiet"] is None
    await expect(ann.get_by_role("region", name="Signed in").locator("li")).to_have_count(1)
    await expect(ann.get_by_text("Download a backup")).to_have_count(0)
