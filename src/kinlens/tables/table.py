"""A table's columns, as the types that they should hold."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kinlens.arrays import Bools, Floats, Strings
from kinlens.errors import TableError
from kinlens.tables.words import RELATION_SPELLINGS, SEXES, YES_NO, is_blank, meanings, spelling
from kinlens.tables.writing import unguarded

MAYBE_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*")


@dataclass(frozen=True)
class Table:
    """Columns of text under the user's own names, which are looked up in any spelling.

    `rows` holds each row's number as a spreadsheet shows it. With `blank_ok`, a cell that is
    empty or says "NA" gives NaN among numbers and "" among words; without, it is an error.
    """

    path: Path
    separator: str
    columns: dict[str, list[str]]
    rows: list[int]

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, column: str) -> bool:
        return spelling(column) in map(spelling, self.columns)

    def matching(self, pattern: str) -> list[str]:
        r"""The columns whose name, in lower case with no spaces or `_`, matches: `kin\d+`."""
        return [name for name in self.columns if re.fullmatch(pattern, spelling(name))]

    def error(self, index: int, column: str, cause: str) -> TableError:
        """An error to raise about one cell. `index` counts the table's rows from 0."""
        return TableError(f"{self.path}, row {self.rows[index]}, column {column}: {cause}")

    def text(self, column: str, *, blank_ok: bool = False) -> list[str]:
        values = [unguarded(cell.strip()) for cell in self._cells(column)]
        if not blank_ok and "" in values:
            raise self.error(values.index(""), column, "the cell is empty")
        return values

    def numbers(self, column: str, *, blank_ok: bool = False) -> Floats:
        """Finite numbers, written with a decimal point or a decimal comma."""
        cells = self._cells(column)
        joined = "".join(cells)
        self._check_decimal_mark(column, {mark for mark in ".," if mark in joined})
        values = np.fromiter(map(_number, cells), float, len(cells))
        for index in np.flatnonzero(~np.isfinite(values)).tolist():
            if not (blank_ok and is_blank(cells[index])):
                raise self._unexpected(index, column, "a finite number")
        return values

    def choices(
        self, column: str, spellings: Mapping[str, Iterable[str]], *, blank_ok: bool = False
    ) -> Strings:
        """Each cell as a key of `spellings`, which gives the other ways to write each key."""
        known = meanings(spellings)
        cells = self._cells(column)
        read = {}
        for cell in dict.fromkeys(cells):
            read[cell] = known.get(spelling(cell), "")
            if not (read[cell] or (blank_ok and is_blank(cell))):
                raise self._unexpected(cells.index(cell), column, f"one of {', '.join(spellings)}")
        return np.array([read[cell] for cell in cells])

    def flags(self, column: str, *, blank_ok: bool = False) -> Bools:
        """Yes or no, true or false, 1 or 0. With `blank_ok`, a blank is no."""
        return self.choices(column, YES_NO, blank_ok=blank_ok) == "yes"

    def sexes(self, column: str, *, blank_ok: bool = False) -> Strings:
        """Each cell as "f" or "m"."""
        return self.choices(column, SEXES, blank_ok=blank_ok)

    def relations(self, column: str, *, blank_ok: bool = False) -> Strings:
        """Each cell as a key of `RELATIONS`, from "FS", "Father-Son", "father son" and the like."""
        return self.choices(column, RELATION_SPELLINGS, blank_ok=blank_ok)

    def with_columns(self, **added: Iterable[Any]) -> dict[str, Iterable[Any]]:
        """The user's columns as they came, then ours, which replace any of the same name."""
        ours = set(map(spelling, added))
        kept = {name: cells for name, cells in self.columns.items() if spelling(name) not in ours}
        return {**kept, **added}

    def _cells(self, column: str) -> list[str]:
        for name, cells in self.columns.items():
            if spelling(name) == spelling(column):
                return cells
        raise TableError(f"{self.path}: no column {column}")

    def _unexpected(self, index: int, column: str, expected: str) -> TableError:
        cell = self._cells(column)[index].strip()
        found = repr(cell[:40]) if cell else "an empty cell"
        return self.error(index, column, f"expected {expected}, found {found}")

    def _check_decimal_mark(self, column: str, marks: set[str]) -> None:
        """Refuse 1,234 where nothing says whether it is over a thousand or under two."""
        unusual = "." if self.separator == ";" else ","
        if unusual not in marks:
            return
        cells = self._cells(column)
        marked = [index for index, cell in enumerate(cells) if unusual in cell]
        if len(marks) == 2 or all(MAYBE_THOUSANDS.fullmatch(cells[index]) for index in marked):
            raise self._unexpected(
                marked[0], column, "one plain decimal mark and no thousands separator"
            )


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".") or "nan")
    except ValueError:
        with suppress(ValueError):
            plain = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")
            return float(plain.replace(",", "."))
        return math.nan
