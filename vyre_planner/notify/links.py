"""Signed links. Each names one delivery, and so one ring and one person, until it expires."""

import base64
import hmac

from vyre_planner.errors import PlannerError

PATH = "/ring"


def _token(key: str, claim: str) -> str:
    signature = hmac.digest(key.encode(), claim.encode(), "sha256")[:18]
    return f"{claim}-{base64.urlsafe_b64encode(signature).decode()}"


def link(url: str, key: str, delivery: str, expires_ms: int) -> str:
    return f"{url}{PATH}/{_token(key, f'{delivery}-{expires_ms // 1000}')}"


def delivery_in(token: str, key: str, now_ms: int) -> str:
    delivery, _, rest = token.partition("-")
    expires_s = rest.partition("-")[0]
    right = (
        key
        and token.isascii()
        and hmac.compare_digest(token, _token(key, f"{delivery}-{expires_s}"))
    )
    if not right:
        raise PlannerError("denied", "This link is not right. Open it from the message again.")
    if now_ms // 1000 > int(expires_s):
        raise PlannerError("denied", "This link has expired. Answer in the planner instead.")
    return delivery
