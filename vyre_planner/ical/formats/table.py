"""A CSV file as rows, as its program wrote it or as a spreadsheet has saved it again."""

import csv
import io
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import TypeVar

from vyre_planner.errors import PlannerError, bad_input, quoted

_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 30

T = TypeVar("T")


class Row:
    def __init__(self, place: str, cells: dict[str, str]) -> None:
        self.place, self._cells = place, cells

    def __getitem__(self, column: str) -> str:
        """Empty if there is no such column. Names match whatever their case and spacing."""
        return self._cells.get(_plain(column), "").strip()

    def has(self, column: str) -> bool:
        return _plain(column) in self._cells

    def choice(self, column: str, choices: Mapping[str, T]) -> T:
        value = self[column].lower()
        with suppress(ValueError):
            value = f"{float(value.replace(',', '.')):g}"  # A spreadsheet may write 3 as "3.0".
        if value not in choices:
            known = ", ".join(filter(None, choices))
            raise self.error(f"{column} cannot be {quoted(self[column])}. Give one of {known}.")
        return choices[value]

    def error(self, message: str) -> PlannerError:
        return bad_input(f"{self.place}: {message}")


def has_columns(text: str, columns: tuple[str, ...]) -> bool:
    return _find_header(text[:65_536], columns) is not None


def rows_of(text: str, columns: tuple[str, ...]) -> Iterator[Row]:
    """The rows that are not empty, below the header: the first row that has these `columns`."""
    found = _find_header(text[:65_536], columns)
    if found is None:
        raise bad_input(f"No row has the columns {', '.join(columns)}. Check the file's format.")
    separator, header_number = found
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    names: list[str] = []
    number, line = 1, 1
    try:
        for cells in reader:
            if number == header_number:
                names = list(map(_plain, cells))
            elif names and "".join(cells).strip() and list(map(_plain, cells[:3])) != names[:3]:
                yield _row_of(_place(number, line), names, cells)
            number, line = number + 1, reader.line_num + 1
    except csv.Error as error:
        raise bad_input(
            f"{_place(number, line)} is cut off or damaged: {error}. Check its quotation marks."
        ) from None


def _find_header(text: str, columns: tuple[str, ...]) -> tuple[str, int] | None:
    """The separator, and the header's row number."""
    wanted = set(map(_plain, columns))
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        for number, cells in enumerate(islice(reader, _ROWS_ABOVE_HEADER), 1):
            if wanted <= set(map(_plain, cells)):
                return separator, number
    return None


def _row_of(place: str, names: list[str], cells: list[str]) -> Row:
    row = Row(place, dict(zip(names, cells, strict=False)))
    if "".join(cells[len(names) :]).strip():
        raise row.error("It has more cells than the header. Put text with commas in quotes.")
    return row


def _place(number: int, line: int) -> str:
    return f"Row {number}" if number == line else f"Row {number} (line {line})"


@lru_cache(maxsize=256)
def _plain(name: str) -> str:
    return name.lower().replace(" ", "").replace("_", "").replace("-", "").strip()
