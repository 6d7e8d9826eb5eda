"""What can happen to a Space. Each act is done to the real one, and then to the model."""

from datetime import time
from zoneinfo import ZoneInfo

from tests.planner.connector import iso
from tests.simulation.model import EVENT_LENGTH, Met, Snooze, Thing
from tests.simulation.rules import Every, MonthDay, NthWeekday, Once, Wall, Weekdays, local
from tests.story import DAY, HOUR, MINUTE, SECOND, refused
from vyre_planner.runtime.write_queue import RETRY_MS

ZONES = [
    ZoneInfo(name)
    for name in (
        *("Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu"),
        *("America/Santiago", "Pacific/Kiritimati", "Pacific/Pago_Pago", "Africa/Cairo"),
    )
]
_MOST_THINGS = 8
_FORMS = {
    "alarm": ["daily", "weekly", "floating"],
    "reminder": ["daily", "weekly", "monthly", "hourly", "once"],
    "todo": ["weekly", "monthly", "once", "once"],
    "event": ["daily", "weekly", "monthly", "once", "once"],
    "timer": ["once"],
}


def some_span(w, most_days):
    """Whole minutes, so that times often meet, and more often short than long."""
    return w.random.randint(1, w.random.choice([20, 240, 1440, most_days * 1440])) * MINUTE


def some_wall(w):
    """Often in the small hours, where DST changes fall."""
    return time(w.random.choice([0, 1, 2, 2, *range(24)]), w.random.choice([0, 15, 30]))


def pick(w, wanted, state="open"):
    things = [t for t in w.model.things.values() if t.state == state and wanted(t)]
    return w.random.choice(things) if things else None


def key_of(thing, due):
    return f"planner-{thing.id}-{due // 1000}"


def _event_times(start):
    return {"starts_at": iso(start), "ends_at": iso(start + EVENT_LENGTH)}


def _plan(w, kind, member):
    """A rule, and the fields that ask for it."""
    now, zone, wall = w.model.now, member.zone if member else w.model.zone, some_wall(w)
    floats_in = member and member.zone  # A member stays in one zone.
    form = w.random.choice(_FORMS[kind])
    at = now + some_span(w, 20)
    if form == "once":
        return Once(at), {"at": at}
    if form == "hourly":
        hours = w.random.choice([5, 17, 36])
        return Every(at, hours * HOUR), {"at": at, "repeat": {"every": "hour", "interval": hours}}
    fields = {"wall": f"{wall:%H:%M}"}
    if form == "floating":
        day = local(at + 2 * DAY, zone).date()
        return Wall(wall, floats_in, only=day), fields | {"date": day.isoformat()}
    rule = Wall(wall, floats_in if kind == "alarm" else zone)
    days, repeat = _days(w, form)
    return rule._replace(days=days), fields | {"repeat": repeat}


def _days(w, form):
    """The days of a rule, and the `repeat` that asks for them."""
    if form == "daily":
        return Weekdays(), {"every": "day"}
    if form == "weekly":
        days = w.random.sample(range(7), w.random.randint(1, 3))
        return Weekdays(days), {"every": "week", "days": days}
    if w.random.random() < 0.5:
        day = w.random.choice([1, 15, 29, 30, 31])
        return MonthDay(day), {"every": "month", "day": day}
    nth, weekday = w.random.choice([1, 2, 4, 5, -1]), w.random.randrange(7)
    return NthWeekday(nth, weekday), {"every": "month", "nth": nth, "days": [weekday]}


def some_alerts(w):
    """In minutes. Each is longer than any lead that an event's own ring is given beside them."""
    return w.random.sample([30, 60, 135, 720, 1440, 2880, 7 * 1440], w.random.randint(1, 3))


def _start_after(w, thing, ms):
    """An event's or a todo's rule starts at its first round."""
    day, at = next(thing.rule.rounds(ms, ms + 200 * DAY, w.model.zone))
    thing.rule = thing.rule._replace(first=day)
    if thing.kind == "todo":
        thing.own = at


