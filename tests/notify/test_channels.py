"""Each type of channel, against a real peer, with a title that would like to be more than text."""

import base64
import hashlib
import hmac
import json
import shlex
import ssl
import sys

import pytest

from tests.notify.certificate import certificate
from tests.notify.peers import RESET, Ntfy
from tests.notify.ward import NASTY
from tests.story import MINUTE, refused
from vyre_planner.host import hookimpl
from vyre_planner.notify import Outcome, Transport

URL = "http://127.0.0.1:9/topic"
MAIL = {"type": "email", "host": "127.0.0.1", "to": "nurse@example.org"}


async def nasty(ward):
    """Written as a record, as the planner's own tools might tidy it."""
    item = await ward.remind("pills")
    await ward.call("records.update", type="reminder", id=item["id"], data={"title": NASTY})
    await ward.wait(MINUTE)
    return (await ward.get(item))["title"]


@pytest.mark.parametrize("secret", ["whsec_" + base64.b64encode(b"a key").decode(), "a key"])
async def test_a_webhook_is_signed(ward, hook, secret):
    await ward.channel("hook", secret=secret)
    title = await nasty(ward)
    [request] = hook.requests
    id, at = request.headers["webhook-id"], request.headers["webhook-timestamp"]
    digest = hmac.new(b"a key", f"{id}.{at}.".encode() + request.body, hashlib.sha256).digest()
    assert request.headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"
    assert id == request.headers["Idempotency-Key"] == request.json["id"]
    assert (int(at), hook.titles) == (ward.clock.now() // 1000, [[title]])


async def test_stdout_and_log_get_one_harmless_line(ward, tmp_path, capsys):
    path = tmp_path / "new" / "rings.log"
    await ward.channel("screen", type="stdout")
    await ward.channel("file", type="log", path=str(path))
    title = await nasty(ward)
    for text in (capsys.readouterr().out, path.read_text()):
        assert text.endswith("\n") and text[:-1].isprintable()
        assert json.loads(text)["rings"][0]["title"] == title
    assert path.stat().st_mode & 0o077 == 0


async def test_a_command_gets_the_title_as_one_word_filled_in_once(ward, tmp_path):
    seen = "[os.environ['PLANNER_RING_KEY'], *sys.argv[2:]]"
    code = f"import json, os, sys; json.dump({seen}, open(sys.argv[1], 'w'))"
    start = shlex.join([sys.executable, "-Sc", code, str(tmp_path / "seen")])
    await ward.channel("run", type="exec", command=f"{start} {{message}} 'at {{due}}' {{id}} {{x}}")
    title = await nasty(ward)
    key, *words = json.loads((tmp_path / "seen").read_text())
    attempt = (await ward.audit())[1]
    assert words == [title, f"at {ward.clock.now() // 1000}", attempt["detail"].split()[-1], "{x}"]
    assert key == attempt["key"]


async def test_a_command_runs_once_for_each_ring_and_its_status_is_classed(ward):
    await ward.channel("run", type="exec", command="sh -c 'echo oops >&2; exit $0' {message}")
    items = await ward.ring("0", "75", "3")
    found = {d["item"]: d for d in await ward.deliveries()}
    assert [found[item["id"]]["state"] for item in items] == ["delivered", "pending", "failed"]
    assert found[items[2]["id"]]["error"] == "permanent: exit status 3: oops"


async def test_a_command_that_hangs_or_is_missing_fails(ward, tmp_path):
    await ward.set(timeout_ms=100)
    await ward.channel("hangs", type="exec", command="sleep 600")
    await ward.channel("missing", type="exec", command=str(tmp_path / "absent"))
    await ward.ring("pills")
    hangs, missing = await ward.deliveries(state="failed")
    assert (hangs["error"], "cannot be run" in missing["error"]) == (
        "ambiguous: stopped after 0.1 s",
        True,
    )


async def test_a_mail_keeps_its_message_id_and_its_title_stays_text(ward, mailbox):
    mailbox.replies.append("451 Try later")
    await ward.channel("mail", **MAIL, port=(await mailbox.start()).port)
    await nasty(ward)
    await ward.next_try()
    first, second = mailbox.mails
    assert (first["Message-ID"], await ward.states()) == (second["Message-ID"], ["delivered"])
    assert (first["Bcc"], mailbox.recipients[0]) == (None, ["nurse@example.org"])
    assert "$(touch x)" in first["Subject"] and first["Subject"].isprintable()
    assert "é" in first.get_content() and "Due Mon 04 Jan 06:01" in first.get_content()
    await ward.ring("=?utf-8?q?a=0D=0ABcc:_x@example.org?=")
    assert (mailbox.mails[2]["Bcc"], "=0D=0A" in mailbox.mails[2]["Subject"]) == (None, True)


@pytest.mark.parametrize(
    ("reply", "fields", "error"),
    [
        ("554 No", {}, "permanent: SMTP 554"),
        (RESET, {}, "ambiguous: no answer"),
        ("250 OK", {"to": "nobody@example.org"}, "permanent: SMTP 550"),
        ("250 OK", {"tls": "starttls"}, "permanent: STARTTLS"),
    ],
)
async def test_a_mails_failure_is_classed(ward, mailbox, reply, fields, error):
    mailbox.replies.append(reply)
    await ward.channel("mail", **MAIL | fields, port=(await mailbox.start()).port)
    await ward.ring("pills")
    [failed] = await ward.deliveries(state="failed")
    assert failed["error"].startswith(error)


@pytest.mark.filterwarnings("ignore:Session.login_data")
async def test_a_login_goes_only_to_a_server_that_is_trusted(ward, mailbox, tmp_path, monkeypatch):
    from aiosmtpd.smtp import AuthResult

    logins, tls = [], ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(path := certificate(tmp_path))

    def admit(server, session, envelope, mechanism, login):
        logins.append(tuple(login))
        return AuthResult(success=True)

    await mailbox.start(tls_context=tls, authenticator=admit, auth_required=True)
    await ward.channel(
        "mail", **MAIL, port=mailbox.port, tls="starttls", username="u", password=" p"
    )
    assert "certificate" in (await ward.call("notify.channel.test", name="mail"))["detail"]
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    assert (await ward.call("notify.channel.test", name="mail"))["verdict"] == "ok"
    assert (logins, len(mailbox.mails)) == ([(b"u", b" p")], 1)


async def test_ntfy_has_buttons_and_no_words_of_the_users_unless_asked(open_ward, peer):
    ward = await open_ward(config={"kernel": {"url": "https://planner.example.org"}})
    ntfy = peer(kind=Ntfy)
    await ward.channel("phone", type="ntfy", url=f"{ntfy.url}/my-topic/", token="tk_1")
    await ward.remind("biopsy", kind="alarm")
    await ward.ring("biopsy", body="biopsy")
    assert [(m["topic"], m["title"], m["priority"]) for m in ntfy.messages] == [
        ("my-topic", "Alarm", 5),
        ("my-topic", "Reminder", 4),
    ]
    assert [(a["label"], a["method"]) for a in ntfy.messages[0]["actions"]] == [
        ("Done", "POST"),
        ("Snooze", "POST"),
    ]
    assert "biopsy" not in str(ntfy.messages)
    assert ntfy.requests[0].headers["Authorization"] == "Bearer tk_1"
    await ward.channel("phone", label=True)
    await ward.ring("🩺" * 500, body="🩺" * 5000)
    assert ntfy.messages[2]["message"].startswith("🩺" * 500)
    assert len(ntfy.requests[2].body) <= 4096


async def test_a_flood_does_not_use_up_ntfys_quota(ward, peer):
    ntfy = peer(kind=Ntfy)
    await ward.channel("phone", type="ntfy", url=f"{ntfy.url}/my-topic")
    await ward.ring(*map(str, range(260)))
    assert (len(ntfy.messages), ntfy.messages[-1]["message"][:8]) == (11, "250 more")
    assert set(await ward.states()) == {"delivered"}


async def test_apprise_sends_and_its_failures_are_ambiguous(ward, peer):
    service = peer(200, 503)
    shown = await ward.channel("sms", type="apprise", url=service.url.replace("http", "json"))
    await ward.ring("pills")
    await ward.ring("tea")
    assert (service.requests[0].json["title"], shown["url"]) == (
        "Reminder: pills",
        "json://(hidden)",
    )
    assert [(d["error"] or "")[:9] for d in await ward.deliveries()] == ["", "ambiguous"]


async def test_a_plugin_adds_a_type_and_its_faults_harm_nothing(open_ward):
    seen = []

    class Bell(Transport, frozen=True):
        type = "bell"
        tower: str

        async def send(self, message, wire):
            seen.append((self.tower, 1 / len(message.rings[0].summary)))
            return Outcome("ok")

    class Plugin:
        @hookimpl
        def vyre_notify_channels(self):
            return [Bell]

    ward = await open_ward(modules=[Plugin()])
    await ward.channel("bell", type="bell", tower="north")
    await ward.ring("noon", body="x")
    await ward.ring("one")
    ward.modules = []
    await ward.restart()
    await ward.ring("two")
    assert (seen, await ward.states()) == ([("north", 1)], ["delivered", "failed", "failed"])
    assert "plugin" in (await ward.deliveries())[2]["error"]


BAD_CHANNELS = [
    ({"type": "pigeon"}, "webhook"),
    ({"type": "push"}, "webhook"),
    ({}, "type is required"),
    ({"type": "webhook"}, "url"),
    ({"type": "webhook", "urll": URL}, '"url"'),
    ({"type": "webhook", "url": "example.org/s3cret"}, "https://"),
    ({"type": "webhook", "url": "http:///s3cret"}, "no server"),
    ({"type": "webhook", "url": "http://127.0.0.1:99999/s3cret"}, "port"),
    ({"type": "webhook", "url": f"{URL}\r\nX: s3cret"}, "control"),
    ({"type": "webhook", "url": URL, "secret": "whsec_s3cret!"}, "base64"),
    ({"type": "webhook", "url": URL, "tz": "Mars/Olympus"}, "Mars"),
    ({"type": "webhook", "url": URL, "person": " "}, "person"),
    ({"type": "webhook", "url": URL + "a" * 30_000}, "20,000"),
    ({"type": "ntfy", "url": "http://127.0.0.1:9"}, "topic"),
    ({"type": "ntfy", "url": URL, "token": "s3cret\nX: y"}, "token"),
    ({"type": "exec", "command": "say 'it"}, "quotation"),
    ({"type": "exec", "command": " "}, "not a command"),
    ({"type": "exec", "command": "{message}"}, "choose the program"),
    ({"type": "log", "path": "/"}, "full path"),
    ({"type": "apprise", "url": "nothing://s3cret"}, "Apprise"),
    (MAIL | {"to": "a@example.org\nBcc: b@example.org"}, "not one address"),
    (MAIL | {"from": "nurse"}, "not one address"),
    (MAIL | {"host": "smtp://u:s3cret@example.org"}, "host"),
    (MAIL | {"port": 0}, "port"),
    (MAIL | {"host": "example.org", "username": "u", "password": "s3cret", "tls": "none"}, "clear"),
]


async def test_a_bad_channel_or_setting_is_refused_when_it_is_set(ward):
    for fields, words in BAD_CHANNELS:
        with pytest.raises(Exception, match=words) as caught:
            await ward.channel("bad", **fields)
        assert (caught.value.code, "s3cret" in str(caught.value)) == ("bad_input", False), fields
    for name in (
        "max_attempts",
        "backoff_base_ms",
        "backoff_max_ms",
        "budget",
        "concurrency",
        "timeout_ms",
        "enabled",
    ):
        for value in (0, "five", 2**70):
            with refused("bad_input", name):
                await ward.set(**{name: value})
    assert await ward.call("notify.channel.list") == {"channels": []}


@pytest.mark.parametrize(
    "fields", [{"type": "exec", "command": "true"}, {"type": "log", "path": "~/x"}]
)
async def test_only_a_caller_at_the_machine_sets_what_acts_on_it(ward, fields):
    await ward.call("notify.channel.set", fields, name="ours", caller="local")
    for tool, given in [
        ("notify.channel.set", fields | {"name": "new"}),
        ("notify.channel.set", {"name": "ours", "person": "nurse"}),
        ("notify.run", {"through": fields}),
    ]:
        with refused("denied", "command line"):
            await ward.call(tool, given, caller="deck")


async def test_secrets_are_hidden_everywhere_and_survive_a_round_trip(ward, peer):
    hook = peer()
    url = hook.url.replace("//", "//u:s3cret@") + "/in?key=s3cret"
    shown = await ward.channel(" Hook ", type="Webhook", url=f" {url}\n", secret="s3cret")
    await ward.call("notify.channel.set", shown | {"name": "HOOK"})
    await ward.ring("pills")
    assert (hook.requests[0].path, len(hook.requests)) == ("/in?key=s3cret", 1)
    assert hook.requests[0].headers["Authorization"] == "Basic dTpzM2NyZXQ="
    seen = [shown, await ward.call("notify.channel.list"), await ward.log()]
    seen += [
        await ward.call("records.list", type=type) for type in ("notify_channel", "notify_state")
    ]
    assert "s3cret" not in str(seen) and "link_key" not in str(seen)
