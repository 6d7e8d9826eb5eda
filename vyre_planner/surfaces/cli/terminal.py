"""Writing lines. Whatever a text holds, it reaches the terminal as text and never as a command."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

Cell = str | tuple[str, str]
"""A text, or a text and its style."""

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "magenta": 35,
           "cyan": 36, "alert": "1;31"}  # fmt: skip
# Controls, line separators, the marks that reorder text, and halves of a surrogate pair.
_UNSAFE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_WIDEST = 48


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty()


def safe(text: str) -> str:
    if text.isprintable():
        return text
    return re.sub(_UNSAFE, lambda found: " " if found[0].isspace() else "\ufffd", text)


def json_line(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=(sys.stdout.encoding or "").lower() != "utf-8")
    if line.isprintable():
        return line
    return re.sub(_UNSAFE, lambda found: f"\\u{ord(found[0]):04x}", line)


def write(lines: Iterable[str], stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    text, encoding = "".join(f"{line}\n" for line in lines), stream.encoding or "utf-8"
    stream.write(text.encode(encoding, "replace").decode(encoding))
    stream.flush()


def bell() -> None:
    sys.stdout.write("\a")
    sys.stdout.flush()


def painted(cell: Cell, stream: TextIO | None = None) -> str:
    return _styled(cell, _takes_colour(stream or sys.stdout))


def _takes_colour(stream: TextIO) -> bool:
    return not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb" and stream.isatty()


def _styled(cell: Cell, in_colour: bool) -> str:
    text, style = (cell, "") if isinstance(cell, str) else cell
    if text and style and in_colour:
        return f"\x1b[{_STYLES[style]}m{safe(text)}\x1b[0m"
    return safe(text)


def _width(cell: Cell) -> int:
    text = safe(cell if isinstance(cell, str) else cell[0])
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def aligned(rows: Iterable[Sequence[Cell]]) -> list[str]:
    """Rows as columns. An empty column is left out, and one long text does not widen the rest."""
    measured = [[(cell, _width(cell)) for cell in row] for row in rows]
    widths: dict[int, int] = {}
    for row in measured:
        for column, (_, width) in enumerate(row):
            if width:
                widths[column] = max(widths.get(column, 0), min(width, _WIDEST))
    in_colour = _takes_colour(sys.stdout)
    return [
        "  ".join(
            _styled(cell, in_colour) + " " * (widths[column] - width)
            for column, (cell, width) in enumerate(row)
            if column in widths
        ).rstrip()
        for row in measured
    ]
