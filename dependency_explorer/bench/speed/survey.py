"""Measure every case of the chosen areas, then print and save the table."""

import pkgutil
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from dependency_explorer.bench import speed
from dependency_explorer.bench.output import format_table, write_csv
from dependency_explorer.bench.speed.harness import Case, Measurement, measure
from dependency_explorer.errors import ExplorerError, unknown_name

_NOT_AREAS = {"_plain", "harness", "survey"}


class Row(NamedTuple):
    """One line of speed.csv. `ratio` is the peer's time over ours."""

    area: str
    feature: str
    interface: str
    size: int
    unit: str
    clock: str
    seconds: float | None
    peak_megabytes: float | None
    peer: str | None
    peer_seconds: float | None
    peer_peak_megabytes: float | None
    ratio: float | None
    note: str


def area_modules(only: Sequence[str] = ()) -> list[str]:
    """The modules of the named areas, or of all."""
    areas = sorted({found.name for found in pkgutil.iter_modules(speed.__path__)} - _NOT_AREAS)
    for name in only:
        if name not in areas:
            raise unknown_name("area", name, areas)
    return [f"{speed.__name__}.{name}" for name in dict.fromkeys(only or areas)]


def survey(modules: Sequence[str], out: Path) -> list[Row]:
    """Write out/speed.csv as the rows arrive. A case that fails does not stop the others."""
    out.mkdir(parents=True, exist_ok=True)
    jobs = [
        (module, index, case, size)
        for module in modules
        for index, case in enumerate(import_module(module).CASES)
        for size in case.sizes
    ]
    rows, failures = [], 0
    for module, index, case, size in tqdm(jobs, "speed", unit="case"):
        ours = measure(module, index, size)
        compare = case.peer and ours.seconds is not None
        theirs = measure(module, index, size, peer=True) if compare else Measurement()
        failures += ours.failed or theirs.failed
        rows.append(_row(module.rpartition(".")[2], case, size, ours, theirs))
        write_csv(out / "speed.csv", Row._fields, rows)
    print(_table(rows))
    if failures:
        raise ExplorerError(f"{failures} of {len(rows)} measurements failed; see the notes above")
    return rows


def _row(area: str, case: Case, size: int, ours: Measurement, theirs: Measurement) -> Row:
    notes = [_remark(ours), _remark(theirs) and f"peer: {_remark(theirs)}"]
    return Row(
        area,
        case.feature,
        case.interface,
        size,
        case.unit,
        case.clock,
        ours.seconds,
        ours.peak_megabytes,
        case.peer.name if case.peer else None,
        theirs.seconds,
        theirs.peak_megabytes,
        theirs.seconds / ours.seconds if theirs.seconds and ours.seconds else None,
        "; ".join(filter(None, notes)),
    )


def _remark(measurement: Measurement) -> str:
    figure = measurement.figure
    return f"{figure.value:.4g} {figure.unit}" if figure else measurement.note


def _table(rows: Sequence[Row]) -> str:
    columns = ["feature", "interface", "size", "ms", "peak MB", "peer", "times faster", "note"]
    cells = [
        [
            f"{row.area}: {row.feature}",
            row.interface,
            f"{row.size:,} {row.unit}",
            row.seconds and row.seconds * 1000,
            row.peak_megabytes,
            row.peer,
            row.ratio,
            row.note,
        ]
        for row in rows
    ]
    return format_table(columns, cells)
