"""From a line of text to cells, and from a cell to a number."""

import csv
import re
from typing import NamedTuple

_WORD = re.compile(r'"([^"]*)"|(\S+(?:\s+[\[(][^\])]{0,20}[\])])?)')  # "x [m]" is one name


class Row(NamedTuple):
    line: int
    text: str


def split(text: str, separator: str | None) -> list[str]:
    """The cells of a line. A separator of None stands for any run of white space."""
    if separator is None:
        if any(mark in text for mark in '"[('):
            return [quoted or bare for quoted, bare in _WORD.findall(text)]
        return text.split()
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    return list(map(str.strip, cells))


def plain_digits(text: str) -> str:
    """With decimal points for decimal commas, and hyphens for typographic minus signs."""
    return text.replace(",", ".").replace("\N{MINUS SIGN}", "-")


def number(cell: str) -> float | None:
    try:
        return None if cell.endswith(",") else float(plain_digits(cell))
    except ValueError:
        return None
