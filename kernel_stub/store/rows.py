"""Records and events as the store holds them."""

import base64
import os
from collections.abc import Sequence
from typing import Any

import msgspec

Json = dict[str, Any]
decode = msgspec.json.Decoder().decode
encode = msgspec.json.encode

_BASE32 = bytes(base64.b32encode(bytes([n << 3 & 255]))[0] | 32 for n in range(256))


class Record(msgspec.Struct, gc=False):
    id: str
    type: str
    version: int
    created: int
    updated: int
    deleted: int | None
    creator: str
    seq: int
    """The row's number, and so the order of creation. 0 until it is stored."""
    data: Json


class Event(msgspec.Struct, gc=False):
    id: int
    type: str
    at: int
    actor: str
    writer: str | None
    fields: Sequence[str]
    text: str
    """The payload as JSON, so that no reader can change what another sees."""

    @property
    def payload(self) -> Json:
        payload: Json = decode(self.text)
        return payload

    def public(self) -> Json:
        head = {"id": self.id, "type": self.type, "at": self.at, "actor": self.actor}
        return {**head, "payload": self.payload}


class Page(msgspec.Struct):
    records: list[Record]
    last_event: int


class EventPage(msgspec.Struct):
    events: list[Event]
    last_event: int


def new_id() -> str:
    return os.urandom(12).translate(_BASE32).decode()


def records_of(rows: Sequence[Any]) -> list[Record]:
    return [Record(a, b, c, d, e, f, g, h, decode(data)) for a, b, c, d, e, f, g, h, data in rows]


def events_of(rows: Sequence[Any]) -> list[Event]:
    return [
        Event(id, type, at, actor, writer or None, fields.split(",") if fields else (), text)
        for id, type, at, actor, writer, fields, text in rows
    ]
