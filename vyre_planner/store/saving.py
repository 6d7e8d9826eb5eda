"""A change as one transaction, and what the working set learns once it is saved."""

from collections.abc import Mapping

from vyre_planner.engine import moments
from vyre_planner.engine.change import Change
from vyre_planner.engine.working_set import WorkingSet
from vyre_planner.host import Context, Gateway, Json, Record, Transaction
from vyre_planner.store import marks
from vyre_planner.store.reading import STATE_OF_TASK
from vyre_planner.store.writing import FIRING, type_of, write_firing, write_item
from vyre_planner.when.wall import MINUTE

# Start-up reads the log from the saved cursor, so the cursor is never left far behind.
_CURSOR_LAG = 2000


class Saver:
    def __init__(self, context: Context, gateway: Gateway, working: WorkingSet) -> None:
        self._context, self._gateway, self._working = context, gateway, working
        self.marks: dict[str, Json | None] = dict.fromkeys(marks.KEPT)
        """The marks that are always at hand."""

    async def load_marks(self) -> None:
        records = await self._gateway.get([marks.mark_id(name) for name in marks.KEPT])
        self.marks |= {record.data["name"]: record.data["data"] for record in records.values()}

    def transaction_of(
        self, change: Change, known: Mapping[str, Json | None]
    ) -> Transaction | None:
        """None if the change leaves all as it was. `known` are the marks as they stand."""
        before = change.before
        changed = [item for id, item in change.items.items() if before.get(id) != item]
        rang = change.firings != change.firings_before
        if not (changed or rang or change.events or change.marks or change.forgotten):
            return None
        caller = self._context.caller(change.who.name) if change.who else None
        transaction = self._gateway.transaction(caller)
        for item in changed:
            transaction.act_for(None if item.id in change.upkeep else caller)
            next_fire = moments.next_due(item, change.settings, change.now)
            write_item(transaction, before.get(item.id), item, next_fire, change.dated)
        transaction.act_for(caller)
        for id, old in before.items():
            if old.version and old == change.items[id]:
                transaction.expect(type_of(old.kind), id, old.version)
        for id, firing in change.firings.items():
            write_firing(transaction, change.firings_before.get(id), firing)
        for firing in change.forgotten:
            transaction.delete(FIRING, firing.id)
        for name, data in change.marks.items():
            self._write_mark(transaction, name, data, known[name] is not None)
        for type, payload in change.events:
            transaction.emit(type, payload)
        return transaction

    def due_marks(self, now: int | None, *, followed: bool, idle: bool) -> dict[str, Json]:
        """The marks that ride along with a commit when they have fallen behind."""
        due: dict[str, Json] = {}
        last_event = self._gateway.last_event
        cursor = self.marks[marks.CURSOR] or {"event": 0}
        if followed and last_event > cursor["event"] + _CURSOR_LAG:
            due[marks.CURSOR] = {"event": last_event}
        clock = self.marks[marks.CLOCK] or {"at": 0, "rang_to": now}
        if now is not None and now > clock["at"] + MINUTE:
            due[marks.CLOCK] = {"at": now, "rang_to": clock["rang_to"] if idle else now}
        return due

    def write_kept_mark(self, transaction: Transaction, name: str, data: Json) -> None:
        self._write_mark(transaction, name, data, self.marks[name] is not None)

    def _write_mark(self, transaction: Transaction, name: str, data: Json, exists: bool) -> None:
        if exists:
            transaction.update(marks.STATE, marks.mark_id(name), {"data": data})
        else:
            transaction.create(marks.STATE, {"name": name, "data": data}, marks.mark_id(name))

    def apply(self, change: Change, records: Mapping[str, Record], now: int) -> None:
        working = self._working
        for name in change.marks:
            if name in self.marks:
                self.marks[name] = change.marks[name]
        if marks.SETTINGS in change.marks:
            working.settings = change.settings
        for id, firing in change.firings.items():
            if record := records.get(id):
                firing.version, firing.created = record.version, record.created
            working.put_firing(firing)
        for id, item in change.items.items():
            if record := records.get(id):
                item.version, item.created, item.updated = (
                    record.version,
                    record.created,
                    record.updated,
                )
                if record.type == "task":
                    item.task_state = state = record.data["state"]
                    if item.deleted_at is None and state not in STATE_OF_TASK:
                        item.state, item.done_at = "open", None  # It waits for its checker.
                else:
                    item.deleted_at = record.deleted
            if item.kind == "event" and (side := records.get(marks.side_id(id))):
                item.side_version = side.version
            working.put(item, now)
