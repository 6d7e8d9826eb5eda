"""Refusals. Each has one of the host's codes, and a message with the value and the way out."""

import json


class PlannerError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def bad_input(message: str) -> PlannerError:
    return PlannerError("bad_input", message)


def code_of(error: BaseException) -> str | None:
    """The code of a refusal, ours or the host's. None for anything else."""
    code = getattr(error, "code", None)
    return code if isinstance(code, str) else None


def quoted(value: object) -> str:
    """A caller's value, cut short and escaped so that it is safe inside a message."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    text = text if len(text) <= 80 else f"{text[:79]}…"
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def missing_extra(extra: str, purpose: str) -> PlannerError:
    return PlannerError(
        "unavailable",
        f'{purpose} needs the "{extra}" extra. '
        f'Install it with: pip install ".[{extra}]" (in a clone of vyre-planner).',
    )
