"""One joint's effort over position, and where it changes."""

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.changepoints import change_probability, segment_evidence
from dependency_explorer.locks.space import STATIONS

BINS_PER_STEP = 3
BINS = BINS_PER_STEP * (STATIONS - 1)
HAZARD = 0.002  # prior chance of a change at a border between bins
TRANSIENT_BINS = 3  # dropped at both ends of a sweep: starting up, braking, an end stop
FEWEST_BINS = 6
ENOUGH_SWEEPS = 2
NOISE_FLOOR = 0.02  # of the typical effort: no real profile is straighter
NOISE_MARGIN = 1.6  # neighbouring samples share some noise, which differences hide


class EffortProfile:
    """Merges sweeps in either direction. Each has its own lines; they share their change points.

    Attributes:
        sweeps: How many have been taken in. Those over well-known ground are not.
        edge_odds: Between each two stations, the chance of a change over its prior chance.
        near_change: At each station, the chance of a change within about one step.
    """

    def __init__(self) -> None:
        self.sweeps = 0
        self.edge_odds = np.ones(STATIONS - 1)
        self.near_change = np.zeros(STATIONS)
        self._coverage = np.zeros(BINS, dtype=int)
        self._evidence: Array | float = 0.0
        self._change = np.zeros(BINS + 1)

    def add(self, path: Array, effort: Array) -> None:
        """Take in a sweep, with `path` in fractions of the range."""
        bins = np.minimum((path * BINS).astype(int), BINS - 1)
        inner = slice(bins.min() + TRANSIENT_BINS, max(bins.max() + 1 - TRANSIENT_BINS, 0))
        if np.count_nonzero(self._coverage[inner] < ENOUGH_SWEEPS) < FEWEST_BINS:
            return
        values = np.full(BINS, np.nan)
        with np.errstate(invalid="ignore"):
            values[inner] = (np.bincount(bins, effort, BINS) / np.bincount(bins, None, BINS))[inner]
        seen = values[~np.isnan(values)]
        if len(seen) < FEWEST_BINS or not seen.any():
            return
        scale = np.abs(seen).mean()
        values, seen = values / scale, seen / scale
        noise = max(NOISE_MARGIN * _noise(seen), NOISE_FLOOR)
        spread = max(1, 5 * noise)
        self.sweeps += 1
        self._coverage[inner] += 1
        self._evidence += segment_evidence(values - _median(seen), noise, spread, 2 * spread)
        self._summarise(change_probability(np.asarray(self._evidence), HAZARD))

    def _summarise(self, change: Array) -> None:
        change[[0, -1]] = 0
        self._change = change
        per_step = ((change[:-1] + change[1:]) / 2).reshape(-1, BINS_PER_STEP).sum(axis=1)
        self.edge_odds = np.minimum(per_step, 1) / (BINS_PER_STEP * HAZARD)
        nearby = np.convolve(change, [0.5, 1, 1, 1, 1, 1, 0.5], "same")
        self.near_change = np.minimum(nearby[::BINS_PER_STEP], 1)

    def change_points(self) -> list[float]:
        """Fractions of the range near which a change is likelier than not. A click counts once."""
        left, points = self._change.copy(), []
        while np.convolve(left, np.ones(5)).max() > 0.5:
            peak = int(left.argmax())
            near = np.arange(max(peak - 4, 0), min(peak + 5, BINS))
            if left[near].sum() > 0.5:
                points.append(float(np.average(near, weights=left[near])) / BINS)
            left[near] = 0
        return sorted(points)


def _noise(values: Array) -> float:
    """The standard deviation, from differences, which steps and ramps hardly affect."""
    differences = values[3:] - values[:-3]
    return float(1.4826 * _median(np.abs(differences - _median(differences))) / np.sqrt(2))


def _median(values: Array) -> float:
    """On so few values, `np.median` takes ten times as long."""
    ordered = np.sort(values)
    return float(ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2
