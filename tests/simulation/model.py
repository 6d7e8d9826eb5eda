"""What should ring, written from the contract. It looks at every item at every step."""

from dataclasses import dataclass, field
from datetime import time, timedelta
from heapq import merge
from typing import NamedTuple

from tests.simulation.rules import Once, Wall, before, carried, instant, local
from tests.story import DAY, HOUR, MINUTE

EVENT_LENGTH = HOUR


class Settings(NamedTuple):
    gap: int
    """Between the rings of one firing."""
    rings: int
    stale: int
    lead: int
    quiet: tuple[time, time] | None


class Member(NamedTuple):
    """What is for a member keeps to their zone and their quiet hours, and never the owner's."""

    name: str
    zone: object
    quiet: tuple[time, time] | None


class Told(NamedTuple):
    """A ring, or with `ring` 0, a moment recorded as missed."""

    at: int
    item: str
    due: int
    ring: int
    late: bool = False
    title: str = ""
    """Of a first ring."""
    early_for: int = 0
    """The start that an early ring warns of."""
    to: tuple = ()
    """Of a first ring that is for a member."""


class Snooze(NamedTuple):
    until: int


class Moved(NamedTuple):
    """The name of a round at a new time, where it rings even if it has rung before."""

    round: object
    number: int


class Change(NamedTuple):
    """An exception to the rule, for one round."""

    skipped: bool = False
    at: int | None = None
    number: int = 0
    """Tells one move of the round from another."""
    title: str | None = None


class Alert(NamedTuple):
    due: int
    start: int
    name: object
    lead: int | None = None
    """None for a snooze."""


def round_of(name):
    return name.round if isinstance(name, Moved) else name


class Met(NamedTuple):
    time: int
    at: int
    lapsed: bool
    """It neither rang nor was answered."""
    came: float = float("inf")
    """Its time in the zone in which it fell due, unless it was answered ahead."""


@dataclass
class Ring:
    due: int
    last: int
    ends: int
    stops: float
    name: object
    start: int = 0
    """Only of an early ring."""
    count: int = 1


@dataclass
class Thing:
    id: str
    kind: str
    rule: object
    since: int
    """No time up to this rings."""
    known: int = 0
    """When an event got its time."""
    own: int | None = None
    """The round that a repeating todo stands for."""
    state: str = "open"
    snooze: int | None = None
    snoozed_round: object = None
    ring: Ring | None = None
    held: tuple[int, int] | None = None
    met: dict = field(default_factory=dict)
    looked_to: int = 0
    lead: int = 0
    """How long before its time it rings."""
    title: str = ""
    zone: object = None
    """None floats."""
    member: Member | None = None
    changes: dict = field(default_factory=dict)
    answered: set = field(default_factory=set)
    remaining: int | None = None
    """Of a paused timer."""

    alerts: tuple = ()
    """The leads of its early rings."""
    warned_to: int = 0
    """No alert up to this rings."""
    early: Ring | None = None
    early_snooze: Alert | None = None
    early_dues: set = field(default_factory=set)
    """Those that have rung. A round that a new zone puts on one has its key, and so has rung."""
    early_is_known: bool = True
    """The manual does not say which alerts ring after the clock goes back or the zone changes."""

    @property
    def repeats(self):
        return not (isinstance(self.rule, Once) or getattr(self.rule, "only", None))

    def silence(self):
        self.ring = self.snooze = self.held = self.early = self.early_snooze = None

    def silence_round(self, name):
        if self.snooze and round_of(self.snoozed_round) == name:
            self.snooze = None
        if self.ring and round_of(self.ring.name) == name:
            self.ring = None
        if self.early and round_of(self.early.name) == name:
            self.early = None
        if self.early_snooze and round_of(self.early_snooze.name) == name:
            self.early_snooze = None

    def arm_alerts(self, now):
        """Those that are already past never ring."""
        if self.alerts:
            self.warned_to = max(self.warned_to, now - 1)

    @property
    def to(self):
        return (self.member.name,) if self.member else ()

    def title_of(self, name):
        return self.changes.get(round_of(name), Change()).title or self.title


