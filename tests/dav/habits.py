"""What each app uploads when its user ticks, dismisses or snoozes."""

from tests.dav.client import alarm, component, edited, value

BERLIN = ";TZID=Europe/Berlin:"

# Each gives the uploads, by name, with which an app ticks Monday 19:00 of a daily todo.


def next_day(text, *lines):
    times = [f"{name}{BERLIN}20270105T190000" for name in ("DTSTART", "DUE")]
    return edited(text, *times, *lines)


def completed(text, stamp, *lines, without=("RRULE",)):
    return edited(text, "STATUS:COMPLETED", f"COMPLETED:{stamp}", *lines, without=without)


def tasks_org(name, text, stamp):
    return {name: next_day(text, f"LAST-MODIFIED:{stamp}")}


def tasks_org_leaving_it_to_the_server(name, text, stamp):
    return {name: completed(text, stamp, without=())}


def thunderbird(name, text, stamp):
    times = [f"{line}{BERLIN}20270104T190000" for line in ("RECURRENCE-ID", "DTSTART", "DUE")]
    done = ["STATUS:COMPLETED", f"COMPLETED:{stamp}", "PERCENT-COMPLETE:100"]
    override = component("VTODO", value(text, "UID"), value(text, "SUMMARY"), *times, *done)
    return {name: text.replace("END:VCALENDAR", f"{override}\r\nEND:VCALENDAR")}


def new_uid_for_the_next(name, text, stamp):
    return {name: completed(text, stamp), "next.ics": next_day(text, "UID:next")}


def new_uid_for_the_completed(name, text, stamp):
    return tasks_org(name, text, stamp) | {"done.ics": completed(text, stamp, "UID:done")}


def backwards(habit):
    def reverse(*arguments):
        return dict(reversed(habit(*arguments).items()))

    reverse.__name__ = f"{habit.__name__}_backwards"
    return reverse


HABITS = [tasks_org, tasks_org_leaving_it_to_the_server, thunderbird]
HABITS += [new_uid_for_the_next, new_uid_for_the_completed]
HABITS += [backwards(habit) for habit in HABITS[-2:]]


async def tick(phone, path, habit, stamp, seen=None):
    href, text = seen or await phone.only(path)
    for name, upload in habit(href.rpartition("/")[2], text, stamp).items():
        await phone.put(path + name, upload)


def apple_dismisses(text, stamp):
    return text.replace("END:VALARM", f"ACKNOWLEDGED:{stamp}\r\nUID:first\r\nEND:VALARM")


def mozilla_dismisses(text, stamp):
    return edited(text, f"X-MOZ-LASTACK:{stamp}", without=["X-MOZ-SNOOZE-TIME"])


def apple_snoozes(text, stamp, until):
    snooze = alarm(f";VALUE=DATE-TIME:{until}", "RELATED-TO;RELTYPE=SNOOZE:first")
    return apple_dismisses(text, stamp).replace("END:VALARM", f"END:VALARM\r\n{snooze}")


def mozilla_snoozes(text, stamp, until):
    return edited(text, f"X-MOZ-LASTACK:{stamp}", f"X-MOZ-SNOOZE-TIME-1799049600000000:{until}")
