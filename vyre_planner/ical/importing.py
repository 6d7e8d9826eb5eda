"""One import: a file that has been read whole, saved a page at a time through the planner's tools.

Importing twice adds nothing, so an import that is cut short is finished by running it again.
"""

import asyncio
import hashlib
import re
from typing import Any

import msgspec
from msgspec.structs import replace

from vyre_planner.errors import bad_input, code_of, quoted
from vyre_planner.host import Caller, Context, Gateway, Json, Record
from vyre_planner.ical.jobs import FileRead, Incoming
from vyre_planner.ical.links import Link, by_round, link_of, merged
from vyre_planner.ics.draft import TIME_FIELDS, Skipped, changes_between

LINK_TYPE = "ical_import"

_OWN_UID = re.compile(r"([a-z2-7]{12})@vyre-planner")
_REFUSALS = ("bad_input", "ambiguous", "not_found", "denied")
_PREVIEWED = 20


class Summary(msgspec.Struct):
    """Counts are of UIDs."""

    format: str
    total: int
    done: int = 0
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    lists: list[str] = []
    """Those that items were added to."""
    first_added: list[str] = []
    """The titles of the first few."""
    skipped: list[Skipped] = []
    warnings: list[Skipped] = []


class Import:
    def __init__(
        self, context: Context, gateway: Gateway, caller: Caller, read: FileRead, dry_run: bool
    ) -> None:
        self._context, self._gateway, self._caller = context, gateway, caller
        self._pages = read.pages[::-1]
        self.dry_run = dry_run
        self.summary = Summary(read.format, read.total, skipped=read.skipped)
        self._lists: dict[str, None] = {}

    @property
    def is_finished(self) -> bool:
        return not self._pages

    async def save_page(self) -> None:
        """The caller lets only one import save at a time."""
        if self.summary.format == "planner":
            await self._save_archive(msgspec.json.decode(self._pages[-1]))
        else:
            page = msgspec.json.decode(self._pages[-1], type=list[Incoming])
            for wave in _waves_of(page):
                await self._save_wave(wave)
            self.summary.done += len(page)
        self._pages.pop()
        self.summary.lists = list(self._lists)

    async def _save_archive(self, page: Json) -> None:
        ids = [str(row.get("id")) if isinstance(row, dict) else "" for row in page["items"]]
        here = await self._gateway.get(ids)
        rows = [row for id, row in zip(ids, page["items"], strict=True) if id not in here]
        answer: Json = {"added": len(rows), "skipped": []}
        if not self.dry_run:
            answer = await self._call("archive.import", page | {"items": rows})
        self.summary.done += len(ids)
        self.summary.added += answer["added"]
        self.summary.unchanged += len(ids) - len(rows)
        self.summary.skipped += [
            Skipped(str(one["id"]), one["reason"]) for one in answer["skipped"]
        ]

    async def _save_wave(self, wave: list[Incoming]) -> None:
        uids = list({uid for one in wave for uid in (one.uid, one.parent) if uid})
        found = await self._gateway.find(LINK_TYPE, {"uid": uids})
        records = {record.data["uid"]: record for record in found.records}
        own_ids = await self._own_items([uid for uid in uids if uid not in records])
        # An item that was exported from here is newer than any file of it.
        wanted = [one for one in wave if one.uid not in own_ids]
        self.summary.unchanged += len(wave) - len(wanted)
        for one in wanted:
            self._set_parent(one, records, own_ids)
        links = await asyncio.gather(*(self._try(one, records.get(one.uid)) for one in wanted))
        if any(links) and not self.dry_run:
            await self._save_links([link for link in links if link], records)

    def _set_parent(
        self, incoming: Incoming, records: dict[str, Record], own_ids: dict[str, str]
    ) -> None:
        if incoming.parent is None:
            return
        linked = records[incoming.parent].data["items"] if incoming.parent in records else {}
        if id := linked.get("") or own_ids.get(incoming.parent):
            incoming.fields["parent"] = id
        elif not self.dry_run:
            incoming.warnings.append("Its parent is not here, so it has none.")

    async def _own_items(self, uids: list[str]) -> dict[str, str]:
        uids_by_id = {match[1]: uid for uid in uids if (match := _OWN_UID.fullmatch(uid))}
        found = await self._gateway.get(list(uids_by_id)) if uids_by_id else {}
        return {uids_by_id[id]: id for id in found}

    async def _try(self, incoming: Incoming, record: Record | None) -> Link | None:
        """Gives the link, if it is to be saved."""
        try:
            return await self._take(incoming, record)
        except Exception as error:
            if code_of(error) not in _REFUSALS:
                raise
            self._skip(incoming, str(error))
            return None

    async def _take(self, incoming: Incoming, record: Record | None) -> Link | None:
        before = link_of(record.data) if record else Link(incoming.uid)
        after = merged(before, incoming)
        if not after.fields:
            # The link is kept all the same, so that an older invitation does not bring it back.
            self._skip(incoming, "It is cancelled or declined.")
        elif after.fields == before.fields:
            self.summary.unchanged += 1
        else:
            if not self.dry_run:
                items = await self._apply(
                    before, after, incoming, record.version if record else None
                )
                after = replace(after, items=items)
            self._count(incoming, is_new=not before.fields)
        return after if after != before else None

    async def _apply(
        self, before: Link, after: Link, incoming: Incoming, version: int | None
    ) -> dict[str, str]:
        """Make the items match the link. Gives their ids."""
        ids = dict(before.items)
        for name, fields in after.fields.items():
            if name not in ids:
                ids[name] = await self._add(incoming, fields, f"{after.uid} {name} {version}")
            elif fields != before.fields[name]:
                await self._update(ids[name], before.fields[name], fields, before.versions is None)
        for name in before.fields.keys() - after.fields.keys():
            await self._delete(ids.pop(name))
        return ids

    async def _add(self, incoming: Incoming, fields: Json, key: str) -> str:
        # The key covers a crash between making the item and saving its link.
        input = fields | {
            "idempotency_key": f"ical-{hashlib.sha256(key.encode()).hexdigest()[:32]}"
        }
        if incoming.created_ms:
            input["created"] = incoming.created_ms
        try:
            item = await self._call("planner.add", input)
        except Exception as error:
            if code_of(error) not in _REFUSALS or input.pop("parent", None) is None:
                raise
            item = await self._call("planner.add", input)
            incoming.warnings.append(f"It has no parent. {error}")
        return str(item["id"])

    async def _update(self, id: str, before: Json, after: Json, is_old_link: bool) -> None:
        changes = changes_between(before, after)
        item = await self._current(id, before)
        if item["deleted_at"] is not None:
            raise bad_input("It was imported before, and has since been deleted here.")
        if is_old_link:
            # The file did not change these: they were not read before.
            unread = changes.keys() - before.keys() - TIME_FIELDS - {"state", "exceptions"}
            changes = {
                n: value for n, value in changes.items() if not (n in unread and item.get(n))
            }
        if "exceptions" in changes and TIME_FIELDS.isdisjoint(changes):
            changes["exceptions"] = _with_own_exceptions(before, after, item)
        if changes:
            await self._call("planner.update", {"item": item["id"], **changes})

    async def _current(self, id: str, before: Json) -> Any:
        """The item. A repeating todo that has been ticked here has gone on as another."""
        item = (await self._call("planner.get", {"item": id}))["item"]
        if item["state"] == "done" and item["series"] and "state" not in before:
            rounds = await self._call("planner.list", {"series": id, "state": "open"})
            return next(iter(rounds), item)
        return item

    async def _delete(self, id: str) -> None:
        try:
            await self._call("planner.delete", {"item": id})
        except Exception as error:
            if code_of(error) != "not_found":
                raise

    async def _save_links(self, links: list[Link], records: dict[str, Record]) -> None:
        transaction = self._gateway.transaction(self._caller)
        for link in links:
            data = msgspec.to_builtins(link, str_keys=True)
            if link.uid in records:
                transaction.update(LINK_TYPE, records[link.uid].id, data)
            else:
                transaction.create(LINK_TYPE, data)
        await self._gateway.save(transaction)

    def _count(self, incoming: Incoming, is_new: bool) -> None:
        summary, title = self.summary, incoming.fields["title"]
        if is_new:
            summary.added += 1
            if len(summary.first_added) < _PREVIEWED:
                summary.first_added.append(title)
            if "list" in incoming.fields:
                self._lists[incoming.fields["list"]] = None
        else:
            summary.changed += 1
        for warning in incoming.warnings:
            summary.warnings.append(Skipped(incoming.uid, f"{quoted(title)}: {warning}"))

    def _skip(self, incoming: Incoming, reason: str) -> None:
        title = quoted(incoming.fields["title"])
        self.summary.skipped.append(Skipped(incoming.uid, f"{title} is left out. {reason}"))

    async def _call(self, tool: str, input: Json) -> Any:
        return await self._context.call(tool, input, self._caller)


def _waves_of(page: list[Incoming]) -> list[list[Incoming]]:
    """Groups that can be saved at once: each item comes after its parent and its own series."""
    waves: list[list[Incoming]] = []
    wave_of: dict[str | None, int] = {}
    for one in page:
        index = wave_of[one.uid] = 1 + max(wave_of.get(one.uid, -1), wave_of.get(one.parent, -1))
        if index == len(waves):
            waves.append([])
        waves[index].append(one)
    return waves


def _with_own_exceptions(before: Json, after: Json, item: Json) -> list[Json]:
    """The item's exceptions, changed in the rounds that the file has changed."""
    old, new = by_round(before.get("exceptions")), by_round(after.get("exceptions"))
    changed = {round for round in old.keys() | new.keys() if old.get(round) != new.get(round)}
    kept = [one for one in item["exceptions"] if one["round"] not in changed]
    return kept + [new[round] for round in sorted(changed & new.keys())]
