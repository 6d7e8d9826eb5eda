"""The facts at hand for one batch of decisions. What is not in memory is fetched on demand."""

import asyncio
from collections.abc import Container, Sequence
from typing import Any

from vyre_planner.engine.working_set import WorkingSet
from vyre_planner.host import Json
from vyre_planner.model.firing import Firing
from vyre_planner.model.item import Item
from vyre_planner.store.marks import STATE, mark_id
from vyre_planner.store.reading import of_firing
from vyre_planner.store.shelf import Shelf
from vyre_planner.store.writing import FIRING

Need = tuple[str, str, int]


class Missing(Exception):
    """The decision asked for something that has yet to be fetched."""


class Later(Exception):
    """The decision asked for something that is about to change."""


class Desk:
    def __init__(
        self,
        shelf: Shelf,
        working: WorkingSet,
        marks: dict[str, Json | None],
        stale: Container[str],
    ) -> None:
        self.new_id = shelf.gateway.new_id
        self.items: dict[str, Item | None] = {}
        self.marks = dict(marks)
        self.busy: set[str] = set()
        """Items and marks that an earlier decision of this batch has a claim on."""
        self.asked: list[str] = []
        """Those that the present decision has read."""
        self._shelf, self._working, self._stale = shelf, working, stale
        self._fetched: dict[Need, Any] = {}
        self._needs: set[Need] = set()

    def _claim(self, name: str) -> None:
        self.asked.append(name)
        if name in self.busy or name in self._stale:
            raise Later

    def _fact(self, what: str, id: str, due_s: int = 0) -> Any:
        if (what, id, due_s) not in self._fetched:
            self._needs.add((what, id, due_s))
            raise Missing
        return self._fetched[what, id, due_s]

    def item(self, id: str) -> Item | None:
        self._claim(id)
        if id in self.items:
            return self.items[id]
        item: Item | None = self._working.items.get(id) or self._fact("item", id)
        return item

    def ringing(self, item: str) -> Firing | None:
        return self._working.firings.get(item)

    def firing(self, id: str) -> Firing | None:
        firing: Firing | None = self._fact("firing", id)
        return firing

    def firing_at(self, item: str, due_s: int) -> Firing | None:
        ringing = self.ringing(item)
        if ringing and ringing.due == due_s:
            return ringing
        return next(iter(self._fact("at", item, due_s)), None)

    def firings_around(self, item: str, due_s: int) -> Sequence[Firing]:
        # A real clock moves on while we fetch, so the second asked for first stands.
        first = next((n for n in self._fetched if n[:2] == ("around", item)), None)
        firings: list[Firing] = self._fact(*first or ("around", item, due_s))
        return firings

    def children(self, id: str) -> Sequence[str]:
        ids: list[str] = self._fact("children", id)
        return ids

    def mark(self, name: str) -> Json | None:
        self._claim(name)
        if name not in self.marks:
            self.marks[name] = self._fact("mark", name)
        return self.marks[name]

    async def fetch(self) -> None:
        """Get all that decisions have missed."""
        needs, self._needs = self._needs, set()
        by_id = [need for need in needs if need[0] in ("item", "firing", "mark")]
        searches = [self._search(need) for need in needs.difference(by_id)]
        await asyncio.gather(self._get(by_id), *searches)

    async def _get(self, needs: list[Need]) -> None:
        ids = {need: mark_id(need[1]) if need[0] == "mark" else need[1] for need in needs}
        records = await self._shelf.gateway.get(list(ids.values())) if ids else {}
        items = {item.id: item for item in await self._shelf.items_of(list(records.values()))}
        for need, id in ids.items():
            record = records.get(id)
            found: object = None
            if need[0] == "item":
                found = items.get(id)
            elif record and (need[0], record.type) == ("mark", STATE):
                found = record.data["data"]
            elif record and (need[0], record.type, record.deleted) == ("firing", FIRING, None):
                found = of_firing(record)
            self._fetched[need] = found

    async def _search(self, need: Need) -> None:
        what, id, due_s = need
        firings = self._shelf.firings
        if what == "at":
            self._fetched[need] = await firings({"item": id, "due": due_s}, 1)
        elif what == "around":
            ahead = await firings({"item": id, "due": {"gt": due_s}})
            self._fetched[need] = ahead + await firings({"item": id, "due": {"lte": due_s}}, 4)
        else:
            page = await self._shelf.gateway.find("task", {"parent": id})
            children = await self._shelf.items_of(page.records)
            self._fetched |= {("item", child.id, 0): child for child in children}
            self._fetched[need] = [child.id for child in children]
