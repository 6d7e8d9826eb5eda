"""Each stated limit, met and then passed. It runs as a process, under a cap on memory and time."""

import asyncio
import resource
import sys
import time
from pathlib import Path

from kernel_stub import KernelError
from tests.story import DAY, Story

MEMORY_BYTES, CPU_S_EACH = 2**30, 10
HUGE, ENTRY_BYTES, IMPORT_BYTES = 5_000_000, 20_000_000, 100 * 2**20


def calendar(*lines):
    event = ["BEGIN:VEVENT", "UID:a", "DTSTART:20270105T090000Z", *lines, "END:VEVENT"]
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *event, "END:VCALENDAR", ""])


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"a": value}
    return value


def add(**fields):
    return "planner.add", {"title": "x"} | fields


def rule(**repeat):
    return add(wall="09:00", repeat=repeat)


def rrule_of(length):
    return "FREQ=DAILY;BYMONTH=1" + ",1" * ((length - 20) // 2)


def record(**data):
    return "records.create", {"type": "note", "data": {"title": "x"} | data}


# What is taken, then what is refused.
LIMITS = {
    "title": (add(title="x" * 500), add(title="x" * 501), add(title="x " * HUGE)),
    "body": (add(body="\n" * 100_000), add(body="x" * 100_001), add(body="\n" * HUGE)),
    "list": (add(list="x" * 80), add(list="x" * 81)),
    "tags": (add(tags=[f"{n:40}" for n in range(20)]), add(tags=["x"] * 21), add(tags="," * HUGE)),
    "timer": (add(duration_ms=30 * DAY), add(duration_ms=30 * DAY + 1), add(duration_ms=10**400)),
    "time": (add(at="9998-01-01T09:00"), add(at=10**400), add(at=1e308), add(at="9" * HUGE)),
    "words": (
        add(text="remind me to " + "stretch " * 247 + "at 9pm"),
        add(text="at 5 on the " * HUGE, kind="reminder"),
    ),
    "count": (rule(every="minute", count=1_000_000), rule(every="day", count=1_000_001)),
    "rrule count": (
        rule(rrule="FREQ=MONTHLY;BYDAY=MO;COUNT=10000"),
        rule(rrule="FREQ=MONTHLY;BYDAY=MO;COUNT=10001"),
    ),
    "rrule length": (rule(rrule=rrule_of(4000)), rule(rrule=rrule_of(HUGE))),
    "a rule's age": (
        rule(rrule="FREQ=MINUTELY;INTERVAL=7", start="1000-01-02"),
        rule(rrule="FREQ=MINUTELY;BYMONTH=2;BYMONTHDAY=30"),
        rule(rrule="FREQ=HOURLY;BYSETPOS=9;BYMINUTE=0"),
    ),
    "agenda": (("planner.agenda", {"to": "2028-02-07"}), ("planner.agenda", {"to": "9998-01-01"})),
    "next": (("planner.agenda", {"next": 100}), ("planner.agenda", {"next": 101})),
    "upcoming": (("planner.upcoming", {"hours": 72}), ("planner.upcoming", {"hours": 73})),
    "page": (("planner.list", {"limit": 500}), ("planner.list", {"limit": 501})),
    "nesting": (record(tags=nested(90)), record(tags=nested(101)), record(tags=nested(100_000))),
    "calendar": (
        ("ical.import", {"text": calendar("X-PAD:" + "x" * (ENTRY_BYTES - 200))}),
        ("ical.import", {"text": calendar("X-PAD:" + "x" * IMPORT_BYTES)}),
    ),
}


async def outcome(story, tool, input):
    spent = int(time.process_time()) + 1
    resource.setrlimit(resource.RLIMIT_CPU, (spent + CPU_S_EACH, resource.RLIM_INFINITY))
    try:
        await story.call(tool, input)
    except KernelError as error:
        assert len(str(error)) < 1000
        return error.code
    return "taken"


async def main(home):
    story = await Story(home).start()
    for name, (within, *past) in LIMITS.items():
        outcomes = [await outcome(story, *call) for call in (within, *past)]
        print(name, outcomes, flush=True)
        assert outcomes == ["taken"] + ["bad_input"] * len(past)
    await story.stop()


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    asyncio.run(main(Path(sys.argv[1])))
