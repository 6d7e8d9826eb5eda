"""`exec`: one run of a command for each ring. No shell sees a title, so it stays one word."""

import asyncio
import os
import re
import shlex
import signal
import tempfile
from contextlib import suppress
from typing import IO

from vyre_planner.errors import bad_input, quoted
from vyre_planner.notify.message import Message
from vyre_planner.notify.outcome import Outcome, shortage
from vyre_planner.notify.text import cut_to_bytes
from vyre_planner.notify.transport import Transport, Wire

_SLOT = re.compile(r"\{(id|message|due|time)\}")
_TRY_AGAIN = 75  # EX_TEMPFAIL
_WORD_BYTES = 120_000  # Linux takes 128 kB in one argument.


class Command(Transport, frozen=True):
    type = "exec"
    group = 1
    local = True

    command: str

    def check(self) -> None:
        remedy = 'Give one like "notify-send -- {message}".'
        try:
            words = shlex.split(self.command)
        except ValueError as error:
            raise bad_input(f"The command cannot be split: {error}. {remedy}") from None
        if not words or not words[0] or "\0" in self.command:
            raise bad_input(f"{quoted(self.command)} is not a command. {remedy}")
        if _SLOT.search(words[0]):
            raise bad_input(f"{quoted(words[0])} would let a ring choose the program. {remedy}")

    async def send(self, message: Message, wire: Wire) -> Outcome:
        words = self._words(message)
        # A file, not a pipe: a child that outlives the command cannot hold us up.
        with tempfile.TemporaryFile() as errors:
            try:
                process = await asyncio.create_subprocess_exec(
                    *words, stdin=asyncio.subprocess.DEVNULL, stdout=asyncio.subprocess.DEVNULL,
                    stderr=errors, env=os.environ | _environment(message), start_new_session=True,
                )  # fmt: skip
            except OSError as error:
                cause = f"{words[0]} cannot be run: {error.strerror}"
                return shortage(error) or Outcome("permanent", cause)
            status = await _status(process, wire.timeout_s)
            if status is None:
                return Outcome("ambiguous", f"stopped after {wire.timeout_s:g} s")
            return _outcome(status, errors)

    def _words(self, message: Message) -> list[str]:
        ring = message.rings[0] if message.rings else None
        text = ring.title if ring and not message.text_template else message.text()
        values = {
            "id": message.id,
            "message": cut_to_bytes(text, _WORD_BYTES).replace("\0", " "),
            "time": ring.time if ring else "",
            "due": str(ring.due if ring else message.at_ms // 1000),
        }
        program, *rest = shlex.split(self.command)
        filled = (_SLOT.sub(lambda slot: values[slot[1]], word) for word in rest)
        return [os.path.expanduser(program), *filled]


def _environment(message: Message) -> dict[str, str]:
    names = ("key", "item", "kind", "ring", "local_due", "link", "start", "local_start")
    return {
        f"PLANNER_RING_{name.upper()}": str(getattr(ring, name) or "")
        for ring in message.rings
        for name in names
    }


async def _status(process: asyncio.subprocess.Process, timeout_s: float) -> int | None:
    try:
        return await asyncio.wait_for(process.wait(), timeout_s)
    except TimeoutError:
        return None
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()


def _outcome(status: int, errors: IO[bytes]) -> Outcome:
    if status == 0:
        return Outcome("ok", "exit status 0")
    errors.seek(max(errors.seek(0, os.SEEK_END) - 200, 0))
    said = errors.read(200).decode(errors="replace").strip()
    ended = f"exit status {status}" if status > 0 else f"killed by signal {-status}"
    detail = f"{ended}: {said}" if said else ended
    return Outcome("transient" if status == _TRY_AGAIN else "permanent", detail)
