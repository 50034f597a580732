"""Bayesian change points in a piecewise linear signal.

A signal of n bins has n + 1 borders. `evidence[a, b]` is the log-likelihood of bins a..b-1 as one
segment. Several recordings that share their change points, but not their lines, add their matrices.
"""

from functools import cache

import numpy as np
from scipy.linalg.blas import dtrsv
from scipy.special import gammaln

from dependency_explorer.arrays import Array

NOISE_CONFIDENCE = 30.0  # the noise estimate counts as this many samples
_LOG_NOTHING = -300.0  # exp is slow where it underflows


def segment_evidence(
    values: Array, noise: float, level_spread: float, slope_spread: float
) -> Array:
    """The log marginal likelihood of every segment as a straight line plus noise.

    The prior is normal-inverse-gamma: variance near `noise` squared; the line's level at the
    segment's centroid, and its rise over the whole signal, are zero-mean with the given spreads.
    Bins that hold NaN were not seen. Entries with b <= a are zero.
    """
    seen = ~np.isnan(values)
    x, y = seen.nonzero()[0] / (len(values) - 1) - 0.5, values[seen] / noise
    sums = np.zeros((5, len(y) + 1))
    np.cumsum([x, y, x * x, x * y, y * y], axis=1, out=sums[:, 1:])
    starts, ends = _segments(len(y))
    sum_x, sum_y, sum_xx, sum_xy, sum_yy = (row.take(ends) - row.take(starts) for row in sums)
    count, counts = ends - starts, np.arange(len(y) + 1)
    level_ridge, slope_ridge = (noise / level_spread) ** 2, (noise / slope_spread) ** 2
    mean_x = sum_x / count
    slope_precision = sum_xx - mean_x * sum_x + slope_ridge
    residual = (
        sum_yy - sum_y**2 / (count + level_ridge) - (sum_xy - mean_x * sum_y) ** 2 / slope_precision
    )
    shape = (NOISE_CONFIDENCE + counts) / 2
    constant = (
        gammaln(shape)
        - gammaln(NOISE_CONFIDENCE / 2)
        - counts / 2 * np.log(np.pi * NOISE_CONFIDENCE * noise**2)
        - np.log((counts + level_ridge) / (level_ridge * slope_ridge)) / 2
    )
    evidence = np.zeros((len(y) + 1,) * 2)
    evidence[starts, ends] = (
        constant[count]
        - np.log(slope_precision) / 2
        - shape[count] * np.log1p(residual / NOISE_CONFIDENCE)
    )
    seen_before = np.concatenate([[0], seen.cumsum()])
    return evidence.take(seen_before, axis=0).take(seen_before, axis=1)


def change_probability(evidence: Array, hazard: float) -> Array:
    """The chance of a change at each border, summed over all segmentations.

    A priori each inner border is one with chance `hazard`; the two outer borders always are.
    """
    weights = evidence + _log_prior(len(evidence), hazard)
    # Relative to the best segmentation up to each border, no sum can overflow.
    best = _best_up_to(weights)
    steps = -np.exp(np.maximum(weights + (best[:, None] - best), _LOG_NOTHING))
    # The forward and backward recursions are triangular systems with a unit diagonal.
    first = np.eye(1, len(evidence))[0]
    forward = dtrsv(steps.T, first, lower=True, diag=True)
    backward = dtrsv(steps.T, first[::-1], lower=True, diag=True, trans=True)
    return forward * backward / forward[-1]


def _best_up_to(weights: Array) -> Array:
    """Roughly the log weight of the best segmentation before each border. A round adds a change."""
    best = np.concatenate([[0], weights[0, 1:]])
    while ((longer := (best[:, None] + weights).max(axis=0)) > best + 1).any():
        best = np.maximum(best, longer)
    return best


@cache
def _log_prior(borders: int, hazard: float) -> Array:
    return np.where(np.tri(borders, dtype=bool), -np.inf, np.log(hazard / (1 - hazard)))


@cache
def _segments(bins: int) -> tuple[Array, ...]:
    return np.triu_indices(bins + 1, 1)
