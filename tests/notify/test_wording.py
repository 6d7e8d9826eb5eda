"""What a message says: a channel's own wording, its sender, and when the thing itself is."""

import json
import shlex
import sys

import httpx
import pytest

from tests.notify.peers import Ntfy, PushService
from tests.notify.ward import NASTY
from tests.story import HOUR, MINUTE, refused

MAIL = {"type": "email", "host": "127.0.0.1", "to": "pat@example.org"}
LETTER = "Dear {name},\n\n{body}\n\n{ Title } is on {time}. {{Answer}} at {link}"


async def test_a_mail_has_the_clinics_words_name_and_reply_address(open_ward, mailbox):
    ward = await open_ward(config={"kernel": {"url": "https://planner.example.org"}})
    sender = {"from": '"Müller, Praxis" <desk@example.org>', "reply_to": "nurse@example.org"}
    wording = {"subject": "Your {title}", "template": LETTER, "tz": "Europe/London"}
    await ward.channel("mail", **MAIL, **sender, **wording, port=(await mailbox.start()).port)
    body = "Bring your card. {link} {0}\n" + "Do not eat first. " * 40 + "Thank you."
    await ward.ring("check-up", body=body, escalate_max=1)
    await ward.wait(5 * MINUTE)
    mail = mailbox.mails[1]
    [address], text = mail["From"].addresses, mail.get_content().replace("\r\n", "\n")
    assert (address.display_name, mailbox.senders[1]) == ("Müller, Praxis", "desk@example.org")
    assert (mail["Reply-To"], mail["Subject"]) == ("nurse@example.org", "Your check-up")
    words, _, link = text.strip().rpartition(" ")
    assert words == f"Dear owner,\n\n{body}\n\ncheck-up is on Mon 04 Jan 05:01. {{Answer}} at"
    assert link.startswith("https://planner.example.org/ring/")


async def test_a_body_in_a_subject_stays_one_line_of_text(ward, mailbox):
    await ward.channel("mail", **MAIL, subject="{body}", port=(await mailbox.start()).port)
    await ward.ring("pills", body=NASTY)
    [mail] = mailbox.mails
    assert (mail["Bcc"], mail["Subject"].isprintable(), "{id}" in mail["Subject"]) == (
        None,
        True,
        True,
    )


async def test_wording_and_headers_are_checked_when_they_are_set(ward, hook):
    for fields, words in [
        ({"template": "Dear {nmae}"}, "{nmae}"),
        ({"template": "{title.__class__}"}, "no placeholder"),
        ({"template": "{title!r:>9999999}"}, "no placeholder"),
        ({"template": "{title"}, "no placeholder"),
        ({"template": "{{title}}"}, "Write {title}"),
        ({"template": "{body}" * 31}, "at most 30"),
        ({"subject": "{}"}, "subject"),
        ({"headers": {"Authorization: s3cret": "x"}}, "bad name"),
        ({"headers": {"X-Key": "s3cret\r\nHost: x"}}, "X-Key"),
        ({"headers": {"content-length": "1"}}, "itself"),
        ({"headers": "s3cret"}, "headers"),
        (MAIL | {"from": "A\r\nBcc: x <a@example.org>"}, "not one address"),
        (MAIL | {"reply_to": "a@example.org, b@example.org"}, "not one address"),
    ]:
        with pytest.raises(Exception) as caught:
            await ward.channel("hook", **fields)
        error = caught.value
        assert (error.code, words in str(error), "s3cret" in str(error)) == (
            "bad_input",
            True,
            False,
        ), fields


