"""Addresses: checked when set, filled in for each recipient, and shown without their secrets."""

import ipaddress
import re
from collections.abc import Mapping
from urllib.parse import quote, urlsplit

from msgspec.structs import replace

from vyre_planner.errors import bad_input
from vyre_planner.notify.transport import HIDDEN, Transport

SAMPLE_CONTACT = {"email": "someone@example.org", "phone": "+15555550100"}
_SLOT = re.compile(r"\{(email|phone)\}", re.IGNORECASE)
_PRIVATE_DOMAINS = (
    "local", "localhost", "localdomain", "internal", "intranet", "lan", "home", "corp", "arpa",
    "test", "invalid", "example",
)  # fmt: skip


def slots_of(transport: Transport) -> set[str]:
    """Which of a person's `email` and `phone` its address needs."""
    field = transport.address_field
    return {slot.lower() for slot in _SLOT.findall(getattr(transport, field))} if field else set()


def filled_in(transport: Transport, contact: Mapping[str, str]) -> Transport:
    """The transport with one person's address. `contact` has all of its slots."""
    field = transport.address_field
    if field is None:
        return transport
    address = getattr(transport, field)

    def value(slot: re.Match[str]) -> str:
        name = slot[1].lower()
        text = re.sub(r"[\s()./-]", "", contact[name]) if name == "phone" else contact[name]
        return quote(text, safe="") if "://" in address else text

    return replace(transport, **{field: _SLOT.sub(value, address)})


def check_url(url: str, example: str, field: str = "url") -> None:
    if fault := _fault(url):
        raise bad_input(f'The {field} {fault}. Give one like "{example}".')


def _fault(url: str) -> str | None:
    import httpx

    if any(char.isspace() or not char.isprintable() for char in url):
        return "has a space or a control character in it"
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https"):
            return "does not start with https:// or http://"
        return None if httpx.URL(url).host and parts.port != 0 else "names no server"
    except (ValueError, httpx.InvalidURL):
        return "has a bad host or port"


def without_secrets(url: str) -> str:
    parts = urlsplit(url)
    login, _, server = parts.netloc.rpartition("@")
    netloc = f"{HIDDEN}@{server}" if login else server
    return parts._replace(netloc=netloc, query=parts.query and HIDDEN, fragment="").geturl()


def without_path(url: str) -> str:
    """For a service that may keep its secret in the path, as Slack and Discord do."""
    parts = urlsplit(without_secrets(url))
    return parts._replace(path=f"/{HIDDEN}" if parts.path.strip("/") else parts.path).geturl()


def is_public_name(host: str) -> bool:
    """Whether it is a full name that could mean something outside this network."""
    is_full = re.fullmatch(r"([a-z0-9-]+\.)+[a-z][a-z0-9-]*", host.lower())
    return bool(is_full) and host.lower().rpartition(".")[2] not in _PRIVATE_DOMAINS


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower().rpartition(".")[2] == "localhost"
