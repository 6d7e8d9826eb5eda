"""A first sync beside the calendar libraries alone, and what a sync costs a ring."""

import asyncio
import statistics
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from kernel_stub import Kernel
from tests.benchmarks.figures import Figure, show
from vyre_planner.host import hookimpl

EVENTS = 5000
ALLOWED_MS = 50
CONFIG = {"planner": {"timezone": "Europe/Berlin"}}


def calendar_of(count):
    """Meetings across the coming year. One in fifty comes round weekly, ten times."""
    today, lines = datetime.now().replace(minute=0, second=0), ["BEGIN:VCALENDAR", "VERSION:2.0"]
    for number in range(count):
        start = today + timedelta(days=2 + number % 320, minutes=number % 47 * 15)
        lines += [
            "BEGIN:VEVENT",
            f"UID:{number}@example.org",
            f"DTSTAMP:{today:%Y%m%dT%H%M%SZ}",
            f"DTSTART;TZID=Europe/Berlin:{start:%Y%m%dT%H%M%S}",
            f"DTEND;TZID=Europe/Berlin:{start + timedelta(minutes=30):%Y%m%dT%H%M%S}",
            f"SUMMARY:Meeting {number}",
            f"LOCATION:Room {number % 12}",
            *(["RRULE:FREQ=WEEKLY;COUNT=10"] if number % 50 == 0 else []),
            "END:VEVENT",
        ]
    return "\r\n".join([*lines, "END:VCALENDAR", ""]).encode()


def by_libraries(path):
    import icalendar
    import recurring_ical_events

    began, now = time.perf_counter(), datetime.now(UTC)
    parsed = icalendar.Calendar.from_ical(path.read_bytes())
    found = recurring_ical_events.of(parsed).between(now - timedelta(30), now + timedelta(400))
    return time.perf_counter() - began, len(found)


async def first_sync(path):
    with tempfile.TemporaryDirectory() as home:
        async with Kernel.open(home, config=CONFIG) as kernel:
            began = time.perf_counter()
            account = await kernel.call("ical.connect", {"name": "work", "url": str(path)})
            return time.perf_counter() - began, account["events"]


async def lateness_ms(path, seconds):
    """How long after its time each ring is saved. They fall every 40 ms, all through a sync.

    With no `path` there is no sync, and they fall for `seconds`, which a sync must not outlast.
    """
    heard = {}

    class Listener:
        @hookimpl
        def vyre_manifest(self):
            return {"name": "listener"}

        @hookimpl
        def vyre_start(self, context):
            def notice(events):
                heard.update((event.payload["item"], time.time() * 1000) for event in events)

            context.gateway.watch(["planner.fired"], notice)

    with tempfile.TemporaryDirectory() as home:
        async with Kernel.open(home, config=CONFIG, modules=[Listener()]) as kernel:
            first = int(time.time() * 1000) + 2000
            times = range(first, first + int(seconds * 1000), 40)
            adds = (kernel.call("planner.add", {"kind": "alarm", "at": at}) for at in times)
            alarms = await asyncio.gather(*adds)
            await asyncio.sleep(first / 1000 - time.time())
            if path:
                await kernel.call("ical.connect", {"name": "work", "url": str(path)})
                ended = time.time() * 1000
                assert ended < times[-1], "The sync outlasted the rings."
                alarms = [alarm for alarm in alarms if alarm["at"] <= ended]
            while any(alarm["id"] not in heard for alarm in alarms):
                await asyncio.sleep(0.1)
    return [heard[alarm["id"]] - alarm["at"] for alarm in alarms]


def run():
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.ics"), Path(folder, "large.ics")
        small.write_bytes(calendar_of(EVENTS))
        large.write_bytes(calendar_of(EVENTS * 10))
        # In turns, so that a busy spell falls on both sides.
        turns = [(asyncio.run(first_sync(small)), by_libraries(small)) for _ in range(3)]
        (ours, stored), (theirs, found) = map(statistics.median_low, zip(*turns, strict=True))
        tenfold, _ = asyncio.run(first_sync(large))
        quiet = statistics.median(asyncio.run(lateness_ms(None, 2)))
        worst = statistics.median(max(asyncio.run(lateness_ms(small, ours * 5))) for _ in range(3))
    assert stored == found, f"{stored} events were stored, and the libraries found {found}."
    return [
        Figure("First sync, 5,000 events", ours, theirs, "s", "<=2", "parsing and expanding alone"),
        Figure("First sync, 50,000 events", tenfold, ours, "s", "<=12", "5,000 events"),
        Figure(
            "Latest ring of a first sync, median of 3", worst, quiet + ALLOWED_MS, "ms", "<=1",
            f"the median ring with no sync, plus {ALLOWED_MS} ms",
        ),
    ]  # fmt: skip


if __name__ == "__main__":
    show(run())
