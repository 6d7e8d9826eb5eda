"""`stdout` and `log`: one JSON object a line, with nothing in it that a terminal would obey."""

import json
import os
import sys
from pathlib import Path

import msgspec

from vyre_planner.errors import bad_input, quoted
from vyre_planner.host import Json
from vyre_planner.notify.message import Message
from vyre_planner.notify.outcome import Outcome, shortage
from vyre_planner.notify.text import UNSAFE
from vyre_planner.notify.transport import Transport, Wire


def _line(message: Message) -> str:
    line = json.dumps(message.data(), ensure_ascii=False)
    return UNSAFE.sub(lambda found: json.dumps(found[0])[1:-1].replace("\x7f", r"\u007f"), line)


class Stdout(Transport, frozen=True):
    type = "stdout"

    async def send(self, message: Message, wire: Wire) -> Outcome:
        def write() -> None:
            sys.stdout.write(f"{_line(message)}\n")
            sys.stdout.flush()

        try:
            await wire.in_thread(write)
        except OSError as error:
            return Outcome("transient", f"standard output cannot be written: {error.strerror}")
        return Outcome("ok", "printed")


class Reply(Transport, frozen=True):
    """The standard output of a command that goes through the daemon: it prints what we answer."""

    type = "stdout"

    messages: list[Json] = msgspec.field(default_factory=list)

    async def send(self, message: Message, wire: Wire) -> Outcome:
        self.messages.append(message.data())
        return Outcome("ok", "printed")


class Log(Transport, frozen=True):
    type = "log"
    local = True

    path: str

    def check(self) -> None:
        path = os.path.expanduser(self.path)
        if UNSAFE.search(path) or not os.path.isabs(path) or os.path.isdir(path):
            raise bad_input(
                f'{quoted(self.path)} is not a file\'s full path. Give one like "~/rings.jsonl".'
            )

    async def send(self, message: Message, wire: Wire) -> Outcome:
        try:
            await wire.in_thread(lambda: self._append(f"{_line(message)}\n".encode()))
        except OSError as error:
            cause = f"{self.path} cannot be written: {error.strerror}"
            return shortage(error) or Outcome("permanent", cause)
        return Outcome("ok", "written")

    def _append(self, line: bytes) -> None:
        path = Path(self.path).expanduser()
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(line)
            file.flush()
            if path.is_file():
                os.fsync(file.fileno())
