"""Inputs for any tool, made from its schema and from what earlier calls answered."""

import re
from collections import defaultdict, deque
from typing import NamedTuple

from tests.planner.connector import iso
from tests.simulation import edges
from tests.story import MINUTE

# These only ever get the fuzzer's own file, or what is no address at all.
_NAMES_A_PLACE = re.compile("url|endpoint|path|command|server|host")
_NAMES_A_TIME = re.compile(r"(^|_)(at|date|due|from|to|start|end|until|now|since|round|paused)$")
_NAMES_AN_ITEM = ("item", "parent", "after", "series", "waits_on")
_RECORD_FIELD_TYPES = {"number": "integer", "boolean": "boolean", "json": None}
_PYTHON_TYPES = {bool: "boolean", int: "integer", str: "string"}


class Edge(NamedTuple):
    """One odd value, for an input that is otherwise right."""

    field: str
    value: object
    record_type: str | None = None


class Inputs:
    def __init__(self, random, story, calendar_file):
        self.random, self.story, self.calendar_file = random, story, calendar_file
        self.seen = defaultdict(lambda: deque(maxlen=12))
        """Recent values in the tools' answers, by field name."""
        self.ids = defaultdict(list)
        """By record type, or "todo"."""
        self.record_schemas, self.archive_rows, self.definitions = {}, [], {}
        self.oddness = 0
        """The chance that a value of the input now being made is an edge value."""

    def learn(self, tool, input, answer):
        if tool == "records.types":
            types = [type for type in answer["types"] if not type["system"]]
            self.record_schemas = {type["name"]: _record_schema(type["fields"]) for type in types}
        elif tool == "archive.export" and answer["items"]:
            self.archive_rows = answer["items"]
        elif tool in ("planner.add", "records.create", "tasks.request"):
            kind = input["type"] if tool == "records.create" else answer.get("kind", "todo")
            self.ids[kind if kind in ("todo", "note", "event") else "reminder"].append(answer["id"])
        self._remember("", answer)

    def _remember(self, name, value):
        if isinstance(value, dict):
            for key, inner in value.items():
                self._remember(key, inner)
        elif isinstance(value, list):
            for inner in value[:3]:
                self._remember(name, inner)
        elif value is not None:
            self.seen[name].append(value)

    def sweep(self, schemas):
        """Each tool with each edge value of each of its fields."""
        for tool, schema in schemas.items():
            targets = {None: schema}
            if tool in ("records.create", "records.update", "records.list"):
                targets |= self.record_schemas
            if tool == "archive.import":
                targets = {None: self._archive_schema()}
            for type, target in targets.items():
                for name, field in target.get("properties", {}).items():
                    for value in _edges_of(name, field):
                        yield tool, Edge(name, value, type)

    def for_tool(self, tool, schema, edge=None):
        """With an edge, the least that should be taken, and that edge. Else any mix of fields."""
        self.definitions, self.oddness = schema.get("$defs", {}), 0 if edge else 0.3
        pick, odd = self.random.choice, {edge.field: edge.value} if edge else {}
        input = self._object(schema)
        if tool == "archive.import":
            return {"format": 1, "items": [self._archive_row() | odd]}
        if tool.startswith("records.") and "type" in input:
            type = (edge and edge.record_type) or pick(list(self.record_schemas))
            input |= {"type": type} | ({"id": self._id(type)} if "id" in input else {})
            data = self._object(self.record_schemas[type], whole=tool == "records.create")
            if edge and edge.record_type:
                data, odd = data | odd, {}
            input |= dict.fromkeys({"data", "where"} & schema["properties"].keys(), data)
        elif tool.startswith("tasks.") and "id" in input:
            input["id"] = self._id("todo")
        elif tool == "ical.import":
            input["text"] = edges.calendar(self.random)
        elif tool == "planner.add":
            input = self._item({**input, **odd}) | input
        elif {"item", "key"} <= schema.get("properties", {}).keys():
            name = pick(["item", "key"])
            input[name] = self._plausible(name, {})
        return input | odd

    def _item(self, given):
        """What `planner.add` needs beside the given fields."""
        pick = self.random.choice
        if not given or (self.oddness and self.random.random() < 0.3):
            return {"text": edges.phrase(self.random)}
        fields = {"title": "x", "kind": pick(["alarm", "reminder", "todo", "event"])}
        if not given.keys() & {"at", "date", "due", "in_ms"}:
            fields["at"] = self._soon()
        return fields | pick([{}, {}, {"repeat": {"every": pick(["minute", "day", "year"])}}])

    def _object(self, schema, whole=True):
        fields, required = schema.get("properties", {}), schema.get("required", []) * whole
        count = min(len(fields), self.random.choice([0, 1, 1, 2, 2, 3])) if self.oddness else 0
        # Any `as` makes the caller an agent, who is denied most things.
        chosen = self.random.sample(list(fields), count)
        optional = [name for name in chosen if name != "as" or self.random.random() < 0.2]
        return {name: self._value(name, fields[name]) for name in [*required, *optional]}

    def _archive_schema(self):
        fields = {name: value for row in self.archive_rows for name, value in row.items()}
        return {"properties": {name: _schema_of(value) for name, value in fields.items()}}

    def _archive_row(self):
        row = self.random.choice(self.archive_rows)
        row = self._varied("", row) if self.oddness else row
        return row | {"id": "".join(self.random.choices("abcdefgh", k=12))}

    def _varied(self, name, value):
        """The value with one part of it replaced."""
        if isinstance(value, dict) and value and name != "repeat":
            key = self.random.choice(list(value))
            return value | {key: self._varied(key, value[key])}
        if isinstance(value, list) and value:
            return [self._varied(name, value[0]), *value[1:]]
        return self._value(name, _schema_of(value))

    def _value(self, name, schema):
        random = self.random
        if _NAMES_A_PLACE.search(name):
            self.calendar_file.write_text(edges.calendar(random), encoding="utf-8")
            return str(self.calendar_file)
        if name == "repeat":
            return edges.repeat(random) if random.random() < 0.8 else edges.phrase(random)
        if name == "rrule":
            return edges.rrule(random)
        if name not in _NAMES_AN_ITEM and random.random() < self.oddness:
            return random.choice([*_edges_of(name, schema), edges.anything(random)])
        if "anyOf" in schema:
            options = [option for option in schema["anyOf"] if option.get("type") != "null"]
            about = {"description": schema.get("description", "")}
            return self._value(name, about | random.choice(options))
        if "$ref" in schema:
            return self._value(name, self.definitions[schema["$ref"].rpartition("/")[2]])
        return random.choice(schema["enum"]) if "enum" in schema else self._usual(name, schema)

    def _usual(self, name, schema):
        random = self.random
        match schema.get("type"):
            case "boolean":
                return random.random() < 0.6
            case "array":
                one, count = name.removesuffix("s"), random.choice([1, 1, 2, 4])
                return [self._value(one, schema.get("items", {})) for _ in range(count)]
            case "object" if "properties" in schema:
                return self._object(schema)
            case "object":
                names = random.sample(sorted(self.seen), random.randint(0, 2))
                return {key: self._value(key, {}) for key in names}
            case "integer" | "number":
                usual = self._soon() if _NAMES_A_TIME.search(name) else random.randint(1, 3)
                return random.choice([usual, *(n for n in self.seen[name] if type(n) is int)])
        return self._plausible(name, schema)

    def _plausible(self, name, schema):
        """Text that the field might take: seen in an answer, or quoted in its description."""
        random, about = self.random, schema.get("description", "")
        if name in _NAMES_AN_ITEM:
            return self._id(random.choice(["reminder", "reminder", "todo", "event", "note"]))
        if name == "text":
            return edges.phrase(random)
        if "zone" in name or name == "tz":
            return random.choice(edges.ZONES)
        if _NAMES_A_TIME.search(name):
            return iso(self._soon())[: 10 if name in ("date", "paused") else None]
        quoted = re.findall(r'"([^"]+)"', about)
        return random.choice([*self.seen[name], *quoted] or re.findall("[a-z]+", about) or ["x"])

    def _id(self, type):
        return self.random.choice(self.ids[type] or ["a" * 12])

    def _soon(self):
        return self.story.clock.now() + self.random.choice([1, 2, 90, 3000]) * MINUTE


def _edges_of(name, schema):
    """The edge values of each type that the field takes."""
    if _NAMES_A_PLACE.search(name):
        return ["", "\0", 0]
    options = schema.get("anyOf", [schema])
    types = {option.get("type") for option in options}
    is_time = _NAMES_A_TIME.search(name) or name.endswith(("_before", "due_after"))
    values = [None, *(o[key] for o in options for key in ("minimum", "maximum") if key in o)]
    if types & {"integer", "number", None}:
        values += edges.INSTANTS if is_time else edges.INTEGERS
    if types & {"string", None}:
        values += edges.MOMENTS if is_time else edges.TEXTS
    if types & {"array", None}:
        values += [[], [0], [None], ["\0"], [10**30], [{}]]
    if types & {"object", None}:
        values += [{}, {"": 0}, {"\0": None}]
    return values


def _schema_of(value):
    return {"type": _PYTHON_TYPES.get(type(value))}


def _record_schema(fields):
    types = {name: _RECORD_FIELD_TYPES.get(one["type"], "string") for name, one in fields.items()}
    return {
        "properties": {name: {"type": type} for name, type in types.items()},
        "required": [name for name in fields if fields[name].get("required") or name == "at"],
    }
