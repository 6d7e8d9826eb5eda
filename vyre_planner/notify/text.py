"""Users' and servers' text, made fit for a header, a terminal or a size limit."""

import re

# Controls, line separators, and halves of characters that no encoding can carry.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+")


def one_line(text: str, most: int = 500) -> str:
    line = UNSAFE.sub(" ", text).strip()
    return line if len(line) <= most else f"{line[: most - 1]}…"


def folded(name: str) -> str:
    """The form in which two names are compared: "On-Call " is "on-call"."""
    return " ".join(name.casefold().split())


def cut_to_bytes(text: str, most: int) -> str:
    raw = text.encode()
    return text if len(raw) <= most else f"{raw[: most - 3].decode(errors='ignore')}…"
