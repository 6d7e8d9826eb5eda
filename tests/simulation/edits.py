"""More acts: those on one round of a repeat, on alerts, on timers, and on what went unanswered."""

from dataclasses import replace
from datetime import timedelta
from itertools import islice

from tests.simulation.acts import key_of, pick, some_alerts, some_span, some_wall
from tests.simulation.model import Alert, Change, Met, Moved, Snooze, round_of
from tests.simulation.rules import Once, Wall, instant
from tests.story import DAY, MINUTE, SECOND


def _has_rounds(thing):
    return thing.repeats and thing.kind != "todo"


def _rule_time(w, thing, name):
    """What the tools call `round`."""
    if isinstance(thing.rule, Wall):
        return instant(name, thing.rule.wall, thing.zone or w.model.zone)
    return name


def _coming(w, thing):
    """The names of its next few rounds that have yet to ring."""
    now = w.model.now
    ahead = (name for name, at in w.model.unmet(thing, now + 70 * DAY) if at - thing.lead > now)
    return [round_of(name) for name in islice(ahead, 4)]


def _some_round(w):
    """A thing and one of its rounds: one to come, or the one that is ringing."""
    if thing := pick(w, _has_rounds):
        ringing = [round_of(thing.ring.name)] * 2 if thing.ring else []
        if names := _coming(w, thing) + ringing:
            return thing, w.random.choice(names)
    return None, None


def _change(thing, name, **parts):
    thing.changes[name] = thing.changes.get(name, Change())._replace(**parts)


async def skip_round(w):
    thing, name = _some_round(w)
    # Skipping a series' last round finishes the item, which the model does not follow.
    if thing and not getattr(thing.rule, "last", None):
        await w.call("planner.done", item=thing.id, round=_rule_time(w, thing, name), skip=True)
        _change(thing, name, skipped=True)
        thing.silence_round(name)


async def move_round(w):
    thing, name = _some_round(w)
    if not thing:
        return
    # Off the whole minute, so that it meets no other round, and in step with the retries.
    number = len(w.diary)
    at = w.model.now + thing.lead + some_span(w, 6) + (10 + number % 20 * 2) * SECOND
    if not any(w.model.rounds(thing, at - 1, at)):
        await w.call("planner.update", item=thing.id, round=_rule_time(w, thing, name), at=at)
        _change(thing, name, at=at, number=number)
        thing.arm_alerts(w.model.now)
        thing.silence_round(name)


async def retitle_round(w):
    thing, name = _some_round(w)
    if thing:
        title = f"round {len(w.diary)}"
        await w.call("planner.update", item=thing.id, round=_rule_time(w, thing, name), title=title)
        _change(thing, name, title=title)


async def reset_round(w):
    """Of a round that has not rung. If its own time has passed, it now never does."""
    if not (thing := pick(w, lambda t: t.changes)):
        return
    name, now = w.random.choice(list(thing.changes)), w.model.now
    change, at = thing.changes[name], _rule_time(w, thing, name)
    has_rung = any(round_of(met) == name for met in thing.met)
    is_due = at - thing.lead <= now <= at + MINUTE or (change.at or now + DAY) <= now + thing.lead
    if has_rung or is_due or at < now - 2 * DAY or not (change.skipped or change.at):
        return
    await w.call("planner.update", item=thing.id, round=at, reset=True)
    del thing.changes[name]
    thing.arm_alerts(now)
    thing.silence_round(name)
    if at <= now:
        thing.met[name] = Met(at, now, True)


def _on_the_wall(thing):
    return _has_rounds(thing) and isinstance(thing.rule, Wall)


async def new_hour(w):
    """Skips, moves and answers stay with their dates, and nothing rings for a time now past."""
    thing = pick(w, lambda t: _on_the_wall(t) and t.kind != "event" and not t.snooze)
    wall = some_wall(w)
    if not thing or wall == thing.rule.wall or not _coming(w, thing):
        return
    last = instant(max(_coming(w, thing)), wall, thing.zone or w.model.zone)
    if thing.rule.last and last <= w.model.now:
        return  # No round would be left at the new hour, so it is refused.
    unanswered = (met for name, met in thing.met.items() if name not in thing.answered)
    if any(met.time > w.model.now and not met.lapsed for met in unanswered):
        return  # It rang by another clock or zone. The manual does not say whether it rings again.
    await w.call("planner.update", item=thing.id, wall=f"{wall:%H:%M}")
    thing.rule = thing.rule._replace(wall=wall)
    thing.since = w.model.now
    thing.arm_alerts(w.model.now)
    thing.looked_to = 0
    thing.silence()
    _carry_met_to_new_hour(w, thing)


def _carry_met_to_new_hour(w, thing):
    for name, met in list(thing.met.items()):
        if isinstance(name, Snooze | Moved):
            continue
        del thing.met[name]
        if name in thing.answered or (met.time > w.model.now and not met.lapsed):
            thing.met[name] = met._replace(time=_rule_time(w, thing, name))


