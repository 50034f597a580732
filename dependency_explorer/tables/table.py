"""A table's columns as numbers or text, with errors that name the cell at fault."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.errors import InputError, unknown_name
from dependency_explorer.tables.cells import Row, number, plain_digits, split

Column: TypeAlias = str | int  # a name, or a position from 0

_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True, repr=False)
class Table:
    """The rows of a file. `names` is its header as written, and empty if it has none."""

    path: Path
    names: tuple[str, ...]
    _rows: list[Row]
    _separator: str | None
    _places: tuple[int, ...]  # of our columns among a row's cells; empty columns are left out

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, name: str) -> bool:
        return _key(name) in map(_key, self.names)

    @property
    def width(self) -> int:
        return len(self._places)

    def index(self, column: Column) -> int:
        """The position of a column."""
        if not isinstance(column, str):
            if not 0 <= column < self.width:
                raise InputError(f"{self.path}: needs {column + 1} columns, but has {self.width}")
            return column
        found = [index for index, name in enumerate(self.names) if _key(name) == _key(column)]
        if not found:
            raise InputError(f"{self.path}: {unknown_name('column', column, self.names)}")
        if len(found) > 1:
            raise InputError(f"{self.path}: {len(found)} columns are named {column!r}; rename them")
        return found[0]

    def place(self, row: int) -> str:
        """A row's file and line, for a message."""
        return f"{self.path}, line {self._rows[row].line}"

    def error(self, row: int, column: Column, problem: str) -> InputError:
        """The error for a bad cell, naming its file, line and column."""
        index = self.index(column)
        name = repr(self.names[index]) if self.names and self.names[index] else index + 1
        return InputError(f"{self.place(row)}, column {name}: {problem}")

    def text(self, column: Column) -> list[str]:
        """The cells of one column, without the spaces around them."""
        return [cell for (cell,) in self._cells([self.index(column)])]

    def numbers(self, columns: Sequence[Column] | None = None) -> Array:
        """The chosen columns, or all, as finite floats of shape (rows, columns)."""
        indices = [self.index(c) for c in (range(self.width) if columns is None else columns)]
        with suppress(ValueError):
            values = np.loadtxt(
                (row.text for row in self._rows),
                delimiter=self._separator,
                usecols=[self._places[index] for index in indices],
                comments=None,
                quotechar='"',
                ndmin=2,
            )
            if np.isfinite(values).all() and len(values) == len(self):
                return values
        return self._numbers_by_row(indices)

    def _numbers_by_row(self, indices: list[int]) -> Array:
        """Slower, but it takes decimal commas and finds the cell at fault."""
        values = np.empty((len(self), len(indices)))
        for row, cells in enumerate(self._cells(indices)):
            try:
                values[row] = plain_digits("\n".join(cells)).split("\n")
            except ValueError:
                values[row] = np.array([number(cell) for cell in cells], dtype=float)
            for place in np.flatnonzero(~np.isfinite(values[row])):
                found = f"{cells[place][:40]!r} is not a finite number" if cells[place] else "empty"
                raise self.error(row, indices[place], f"{found}; put one there or delete the row")
        self._refuse_thousands(indices)
        return values

    def _refuse_thousands(self, indices: list[int]) -> None:
        """1,234 or 1.234 is a fraction only if another cell shows its mark to be a decimal one."""
        for mark in ",.":
            doubtful = None
            for row, index, cell in self._cells_with(mark, indices):
                if not _MAYBE_THOUSANDS.fullmatch(cell):
                    break
                doubtful = doubtful or (row, index, cell)
            else:
                if doubtful:
                    row, index, cell = doubtful
                    advice = "save the table with decimal points and no thousands separators"
                    either = f"{cell!r} may be a fraction or {cell.replace(mark, '')}"
                    raise self.error(row, index, f"{either}; {advice}")

    def _cells_with(self, mark: str, indices: list[int]) -> Iterator[tuple[int, int, str]]:
        for row, (_, text) in enumerate(self._rows):
            if mark in text:
                cells = split(text, self._separator)
                chosen = ((index, cells[self._places[index]]) for index in indices)
                yield from ((row, index, cell) for index, cell in chosen if mark in cell)

    def _cells(self, indices: list[int]) -> Iterator[list[str]]:
        places = [self._places[index] for index in indices]
        for row in self._rows:
            cells = split(row.text, self._separator)
            yield [cells[place] for place in places]


def _key(name: str) -> str:
    return "_".join(name.casefold().split())
