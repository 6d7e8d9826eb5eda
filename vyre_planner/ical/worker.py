"""The child process: one job on standard input, one answer on standard output."""

import gc
import sys

import msgspec
from msgspec import msgpack

from vyre_planner.errors import PlannerError
from vyre_planner.ical.jobs import Answer, Expand, Job
from vyre_planner.ical.limits import check_calendars_extra


def run(job: Job) -> object:
    # Most jobs are over sooner than their imports, so each loads only its own.
    if isinstance(job, Expand):
        check_calendars_extra()
        from vyre_planner.ical.occurrences import expand

        return expand(job)
    from vyre_planner.ical.formats.reader import read_file

    return read_file(job)


def answer_to(encoded: bytes) -> bytes:
    try:
        job = msgpack.decode(encoded, type=Job)
        answer = Answer(msgspec.Raw(msgpack.encode(run(job))))
    except PlannerError as error:
        answer = Answer(refusal=(error.code, error.message))
    except Exception as error:
        answer = Answer(refusal=("unavailable", f"The reader failed: {error!r:.200}"))
    return msgpack.encode(answer)


def main() -> None:
    # Nearly all that is made here lives to the end, so frequent collections only cost time.
    gc.set_threshold(100_000)
    sys.stdout.buffer.write(answer_to(sys.stdin.buffer.read()))


if __name__ == "__main__":
    main()
