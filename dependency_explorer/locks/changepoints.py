"""Bayesian change points in a piecewise linear signal.

A signal of n bins has n + 1 borders. `evidence[a, b]` is the log-likelihood of bins a..b-1 as one
segment. Several recordings that share their change points, but not their lines, add their matrices.
"""

from functools import cache

import numpy as np
from scipy.special import gammaln

from dependency_explorer.arrays import Array

NOISE_CONFIDENCE = 30.0  # the noise estimate counts as this many samples


def segment_evidence(
    values: Array, noise: float, level_spread: float, slope_spread: float
) -> Array:
    """The log marginal likelihood of every segment as a straight line plus noise.

    The prior is normal-inverse-gamma: variance near `noise` squared; the line's level at the
    segment's centroid, and its rise over the whole signal, are zero-mean with the given spreads.
    Bins that hold NaN were not seen. Entries with b <= a are zero.
    """
    seen = ~np.isnan(values)
    x = np.linspace(-0.5, 0.5, len(values)) * seen
    y = np.where(seen, values / noise, 0.0)
    sums = np.zeros((6, len(values) + 1))
    np.cumsum([seen, x, y, x * x, x * y, y * y], axis=1, out=sums[:, 1:])
    starts, ends = _segments(len(values))
    count, sum_x, sum_y, sum_xx, sum_xy, sum_yy = sums.take(ends, 1) - sums.take(starts, 1)
    mean_x = sum_x / np.maximum(count, 1)
    level_ridge, slope_ridge = (noise / level_spread) ** 2, (noise / slope_spread) ** 2
    level_precision = count + level_ridge
    slope_precision = sum_xx - mean_x * sum_x + slope_ridge
    residual = (
        sum_yy - sum_y**2 / level_precision - (sum_xy - mean_x * sum_y) ** 2 / slope_precision
    )
    counts = np.arange(len(values) + 1)
    constant = (
        gammaln((NOISE_CONFIDENCE + counts) / 2)
        - gammaln(NOISE_CONFIDENCE / 2)
        - counts / 2 * np.log(np.pi * NOISE_CONFIDENCE * noise**2)
    )
    evidence = np.zeros((len(values) + 1,) * 2)
    evidence[starts, ends] = (
        constant[count.astype(int)]
        - np.log(level_precision * slope_precision / (level_ridge * slope_ridge)) / 2
        - (NOISE_CONFIDENCE + count) / 2 * np.log1p(residual / NOISE_CONFIDENCE)
    )
    return evidence


def change_probability(evidence: Array, hazard: float) -> Array:
    """The chance of a change at each border, summed over all segmentations.

    A priori each inner border is one with chance `hazard`; the two outer borders always are.
    """
    weights = evidence + np.log(hazard / (1 - hazard))
    both = np.stack([weights.T, weights[::-1, ::-1]])  # forwards and backwards in one loop
    reach = np.zeros((2, len(evidence)))
    for end in range(1, len(evidence)):
        reach[:, end] = np.logaddexp.reduce(reach[:, :end] + both[:, end, :end], axis=1)
    return np.exp(reach[0] + reach[1, ::-1] - reach[0, -1])


@cache
def _segments(bins: int) -> tuple[Array, ...]:
    return np.triu_indices(bins + 1, 1)