async def test_a_webhook_gets_its_headers_the_wording_and_the_items_meta(ward, hook):
    meta, headers = {"patient": 17, "tags": ["é", None]}, {"Authorization": "Bearer s3cret"}
    shown = await ward.channel(
        "hook", url=f"{hook.url}/T0/s3cret", headers=headers, template="{title}!"
    )
    assert (shown["url"], shown["headers"]) == (
        f"{hook.url}/(hidden)",
        {"Authorization": "(hidden)"},
    )
    await ward.call("notify.channel.set", shown | {"headers": shown["headers"] | {"X-Ward": "a"}})
    await ward.restart()
    await ward.ring("pills", meta=meta)
    [request] = hook.requests
    assert (request.headers["Authorization"], request.headers["X-Ward"]) == ("Bearer s3cret", "a")
    assert (request.path, request.json["text"], hook.rings[0]["meta"]) == (
        "/T0/s3cret",
        "pills!",
        meta,
    )
    assert "s3cret" not in str([await ward.call("notify.channel.list"), await ward.log()])


async def test_meta_is_any_json_up_to_two_kilobytes(planner):
    item = await planner.add("todo call", meta={"id": "é" * 1019})
    with refused("bad_input", "meta", "2,048"):
        await planner.update(item, meta={"id": "é" * 1020})
    assert (await planner.update(item, meta=[0]))["meta"] == [0]
    assert (await planner.update(item, meta=None)).get("meta") is None


async def test_every_channel_says_when_an_event_starts(ward, hook, peer, mailbox, tmp_path):
    ntfy, device, out = peer(kind=Ntfy), peer(kind=PushService), tmp_path / "seen"
    code = "import json, os, sys; open(sys.argv[1], 'w').write(json.dumps("
    code += "[sys.argv[2], os.environ['PLANNER_RING_LOCAL_START']]))"
    command = shlex.join([sys.executable, "-Sc", code, str(out), "{time}"])
    await ward.channel("run", type="exec", command=command)
    await ward.channel("phone", type="ntfy", url=f"{ntfy.url}/mine")
    await ward.channel("mail", **MAIL, port=(await mailbox.start()).port)
    await ward.call("push.subscribe", device.subscription)
    await ward.call("planner.settings", event_lead=30, escalate_max=0)
    await ward.add(kind="event", title="dentist", at="2027-01-04T11:00", where="Elm Street")
    async with ward.kernel.serve(), httpx.AsyncClient(trust_env=False, timeout=60) as web:
        await ward.wait(4 * HOUR + 30 * MINUTE)
        page = await web.get(hook.rings[0]["link"])
    texts = (ntfy.messages[0]["message"], device.pushes[0]["body"], mailbox.mails[0].get_content())
    for text in (*texts, page.text):
        assert "Starts Mon 04 Jan 11:00" in text and "10:30" not in text
    assert "dentist" not in str([ntfy.messages, device.pushes])
    [ring], local = hook.rings, "2027-01-04T11:00:00+01:00"
    assert (ring["start"], ring["local_start"]) == (ward.ms("Mon 11:00"), local)
    assert json.loads(out.read_text()) == ["Mon 04 Jan 11:00", local]


@pytest.mark.parametrize(
    ("ours", "greeting"),
    [("pi", "[127.0.0.1]"), ("pi.local", "[127.0.0.1]"), ("box.example.org", "box.example.org")],
)
async def test_smtp_is_greeted_with_a_full_name_or_an_address(
    ward, mailbox, monkeypatch, ours, greeting
):
    monkeypatch.setattr("socket.gethostname", lambda: ours)
    await ward.channel("mail", **MAIL, port=(await mailbox.start()).port)
    await ward.ring("pills")
    assert mailbox.greetings == [greeting]


async def test_a_message_gives_its_time_on_the_readers_clock(ward, peer):
    ntfy = peer(kind=Ntfy)
    await ward.channel("phone", type="ntfy", url=f"{ntfy.url}/mine")
    await ward.call("planner.settings", clock=12, escalate_max=0)
    await ward.add("remind me to eat at 13:05")
    await ward.wait(7 * HOUR + 5 * MINUTE)
    assert "Due Mon 04 Jan 1:05pm" in ntfy.messages[0]["message"]
