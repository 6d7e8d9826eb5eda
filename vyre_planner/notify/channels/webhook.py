"""`webhook`: a POST of the message as JSON, signed as Standard Webhooks has it."""

import base64
import hmac
import re

import msgspec

from vyre_planner.errors import bad_input, quoted
from vyre_planner.host import Json
from vyre_planner.notify.channels.address import check_url, without_path
from vyre_planner.notify.message import Message
from vyre_planner.notify.outcome import Outcome
from vyre_planner.notify.transport import HIDDEN, Transport, Wire

_ENCODED = "whsec_"
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[!-~]([ -~]*[!-~])?")
_OUR_HEADERS = (
    "host", "connection", "content-length", "content-type", "content-encoding", "transfer-encoding",
    "idempotency-key", "webhook-id", "webhook-timestamp", "webhook-signature",
)  # fmt: skip


def _key(secret: str) -> bytes:
    if not secret.startswith(_ENCODED):
        return secret.encode()
    text = secret.removeprefix(_ENCODED)
    return base64.b64decode(text + "=" * (-len(text) % 4), altchars="-_", validate=True)


def _check_header(name: str, value: str) -> None:
    if not _HEADER_NAME.fullmatch(name):
        # It is not quoted, as it may be a whole header with its secret.
        raise bad_input('One of the headers has a bad name. Give one like "Authorization".')
    if name.lower() in _OUR_HEADERS:
        raise bad_input(f"The planner sets the header {quoted(name)} itself. Leave it out.")
    if not _HEADER_VALUE.fullmatch(value):
        raise bad_input(
            f"The header {quoted(name)} is empty or has an odd character in it. Copy it again."
        )


class Webhook(Transport, frozen=True):
    type = "webhook"
    secrets = ("secret",)
    address_field = "url"

    url: str
    secret: str | None = None
    headers: dict[str, str] = msgspec.field(default_factory=dict)

    def check(self) -> None:
        check_url(self.url, "https://example.org/rings")
        try:
            _key(self.secret or "")
        except ValueError:
            raise bad_input(f"The secret has no base64 after {_ENCODED}. Copy it again.") from None
        for name, value in self.headers.items():
            _check_header(name, value)

    def shown(self) -> Json:
        shown: Json = {"url": without_path(self.url), "secret": super().shown()["secret"]}
        return shown | {"headers": dict.fromkeys(self.headers, HIDDEN)} if self.headers else shown

    async def send(self, message: Message, wire: Wire) -> Outcome:
        body, at_s = msgspec.json.encode(message.data()), message.at_ms // 1000
        headers = {
            **self.headers,
            "Content-Type": "application/json",
            "Idempotency-Key": message.id,
            "webhook-id": message.id,
            "webhook-timestamp": str(at_s),
        }
        if self.secret:
            digest = hmac.digest(
                _key(self.secret), f"{message.id}.{at_s}.".encode() + body, "sha256"
            )
            headers["webhook-signature"] = f"v1,{base64.b64encode(digest).decode()}"
        return await wire.post(self.url, body, headers)
