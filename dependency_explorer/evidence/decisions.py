"""Answer with a set of classes when that is worth more than a guess."""

import numpy as np

from dependency_explorer.arrays import Array


def u65(size: Array) -> Array:
    """The worth of a set that holds the true class: 1 for one class, 0.65 for two, then less."""
    return 1.6 / size - 0.6 / size**2


def best_sets(probabilities: Array) -> Array:
    """(N, K) -> (N, K) bool: the sets of greatest expected u65, always the likeliest classes."""
    order = np.argsort(-probabilities, axis=1, kind="stable")
    covered = np.take_along_axis(probabilities, order, axis=1).cumsum(axis=1)
    last = (covered * u65(np.arange(1, order.shape[1] + 1))).argmax(axis=1)
    return order.argsort(axis=1) <= last[:, None]
