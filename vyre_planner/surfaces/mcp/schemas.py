"""A tool's input schema as it is advertised: short, and in the JSON Schema that all clients take.

- No field offers null or has a null default. Some clients fill in every default, and a null clears.
- There is no boolean `additionalProperties`, on which Google's SDK fails, and no `$ref`.
- `as` is left out, since only the person's own programs can use it.

The tools themselves still take all that they did.
"""

from vyre_planner.surfaces.client.space import Json

_DROPPED = ("title", "$defs", "additionalProperties")
# pydantic keeps its own names for a limit on a union of types.
_RENAMED = {"ge": "minimum", "le": "maximum"}


def advertised(schema: Json) -> Json:
    fields = {name: field for name, field in schema["properties"].items() if name != "as"}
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
            short[keyword] = _simplified(value, definitions)
        elif keyword == "default" and (value is None or value is False):
            continue
        elif keyword not in _DROPPED:
            short[_RENAMED.get(keyword, keyword)] = value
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
