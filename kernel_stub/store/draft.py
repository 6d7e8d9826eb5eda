"""One transaction, checked and worked out in memory. If it is refused, it leaves no trace."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any

import msgspec
from msgspec.structs import replace

from kernel_stub.callers import Caller
from kernel_stub.errors import KernelError, nearest, shown
from kernel_stub.store import tasks
from kernel_stub.store.rows import Event, Json, Record, encode
from kernel_stub.store.transaction import Transaction
from kernel_stub.store.types import MAX_MS, RecordType

_ID = re.compile(r"[a-z2-7]{12}")
_DEPTH = 100


def type_named(types: Mapping[str, RecordType], name: str) -> RecordType:
    if name not in types:
        hint = nearest(name, [type.name for type in types.values() if not type.hidden])
        raise KernelError("not_found", f"There is no record type {shown(name)}. {hint}")
    return types[name]


def missing(type: str, id: str) -> KernelError:
    return KernelError("not_found", f"There is no {type} with the id {shown(id)}. Check the id.")


def _check_depth(value: Json) -> None:
    """What is nested near Python's own limit could be stored, and then never be read."""
    level: list[Any] = [value]
    for _ in range(_DEPTH):
        inner = chain.from_iterable(v.values() if isinstance(v, dict) else v for v in level)
        if not (level := [v for v in inner if isinstance(v, dict | list | tuple)]):
            return
    raise ValueError(f"it is nested more than {_DEPTH} deep")


def _text(value: Json) -> str:
    try:
        text = encode(value).decode()
        if len(text) > 2 * _DEPTH and text.count("[") + text.count("{") > _DEPTH:
            _check_depth(value)
        return text
    except (TypeError, ValueError, RecursionError, msgspec.EncodeError) as error:
        cause = "text that is not Unicode" if isinstance(error, UnicodeError) else error
        raise KernelError("bad_input", f"This cannot be stored as JSON: {cause}.") from None


def _stamp(name: str, ms: int) -> int:
    if type(ms) is not int or not 0 <= ms <= MAX_MS:
        raise KernelError("bad_input", f"{name} cannot be {shown(ms)}. Give UTC ms.")
    return ms


class Draft:
    def __init__(
        self,
        transaction: Transaction,
        types: Mapping[str, RecordType],
        stored: Callable[[str], Record | None],
        now: int,
    ) -> None:
        self._types, self._stored, self._now = types, stored, now
        self._rights = rights = transaction.rights
        self._dated: dict[str, int] = {}
        self.records: dict[str, Record] = {}
        self.events: list[Event] = []
        self.links: dict[tuple[str, str], str | None] = {}
        for act, name, id, data, version, caller in transaction.writes:
            if act == "emit":
                if rights:
                    rights.check_emit(name)
                self._emit(name, caller, _text(data))
            elif act == "create":
                self._create(self._writable(name), id, caller, *data)
            elif act == "mark":
                self._create(types[name], id, caller, data, None, None)
            elif act == "expect":
                self._existing(name, id, version)
            else:
                self._change(
                    act, self._writable(name), self._existing(name, id, version), data, caller
                )
        self.texts = {id: _text(record.data) for id, record in self.records.items()}

    def _writable(self, name: str) -> RecordType:
        type = type_named(self._types, name)
        if self._rights:
            self._rights.check_write(type)
        if type.system and (self._rights is None or self._rights.module != type.module):
            raise KernelError("denied", f"{name} is written only by {type.module}. Use its tools.")
        return type

    def _current(self, id: str) -> Record | None:
        return self.records.get(id) or self._stored(id)

    def _existing(self, type: str, id: str, version: int | None) -> Record:
        record = self._current(id)
        if record is None or record.type != type:
            raise missing(type, id)
        if version is not None and version != (self._stored(id) or record).version:
            message = f"{type} {id} is at version {record.version}, not {version}. Read it again."
            raise KernelError("version_conflict", message)
        return record

    def _create(
        self,
        type: RecordType,
        id: str,
        caller: Caller,
        given: Json,
        created: int | None,
        updated: int | None,
    ) -> None:
        if not _ID.fullmatch(id):
            raise KernelError("bad_input", f"{shown(id)} is not 12 lower-case base32 characters.")
        if self._current(id):
            raise KernelError("version_conflict", f"The id {id} is taken. Use a new one.")
        is_task = type.name == "task"
        data = type.merged({}, tasks.requested(given, caller) if is_task else given)
        if updated is not None:
            self._dated[id] = _stamp("updated", updated)
        created = self._now if created is None else _stamp("created", created)
        updated = self._dated.get(id, self._now)
        record = Record(id, type.name, 1, created, updated, None, caller.name, 0, data)
        self._put(type, record, {}, "task.requested" if is_task else f"{type.name}.created", caller)

    def _change(self, act: str, type: RecordType, old: Record, given: Any, caller: Caller) -> None:
        event, deleted = f"{type.name}.{act}d", old.deleted
        now = self._dated.get(old.id, self._now)
        if type.name == "task":
            given, event = tasks.changed(old.data, act, given, caller, now)
        elif act == "restore":
            if deleted is None:
                raise KernelError("bad_input", f"{type.name} {old.id} is not deleted.")
            deleted = None
        elif deleted is not None:
            raise KernelError("not_found", f"{type.name} {old.id} is deleted. Restore it first.")
        elif act == "delete":
            deleted = now
        data = type.merged(old.data, given) if given else old.data
        fields = [name for name in given or () if data.get(name) != old.data.get(name)]
        new = replace(old, version=old.version + 1, updated=now, deleted=deleted, data=data)
        self._put(type, new, old.data, event, caller, fields)

    def _put(
        self,
        type: RecordType,
        record: Record,
        before: Json,
        event: str,
        caller: Caller,
        fields: Sequence[str] = (),
    ) -> None:
        for field in type.links:
            if (target := record.data.get(field)) != before.get(field):
                if target is not None:
                    self._check_link(type, record.id, field, target)
                self.links[record.id, field] = target
        self.records[record.id] = record
        if not type.hidden or type.name == "task":
            self._emit(event, caller, f'{{"id":"{record.id}","version":{record.version}}}', fields)

    def _check_link(self, type: RecordType, id: str, field: str, target: str) -> None:
        wanted, found = type.fields[field].target, self._current(target)
        if not found or found.deleted is not None or not _fits(self._types, found, wanted):
            message = (
                f"{type.name}.{field} links to {shown(target)}, which is no {wanted or 'record'}"
            )
            raise KernelError("bad_input", f"{message}. Give the id of one that exists.")
        while found and type.name == "task":
            if found.id == id:
                message = f"The parent {target} would make a cycle. Choose a Task outside this one."
                raise KernelError("bad_input", message)
            found = self._current(found.data.get("parent", ""))

    def _emit(self, type: str, caller: Caller, text: str, fields: Sequence[str] = ()) -> None:
        writer = self._rights.module if self._rights else None
        self.events.append(Event(0, type, self._now, caller.name, writer, fields, text))


def _fits(types: Mapping[str, RecordType], target: Record, wanted: str | None) -> bool:
    if target.type == "task":
        return True
    return (
        target.type == wanted
        if wanted
        else not (target.type in types and types[target.type].hidden)
    )
