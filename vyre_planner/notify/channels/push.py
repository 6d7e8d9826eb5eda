"""Web Push: encrypted for one device, and with the user's words only if `planner_label` is on."""

import base64
import importlib.util
import re
from urllib.parse import urlsplit

import msgspec

from vyre_planner.errors import bad_input, missing_extra
from vyre_planner.host import Json
from vyre_planner.notify.channels.address import check_url, is_loopback, is_public_name
from vyre_planner.notify.message import Message
from vyre_planner.notify.outcome import Outcome
from vyre_planner.notify.text import cut_to_bytes, one_line
from vyre_planner.notify.transport import Transport, Wire

GONE = (404, 410)
_DAY_S = 86_400
_TEXT_BYTES = 1000
_TOPIC = re.compile(r"[-\w]{1,32}", re.ASCII)
_NO_ADDRESS = "mailto:vyre-planner@example.org"


def _encoded(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def _decoded(text: str) -> bytes:
    return base64.b64decode(text + "=" * (-len(text) % 4), altchars="-_", validate=True)


def _need_extra() -> None:
    if importlib.util.find_spec("pywebpush") is None:
        raise missing_extra("push", "Web Push")


def new_key() -> str:
    """A private VAPID key."""
    _need_extra()
    from cryptography.hazmat.primitives.asymmetric import ec

    number = ec.generate_private_key(ec.SECP256R1()).private_numbers().private_value
    return _encoded(number.to_bytes(32))


def public_key(key: str) -> str:
    """As a browser takes it for `applicationServerKey`."""
    _need_extra()
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    public = ec.derive_private_key(int.from_bytes(_decoded(key)), ec.SECP256R1()).public_key()
    return _encoded(public.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint))


class Push(Transport, frozen=True):
    type = "push"
    group = 1
    paced = True

    endpoint: str
    p256dh: str
    auth: str
    key: str
    """The private VAPID key that the browser subscribed to."""

    def check(self) -> None:
        from cryptography.hazmat.primitives.asymmetric import ec

        check_url(self.endpoint, "https://push.example.org/abc", "endpoint")
        if urlsplit(self.endpoint).scheme != "https" and not is_loopback(self._host):
            raise bad_input(
                "The endpoint is not https. Pass the subscription as the browser gave it."
            )
        try:
            point = _decoded(self.p256dh)
            ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
            if (len(point), len(_decoded(self.auth))) != (65, 16):
                raise ValueError
        except ValueError:
            raise bad_input("The keys are not a browser's. Pass subscription.toJSON().") from None

    def shown(self) -> Json:
        return {"service": self._host}

    @property
    def _host(self) -> str:
        return urlsplit(self.endpoint).hostname or ""

    @property
    def takes_answers(self) -> bool:
        """Safari revokes a subscription after pushes that it does not count as shown."""
        return not f".{self._host}".endswith(".push.apple.com")

    async def send(self, message: Message, wire: Wire) -> Outcome:
        body, headers = await wire.in_thread(lambda: self.request(message))
        return await wire.post(self.endpoint, body, headers)

    def request(self, message: Message) -> tuple[bytes, dict[str, str]]:
        # pywebpush only seals and signs: its own POST follows redirects, and does not say whether
        # a request that failed had gone out.
        _need_extra()
        from py_vapid import Vapid  # type: ignore[import-untyped]
        from pywebpush import WebPusher  # type: ignore[import-untyped]

        payload, now_s = _payload(message), message.at_ms // 1000
        keys = {"p256dh": self.p256dh, "auth": self.auth}
        pusher = WebPusher({"endpoint": self.endpoint, "keys": keys})
        service = urlsplit(self.endpoint)
        audience = f"{service.scheme}://{service.netloc}"
        claims = {"aud": audience, "sub": _subject(message.url), "exp": now_s + _DAY_S // 2}
        worth_s = max((ring.stale_ms // 1000 - now_s for ring in message.rings), default=_DAY_S)
        headers = Vapid.from_raw(self.key.encode()).sign(claims) | {
            "Content-Type": "application/octet-stream",
            "Content-Encoding": "aes128gcm",
            "TTL": str(min(max(worth_s, 60), 28 * _DAY_S)),
            "Urgency": "normal" if message.answered else "high",
        }
        if self.takes_answers and _TOPIC.fullmatch(payload["tag"]):
            headers["Topic"] = payload["tag"]
        return pusher.encode(msgspec.json.encode(payload))["body"], headers


def _subject(url: str | None) -> str:
    """Whom the push service may contact. Apple refuses a name such as localhost or pi.local."""
    host = urlsplit(url or "").hostname or ""
    return f"https://{host}" if is_public_name(host) else _NO_ADDRESS


def _payload(message: Message) -> Json:
    if message.answered:
        how = {"title": message.answer} if message.answer else {}
        return {"kind": "planner-ack", "tag": message.answered, "at": message.at_ms, **how}
    plain = {"kind": "planner", "path": "/", "at": message.at_ms, "actions": []}
    if message.notice:
        return plain | {"title": message.subject(), "tag": "planner-notice", "body": message.notice}
    if message.is_summary:
        count = len(message.rings)
        return plain | {"title": "More rings", "tag": "planner-summary", "count": count}
    (ring,) = message.rings
    title = one_line(message.subject(), 60) if message.subject_template else ring.heading
    optional = {"body": _body(message), "start": ring.start, "early": ring.early}
    return plain | {
        "title": title, "path": f"/planner/{ring.firing}", "tag": ring.key, "item": ring.item,
        "due": ring.due, "actions": ["done", "snooze"],
        **{name: value for name, value in optional.items() if value},
    }  # fmt: skip


def _body(message: Message) -> str:
    (ring,) = message.rings
    if message.text_template:
        return cut_to_bytes(message.text(), _TEXT_BYTES)
    # A title's 500 characters, at four bytes each, fit in the 2,744 that every service takes.
    title = one_line(ring.title) if message.label else ""
    return title if ring.start is None else f"{title}\n{ring.when}".strip()
