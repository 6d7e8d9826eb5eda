"""The child process: one job on standard input, one answer on standard output."""

import gc
import sys

import msgspec
from msgspec import msgpack

from vyre_planner.ical.jobs import Answer, Draft, Expand, Export, Job
from vyre_planner.model.errors import PlannerError


def run(job: Job) -> object:
    from vyre_planner.ical.ics import drafts, occurrences, writing

    if isinstance(job, Expand):
        return occurrences.expand(job)
    if isinstance(job, Draft):
        return drafts.draft(job)
    return writing.export(job) if isinstance(job, Export) else writing.meeting(job)


def main() -> None:
    # Nearly all that is made here lives to the end, so frequent collections only cost time.
    gc.set_threshold(100_000)
    try:
        job = msgpack.decode(sys.stdin.buffer.read(), type=Job)
        answer = Answer(msgspec.Raw(msgpack.encode(run(job))))
    except PlannerError as error:
        answer = Answer(refusal=(error.code, error.message))
    except Exception as error:
        answer = Answer(refusal=("unavailable", f"The calendar reader failed: {error!r:.200}"))
    sys.stdout.buffer.write(msgpack.encode(answer))


if __name__ == "__main__":
    main()
