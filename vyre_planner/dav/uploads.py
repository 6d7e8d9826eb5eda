"""A client's writes, as changes to items.

Only what differs from the text that was served is changed, so an item keeps whatever iCalendar
cannot say. The client's text is kept as it came.
"""

import asyncio
import hashlib
from collections.abc import Iterator

from msgspec.structs import replace

from vyre_planner.dav.account import VEVENT, Collection, Resource, Role, etag_of
from vyre_planner.dav.answers import answer_alarm
from vyre_planner.dav.habits import answer_in
from vyre_planner.dav.mirror import Mirror
from vyre_planner.dav.patching import Document
from vyre_planner.dav.planner import ignoring
from vyre_planner.dav.reading import Extent, Upload, draft_of
from vyre_planner.dav.repeats import Repeats, plain_changes
from vyre_planner.errors import code_of
from vyre_planner.host import Json
from vyre_planner.ics.draft import Draft, changes_between

_REFUSALS = ("bad_input", "ambiguous")


class Uploads:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror, self._account, self._planner = mirror, mirror.account, mirror.planner
        self._repeats = Repeats(mirror)

    async def put(self, collection: Collection, name: str, upload: Upload) -> None:
        current = self._account.at(collection, name)
        resource = Resource(
            collection=collection.id,
            name=name,
            since=current.since if current else self._planner.now(),
            is_spare=bool(current and current.is_spare),
            **upload._asdict(),
        )
        previous = current if current and current.item else await self._moved_from(resource)
        if previous is None and await self._repeats.take_copy(resource):
            return
        if previous and current is None and _is_stale(resource, previous):
            resource = replace(resource, text=previous.text, parent_uid=previous.parent_uid)
        try:
            resource = await self._write(collection, resource, previous)
        except Exception as error:
            may_answer = code_of(error) == "denied" and current and current.item
            if not (may_answer and current and await self._answer_only(resource, current)):
                raise
            return
        if previous is None or previous.id != resource.id:
            await self._link_subtasks(resource)
        if previous is None or previous.parent_uid != resource.parent_uid:
            await self._link(resource)
        if previous and resource.item:
            await self._answer(resource.item, previous.text, resource.text)

    async def delete(self, resource: Resource) -> None:
        left_behind = [one for one in self._account.find("uid", resource.uid) if not one.item]
        if resource.item and left_behind:
            # It was a copy and not a move, so the item goes back to where it was.
            old = left_behind[0]
            await self.put(self._account.collections[old.collection], old.name, upload_of(old))
        elif resource.item:
            # The planner would delete its subtasks too, but this may be half of a move.
            for subtask in self._account.find("parent_uid", resource.uid):
                await self._set_parent(subtask, None)
            revision = self._mirror.revision_of(resource.item)
            await self._planner.call("delete", item=resource.item, **revision)
        self._account.delete(resource, self._planner.now())

    async def _moved_from(self, resource: Resource) -> Resource | None:
        """One UID is one item. This finds it in another list, or restores it."""
        account = self._account

        def fits(other: Resource) -> bool:
            return bool(other.item) and other.component == resource.component

        if other := next(filter(fits, account.find("uid", resource.uid)), None):
            return other
        for other in filter(fits, account.find("uid", resource.uid, deleted=True)):
            if account.of_item(other.item) is None:
                with ignoring("not_found", "denied", "bad_input"):
                    view = await self._planner.call("delete", item=other.item, restore=True)
                    self._mirror.revisions[view["id"]] = view.get("revision")
                    return other
        return None

    async def _write(
        self, collection: Collection, resource: Resource, previous: Resource | None
    ) -> Resource:
        """Make or change its item. A client cannot show a refusal, and may stop syncing at one,
        so the planner takes as much as it can and says the rest in the item's notes."""
        refusal: Exception | None = None
        for kind, extent in _attempts(collection, resource, previous):
            try:
                draft = await self._draft(resource.text, kind, extent)
                if extent is not Extent.WHOLE:
                    lost = "repeat" if extent is Extent.FIRST_ROUND else "time"
                    draft.add_note(f"The planner does not ring for this item's {lost}. {refusal}")
                resource = replace(resource, is_partial=extent is not Extent.WHOLE)
                if previous and previous.kind == kind:
                    return await self._change(collection, resource, previous, draft)
                return await self._add(collection, resource, previous, draft)
            except Exception as error:
                if code_of(error) not in _REFUSALS:
                    raise
                refusal = error
        assert refusal
        if previous is None or previous.is_partial:
            raise refusal
        return await self._keep_times(collection, resource, previous, refusal)

    async def _keep_times(
        self, collection: Collection, resource: Resource, previous: Resource, refusal: Exception
    ) -> Resource:
        """An item that rings well goes on as it was, and the client is given its times back."""
        assert previous.item
        before = await self._draft(previous.text, previous.kind, Extent.NO_TIMES)
        after = await self._draft(resource.text, previous.kind, Extent.NO_TIMES)
        changes = plain_changes(_changes(before, after, previous, collection))
        view = await self._mirror.update(previous.item, changes)
        self._leave(previous, resource)
        resource = await self._mirror.realign(resource, view)
        after.add_note(f"The planner kept this item's times as they were. {refusal}")
        await self._mirror.update(previous.item, {"body": after.fields()["body"]})
        return resource

    async def _add(
        self, collection: Collection, resource: Resource, previous: Resource | None, draft: Draft
    ) -> Resource:
        fields = draft.fields() | {"list": collection.list_name}
        # If a crash comes between the item and its resource, the client's retry finds the item.
        key = hashlib.sha256(repr((collection.id, resource.name, resource.text)).encode())
        view = await self._planner.call("add", **fields, idempotency_key=f"dav:{key.hexdigest()}")
        twin = self._account.of_item(view["id"])
        if view["deleted_at"] or (twin and twin.uid == resource.uid):
            view = await self._planner.call("add", **fields)
        elif twin:
            self._account.delete(twin, self._planner.now())
        if previous:
            # No item changes its kind, so one that needs another is replaced.
            await self._planner.call("delete", item=previous.item)
            self._leave(previous, resource)
        return await self._bind(resource, view)

    async def _change(
        self, collection: Collection, resource: Resource, previous: Resource, after: Draft
    ) -> Resource:
        assert previous.item
        served = previous.rendering if previous.is_partial else previous.text
        before = await self._draft(served, previous.kind, Extent.WHOLE)
        changes = _changes(before, after, previous, collection)
        if tick := await self._repeats.tick_in(served, resource.text, before, after):
            finished, next_round = await self._repeats.complete(previous, tick, changes)
            self._leave(previous, resource)
            return await self._repeats.bind(resource, tick, finished, next_round)
        if "exceptions" in changes and before.kind != "event" and before.at == after.at:
            changes["exceptions"] += await self._unserved_exceptions(previous.item, after)
        view = await self._mirror.update(previous.item, changes)
        self._leave(previous, resource)
        # A round that is reopened has its rule again, which the client's text has lost.
        if view["repeat"] and "state" in changes and after.repeat is None:
            return await self._mirror.realign(resource, view)
        return await self._bind(resource, view)

    async def _unserved_exceptions(self, id: str, draft: Draft) -> list[Json]:
        """A todo is served without its changed rounds, so leaving them out does not undo them."""
        view, named = await self._planner.get(id), {one.round for one in draft.exceptions}
        return [
            one
            for one in (view["exceptions"] if view and draft.repeat else ())
            if not (one.get("skipped") or one.get("added") or one["round"] in named)
        ]

    async def _bind(self, resource: Resource, view: Json) -> Resource:
        has_overrides = resource.text.upper().count("BEGIN:VTODO") > 1
        # One todo with overrides would stop Tasks.org from reading its whole list.
        return await (self._mirror.realign if has_overrides else self._mirror.bind)(resource, view)

    def _leave(self, previous: Resource, resource: Resource) -> None:
        """Take the item from the resource that it had before a move."""
        if (previous.collection, previous.name) == (resource.collection, resource.name):
            return
        # If it has left a list before, this client may not know of that, and never delete it here.
        has_moved = bool(self._account.find("uid", resource.uid, deleted=True))
        self._account.put(
            replace(previous, item=None, deleted=has_moved, since=self._planner.now())
        )

    async def _link(self, resource: Resource) -> None:
        """Give its item the parent that its text names, if that has come."""
        parents = [one for one in self._account.find("uid", resource.parent_uid) if one.item]
        if parents or "\nRELATED-TO" in resource.rendering:
            await self._set_parent(resource, parents[0].item if parents else None)

    async def _link_subtasks(self, parent: Resource) -> None:
        for subtask in self._account.find("parent_uid", parent.uid):
            if "\nRELATED-TO" not in subtask.rendering:
                await self._set_parent(subtask, parent.item)

    async def _set_parent(self, resource: Resource, parent: str | None) -> None:
        if resource.item and resource.kind == "todo":
            # A cycle, or a tree that is too deep, stays in the text alone.
            with ignoring("bad_input", "not_found", "denied"):
                view = await self._mirror.update(resource.item, {"parent": parent})
                await self._mirror.bind(resource, view)

    async def _answer(self, id: str, before: str, after: str) -> bool:
        zone, now = self._mirror.zone, self._planner.now()
        answer = await asyncio.to_thread(
            lambda: answer_in(Document(before, zone), Document(after, zone), now)
        )
        if answer:
            await answer_alarm(self._planner, id, answer)
        return answer is not None

    async def _answer_only(self, resource: Resource, previous: Resource) -> bool:
        """Someone whom an item rings may answer it, though they may not change it."""
        assert previous.item
        before = await self._draft(previous.text, previous.kind, Extent.NO_TIMES)
        after = await self._draft(resource.text, previous.kind, Extent.NO_TIMES)
        if plain_changes(changes_between(before.fields(), after.fields())):
            return False
        if (before.state, after.state) == ("open", "done"):
            await self._planner.call("done", item=previous.item)
        elif not await self._answer(previous.item, previous.text, resource.text):
            return False
        view = (await self._planner.call("get", item=previous.item))["item"]
        await self._mirror.realign(resource, view)
        return True

    async def _draft(self, text: str, kind: str, extent: Extent) -> Draft:
        return await asyncio.to_thread(draft_of, text, self._mirror.zone, kind, extent)


