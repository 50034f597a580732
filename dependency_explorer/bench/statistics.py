"""Means over seeded runs, and how far to trust them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from dependency_explorer.arrays import Array


class Interval(NamedTuple):
    """A mean and its 95% confidence interval, which is NaN after a single run."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        if np.isnan(self.low):
            return f"{self.mean:+.3g}"
        return f"{self.mean:+.3g} [{self.low:+.3g}, {self.high:+.3g}]"


def standard_error(samples: ArrayLike) -> Array:
    """Of the mean over the first axis, the runs."""
    values = np.asarray(samples, dtype=float)
    if len(values) < 2:
        return np.full(values.shape[1:], np.nan)
    return values.std(axis=0, ddof=1) / np.sqrt(len(values))


def mean_interval(samples: ArrayLike) -> Interval:
    """Student's interval for the mean of one value per run."""
    values = np.asarray(samples, dtype=float)
    mean = float(values.mean())
    margin = float(stdtrit(len(values) - 1, 0.975) * standard_error(values))
    return Interval(mean, mean - margin, mean + margin)


def paired_difference(first: ArrayLike, second: ArrayLike) -> Interval:
    """The mean of first - second, where equal positions come from the same seed."""
    return mean_interval(np.subtract(first, second, dtype=float))
