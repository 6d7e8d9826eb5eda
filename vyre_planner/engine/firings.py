"""The life of a firing: its first ring, its escalations, and every way that it ends."""

from vyre_planner.engine import floating, occurrences
from vyre_planner.engine.change import Change, Json
from vyre_planner.engine.occurrences import LATE_MS, Moment
from vyre_planner.model.firing import Firing, key_of
from vyre_planner.model.item import Item
from vyre_planner.model.quiet import release
from vyre_planner.when.wall import MINUTE


def wake(change: Change, id: str) -> None:
    """Do what has fallen due for one item. Start, wake and clock jump all come here."""
    item = change.find(id)
    if item is None:
        return
    moment = occurrences.due_now(item, change.settings, change.now)
    if moment:
        _fire(change, item, moment)
    firing = change.ringing(item)
    if firing and firing.version:
        _escalate(change, item, firing)


def _fire(change: Change, item: Item, moment: Moment) -> None:
    settings, now = change.settings, change.now
    # A new zone can put a round on a second that a snooze has had. The two are one firing.
    behind = moment.due_ms < now - LATE_MS and floating.follows_the_wall(item)
    if behind and change.facts.firing_at(item.id, moment.due_s):
        return _consume(change, item, moment)
    since = occurrences.late_from(item, moment, settings, now)
    too_late = occurrences.is_too_late(item, moment, settings, now)
    if not too_late and (until := release(item, settings, now)) > now:
        return _defer(change, item, moment, until)
    _consume(change, item, moment)
    if too_late:
        return miss(change, _firing_for(change, item, moment, "missed"))
    earlier = change.ringing(item)
    firing = _firing_for(change, item, moment, "ringing")
    firing.fired_at, firing.missed = now, now - since > LATE_MS
    if since != moment.due_ms:
        firing.late_from = since
    if item.kind == "task":
        # Saved before it runs, so a crash can lose a job's run but never repeat it.
        firing.state, firing.action, firing.by, firing.acked_at = "acked", "done", "planner", now
        change.jobs += (firing,)
        return None
    firing.ring = 1
    if earlier:
        _take_over_ladder(change, item, earlier, firing)
        end(change, earlier, "superseded", "dismiss", "planner")
    return change.emit("planner.fired", ring_of(item, firing))


def _defer(change: Change, item: Item, moment: Moment, until: int) -> None:
    if item.held != (moment.due_s, until):
        item.held = (moment.due_s, until)
        key = key_of(item.id, moment.due_s)
        change.emit(
            "planner.deferred", {"key": key, "item": item.id, "due": moment.due_s, "until": until}
        )


def _consume(change: Change, item: Item, moment: Moment) -> None:
    """Only one moment rings, so all the others that have fallen due go with it."""
    snooze, now = item.snooze_until, change.now
    if snooze is not None and snooze <= now and snooze // 1000 != moment.due_s:
        _firing_for(change, item, Moment(snooze, None), "superseded")
        item.snooze_until = item.snoozed_at = None
    occurrences.spend(item, moment)
    occurrences.spend_through(
        item, change.settings, now - LATE_MS - 1 if item.kind == "event" else now
    )
    item.held = None


def _firing_for(change: Change, item: Item, moment: Moment, state: str) -> Firing:
    firing = change.new_firing(item, moment.due_s, state)
    firing.snooze = moment.time_ms is None
    if floating.follows_the_wall(item) and item.has_rounds:
        firing.tz = item.tz
    if item.kind == "event":
        firing.start = moment.time_ms or _start_still_ahead(change, item)
    return firing


def _start_still_ahead(change: Change, item: Item) -> int | None:
    """The start that a snoozed event's ring is for, unless it has begun."""
    lead = occurrences.lead_ms(item, change.settings)
    start = next(occurrences.times_after(item, change.settings, change.now), None)
    return start if start is not None and start - lead <= change.now else None


def _take_over_ladder(change: Change, item: Item, earlier: Firing, firing: Firing) -> None:
    firing.step = earlier.step
    if earlier.step < len(item.escalate_to or ()) and earlier.ring == 1:
        # Rounds that come quicker than escalations would otherwise never leave the first rung.
        gap = (item.escalate_after or change.settings.escalate_after) * MINUTE
        last_climb = earlier.rung_at or earlier.fired_at or 0
        if last_climb + gap <= change.now:
            firing.step += 1
        else:
            firing.rung_at = last_climb


def _escalate(change: Change, item: Item, firing: Firing) -> None:
    settings, now = change.settings, change.now
    if now >= occurrences.ends_at(item, firing, settings):
        return miss(change, firing)
    again = occurrences.next_ring(item, firing, settings)
    if again is None or again > now or release(item, settings, now) > now:
        return None
    if firing.start is not None and now >= firing.start:
        firing.rung_at = now
        return None
    firing.ring, firing.rung_at = firing.ring + 1, now
    firing.step = min(firing.step + 1, len(item.escalate_to or ()))
    return change.emit("planner.fired", ring_of(item, firing))


def miss(change: Change, firing: Firing) -> None:
    firing.state, firing.missed = "missed", True
    change.emit("planner.missed", {**_named(firing), "kind": firing.kind})


def end(change: Change, firing: Firing, state: str, action: str, by: str) -> None:
    """End a firing, and tell every device to drop it."""
    firing.state, firing.action, firing.by, firing.acked_at = state, action, by, change.now
    payload = {**_named(firing), "action": action, "by": by}
    if firing.until is not None:
        payload["until"] = firing.until
    if firing.unrung:
        payload["unrung"] = True
    change.emit("planner.acked", payload)


def silence(change: Change, item: Item, by: str | None = None) -> None:
    """End the ring and the snooze of an item that was finished, deleted, paused or moved."""
    if firing := change.ringing(item):
        done = item.state == "done" and item.deleted_at is None
        state, action = ("acked", "done") if done else ("cancelled", "dismiss")
        end(change, firing, state, action, by or change.by)
    item.held = None


def unrung(change: Change, item: Item, moment: Moment) -> Firing:
    """A firing for a moment that is answered without our having rung it."""
    firing = _firing_for(change, item, moment, "acked")
    firing.unrung = True
    occurrences.spend(item, moment)
    return firing


def _named(firing: Firing) -> Json:
    return {"firing": firing.id, "key": firing.key, "item": firing.item, "due": firing.due}


def ring_of(item: Item, firing: Firing) -> Json:
    """As `planner.fired` and `planner.ringing` give it."""
    ring = {
        "firing": firing.id,
        "key": firing.key,
        "item": item.id,
        "kind": item.kind,
        "title": item.title,
        "due": firing.due,
        "ring": firing.ring,
        "missed": firing.missed,
        "actions": ["done", "snooze"],
    }
    if firing.step and item.escalate_to:
        ring["role"] = item.escalate_to[: firing.step][-1]
    if item.kind == "event":
        ring["start"] = firing.start or item.at
        if item.account:
            ring["account"] = item.account
    return ring
