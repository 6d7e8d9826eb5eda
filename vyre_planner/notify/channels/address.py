"""Web addresses: refused when they are set, and shown without their secrets."""

import ipaddress
from urllib.parse import urlsplit

from vyre_planner.errors import bad_input
from vyre_planner.notify.transport import HIDDEN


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
    return parts._replace(netloc=netloc, query=parts.query and HIDDEN).geturl()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower().rpartition(".")[2] == "localhost"
