"""Input against a pydantic model, with errors that name the field, the value and the way out."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from kernel_stub.errors import KernelError, nearest, shown

Model = TypeVar("Model", bound=BaseModel)

# A field that may hold a credential is named in an error, but its value is not.
_SECRET = ("password", "secret", "token", "url", "keys", "auth", "database")
_LOGIN = re.compile(r"://[^/\s]*@")


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


def validated(model: type[Model], value: object, what: str) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        problems = error.errors(include_url=False)
        first = next((p for p in problems if p["type"] == "extra_forbidden"), problems[0])
        raise KernelError("bad_input", f"{what}: {_explained(model, first)}") from None


def _explained(model: type[BaseModel], problem: Mapping[str, Any]) -> str:
    path = problem["loc"]
    if problem["type"] == "extra_forbidden":
        return f"{shown(path[-1])} is not a field. {nearest(path[-1], _fields_at(model, path))}"
    # pydantic puts a union's branch in the path; only a field's name is of use to the caller.
    field = ".".join(str(p) for i, p in enumerate(path) if not i or _is_step(p))
    if problem["type"] == "missing":
        return f"{field} is required."
    reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if not path:
        return f"{reason}." if problem["type"] == "value_error" else "give a JSON object."
    if any(word in field for word in _SECRET) or _LOGIN.search(repr(problem["input"])[:2000]):
        return f"{field} is not right. {reason}."
    return f"{field} cannot be {shown(problem['input'])}. {reason}."


def _is_step(step: object) -> bool:
    return str(step) not in ("int", "str", "float", "bool") and "[" not in str(step)


def _fields_at(model: type[BaseModel], path: Sequence[object]) -> list[str]:
    for step in path[:-1]:
        for name, field in model.model_fields.items():
            if step == (field.alias or name):
                model = next(_models_in(field.annotation), model)
    return [field.alias or name for name, field in model.model_fields.items()]


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
