"""A list of writes to be saved together. Nothing is checked until the commit."""

from typing import Any

from kernel_stub.callers import Caller
from kernel_stub.store.rights import Rights
from kernel_stub.store.rows import Json, new_id
from kernel_stub.store.types import ERASURE

Write = tuple[str, str, str, Any, int | None, Caller]
"""The act, the type, the id, its data, the version expected, and whom it is for."""


class Transaction:
    __slots__ = ("_caller", "_own", "rights", "writes")

    def __init__(self, rights: Rights | None, own: Caller, caller: Caller | None) -> None:
        self.rights = rights
        self.writes: list[Write] = []
        self._own = own
        self._caller = caller or own

    def act_for(self, caller: Caller | None) -> None:
        self._caller = caller or self._own

    def create(
        self,
        type: str,
        data: Json,
        id: str | None = None,
        *,
        created: int | None = None,
        updated: int | None = None,
    ) -> str:
        id = id or new_id()
        self.writes.append(("create", type, id, (data, created, updated), None, self._caller))
        return id

    def update(self, type: str, id: str, data: Json, version: int | None = None) -> None:
        self.writes.append(("update", type, id, data, version, self._caller))

    def delete(self, type: str, id: str, version: int | None = None) -> None:
        self.writes.append(("delete", type, id, None, version, self._caller))

    def restore(self, type: str, id: str, version: int | None = None) -> None:
        self.writes.append(("restore", type, id, None, version, self._caller))

    def expect(self, type: str, id: str, version: int) -> None:
        self.writes.append(("expect", type, id, None, version, self._caller))

    def move(self, id: str, act: str, version: int | None = None) -> None:
        self.writes.append(("move", "task", id, act, version, self._caller))

    def mark_erased(self, item: str) -> None:
        self.writes.append(("mark", ERASURE, new_id(), {"item": item}, None, self._caller))

    def emit(self, type: str, payload: Json) -> None:
        self.writes.append(("emit", type, "", payload, None, self._caller))
