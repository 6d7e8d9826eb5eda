"""Many transactions in one commit. One that fails is left out, and its neighbours are saved."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from kernel_stub.errors import KernelError
from kernel_stub.store.backend import Backend, Cause, Changes, IdTaken
from kernel_stub.store.draft import Draft
from kernel_stub.store.rows import Event, Record, encode
from kernel_stub.store.transaction import Transaction
from kernel_stub.store.types import RecordType

Outcome = dict[str, Record] | Exception

# A disk may refuse one large write and take a small one. When it refuses several, it is full.
_DISK_TRIES = 3


class Batcher:
    """Belongs to the store's thread."""

    def __init__(self, backend: Backend, types: Mapping[str, RecordType]) -> None:
        self._backend, self._types = backend, types

    def commit(self, batch: Sequence[Transaction], now: int) -> tuple[list[Outcome], list[Event]]:
        """A batch that fails is halved, until the transactions at fault stand alone."""
        outcomes: list[Outcome] = []
        events: list[Event] = []
        parts, in_a_row = [batch], 0
        while parts:
            part = parts.pop()
            try:
                saved, told = self._commit(part, now)
                outcomes, events, in_a_row = outcomes + saved, events + told, 0
            except Exception as error:
                fault = self._backend.fault(error)
                cause = fault.cause if fault else Cause.THIS_WRITE
                in_a_row += len(part) == 1 and cause is Cause.DISK
                if cause is Cause.WHOLE_STORE or in_a_row > _DISK_TRIES:
                    return outcomes + [error] * (len(batch) - len(outcomes)), events
                if len(part) > 1:
                    parts += [part[len(part) // 2 :], part[: len(part) // 2]]
                else:
                    outcomes += [error] * len(part)
        return outcomes, events

    def _commit(self, batch: Sequence[Transaction], now: int) -> tuple[list[Outcome], list[Event]]:
        named = [(write[0], write[2]) for one in batch for write in one.writes if write[2]]
        ids = [id for _, id in named]
        # A new record's id is nearly always free, so it is read only if the index objects.
        old = {id for act, id in named if act != "create"}
        try:
            return self._save(batch, now, ids, self._backend.fetch(old) if old else {})
        except IdTaken:
            return self._save(batch, now, ids, self._backend.fetch(ids))

    def _save(
        self, batch: Sequence[Transaction], now: int, ids: list[str], before: dict[str, Record]
    ) -> tuple[list[Outcome], list[Event]]:
        known: dict[str, Record | None] = dict.fromkeys(ids) | before

        def stored(id: str) -> Record | None:
            if id not in known:
                known[id] = self._backend.fetch([id]).get(id)
            return known[id]

        outcomes: list[Outcome] = []
        changes = Changes(before=before)
        texts: dict[str, str] = {}
        for transaction in batch:
            try:
                draft = Draft(transaction, self._types, stored, now)
            except KernelError as error:
                outcomes.append(error)
                continue
            outcomes.append(draft.records)
            known.update(draft.records)
            texts.update(draft.texts)
            changes.events += draft.events
            changes.links.update(draft.links)
        seq = self._backend.last_seq
        for id, text in texts.items():
            record = known[id]
            if record and record.seq:
                changes.changed.append((record, text))
            elif record:
                record.seq = seq = seq + 1
                changes.created.append((record, text))
        if texts or changes.events:
            _write(self._backend, changes)
        return outcomes, changes.events


def _write(backend: Backend, changes: Changes) -> None:
    for id, event in enumerate(changes.events, backend.last_event + 1):
        event.id = id
    backend.write(changes)


def purge(backend: Backend, ids: Sequence[str], now: int) -> list[Event]:
    """Remove records for good, and clear the links that name them."""
    links = [link for link in backend.links_to(ids) if link[0] not in ids]
    sources = [source for source, _ in links]
    before = backend.fetch([*sources, *ids])
    changes = Changes(before=before, links=dict.fromkeys(links), purged=ids)
    after = {source: before[source] for source in sources}
    for source, field in links:
        old = after[source]
        data = {name: value for name, value in old.data.items() if name != field}
        after[source] = replace(old, version=old.version + 1, updated=now, data=data)
        text = encode({"id": source, "version": old.version + 1}).decode()
        changes.events.append(Event(0, f"{old.type}.updated", now, "kernel", None, [field], text))
    changes.changed = [(record, encode(record.data).decode()) for record in after.values()]
    _write(backend, changes)
    return changes.events
