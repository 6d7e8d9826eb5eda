"""A channel's own wording: plain text with placeholders, filled in once. No code runs."""

import re
from collections.abc import Mapping

from vyre_planner.errors import bad_input, quoted

PLACEHOLDERS = ("title", "body", "time", "name", "link", "where")
_PART = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
_DOUBLED = re.compile(rf"\{{\{{\s*({'|'.join(PLACEHOLDERS)})\s*\}}\}}", re.IGNORECASE)
_BRACES = {"{{": "{", "}}": "}"}
# Each {body} can be 100,000 characters long.
_MOST_PLACEHOLDERS = 30


def _name_in(part: re.Match[str]) -> str:
    return (part[1] or "").strip().lower()


def check(field: str, template: str) -> None:
    if doubled := _DOUBLED.search(template):
        raise bad_input(f"The {field} has {quoted(doubled[0])}. Write {{{doubled[1]}}}.")
    parts = [part for part in _PART.finditer(template) if part[0] not in _BRACES]
    for part in parts:
        if _name_in(part) not in PLACEHOLDERS:
            known = ", ".join(f"{{{name}}}" for name in PLACEHOLDERS)
            raise bad_input(
                f"The {field} has {quoted(part[0])}, which is no placeholder. Use {known}, "
                "and double a brace to show it."
            )
    if len(parts) > _MOST_PLACEHOLDERS:
        raise bad_input(
            f"The {field} has {len(parts)} placeholders. Use at most {_MOST_PLACEHOLDERS}."
        )


def filled(template: str, values: Mapping[str, str]) -> str:
    return _PART.sub(lambda part: _BRACES.get(part[0]) or values[_name_in(part)], template).strip()