def upload_of(resource: Resource) -> Upload:
    return Upload(resource.text, resource.uid, resource.component, resource.parent_uid)


def _changes(before: Draft, after: Draft, previous: Resource, collection: Collection) -> Json:
    changes = changes_between(before.fields(), after.fields())
    if previous.collection != collection.id:
        changes["list"] = collection.list_name
    if after.kind == "event" and before.alerts and after.alerts is None:
        changes["alerts"] = []  # With null, it would ring at `event_lead` instead.
    return changes


def _is_stale(moved: Resource, previous: Resource) -> bool:
    """A PUT to another list has no If-Match, and must not undo what was changed meanwhile."""
    was_done, is_done = ("\nSTATUS:COMPLETED" in one for one in (previous.rendering, moved.text))
    return etag_of(moved.text) in previous.earlier_etags or (was_done and not is_done)


def _attempts(
    collection: Collection, resource: Resource, previous: Resource | None
) -> Iterator[tuple[str, Extent]]:
    """The kinds of item to try, and how much of the text to give each, best first."""
    old_kind = previous.kind if previous else None
    if resource.component == VEVENT:
        kind = "event"
    elif collection.role is Role.REMINDERS:
        kind = old_kind or "reminder"
    else:
        kind = "todo"
    yield kind, Extent.WHOLE
    # Only a todo can be given a time that has passed, or none.
    if kind in ("reminder", "alarm") and not (previous and "\nRRULE" in previous.rendering):
        kind = "todo"
        yield kind, Extent.WHOLE
    if previous is None or previous.is_partial:
        yield kind, Extent.FIRST_ROUND
        yield "todo", Extent.NO_TIMES
