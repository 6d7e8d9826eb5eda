"""A tool's input schema as it is advertised: short, and in the JSON Schema that all clients take.

- No field offers null or has a null default. Some clients fill in every default, and a null clears.
- There is no boolean `additionalProperties`, on which Google's SDK fails, and no `$ref`.
- `as`, and the other fields that only the person's own programs use, are left out.

The tools themselves still take all that they did.
"""

from vyre_planner.surfaces.client.space import Json

_DROPPED = ("title", "$defs", "additionalProperties")
_FOR_PROGRAMS = ("as", "everyone", "created", "done_at", "typed_at", "parents")


def advertised(schema: Json) -> Json:
    fields = {
        name: field for name, field in schema["properties"].items() if name not in _FOR_PROGRAMS
    }
    short = _simplified(schema | {"properties": fields}, schema.get("$defs", {}))
    short.pop("description", None)  # The tool has a description of its own.
    return short


def _simplified(schema: Json, definitions: Json) -> Json:
    short: Json = {}
    for keyword, value in schema.items():
        if keyword == "$ref":
            short = _simplified(definitions[value.rpartition("/")[2]], definitions) | short
        elif keyword == "anyOf":
            short = _union([_simplified(one, definitions) for one in value]) | short
        elif keyword == "properties":
            short[keyword] = {name: _simplified(one, definitions) for name, one in value.items()}
        elif keyword == "items":
            # Google's API refuses an array whose items have no type.
            short[keyword] = _simplified(value, definitions) or {"type": "object"}
        elif keyword == "default" and (value is None or value is False):
            continue
        elif keyword not in _DROPPED:
            short[keyword] = value
    return short


def _union(choices: list[Json]) -> Json:
    """One schema with a list of types, which is half as long as `anyOf`."""
    choices = [choice for choice in choices if choice.get("type") != "null"]
    types = [choice.get("type") for choice in choices]
    if not all(isinstance(type, str) for type in types) or len(set(types)) < len(types):
        return {"anyOf": choices}
    if "number" in types and "integer" in types:
        types.remove("integer")
    keywords = {keyword: value for choice in choices for keyword, value in choice.items()}
    return keywords | {"type": types[0] if len(types) == 1 else types}
