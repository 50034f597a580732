"""Gather labelled attempts, and fit a contact classifier to them."""

import csv
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.errors import InputError
from dependency_explorer.evidence.contact import MIN_ATTEMPTS, ContactClassifier
from dependency_explorer.perception.verdict import FEATURES
from dependency_explorer.runs.folder import RunFolder
from dependency_explorer.tables import Table, read_table

OUTCOMES = ("right", "undecided", "wrong")
MAX_TABLE_BYTES = 50_000_000
_NEEDED = ("travel", "effort")
_LABELS = {
    **dict.fromkeys(("moved", "free", "true", "yes", "1", "1.0"), True),
    **dict.fromkeys(("blocked", "locked", "false", "no", "0", "0.0"), False),
    **dict.fromkeys(("", "undecided"), None),
}
_FOLDS = 5
_MOST_CHECKED = 2000


class Examples(NamedTuple):
    """`features` is (N, F) and `moved` (N,). `left_out` counts the attempts that were of no use."""

    names: tuple[str, ...]
    features: Array
    moved: Array
    left_out: int

    def fit(self, rows: Array | slice = slice(None)) -> ContactClassifier:
        return ContactClassifier.fit(self.features[rows], self.moved[rows], self.names)


def outcome(verdict: bool | None, truth: bool) -> str:
    return "undecided" if verdict is None else "right" if verdict == truth else "wrong"


def cross_validate(examples: Examples) -> Counter[str]:
    """The outcomes of attempts under classifiers fitted without them; none if they are too few."""
    counts: Counter[str] = Counter()
    if min(examples.moved.sum(), (~examples.moved).sum()) <= MIN_ATTEMPTS:
        return counts
    rng = np.random.default_rng(0)
    by_class = np.lexsort((rng.random(len(examples.moved)), examples.moved))
    for fold in range(_FOLDS):
        held_out = by_class[fold::_FOLDS]
        classifier = examples.fit(np.setdiff1d(by_class, held_out))
        for row in rng.permutation(held_out)[: _MOST_CHECKED // _FOLDS]:
            features = dict(zip(examples.names, examples.features[row], strict=True))
            counts[outcome(classifier.verdict(features), bool(examples.moved[row]))] += 1
    return counts


def read_examples(path: Path) -> Examples:
    """Only what perception measures is read, since it can give a classifier nothing else."""
    table = read_table(path, needs_header=True, max_bytes=MAX_TABLE_BYTES)
    if missing := [name for name in ("label", *_NEEDED) if name not in table]:
        raise InputError(
            f"{path}: has no column {' or '.join(missing)}, only {', '.join(table.names[:12])}; "
            "`calibrate --export RUN` writes a table with the columns that perception measures"
        )
    names = tuple(name for name in FEATURES if name in table)
    features = table.numbers(names)
    if len(negative := np.argwhere(features < 0)):
        row, column = negative[0]
        raise table.error(row, names[column], "it is negative, but features are sizes")
    labels = _labels(table)
    known = np.array([label is not None for label in labels])
    return Examples(names, features[known], np.array(labels, bool)[known], int((~known).sum()))


def export_attempts(runs: Sequence[Path], path: Path) -> int:
    """Write a table of the attempts in which a handle was held, labelled with their verdicts."""
    words = {True: "moved", False: "blocked", None: ""}
    rows = []
    for run in runs:
        folder = RunFolder(run.parent if run.name == "journal.jsonl" else run)
        folder.settings()  # refuses a folder that holds no run
        rows += [
            [
                *_as_text([str(folder.path), record.joint]),
                record.number,
                words[record.moved],
                *(record.features[name] for name in FEATURES),
                *_as_text([record.note]),
            ]
            for record in folder.records()
            if record.features.keys() >= set(FEATURES)
        ]
    if not rows:
        raise InputError(f"the arm never held a handle in {', '.join(map(str, runs))}")
    with path.open("x", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["run", "joint", "attempt", "label", *FEATURES, "note"], *rows])
    return len(rows)


def _labels(table: Table) -> list[bool | None]:
    cells = table.text("label")
    for row, cell in enumerate(cells):
        if cell.casefold() not in _LABELS:
            problem = f"{cell[:40]!r} is no label; write moved or blocked, or leave it empty"
            raise table.error(row, "label", problem)
    return [_LABELS[cell.casefold()] for cell in cells]


def _as_text(cells: Iterable[str]) -> list[str]:
    """A spreadsheet would run a cell that begins like a formula."""
    return [f"'{cell}" if cell.lstrip().startswith(tuple("=+-@#")) else cell for cell in cells]
