"""Runs a job in a process of its own: a thread would share the GIL, and could not be stopped."""

import asyncio
import math
import os
import sys
from contextlib import suppress
from subprocess import DEVNULL, PIPE
from typing import TypeVar

from msgspec import msgpack

from vyre_planner.errors import PlannerError, bad_input
from vyre_planner.ical.jobs import Answer, Job
from vyre_planner.ical.limits import MAX_BYTES

DEADLINE_S = 120
"""For each `MAX_BYTES` of input, or part of that."""

Result = TypeVar("Result")


async def in_child(job: Job, result: type[Result]) -> Result:
    answer = msgpack.decode(await _output(msgpack.encode(job)), type=Answer)
    if answer.refusal:
        raise PlannerError(*answer.refusal)
    return msgpack.decode(answer.result, type=result)


async def _output(job: bytes) -> bytes:
    deadline_s = DEADLINE_S * math.ceil(len(job) / MAX_BYTES)
    # The child finds this package where its host did, and never in the working folder.
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "vyre_planner.ical.worker"),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    try:
        async with asyncio.timeout(deadline_s):
            output, _ = await process.communicate(job)
    except TimeoutError:
        raise bad_input(f"The file took over {deadline_s} s to read. Split it.") from None
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()
    if process.returncode:
        message = f"The reader stopped with status {process.returncode}. Try again."
        raise PlannerError("unavailable", message)
    return output