async def add(w):
    if len(w.model.open_things()) >= _MOST_THINGS:
        await delete(w)
    now, kind = w.model.now, w.random.choice(["alarm", "reminder", "timer", "todo", "event"])
    for_a_member = kind in ("alarm", "reminder") and w.random.random() < 0.25
    member = w.member if for_a_member and not w.is_a_members else None
    rule, fields = _plan(w, kind, member)
    if member:
        fields["to"] = [member.name]
    alerts = some_alerts(w) if kind != "timer" and w.random.random() < 0.35 else []
    own_lead = w.random.choice([0, 5, 20])
    if alerts:
        fields["alerts"] = [*alerts, own_lead] if kind == "event" else alerts
    as_a_record = isinstance(rule, Once) and not (alerts or member or w.is_a_members)
    if kind == "event" and as_a_record and w.random.random() < 0.7:
        data = {"title": kind, "calendar": "team", **_event_times(rule.at)}
        made = await w.call("records.create", type="event", data=data)
    elif kind == "reminder" and as_a_record and w.random.random() < 0.5:
        data = {"title": kind, "at": iso(rule.at)}
        made = await w.call("records.create", type="reminder", data=data)
    else:
        made = await w.call("planner.add", kind=kind, title=kind, **fields)
    thing = w.model.things[made["id"]] = Thing(made["id"], kind, rule, now, title=kind)
    thing.zone = None if kind in ("alarm", "timer") else w.model.zone
    if member:
        thing.member, thing.zone = member, member.zone
    thing.alerts = tuple(lead * MINUTE for lead in alerts)
    thing.arm_alerts(now)
    if kind == "event":
        thing.known, thing.lead = now, own_lead * MINUTE if alerts else w.model.settings.lead
    if thing.repeats and kind in ("event", "todo"):
        _start_after(w, thing, now)
    if not thing.repeats:
        thing.since = now - 3 * DAY


async def _finished(w, thing):
    thing.state = "done"
    thing.silence()
    if thing.own:
        todos = await w.story.call("planner.list", kind="todo")
        new = [todo["id"] for todo in todos if todo["id"] not in w.model.things]
        assert len(new) == 1, f"a round has {len(new)} successors"
        [successor] = new
        kept = {"title": thing.title, "zone": thing.zone, "alerts": thing.alerts}
        after = Thing(successor, "todo", thing.rule, 0, warned_to=w.model.now - 1, **kept)
        # A later round that rang just ahead, before the clock went back, is finished with it.
        rang = (m.time for name, m in thing.met.items() if not isinstance(name, Snooze))
        covered = (at for at in rang if at < w.model.now + DAY)
        _start_after(w, after, max(thing.own, w.model.now, *covered))
        w.model.things[successor] = after


async def answer(w):
    if thing := pick(w, lambda t: t.ring):
        action, key = w.random.choice(["done", "dismiss"]), key_of(thing, thing.ring.due)
        assert "already" not in await w.call(f"planner.{action}", key=key)
        assert "already" in await w.call("planner.snooze", key=key)
        thing.answered.add(thing.ring.name)
        thing.ring = None
        finishes = action == "done" if thing.kind == "todo" else not thing.repeats
        if finishes:
            await _finished(w, thing)


async def snooze(w):
    if thing := pick(w, lambda t: t.ring and t.kind != "event"):
        minutes = w.random.choice([1, 9, 300, 1440, 4000])
        found = await w.call("planner.snooze", key=key_of(thing, thing.ring.due), minutes=minutes)
        # A second that already names a firing is passed over.
        assert 0 <= found["until"] - (w.model.now + minutes * MINUTE) <= 3 * SECOND
        thing.snoozed_round = thing.ring.name
        thing.ring, thing.snooze = None, found["until"]


async def answer_ahead(w):
    now = w.model.now
    if thing := pick(w, lambda t: t.repeats and t.kind != "todo" and not (t.snooze or t.alerts)):
        ahead = [one for one in w.model.unmet(thing, now + 3 * DAY) if one[1] - thing.lead > now]
        # Answering a series' last round finishes the item, which the model does not follow.
        if ahead and not getattr(thing.rule, "last", None):
            name, at = w.random.choice(ahead)
            assert (await w.call("planner.done", key=key_of(thing, at - thing.lead)))["firing"][
                "unrung"
            ]
            thing.met[name] = Met(at, now, False)
            thing.answered.add(name)


async def finish(w):
    if thing := pick(w, lambda t: t.kind == "todo" or not (t.repeats or t.kind == "event")):
        if thing.kind == "todo" and w.random.random() < 0.5:
            await w.call("tasks.complete", id=thing.id)
        else:
            await w.call("planner.done", item=thing.id)
        await _finished(w, thing)