class Model:
    def __init__(self, now, zone, settings):
        self.now, self.zone, self.settings = now, zone, settings
        self.things, self.told = {}, []

    def open_things(self):
        return [thing for thing in self.things.values() if thing.state == "open"]

    def rounds(self, thing, after, to):
        """The rule's rounds, less the skipped, with the moved in their places."""
        gone = {name for name, change in thing.changes.items() if change.skipped or change.at}
        kept = (one for one in thing.rule.rounds(after, to, self.zone) if one[0] not in gone)
        moved = [
            (Moved(name, change.number), change.at)
            for name, change in thing.changes.items()
            if change.at and not change.skipped and after < change.at <= to
        ]
        return merge(kept, sorted(moved, key=_time), key=_time)

    def alerts(self, thing, after, to):
        """The early rings in a span, of rounds that are still ahead."""
        if not thing.alerts:
            return []
        ahead = self.rounds(thing, self.now + thing.lead, to + max(thing.alerts) + DAY)
        found = [
            Alert(before(at, lead, thing.zone or self.zone), at, name, lead)
            for name, at in ahead
            for lead in thing.alerts
            if name not in thing.met
        ]
        return [one for one in (*found, thing.early_snooze) if one and after < one.due <= to]

    def unmet(self, thing, to):
        rounds = self.rounds(thing, max(thing.since, thing.looked_to), to)
        return ((name, at) for name, at in rounds if name not in thing.met)

    def release(self, thing, ms):
        _, zone, quiet = thing.member or (None, self.zone, self.settings.quiet)
        if not quiet or thing.kind not in ("reminder", "todo"):
            return ms
        at, (evening, morning) = local(ms, zone), quiet
        if morning <= at.time() < evening:
            return ms
        return instant(at.date() + timedelta(at.time() >= evening), morning, zone)

    def advance(self, to):
        while self.now < to:
            self.now = min([to, *(self._next(thing, to) for thing in self.open_things())])
            self.catch_up()

    def _next(self, thing, to):
        times = [thing.snooze, thing.held and self.release(thing, self.now)]
        rounds = self.rounds(thing, self.now + thing.lead, to + thing.lead)
        times.append(next((at - thing.lead for _, at in rounds), None))
        if thing.alerts:
            times += [alert.due for alert in self.alerts(thing, self.now, min(to, self.now + DAY))]
            times += [self.now + DAY, self.release(thing, self.now)]
        for ring in filter(None, (thing.ring, thing.early)):
            times += [ring.ends, self.release(thing, max(ring.last + self.settings.gap, self.now))]
        return min((at for at in times if at and at > self.now), default=to)

    def jump(self, to):
        back, self.now = to < self.now, to
        for thing in self.things.values() if back else ():
            self._arm_again(thing)
        self.catch_up()

    def _arm_again(self, thing):
        now, met = self.now, thing.met
        if thing.alerts:
            thing.early_is_known = False
        undone = {name for name, m in met.items() if m.lapsed and m.at > now}
        behind = [m for n, m in met.items() if min(m.time, m.came) <= now and n not in undone]
        stands = max((m.time for m in behind), default=0)
        for name in sorted(undone, key=lambda name: -met[name].time):
            if met[name].time > stands:
                del met[name]
                if isinstance(name, Snooze) and thing.state == "open":
                    thing.snooze = thing.snooze or name.until
        thing.since, thing.looked_to = min(thing.since, now), 0
        thing.known = min(thing.known, now)
        if thing.held and thing.held[0] > now:
            thing.held = None
        if thing.ring:
            thing.ring.last = min(thing.ring.last, now)
            if thing.ring.due - now > self.settings.stale + MINUTE:
                thing.ring = None

    def travel(self, zone):
        for thing in self.things.values():
            if thing.alerts and (self.settings.quiet or not thing.zone):
                thing.early_is_known = False
            if isinstance(thing.rule, Wall) and not thing.rule.zone:
                thing.since = min(carried(thing.since, self.zone, zone), self.now)
                for name, change in thing.changes.items():
                    at = change.at and carried(change.at, self.zone, zone)
                    thing.changes[name] = change._replace(at=at)
                thing.looked_to = 0
                for name, met in thing.met.items():
                    if isinstance(name, Moved):
                        thing.met[name] = met._replace(time=carried(met.time, self.zone, zone))
                    elif not isinstance(name, Snooze):
                        thing.met[name] = met._replace(time=instant(name, thing.rule.wall, zone))
        self.zone = zone
        self.catch_up()

    def catch_up(self):
        for thing in self.open_things():
            snooze = thing.snooze
            self._meet(thing)
            if not thing.early_is_known:
                thing.early = None
            elif thing.alerts:
                self._warn(thing, snooze)
            if thing.ring and not self._carry_on(thing, thing.ring):
                thing.ring = None
            if thing.early and not self._carry_on(thing, thing.early):
                thing.early = None

    def _meet(self, thing):
        """Of all that has fallen due, only the latest rings."""
        now = self.now
        due = [(at - thing.lead, 1, name) for name, at in self.unmet(thing, now + thing.lead)]
        if thing.snooze and thing.snooze <= now:
            due.append((thing.snooze, 0, Snooze(thing.snooze)))
        if not due:
            return
        latest, _, winner = max(due, key=lambda one: one[:2])
        soonest = max(self.release(thing, latest), thing.known)
        if thing.held and thing.held[0] == latest:
            soonest = min(thing.held[1], now)
        start = latest + thing.lead if thing.kind == "event" else float("inf")
        is_old = thing.kind != "event" and now - soonest >= self.settings.stale
        stale = is_old or start < now - MINUTE
        if not stale and (until := self.release(thing, now)) > now:
            thing.held = latest, until
            return
        for at, is_round, name in due:
            thing.snooze = thing.snooze if is_round else None
            if name == winner or at != latest:
                thing.met[name] = Met(
                    at + thing.lead, now, stale or name != winner, at + thing.lead
                )
        thing.held, thing.looked_to = None, now
        if latest in thing.early_dues:
            return
        late = not stale and now - soonest > MINUTE
        name = thing.snoozed_round if isinstance(winner, Snooze) else winner
        title = "" if stale else thing.title_of(name)
        to = () if stale else thing.to
        self.told.append(Told(now, thing.id, latest, 0 if stale else 1, late, title, to=to))
        if not stale:
            ends = start + EVENT_LENGTH if thing.kind == "event" else soonest + self.settings.stale
            thing.ring = Ring(latest, now, ends, start, name)
            if thing.early and thing.early.start <= latest + thing.lead:
                thing.early = None

    def _warn(self, thing, snooze):
        """Of each lead's last alert, the latest rings, of those whose second no own ring has."""
        now = self.now
        if self.release(thing, now) > now:
            return
        due = [
            alert
            for alert in self.alerts(thing, thing.warned_to, now)
            if alert.start - thing.lead > now and alert.name not in thing.met
        ]
        if not due:
            return
        thing.warned_to = now
        last = {alert.lead: alert for alert in due}.values()
        apart = [one for one in last if one.due != snooze and not self._has_round(thing, one.due)]
        alert = max(apart, key=lambda one: (one.due, -one.start), default=None)
        if alert is None:
            return
        late, title = now - self.release(thing, alert.due) > MINUTE, thing.title_of(alert.name)
        self.told.append(Told(now, thing.id, alert.due, 1, late, title, alert.start, thing.to))
        ends = min(alert.start, now + self.settings.stale)
        thing.early = Ring(alert.due, now, ends, alert.start, alert.name, alert.start)

    def _has_round(self, thing, due):
        return any(self.rounds(thing, due + thing.lead - 1, due + thing.lead))

    def _carry_on(self, thing, ring):
        """Whether it is still ringing."""
        now, settings = self.now, self.settings
        if now >= ring.ends:
            self.told.append(Told(now, thing.id, ring.due, 0, early_for=ring.start))
            return False
        is_due = ring.last + settings.gap <= now == self.release(thing, now)
        if is_due and ring.count < settings.rings:
            ring.last = now
            if now < ring.stops:
                ring.count += 1
                self.told.append(Told(now, thing.id, ring.due, ring.count, early_for=ring.start))
        return True


def _time(round):
    return round[1]
