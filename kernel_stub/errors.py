"""Refusals: a code, and a message with the value and the way out."""

import difflib
import reprlib
from collections.abc import Iterable

HTTP_STATUS = {
    "bad_input": 400,
    "denied": 403,
    "not_found": 404,
    "version_conflict": 409,
    "cursor_expired": 410,
    "ambiguous": 422,
    "busy": 429,
    "box_unreachable": 502,
    "unavailable": 503,
}

_short = reprlib.Repr()
_short.maxstring = 80


class KernelError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class ConfigError(KernelError):
    """A bad config. Unlike a module's own failure, it stops the kernel from opening."""

    def __init__(self, message: str) -> None:
        super().__init__("bad_input", message)


def shown(value: object) -> str:
    return _short.repr(value)


def nearest(name: object, known: Iterable[str]) -> str:
    """A sentence that names the known word most like `name`."""
    match = difflib.get_close_matches(str(name)[:80].strip().lower(), list(known), n=1, cutoff=0)
    return f"Did you mean {match[0]!r}?" if match else "There are none."
