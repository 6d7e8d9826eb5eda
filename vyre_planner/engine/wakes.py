"""When an item next needs the engine: to ring, to alert, to ring again, or to be given up."""

from collections.abc import Iterable

import msgspec

from vyre_planner.engine import alerts, occurrences
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import Item, Kind
from vyre_planner.model.quiet import release
from vyre_planner.model.settings import Settings
from vyre_planner.when.wall import DAY, MINUTE

# The calendar is loaded 14 days ahead, which covers an event's alerts up to this many minutes.
_NEAR_LEAD_MIN = 7 * DAY // MINUTE


class Dues(msgspec.Struct, frozen=True, gc=False):
    """The due times of the first own ring and the first alert still to come. They may be past."""

    own: int | None
    alert: int | None

    @property
    def first(self) -> int | None:
        return _soonest(self.own, self.alert)


def _soonest(one: int | None, other: int | None) -> int | None:
    return other if one is None or (other is not None and other < one) else one


def dues_of(item: Item, settings: Settings, now: int) -> Dues:
    alert = alerts.next_due(item, settings) if item.alerts else None
    return Dues(occurrences.next_due(item, settings, now), alert)


def refresh(item: Item, settings: Settings, now: int) -> Dues:
    """Bring up to date what a changed item stores about its next rings."""
    if item.repeat:
        occurrences.show_next_round(item, settings, now)
    dues = dues_of(item, settings, now)
    is_loaded_anyway = item.kind is Kind.EVENT and (
        item.repeat or not item.alerts or item.alerts[0] <= _NEAR_LEAD_MIN
    )
    item.progress.alert_at = None if is_loaded_anyway else dues.alert
    return dues


def wake_at(
    item: Item, dues: Dues, ringing: Iterable[Firing], settings: Settings, now: int
) -> int | None:
    wake = dues.own
    if wake is not None and item.paused:
        wake = max(wake, occurrences.resumes_at(item))
    if wake is not None and wake <= now and item.progress.held:
        wake = _wake_while_held(item, settings, now)
    if dues.alert is not None:
        wake = _soonest(wake, release(item, settings, max(dues.alert, now)))
    for firing in ringing:
        wake = _soonest(wake, occurrences.missed_at(item, firing, settings))
        if (again := occurrences.next_ring(item, firing, settings)) is not None:
            if again < now:
                again = occurrences.release_again(item, firing, settings, now)
            wake = _soonest(wake, again)
    return wake


def _wake_while_held(item: Item, settings: Settings, now: int) -> int:
    """At the end of the quiet hours, or sooner if a later moment is to replace the held one."""
    moment, until = occurrences.due_now(item, settings, now), release(item, settings, now)
    if moment is None or item.progress.held != (moment.due_s, until):
        return now
    later = next(occurrences.coming(item, settings, now, now), None)
    return min(until, later.due_ms) if later else until


def next_fire(item: Item, dues: Dues, settings: Settings, now: int) -> int | None:
    """When the item will next start to ring."""
    own, alert = dues.own, dues.alert
    if own is not None:
        if item.paused:
            own = max(own, occurrences.resumes_at(item))
        if item.kind is Kind.EVENT:
            own = max(own, occurrences.known_since(item, settings, now))
        held = item.progress.held
        own = max(release(item, settings, own), held[1] if held else own)
    return own if alert is None else _soonest(own, release(item, settings, alert))
