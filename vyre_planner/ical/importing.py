"""A file's todos and events as the person's own items. Importing twice adds nothing.

Each UID has a record of the items that it made and of what the file then said, so a later
import changes only what the file has changed, and the person's other edits stay.
"""

import asyncio
import hashlib
import re

import msgspec

from vyre_planner.errors import code_of
from vyre_planner.host import Caller, Context, Gateway, Json, Record
from vyre_planner.ical.child import in_child
from vyre_planner.ical.jobs import Draft, Drafted, Skipped, Wanted
from vyre_planner.ical.limits import MAX_BYTES, too_large
from vyre_planner.when.wall import iso_text

TYPE = "ical_import"

_OWN_UID = re.compile(r"([a-z2-7]{12})@vyre-planner")
_TIME = ("at", "end", "date", "wall", "tz", "all_day", "repeat")
# Enough for their writes to share a commit, and too few to hold up a ring.
_AT_ONCE = 16


class Outcome(msgspec.Struct):
    added: int = 0
    changed: int = 0
    skipped: list[Skipped] = []


class Importer:
    def __init__(self, context: Context, gateway: Gateway) -> None:
        self._context, self._gateway = context, gateway
        self._lock = asyncio.Lock()

    async def run(self, text: str, caller: Caller) -> Outcome:
        if len(text) > MAX_BYTES:
            raise too_large()
        zone = (await self._context.call("planner.settings", {}))["timezone"]
        job = Draft(text.encode(errors="replace"), zone, self._context.clock.now())
        drafted = await in_child(job, Drafted)
        batch = Batch(self._context, self._gateway, caller, Outcome(skipped=drafted.skipped))
        async with self._lock:
            for first in range(0, len(drafted.wanted), _AT_ONCE):
                some = drafted.wanted[first : first + _AT_ONCE]
                await batch.take([msgspec.msgpack.decode(one, type=Wanted) for one in some])
        return batch.outcome


class Batch:
    def __init__(self, context: Context, gateway: Gateway, caller: Caller, outcome: Outcome):
        self._context, self._gateway, self._caller = context, gateway, caller
        self.outcome = outcome

    async def take(self, wanted: list[Wanted]) -> None:
        uids = {one.uid for one in wanted}
        await asyncio.gather(*(self._try(one) for one in wanted if one.parent not in uids))
        for one in wanted:
            if one.parent in uids:
                await self._try(one)

    async def _try(self, wanted: Wanted) -> None:
        try:
            await self._take(wanted)
        except Exception as error:
            if code_of(error) not in ("bad_input", "ambiguous", "not_found", "denied"):
                raise
            self.outcome.skipped.append(Skipped(wanted.uid, str(error)))

    async def _take(self, wanted: Wanted) -> None:
        link = await self._link(wanted.uid)
        if link is None and await self._own_item(wanted.uid):
            return
        before, ids = (link.data["said"], dict(link.data["items"])) if link else ({}, {})
        said = await self._said(wanted, before)
        if said == before:
            return
        for name, fields in said.items():
            if name in ids:
                await self._update(ids[name], before[name], fields)
            else:
                ids[name] = await self._add(f"{wanted.uid} {name} {link and link.version}", fields)
        for name in before.keys() - said.keys():
            await self._call("planner.delete", {"item": ids.pop(name)})
        await self._remember(link, {"uid": wanted.uid, "said": said, "items": ids})

    async def _said(self, wanted: Wanted, before: Json) -> Json:
        """What the file says of each item, less the early alarms that have already passed."""
        now = iso_text(self._context.clock.now())
        said = {
            name: fields
            for name, fields in wanted.items.items()
            if not name
            or name in before
            or fields["kind"] == "event"
            or fields.get("at", now) >= now
        }
        if wanted.parent and (parent := await self._item_of(wanted.parent)):
            said[""]["parent"] = parent
        if wanted.done:
            said[""]["done"] = True
        return said

    async def _add(self, name: str, said: Json) -> str:
        # The key covers a crash between making the item and remembering it.
        key = f"ical-{hashlib.sha256(name.encode()).hexdigest()[:32]}"
        fields = {name: value for name, value in said.items() if name != "done"}
        item = await self._call("planner.add", fields | {"idempotency_key": key})
        if said.get("done"):
            await self._call("planner.done", {"item": item["id"]})
        return str(item["id"])

    async def _update(self, id: str, before: Json, said: Json) -> None:
        names = {name for name in before.keys() | said.keys() if before.get(name) != said.get(name)}
        if not names.isdisjoint(_TIME):
            names |= said.keys() & _TIME
        changes = {name: said.get(name) for name in names - {"done", "kind"}}
        if "done" in names and not said.get("done"):
            changes["state"] = "open"
        if changes:
            await self._call("planner.update", {"item": id, **changes})
        if "done" in names and said.get("done"):
            await self._call("planner.done", {"item": id})

    async def _remember(self, link: Record | None, data: Json) -> None:
        transaction = self._gateway.transaction(self._caller)
        if link:
            transaction.update(TYPE, link.id, data)
        else:
            transaction.create(TYPE, data)
        await self._gateway.save(transaction)
        self.outcome.changed += link is not None
        self.outcome.added += link is None

    async def _link(self, uid: str) -> Record | None:
        return next(iter((await self._gateway.find(TYPE, {"uid": uid}, limit=1)).records), None)

    async def _item_of(self, uid: str) -> str | None:
        link = await self._link(uid)
        return link.data["items"].get("") if link else await self._own_item(uid)

    async def _own_item(self, uid: str) -> str | None:
        """The item here that a UID was exported from, which is newer than any file of it."""
        own = _OWN_UID.fullmatch(uid)
        return own[1] if own and await self._gateway.get([own[1]]) else None

    async def _call(self, tool: str, input: Json) -> Json:
        answer: Json = await self._context.call(tool, input, self._caller)
        return answer
