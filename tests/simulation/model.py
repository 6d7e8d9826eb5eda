"""What should ring, written from the contract. It looks at every item at every step."""

from dataclasses import dataclass, field
from datetime import time, timedelta
from typing import NamedTuple

from tests.simulation.rules import Once, Wall, instant, local
from tests.story import HOUR, MINUTE

EVENT_LENGTH = HOUR


class Settings(NamedTuple):
    gap: int
    """Between the rings of one firing."""
    rings: int
    stale: int
    lead: int
    quiet: tuple[time, time] | None


class Told(NamedTuple):
    """A ring, or with `ring` 0, a moment recorded as missed."""

    at: int
    item: str
    due: int
    ring: int
    late: bool = False


class Snooze(NamedTuple):
    until: int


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
    series: Wall | None = None
    state: str = "open"
    snooze: int | None = None
    ring: Ring | None = None
    held: tuple[int, int] | None = None
    met: dict = field(default_factory=dict)
    looked_to: int = 0
    lead: int = 0
    """How long before its time it rings."""

    @property
    def repeats(self):
        return not (isinstance(self.rule, Once) or getattr(self.rule, "only", None))

    def silence(self):
        self.ring = self.snooze = self.held = None


class Model:
    def __init__(self, now, zone, settings):
        self.now, self.zone, self.settings = now, zone, settings
        self.things, self.told = {}, []

    def open_things(self):
        return [thing for thing in self.things.values() if thing.state == "open"]

    def unmet(self, thing, to):
        rounds = thing.rule.rounds(max(thing.since, thing.looked_to), to, self.zone)
        return ((name, at) for name, at in rounds if name not in thing.met)

    def release(self, thing, ms):
        if not self.settings.quiet or thing.kind not in ("reminder", "todo"):
            return ms
        at, (evening, morning) = local(ms, self.zone), self.settings.quiet
        if morning <= at.time() < evening:
            return ms
        return instant(at.date() + timedelta(at.time() >= evening), morning, self.zone)

    def advance(self, to):
        while self.now < to:
            self.now = min([to, *(self._next(thing, to) for thing in self.open_things())])
            self.catch_up()

    def _next(self, thing, to):
        times = [thing.snooze, thing.held and self.release(thing, self.now)]
        rounds = thing.rule.rounds(self.now + thing.lead, to + thing.lead, self.zone)
        times.append(next((at - thing.lead for _, at in rounds), None))
        if ring := thing.ring:
            times += [ring.ends, self.release(thing, max(ring.last + self.settings.gap, self.now))]
        return min((at for at in times if at and at > self.now), default=to)

    def jump(self, to):
        back, self.now = to < self.now, to
        for thing in self.things.values() if back else ():
            self._arm_again(thing)
        self.catch_up()

    def _arm_again(self, thing):
        now, met = self.now, thing.met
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
            if isinstance(thing.rule, Wall) and not thing.rule.zone:
                was = local(thing.since, self.zone)
                thing.since = min(instant(was.date(), was.time(), zone), self.now)
                thing.looked_to = 0
                for name, met in thing.met.items():
                    if not isinstance(name, Snooze):
                        thing.met[name] = met._replace(time=instant(name, thing.rule.wall, zone))
        self.zone = zone
        self.catch_up()

    def catch_up(self):
        for thing in self.open_things():
            self._meet(thing)
            if thing.ring:
                self._carry_on(thing, thing.ring)

    def _meet(self, thing):
        """Of all that has fallen due, only the latest rings."""
        now = self.now
        due = [(at - thing.lead, 1, name) for name, at in self.unmet(thing, now + thing.lead)]
        if thing.snooze and thing.snooze <= now:
            due.append((thing.snooze, 0, Snooze(thing.snooze)))
        if not due:
            return
        latest, _, winner = max(due)
        soonest = max(self.release(thing, latest), thing.known)
        if thing.held and thing.held[0] == latest:
            soonest = min(thing.held[1], now)
        start = latest + thing.lead if thing.kind == "event" else float("inf")
        stale = now - soonest >= self.settings.stale or start < now - MINUTE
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
        late = not stale and now - soonest > MINUTE
        self.told.append(Told(now, thing.id, latest, 0 if stale else 1, late))
        if not stale:
            ends = start + EVENT_LENGTH if thing.kind == "event" else soonest + self.settings.stale
            thing.ring = Ring(latest, now, ends, start)

    def _carry_on(self, thing, ring):
        now = self.now
        if now >= ring.ends:
            self.told.append(Told(now, thing.id, ring.due, 0))
            thing.ring = None
        elif (
            ring.count < self.settings.rings
            and ring.last + self.settings.gap <= now == self.release(thing, now)
        ):
            ring.last = now
            if now < ring.stops:
                ring.count += 1
                self.told.append(Told(now, thing.id, ring.due, ring.count))
