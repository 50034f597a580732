"""Read a recorded track of a handle."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.errors import InputError
from dependency_explorer.tables import Table, read_table

MAX_BYTES = 100_000_000
MIN_POINTS = 8
_MAX_SPAN = 4.0  # m
_UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001}
_COLUMN = re.compile(r"(.*?)([xyz])(?:[\s_/]*[\[(]?(m|cm|mm)[\])]?)?")
_HAND = ("qx", "qy", "qz", "qw")


class Track(NamedTuple):
    """Points (N, 3) in order of time, and the hand's orientation (N, 4) as x, y, z, w if known."""

    points: Array
    quaternions: Array | None = None


def read_track(path: Path) -> Track:
    return track_in(read_table(path, max_bytes=MAX_BYTES))


def track_in(table: Table) -> Track:
    path, named = table.path, point_columns(table)
    first_three = [(index, 1.0) for index in range(3)]
    points = read_points(table, named.get("") or next(iter(named.values()), first_three))
    if len(points) < MIN_POINTS:
        raise InputError(
            f"{path}: {len(points)} points are too short a track; record at least {MIN_POINTS} "
            "while the joint moves through its whole range"
        )
    if not named and (table.width > 3 or table.names) and _is_clock(points[:, 0]):
        raise InputError(
            f"{path}: column 1 looks like a time or a count; name the position's columns x, y, z"
        )
    span = np.ptp(np.percentile(points, [10, 90], axis=0), axis=0).max()
    if span > _MAX_SPAN:
        raise InputError(
            f"{path}: the track spans {span:.4g}, too far for metres; name the columns of "
            "the handle's position x, y, z, or x_mm, y_mm, z_mm"
        )
    if not all(name in table for name in _HAND):
        return Track(points)
    quaternions = table.numbers(_HAND)
    for row in np.flatnonzero(np.abs(np.linalg.norm(quaternions, axis=1) - 1) > 0.05):
        raise table.error(int(row), "qw", "qx, qy, qz, qw is not a unit quaternion")
    return Track(points, quaternions)


def point_columns(table: Table) -> dict[str, list[tuple[int, float]]]:
    """For each prefix that the header has an x, a y and a z for: their places and units in m."""
    found: dict[str, dict[str, tuple[int, float]]] = {}
    for index, name in enumerate(table.names):
        if match := _COLUMN.fullmatch(name.strip().casefold()):
            prefix, letter, unit = match.groups()
            columns = found.setdefault(prefix.strip(" _.-"), {})
            if letter in columns:
                raise InputError(f"{table.path}: two columns stand for {name!r}; rename one")
            columns[letter] = index, _UNITS[unit or "m"]
    return {
        prefix: [columns[letter] for letter in "xyz"]
        for prefix, columns in found.items()
        if len(columns) == 3 and prefix != "q"
    }


def read_points(table: Table, columns: list[tuple[int, float]]) -> Array:
    indices, units = zip(*columns, strict=True)
    return table.numbers(indices) * units


def _is_clock(values: Array) -> bool:
    steps = np.diff(values)
    return bool(steps.min() > 0 and (steps.sum() > 1.5 or steps.std() < 0.05 * steps.mean()))