async def change_following(w):
    """The series is split at a round, and the second part has a new hour."""
    thing = pick(w, _on_the_wall)
    coming = _coming(w, thing) if thing else []
    plain = sorted(name for name in coming if not thing.changes.get(name, Change()).at)
    if len(plain) < 2:
        return
    day, wall, now = w.random.choice(plain[1:]), some_wall(w), w.model.now
    if instant(day, wall, thing.zone or w.model.zone) - thing.lead <= now:
        return
    edit = {"round": _rule_time(w, thing, day), "following": True, "wall": f"{wall:%H:%M}"}
    made = await w.call("planner.update", item=thing.id, **edit)
    assert made["id"] != thing.id, f"the earlier rounds of {thing.id} went too"
    w.diary[-1] += f" is {made['id']}"
    later = replace(thing, id=made["id"], rule=thing.rule._replace(wall=wall, first=day))
    later.since = later.known = now
    later.arm_alerts(now)
    later.known *= thing.kind == "event"
    later.changes = {name: change for name, change in thing.changes.items() if name >= day}
    later.answered, later.looked_to = set(thing.answered), 0
    later.early_dues = set()
    later.met = {
        name: met
        for name, met in thing.met.items()
        if not isinstance(name, Snooze) and round_of(name) >= day
    }
    if wall != thing.rule.wall:
        _carry_met_to_new_hour(w, later)
    later.silence()
    w.model.things[later.id] = later
    thing.rule = thing.rule._replace(last=day - timedelta(1))
    thing.changes = {name: change for name, change in thing.changes.items() if name < day}
    rings = filter(None, (thing.ring, thing.early, thing.early_snooze))
    for name in [*(ring.name for ring in rings), thing.snooze and thing.snoozed_round]:
        if name and not isinstance(name, Snooze) and round_of(name) >= day:
            thing.silence_round(round_of(name))


async def set_alerts(w):
    wanted = ("alarm", "reminder", "todo")
    if thing := pick(w, lambda t: t.kind in wanted and not (t.early or t.early_snooze)):
        alerts = some_alerts(w)
        if sorted(lead * MINUTE for lead in alerts) != sorted(thing.alerts):
            await w.call("planner.update", item=thing.id, alerts=alerts)
            thing.alerts = tuple(lead * MINUTE for lead in alerts)
            thing.arm_alerts(w.model.now)


async def answer_early(w):
    """It ends that ring and nothing else."""
    if thing := pick(w, lambda t: t.early):
        action = w.random.choice(["done", "dismiss"])
        assert "already" not in await w.call(
            f"planner.{action}", key=key_of(thing, thing.early.due)
        )
        thing.early = None


async def snooze_early(w):
    if thing := pick(w, lambda t: t.early):
        early, minutes = thing.early, w.random.choice([1, 9, 200])
        if w.model.now + (minutes + 1) * MINUTE < early.start - thing.lead:
            found = await w.call("planner.snooze", key=key_of(thing, early.due), minutes=minutes)
            thing.early, thing.early_snooze = None, Alert(found["until"], early.start, early.name)


def _is_running(w, thing):
    is_quiet = not (thing.met or thing.ring or thing.snooze)
    return thing.kind == "timer" and is_quiet and thing.rule.at > w.model.now


async def pause_or_resume_timer(w):
    now = w.model.now
    if thing := pick(w, lambda t: t.remaining, "paused"):
        assert (await w.story.get({"id": thing.id}))["remaining_ms"] == thing.remaining
        await w.call("planner.update", item=thing.id, paused=False)
        thing.rule, thing.state, thing.remaining = Once(now + thing.remaining), "open", None
        thing.since = thing.looked_to = 0
    elif thing := pick(w, lambda t: _is_running(w, t)):
        await w.call("planner.update", item=thing.id, paused=True)
        thing.state, thing.remaining = "paused", thing.rule.at - now


async def extend_timer(w):
    ms = some_span(w, 1)
    if thing := pick(w, lambda t: t.remaining and t.remaining < 25 * DAY, "paused"):
        await w.call("planner.update", item=thing.id, extend_ms=ms)
        thing.remaining += ms
    elif thing := pick(w, lambda t: _is_running(w, t) and t.rule.at < w.model.now + 20 * DAY):
        await w.call("planner.update", item=thing.id, extend_ms=ms)
        thing.rule = Once(thing.rule.at + ms)


async def snooze_overdue(w):
    """A one-off that rang unanswered, or a todo whose ring was dismissed."""

    def is_overdue(thing):
        rang = isinstance(thing.rule, Once) and thing.rule.at in thing.met
        is_quiet = not (thing.ring or thing.snooze or thing.kind == "event")
        return rang and is_quiet and thing.rule.at < w.model.now

    if thing := pick(w, is_overdue):
        minutes = w.random.choice([1, 9, 300])
        found = await w.call("planner.snooze", item=thing.id, minutes=minutes)
        assert 0 <= found["until"] - (w.model.now + minutes * MINUTE) <= 3 * SECOND
        thing.snooze = found["until"]


WEIGHTS = {
    skip_round: 3,
    move_round: 4,
    retitle_round: 1,
    reset_round: 2,
    new_hour: 2,
    change_following: 2,
    set_alerts: 1,
    answer_early: 2,
    snooze_early: 1,
    pause_or_resume_timer: 2,
    extend_timer: 1,
    snooze_overdue: 2,
}
