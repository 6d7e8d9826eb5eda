"""Jobs: the command that the config gives for a caller, with the job's text as its input."""

import asyncio
import os
import signal
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO

from pydantic import Field

from kernel_stub.callers import Caller
from kernel_stub.config import DATABASE_VARIABLE
from kernel_stub.inputs import Strict
from kernel_stub.space import Space
from kernel_stub.store.rows import Json
from kernel_stub.tools.table import Table

_RESULT_BYTES = 10_000


class Job(Strict):
    """Run a job's text as `caller`, with that caller's rights."""

    key: str = Field(pattern=r"^[^\x00]*$")
    text: str
    caller: str
    item: str | None = None
    thread: str | None = None
    project: str | None = None


def command_for(space: Space, name: str) -> list[str] | None:
    caller, commands = space.caller(name), space.config.jobs.commands
    names = [caller.name, caller.source, *(["person"] if caller.is_person else [])]
    return next((commands[name] for name in names if name in commands), None)


def _about(job: Job) -> dict[str, str]:
    """Each is set, if only to nothing, so that a job started by a job inherits none of them."""
    facts = {"KEY": job.key, "ITEM": job.item, "THREAD": job.thread, "PROJECT": job.project}
    return {f"PLANNER_JOB_{name}": (text or "").replace("\0", "") for name, text in facts.items()}


async def _job(space: Space, given: Job, _: Caller) -> Json:
    from kernel_stub.http.server import listening

    command = command_for(space, given.caller)
    if command is None:
        why = f"No command is set for {given.caller}'s jobs. Add one to [jobs.commands]."
        return {"ok": False, "result": why}
    # The job reaches this Space through a server of its own, so it never waits for the lock.
    with space.tokens.lent(given.caller) as token:
        async with listening(space, "127.0.0.1", 0, ()) as url:
            access = {"PLANNER_HOME": str(space.home), "PLANNER_URL": url, "PLANNER_TOKEN": token}
            env = os.environ | access | _about(given)
            env.pop(DATABASE_VARIABLE, None)  # With it, a job would have every right.
            await space.lead.confirm()
            ok, result = await _run(command, given.text, env, space.config.jobs.timeout_s)
    return {"ok": ok, "result": result.replace(token, "[token]")}


async def _run(
    command: list[str], text: str, env: dict[str, str], timeout_s: float
) -> tuple[bool, str]:
    # Files, not pipes: neither much output nor a child that outlives the job can hold us up.
    with TemporaryFile() as source, TemporaryFile() as out, TemporaryFile() as err:
        source.write(text.encode())
        source.seek(0)
        try:
            process = await asyncio.create_subprocess_exec(
                *command, stdin=source, stdout=out, stderr=err, env=env, start_new_session=True
            )
        except OSError as error:
            return False, f"{command[0]} cannot be run: {error.strerror}. Check [jobs.commands]."
        try:
            status = await asyncio.wait_for(process.wait(), timeout_s)
        except TimeoutError:
            return False, f"Stopped at the time limit of {timeout_s:g} s (jobs.timeout_s)."
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.wait()
        if status == 0:
            return True, _start_of(out)
        return False, f"Exit status {status}. {_start_of(err) or _start_of(out)}".strip()


def _start_of(output: IO[bytes]) -> str:
    output.seek(0)
    return output.read(_RESULT_BYTES).decode(errors="replace").strip()


TOOLS: Table = {"agents.job": (Job, _job, "modules")}