async def move(w):
    thing = pick(w, lambda t: isinstance(t.rule, Once))
    at = w.model.now + some_span(w, 20)
    if not thing or at == thing.rule.at or at in thing.met:
        return
    if thing.kind == "event":
        await w.call("records.update", type="event", id=thing.id, data=_event_times(at))
        thing.known = w.model.now
    elif w.random.random() < 0.5:
        await w.call("planner.update", item=thing.id, at=at)
    elif thing.kind == "todo":
        await w.call("tasks.edit", id=thing.id, due=at)
    else:
        await w.call("records.update", type="reminder", id=thing.id, data={"at": iso(at)})
    thing.rule, thing.since, thing.looked_to = Once(at), 0, 0
    thing.arm_alerts(w.model.now)
    thing.silence()


async def rename(w):
    if thing := pick(w, lambda t: t.kind not in ("event", "todo")):
        title = f"title {w.random.random()}"
        await w.call("planner.update", item=thing.id, body=title)
        await w.call("records.update", type="reminder", id=thing.id, data={"title": title})
        thing.title = title


async def delete(w):
    if thing := pick(w, lambda t: True):
        if (thing.kind == "event" and not thing.repeats) or (
            thing.kind != "todo" and w.random.random() < 0.5
        ):
            type = "event" if thing.kind == "event" else "reminder"
            await w.call("records.delete", type=type, id=thing.id)
        else:
            await w.call("planner.delete", item=thing.id)
        thing.state = "deleted"
        thing.silence()


async def pause_or_resume(w):
    if thing := pick(w, lambda t: t.repeats, "paused"):
        await w.call("planner.update", item=thing.id, paused=False)
        thing.state, thing.since = "open", w.model.now
        thing.arm_alerts(w.model.now)
    elif thing := pick(w, lambda t: t.repeats and t.kind not in ("event", "todo")):
        await w.call("planner.update", item=thing.id, paused=True)
        thing.state = "paused"
        thing.silence()


async def travel(w):
    zone = w.random.choice(ZONES)
    await w.call("planner.settings", timezone=zone.key)
    w.model.travel(zone)


async def wait(w):
    ms = some_span(w, w.longest_wait_days)
    w.lived_ms += ms
    await w.story.clock.advance(ms)
    w.model.advance(w.model.now + ms)


def next_ring(w):
    now = w.model.now
    rounds = [at - t.lead for t in w.model.open_things() for _, at in w.model.unmet(t, now + DAY)]
    for thing in w.model.open_things():
        rounds += [alert.due for alert in w.model.alerts(thing, now, now + DAY)]
    return min((at for at in rounds if at > now), default=now)


async def wait_for_a_ring(w):
    await wait_until(w, next_ring(w))


async def wait_until(w, to):
    w.lived_ms += to - w.model.now
    await w.story.run_until(to)
    w.model.advance(to)


def _moved_by(w, ms):
    """Forward instead, if steps back would add up to more than the history that is kept."""
    return w.model.now + (abs(ms) if w.model.now + ms < w.kept_from else ms)


async def jump(w):
    to = _moved_by(w, w.random.choice([1, -1]) * (MINUTE + some_span(w, 5)))
    await w.story.jump_to(to)
    w.model.jump(to)


async def jump_far_and_back(w):
    for to in (w.model.now + w.random.randint(40, 900) * DAY, w.model.now + MINUTE):
        await w.story.jump_to(to)
        w.model.jump(to)


async def restart(w):
    to = _moved_by(w, w.random.choice([1, 1, 1, -1]) * (2 * MINUTE + some_span(w, 5)))
    await w.story.restart(at=to)
    w.model.jump(to)


async def fail_writes(w):
    """Nothing can be saved for some minutes, so nothing rings and every change is refused."""
    ms = w.random.choice([1, 2, 6]) * MINUTE
    w.disk.fails = lambda commit: True
    await w.story.clock.advance(ms - RETRY_MS)
    with refused("unavailable"):
        await w.call("planner.add", kind="timer", duration_ms=MINUTE)
    w.disk.fails = lambda commit: False
    await w.story.clock.jump(RETRY_MS)  # Every retry is then due at the same instant.
    w.model.jump(w.model.now + ms)


WEIGHTS = {
    add: 14,
    wait: 16,
    wait_for_a_ring: 12,
    answer: 8,
    snooze: 6,
    answer_ahead: 2,
    finish: 4,
    move: 4,
    rename: 2,
    delete: 2,
    pause_or_resume: 2,
    travel: 2,
    jump: 4,
    jump_far_and_back: 1,
    restart: 2,
    fail_writes: 1,
}
