"""The daemon's log as one JSON object a line, with all else that would go to standard error."""

import io
import json
import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from datetime import UTC, datetime
from typing import Any

from vyre_planner.errors import code_of

log = logging.getLogger(__name__)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = {
            "time": time.replace("+00:00", "Z"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().strip(),
        }
        if record.exc_info and record.exc_info[1]:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line)


class _Remarks(io.TextIOBase):
    """Stands in for standard error, and logs what is written to it."""

    def __init__(self) -> None:
        self._unfinished = ""

    def write(self, text: str) -> int:
        lines, _, self._unfinished = (self._unfinished + text).rpartition("\n")
        if lines.strip():
            log.warning("%s", lines)
        return len(text)


def _log_uncaught(failure: Any) -> None:
    if not isinstance(failure.exc_value, SystemExit):
        log.error("An error was not caught.", exc_info=failure.exc_value)


@contextmanager
def all_in_the_log() -> Iterator[None]:
    """Warnings, remarks, uncaught errors, and the error that ends the block, which exits with 1."""
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # It would report a broken log to the log.
    threading.excepthook = sys.unraisablehook = _log_uncaught
    try:
        with redirect_stderr(_Remarks()):
            yield
    except Exception as error:
        code = code_of(error)
        log.error("%s: %s", code or "unavailable", error, exc_info=not code)
        sys.exit(1)
