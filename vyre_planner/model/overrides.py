"""An override: how one round of a repeat differs from its rule. The tools call it an exception.

As in RFC 5545, it is keyed by the round's original time. A skipped one is an `EXDATE`, an added
one an `RDATE`, and any other an instance with a `RECURRENCE-ID`.
"""

from collections.abc import Iterable
from typing import Any

import msgspec

from vyre_planner.errors import bad_input, quoted
from vyre_planner.model.values import Value

MAX_OVERRIDES = 1000
TEXT_FIELDS = ("title", "body", "where")
"""The item's fields, beside its times, that one round can have its own value of."""


class Override(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Times are UTC ms. A date alone is its midnight in UTC."""

    round: int
    skipped: bool = False
    added: bool = False
    """The rule itself has no such round."""
    at: int | None = None
    end: int | None = None
    title: str | None = None
    body: str | None = None
    where: str | None = None

    @property
    def start(self) -> int:
        return self.round if self.at is None else self.at

    @property
    def is_empty(self) -> bool:
        return self == Override(self.round)


def in_order(overrides: Iterable[Override]) -> tuple[Override, ...]:
    """By round. Of two for one round the later wins, and one that changes nothing is dropped."""
    by_round = {one.round: one for one in overrides}
    return tuple(by_round[round] for round in sorted(by_round) if not by_round[round].is_empty)


def _read(name: str, value: Any) -> tuple[Override, ...]:
    try:
        overrides = msgspec.convert(value, list[Override])
    except msgspec.ValidationError as error:
        raise bad_input(
            f"{name} cannot be {quoted(value)}: {error}. "
            "Give a list of {round, skipped?, added?, at?, end?, title?, body?, where?}, in UTC ms."
        ) from None
    if len(overrides) > MAX_OVERRIDES:
        raise bad_input(f"{name} has {len(overrides):,} entries. Give at most {MAX_OVERRIDES:,}.")
    return in_order(overrides)


OVERRIDES = Value(list[Any], _read, _read, lambda overrides: msgspec.to_builtins(list(overrides)))
