"""One joint's effort over position, and where it changes."""

import numpy as np
from scipy.signal import find_peaks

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
    """Merges sweeps in either direction. Each has its own lines; they share their change points."""

    def __init__(self) -> None:
        self.sweeps = np.zeros(BINS, dtype=int)
        self._evidence = np.zeros((BINS + 1, BINS + 1))
        self._change = np.full(BINS + 1, HAZARD)
        self.near_change = np.zeros(STATIONS)  # the chance of one within about a station

    def add(self, path: Array, effort: Array) -> bool:
        """Take in a sweep, with `path` in fractions of the range. False if it adds nothing."""
        bins = np.minimum((path * BINS).astype(int), BINS - 1)
        inner = slice(bins.min() + TRANSIENT_BINS, max(bins.max() + 1 - TRANSIENT_BINS, 0))
        if np.count_nonzero(self.sweeps[inner] < ENOUGH_SWEEPS) < FEWEST_BINS:
            return False
        values = np.full(BINS, np.nan)
        with np.errstate(invalid="ignore"):
            values[inner] = (np.bincount(bins, effort, BINS) / np.bincount(bins, None, BINS))[inner]
        seen = values[~np.isnan(values)]
        self.sweeps[inner] += 1
        if len(seen) < FEWEST_BINS or not seen.any():
            return False
        scale = np.abs(seen).mean()
        noise = max(NOISE_MARGIN * _noise(seen), NOISE_FLOOR * scale)
        spread = max(scale, 5 * noise)
        self._evidence += segment_evidence(values - np.median(seen), noise, spread, 2 * spread)
        self._change = change_probability(self._evidence, HAZARD)
        self._change[[0, -1]] = 0
        nearby = np.convolve(self._change, [0.5, 1, 1, 1, 1, 1, 0.5], "same")
        self.near_change = np.minimum(nearby[::BINS_PER_STEP], 1)
        return True

    def edge_odds(self) -> Array:
        """Between each two stations, the chance of a change over what it was before any sweep."""
        per_bin = (self._change[:-1] + self._change[1:]) / 2
        chance = per_bin.reshape(-1, BINS_PER_STEP).sum(axis=1)
        return np.minimum(chance, 1) / (BINS_PER_STEP * HAZARD)

    def change_points(self) -> list[float]:
        """Fractions of the range near which a change is likelier than not."""
        nearby = np.convolve(self._change, np.ones(5), "same")
        peaks, _ = find_peaks(self._change, distance=3)
        return [peak / BINS for peak in peaks.tolist() if nearby[peak] > 0.5]


def _noise(values: Array) -> float:
    """The standard deviation, from differences, which steps and ramps hardly affect."""
    differences = values[3:] - values[:-3]
    return float(1.4826 * np.median(np.abs(differences - np.median(differences))) / np.sqrt(2))
