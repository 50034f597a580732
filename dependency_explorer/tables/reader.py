"""Open a table's file, and work out its separator, its header and where its rows begin."""

import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from statistics import mode
from typing import TextIO

from dependency_explorer.errors import InputError
from dependency_explorer.tables.cells import Row, number, split
from dependency_explorer.tables.table import Table

MAX_BYTES = 500_000_000  # of text, after unpacking
MAX_ROWS = 2_000_000
MAX_LINE = 130_000  # characters

_SAMPLE_ROWS = 60
_MAX_CELL_LINES = 1000
_COMMENT = re.compile(r"\s*#(?![A-Z\d])")  # a spreadsheet's "#N/A" is a cell
_NOT_BLANK = re.compile(r'[^\s,;"]')
_OPENS_QUOTE = re.compile(r'(^|[,;\t]) *"([^"]|"")*$')
_CLOSES_QUOTE = re.compile(r'([^"]|"")*" *([,;\t]|$)')


def read_table(
    path: str | Path, *, needs_header: bool = False, max_bytes: int = MAX_BYTES
) -> Table:
    """Read a text file, plain or in a .gz or .zip, with cells between , ; tabs or spaces.

    Blank rows, empty columns, `#` comments and a title above the table are passed over.
    """
    path = Path(path)
    whole = _join_quoted(path, _read_lines(path, max_bytes))
    lines = [row for row in whole if _NOT_BLANK.search(row.text)]
    rows = [row for row in lines if not _COMMENT.match(row.text)]
    head = rows[:_SAMPLE_ROWS]
    separator = max(("\t", ";", ",", None), key=lambda separator: _fit(head, separator))
    sample = {row.line: split(row.text, separator) for row in head}
    numeric = _numeric_places(list(sample.values()))
    if not numeric:
        raise InputError(f"{path}: found no rows of numbers")
    first = max(sample, key=lambda line: len(numeric & _number_places(sample[line])))
    above = {row.line: split(row.text.lstrip("# "), separator) for row in lines if row.line < first}
    header = _header_line(above, sample[first], numeric, separator, needs_header)
    if header is None and needs_header:
        raise InputError(f"{path}: found no header; name each column in a row above line {first}")
    if header is None:
        start = next(
            line
            for line in sample
            if line == first or not _is_title(sample[line], numeric, separator)
        )
    else:
        start = header + 1
    names = [] if header is None else above[header]
    body = [cells for line, cells in sample.items() if line >= start]
    width = max(_filled(names), mode(map(_filled, body)))
    columns = list(zip_longest(names, *body, fillvalue=""))[:width]
    places = tuple(place for place, column in enumerate(columns) if any(column))
    rows = [row for row in rows if row.line >= start]
    _check_widths(path, rows, separator, width)
    named = tuple(columns[place][0] for place in places) if names else ()
    return Table(path, named, rows, separator, places)


def _fit(rows: Sequence[Row], separator: str | None) -> tuple[int, int, int]:
    """The right separator yields the most numbers, in rows of one length, and the least else."""
    table = [split(row.text, separator) for row in rows]
    counts = [(len(_number_places(cells)), len(cells)) for cells in table]
    widths = [width for numbers, width in counts if numbers]
    return sum(numbers for numbers, _ in counts), -len(set(widths)), -sum(widths)


def _number_places(cells: list[str]) -> set[int]:
    return {place for place, cell in enumerate(cells) if number(cell) is not None}


def _numeric_places(sample: list[list[str]]) -> set[int]:
    """The columns that mostly hold numbers, judged low in the sample, away from any title."""
    counts = Counter(
        place for cells in sample[len(sample) // 2 :] for place in _number_places(cells)
    )
    return {place for place, count in counts.items() if 2 * count > max(counts.values())}


def _is_title(cells: list[str], numeric: set[int], separator: str | None) -> bool:
    """A faulty first row, or a header of too few names, must get its error and not pass for one."""
    numbers = len(numeric & _number_places(cells))
    filled = [cell for cell in cells if cell]
    if separator and not numbers and len(filled) > 1:
        return any(" " in cell for cell in filled)
    return 2 * numbers <= min(len(filled), len(numeric))


def _header_line(
    above: dict[int, list[str]],
    first_row: list[str],
    numeric: set[int],
    separator: str | None,
    needed: bool,
) -> int | None:
    """The last line that names every column of numbers, bar perhaps an index on the left."""
    to_name = numeric - {0} or numeric
    ranked = []
    for line, cells in above.items():
        names = [cell for cell in cells if cell]
        covers = all(place < len(cells) and cells[place] for place in to_name)
        fits = len(cells) == len(first_row) if separator is None else covers
        wordy = not numeric & _number_places(cells)
        if fits and (wordy or needed):
            ranked.append((wordy, len(set(names)) == len(names), line))
    return max(ranked)[-1] if ranked else None


def _filled(cells: list[str]) -> int:
    return max((place + 1 for place, cell in enumerate(cells) if cell), default=0)


def _check_widths(path: Path, rows: Sequence[Row], separator: str | None, width: int) -> None:
    for line, text in rows:
        if separator and '"' not in text and text.count(separator) + 1 == width:
            continue
        cells = split(text, separator)
        if len(cells) < width or any(cells[width:]):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells where the table has {width} columns; "
                "mend or delete the row"
            )


def _join_quoted(path: Path, lines: Iterator[Row]) -> Iterator[Row]:
    """A quoted cell may go on over several lines. Its line breaks become spaces."""
    for line, text in lines:
        while text.count('"') % 2 and _OPENS_QUOTE.search(text) and not _COMMENT.match(text):
            rest = [""]
            for _, part in islice(lines, _MAX_CELL_LINES):
                rest.append(part)
                if '"' in part.replace('""', ""):
                    break
            text += " ".join(rest)
            if len(text) > MAX_LINE or not _CLOSES_QUOTE.match(rest[-1]):
                raise InputError(f"{path}, line {line}: a quotation mark is never closed")
        yield Row(line, text)


def _read_lines(path: Path, max_bytes: int) -> Iterator[Row]:
    too_large = InputError(
        f"{path}: past the limit of {max_bytes / 1e6:g} MB, {MAX_ROWS:,} lines or "
        f"{MAX_LINE:,} characters a line; give a part of the table"
    )
    size = 0
    try:
        if path.stat().st_size > max_bytes:
            raise too_large
        with _open(path) as file:
            for line, text in enumerate(iter(lambda: file.readline(MAX_LINE), ""), start=1):
                size += len(text)
                if "\0" in text:
                    raise InputError(f"{path}: not UTF-8 text; save the table as CSV in UTF-8")
                if size > max_bytes or line > MAX_ROWS or len(text) == MAX_LINE:
                    raise too_large
                yield Row(line, text.rstrip("\n"))
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read: {reason}") from error


def _open(path: Path) -> TextIO:
    # Bytes that are not UTF-8 can only be in titles, names and labels, never in a number.
    if path.suffix.lower() != ".zip":
        opener = gzip.open if path.suffix.lower() == ".gz" else open
        return opener(path, "rt", encoding="utf-8-sig", errors="replace")
    with zipfile.ZipFile(path) as archive:
        files = [name for name in archive.namelist() if not re.search(r"(^|/)(\.[^/]*)?$", name)]
        if len(files) != 1:
            raise InputError(f"{path}: holds {len(files)} files; unpack it and give the table")
        return io.TextIOWrapper(archive.open(files[0]), encoding="utf-8-sig", errors="replace")
