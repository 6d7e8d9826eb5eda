"""How a ring stands now, as the planner's own tools tell it."""

import asyncio
from collections.abc import Iterable

import msgspec

from vyre_planner.errors import code_of
from vyre_planner.host import Context, Json
from vyre_planner.model.quiet import held_until
from vyre_planner.when.wall import MINUTE


class Sight(msgspec.Struct, frozen=True):
    item: Json
    firing: Json
    settings: Json

    def span_ms(self, setting: str) -> int:
        own = self.item.get(setting)
        return int((self.settings[setting] if own is None else own) * MINUTE)

    def quiet_until(self, at_ms: int) -> int | None:
        return held_until(self.item, self.settings, at_ms)

    @property
    def stale_ms(self) -> int:
        """When the ring is surely over. The planner says if it is missed any sooner."""
        rang_ms: int = self.firing["fired_at"] or self.firing["due"] * 1000
        return max(rang_ms + self.span_ms("stale_after"), self.item.get("end") or 0)


async def look(context: Context, firings: Iterable[str]) -> dict[str, Sight | Exception | None]:
    """Each firing's sight, None if it is gone, or why the planner cannot say."""
    ids = list(dict.fromkeys(firings))
    if not ids:
        return {}
    calls = (context.call("planner.get", {"firing": id}) for id in ids)
    found = await asyncio.gather(*calls, return_exceptions=True)
    try:
        # Asked last: a change is announced a moment before it shows, and the gets wait for that.
        settings = await context.call("planner.settings", {})
    except Exception as error:
        return dict.fromkeys(ids, error)
    return {id: _sight(one, settings) for id, one in zip(ids, found, strict=True)}


def _sight(found: Json | BaseException, settings: Json) -> Sight | Exception | None:
    if isinstance(found, Exception):
        return None if code_of(found) == "not_found" else found
    if isinstance(found, BaseException):
        raise found
    return Sight(found["item"], found["firing"], settings) if found["item"] else None
