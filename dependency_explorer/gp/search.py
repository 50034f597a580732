"""Find the best of many candidates whose scores are cheap to bound and dear to compute."""

from collections.abc import Callable

import numpy as np

from dependency_explorer.arrays import Array

TOLERANCE = 1e-4  # of the best score
_FIRST_BATCH = 4  # by each bound
_MIN_REACH = 0.2
_SAFETY = 2.0


def find_best(lower: Array, upper: Array, exact: Callable[[Array], Array], lean_low: bool) -> int:
    """The position of the highest score; if all are equal, the first.

    Scores are computed for the most promising candidates, in growing batches, until no other
    candidate can beat the best by `TOLERANCE`.

    Args:
        lower, upper: Bounds on each score.
        exact: From positions to their scores.
        lean_low: Scores lie near their lower bounds, and upper bounds rule out too few. Then note
            how far into its gap any score has reached, and expect of the others no more than
            `_SAFETY` times that share. The result is then a tested estimate, not a proof.
    """
    gap = upper - lower
    scores = np.full(len(lower), -np.inf)
    size, reach = _FIRST_BATCH, _MIN_REACH if lean_low else 1.0
    batch = np.array(list({lower.argmax(), *_top(lower, size), *_top(upper, size)}))
    while len(batch):
        scores[batch] = np.clip(exact(batch), lower[batch], upper[batch])
        shares = (scores[batch] - lower[batch]) / np.maximum(gap[batch], 1e-300)
        reach = min(1.0, max(reach, _SAFETY * shares.max()))
        hope, best = lower + reach * gap, scores.max()
        rivals = np.flatnonzero((hope > best + TOLERANCE * abs(best)) & (scores == -np.inf))
        size *= 4
        batch = rivals[_top(hope[rivals], size)]
    return int(scores.argmax())


def _top(values: Array, count: int) -> Array:
    if len(values) <= count:
        return np.arange(len(values))
    return np.argpartition(values, -count)[-count:]
