"""Which quiet hours hold an item, and until when."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from vyre_planner.model.item import Item, Kind
from vyre_planner.model.settings import Settings
from vyre_planner.when.quiet import read_quiet
from vyre_planner.when.zones import zone_of

_HELD_KINDS = frozenset({Kind.REMINDER, Kind.TODO})
_window = lru_cache(maxsize=256)(read_quiet)


def release(item: Item, settings: Settings, ms: int) -> int:
    """The soonest that the item may ring, from `ms` on."""
    if item.quiet:
        return ms if item.quiet == "off" else _window(item.quiet).release(ms, item.zone)
    own = settings.of(item)
    return release_for(item, own, ms) if own.quiet else ms


def release_for(item: Item, own: Settings, ms: int) -> int:
    """The same for the copy that goes to the person with these settings."""
    if item.quiet:
        return release(item, own, ms)
    if own.quiet and item.kind in _HELD_KINDS:
        return _window(own.quiet).release(ms, zone_of(own.timezone))
    return ms


def held_until(item: Mapping[str, Any], settings: Mapping[str, Any], now_ms: int) -> int | None:
    """The end of the quiet hours that hold an item now, from what the tools answer."""
    tz = item.get("tz") or settings["timezone"]
    held = Item(id="", kind=Kind(item["kind"]), title="", tz=tz, quiet=item.get("quiet"))
    until = release(held, Settings(settings["timezone"], quiet=settings.get("quiet")), now_ms)
    return until if until > now_ms else None
