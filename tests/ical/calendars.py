"""Small calendars, written as their lines, and what the planner then shows."""

from datetime import UTC, datetime

OUTLOOK_ZONE = """BEGIN:VTIMEZONE
TZID:{name}
BEGIN:STANDARD
DTSTART:16010101T020000
TZOFFSETFROM:{summer}
TZOFFSETTO:{winter}
RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=1SU;BYMONTH=11
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETFROM:{winter}
TZOFFSETTO:{summer}
RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=2SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE"""


def calendar(*components):
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:test", *components, "END:VCALENDAR", ""]
    return "\n".join(lines).replace("\n", "\r\n")


def event(name, *lines, kind="VEVENT", title=None):
    summary = f"SUMMARY:{title or name}"
    return "\n".join([f"BEGIN:{kind}", f"UID:{name}", summary, *lines, f"END:{kind}"])


def todo(name, *lines, title=None):
    return event(name, *lines, kind="VTODO", title=title)


def alarm(trigger):
    return f"BEGIN:VALARM\nACTION:DISPLAY\n{trigger}\nEND:VALARM"


async def connect_file(planner, text, name="work", **fields):
    path = planner.home.parent / f"{name}.ics"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return await planner.call("ical.connect", name=name, url=str(path), **fields)


async def records(planner):
    found = (await planner.call("records.list", type="event", limit=500))["records"]
    return sorted(found, key=lambda record: record["data"]["starts_at"])


async def stored_titles(planner):
    return [record["data"]["title"] for record in await records(planner)]


async def agenda(planner, first="2027-01-01", last="2027-06-01"):
    """Each entry as its title and its start in UTC, or its date."""
    span = {"from": planner.ms(first), "to": planner.ms(last)}
    entries = (await planner.call("planner.agenda", span))["entries"]
    return [(entry["title"], _start(planner, entry)) for entry in entries]


def _start(planner, entry):
    if entry["all_day"]:
        return planner.text(entry["start"], "%m-%d")
    return f"{datetime.fromtimestamp((entry['start'] or entry['at']) / 1000, UTC):%m-%d %H:%M}"
