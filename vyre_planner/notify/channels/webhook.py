"""`webhook`: a POST of the message as JSON, signed as Standard Webhooks has it."""

import base64
import hmac

import msgspec

from vyre_planner.errors import bad_input
from vyre_planner.host import Json
from vyre_planner.notify.channels.address import check_url, without_secrets
from vyre_planner.notify.message import Message
from vyre_planner.notify.outcome import Outcome
from vyre_planner.notify.transport import Transport, Wire

_ENCODED = "whsec_"


def _key(secret: str) -> bytes:
    if not secret.startswith(_ENCODED):
        return secret.encode()
    text = secret.removeprefix(_ENCODED)
    return base64.b64decode(text + "=" * (-len(text) % 4), altchars="-_", validate=True)


class Webhook(Transport, frozen=True):
    type = "webhook"
    secrets = ("secret",)

    url: str
    secret: str | None = None

    def check(self) -> None:
        check_url(self.url, "https://example.org/rings")
        try:
            _key(self.secret or "")
        except ValueError:
            raise bad_input(f"The secret has no base64 after {_ENCODED}. Copy it again.") from None

    def shown(self) -> Json:
        return super().shown() | {"url": without_secrets(self.url)}

    async def send(self, message: Message, wire: Wire) -> Outcome:
        body, at_s = msgspec.json.encode(message.data()), message.at_ms // 1000
        headers = {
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
