"""Files in an encoding that the person or a server names. None is ever guessed."""

from vyre_planner.errors import bad_input, quoted


def decoded(data: bytes, encoding: str | None) -> str:
    """UTF-8 unless another is named. A byte order mark is dropped."""
    try:
        return data.decode(encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise bad_input(
            f"Line {line:,} is not {encoding or 'UTF-8'} text. Name the file's encoding, "
            "as in --encoding latin-1 or --encoding utf-16, or save it as UTF-8."
        ) from None
    except (LookupError, ValueError):
        raise bad_input(
            f'The encoding {quoted(encoding)} is unknown. Try "latin-1", "cp1252" or "utf-16".'
        ) from None


def as_utf8(data: bytes, encoding: str | None) -> bytes:
    return decoded(data, encoding).encode(errors="replace") if encoding else data
