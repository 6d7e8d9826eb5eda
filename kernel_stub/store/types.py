"""Record types, and the check of each field on write."""

import math
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from typing import Any

from kernel_stub.errors import KernelError, nearest, shown
from kernel_stub.manifest import FieldSpec, IndexSpec, TypeSpec
from kernel_stub.store.rows import Json

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MAX_MS = 253_402_300_799_999
MEMBER = "_member"
"""No manifest can declare this name, so it takes none from a Kit."""
ERASURE = "_erasure"


def instant_of(text: str) -> datetime:
    """ISO 8601 with an offset, or a date, which is its midnight in UTC."""
    text = text.strip().upper()
    moment = datetime.fromisoformat(text)
    if moment.tzinfo is None:
        date.fromisoformat(text)
        return moment.replace(tzinfo=UTC)
    return moment.astimezone(UTC)


def ms_of(text: str) -> int:
    return (instant_of(text) - _EPOCH) // timedelta(milliseconds=1)


def _datetime(value: Any) -> str:
    moment = instant_of(value)
    if (len(value), value[4:20:3], value[-1]) in ((20, "--T::Z", "Z"), (24, "--T::.", "Z")):
        return str(value)
    spec = "milliseconds" if moment.microsecond >= 1000 else "seconds"
    return moment.isoformat(timespec=spec).replace("+00:00", "Z")


def _moment(value: Any) -> int | str:
    if type(value) is int and 0 <= value <= MAX_MS:
        return value
    text = _datetime(value)
    return text if ":" in value else text[:10]


def _number(value: Any) -> Any:
    if type(value) not in (int, float) or not math.isfinite(value):
        raise ValueError
    return value


def _refuse(value: Any) -> Any:
    raise ValueError


# For each type of field: the class that passes as it is, the check of any other, and the remedy.
_KINDS: dict[str, tuple[type | None, Callable[[Any], Any], str]] = {
    "text": (str, _refuse, "text"),
    "link": (str, _refuse, "the id of a record or Task"),
    "number": (int, _number, "a number"),
    "boolean": (bool, _refuse, "true or false"),
    "json": (dict, lambda value: value, "JSON"),
    "datetime": (None, _datetime, 'ISO 8601 with an offset, such as "2027-01-31T07:00:00Z"'),
    "moment": (None, _moment, "UTC ms, a date, or ISO 8601 with an offset"),
}


class RecordType:
    def __init__(self, spec: TypeSpec, module: str | None, *, hidden: bool = False) -> None:
        self.name = spec.name
        self.module = module
        self.system = spec.system
        self.hidden = hidden
        self.fields = spec.fields
        self.indexes = list(spec.indexes)
        self.kinds: dict[str, str] = {name: field.type for name, field in spec.fields.items()}
        self.required = [name for name, field in spec.fields.items() if field.required]
        self.links = [name for name, field in spec.fields.items() if field.type == "link"]
        self.secrets = [name for name, field in spec.fields.items() if field.secret]
        self._plain = {
            name: None if field.choices else _KINDS[field.type][0]
            for name, field in spec.fields.items()
        }

    def field(self, name: str) -> FieldSpec:
        if name not in self.fields:
            hint = nearest(name, self.fields)
            raise KernelError("bad_input", f"{self.name} has no field {shown(name)}. {hint}")
        return self.fields[name]

    def merged(self, stored: Json, given: Json) -> Json:
        """`stored` with `given` checked and laid over it. None clears a field."""
        data = dict(stored)
        plain = self._plain.get
        for name, value in given.items():
            if type(value) is plain(name):
                data[name] = value
            elif value is None:
                self.field(name)
                data.pop(name, None)
            else:
                data[name] = self._checked(name, value)
        for name in self.required:
            # A purge may have cleared a required link, which must not block other edits.
            if name not in data and (not stored or name in given):
                raise KernelError("bad_input", f"{self.name} needs {name}. Give it a value.")
        return data

    def _checked(self, name: str, value: Any) -> Any:
        field = self.field(name)
        _, check, wanted = _KINDS[self.kinds[name]]
        if field.choices:
            if value in field.choices:
                return value
            wanted = f"one of {', '.join(field.choices)}"
        try:
            return check(value)
        except (ValueError, TypeError, AttributeError, OverflowError):
            seen = "that" if field.secret else shown(value)
            message = f"{self.name}.{name} cannot be {seen}. Give {wanted}."
            raise KernelError("bad_input", message) from None


def _fields(**kinds: Any) -> dict[str, FieldSpec]:
    return {n: k if isinstance(k, FieldSpec) else FieldSpec(k) for n, k in kinds.items()}


def built_in_types() -> dict[str, RecordType]:
    """The Space's shared type, and the kernel's own, which the record tools do not show."""
    event = _fields(
        title=FieldSpec("text", required=True), starts_at=FieldSpec("datetime", required=True),
        ends_at="datetime", all_day="boolean", time_zone="text", place="text", people="json",
        notes="text", url="text", busy="boolean", rrule="text", record="link", source="text",
        calendar="text", external_id="text",
    )  # fmt: skip
    task = _fields(
        title=FieldSpec("text", required=True), note="text", state="text", doer="text",
        assigner="text", checker="text", outward="boolean", output="json", due="datetime",
        parent=FieldSpec("link", target="task"), form="json", ended="number",
    )  # fmt: skip
    held = _fields(tool="text", input="json", caller="text", why="text", state="text")
    notes = _fields(url="text", purge_seen="number", prune_seen="number")
    token = _fields(caller="text", digest="text", name="text")
    member = _fields(
        name="text", email="text", phone="text", timezone="text", quiet="text", settings="json"
    )
    event_indexes = [
        IndexSpec(["external_id"]), IndexSpec(["rrule"]), IndexSpec(["calendar"], "starts_at"),
        IndexSpec([], "starts_at"),
    ]  # fmt: skip
    task_indexes = [IndexSpec(["parent"]), IndexSpec(["state"], "due")]
    types = [
        RecordType(TypeSpec("event", event, indexes=event_indexes), None),
        RecordType(TypeSpec("task", task, indexes=task_indexes), None, hidden=True),
        RecordType(TypeSpec("gate", held, indexes=[IndexSpec(["state"])]), None, hidden=True),
        RecordType(TypeSpec("token", token), None, hidden=True),
        RecordType(TypeSpec(MEMBER, member), None, hidden=True),
        RecordType(TypeSpec(ERASURE, _fields(item="text")), None, hidden=True),
        RecordType(TypeSpec("space", notes), None, hidden=True),
    ]
    types[1].kinds["due"] = "moment"
    return {type.name: type for type in types}
