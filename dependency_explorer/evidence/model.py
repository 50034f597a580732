"""The maximum belief-entropy model: a mass function over sets of classes for each input.

With standardised inputs z and a constant 1, the mass of a set A is proportional to exp(s_A):

    s_{k} = sum_j w_kj z_j
    s_A   = sum_{k in A} sum_j max(w_kj z_j, 0) - gamma log|A|        for |A| > 1

A class counts the evidence for it and against it; a set counts only the evidence for its members.
So sets gain where the features disagree.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.errors import InputError, unknown_name

MAX_CLASSES_FOR_ALL_SETS = 12
_BLOCK_CELLS = 2**16  # keeps the arrays of one block of samples in the cache
_FARTHEST = 1e100  # standard deviations; the scores stay finite
_ROUNDING = 1e-14


@dataclass(frozen=True)
class BeliefModel:
    """A fitted model of K classes and F features. Applying it needs only NumPy.

    Attributes:
        mean, scale: (F,), which standardise the inputs.
        weights: (K, F + 1), with the intercepts last.
        gamma: The price of ignorance; infinite for an ordinary probability.
        sets: (S, K) bool, the members of each focal set beyond the K singletons.
    """

    mean: Array
    scale: Array
    weights: Array
    gamma: float
    sets: Array

    @property
    def focal_sets(self) -> Array:
        """(K + S, K) bool: the singletons first, the whole frame last."""
        return np.vstack([np.eye(len(self.weights), dtype=bool), self.sets])

    def masses(self, inputs: Array) -> Array:
        """(N, F) -> (N, K + S), in the order of `focal_sets`."""
        return np.vstack([block.T for block in self._blocks_of_masses(inputs)])

    def pignistic(self, inputs: Array) -> Array:
        """(N, F) -> (N, K): each mass split evenly among its set's classes."""
        shares = self.focal_sets / self.focal_sets.sum(axis=1, keepdims=True)
        return np.vstack([block.T @ shares for block in self._blocks_of_masses(inputs)])

    def _blocks_of_masses(self, inputs: Array) -> Iterator[Array]:
        with np.errstate(over="ignore"):
            z = np.clip((inputs - self.mean) / self.scale, -_FARTHEST, _FARTHEST)
        prices = self.gamma * np.log(self.sets.sum(axis=1))
        for block in design_blocks(z, len(self.weights) + len(self.sets)):
            scores = set_scores(self.weights, np.abs(self.weights), prices, self.sets, block)
            yield softmax(scores)[0]


def class_sets(classes: int, kind: str) -> Array:
    """The focal sets beyond the singletons: the whole "frame" alone, or "all", by size."""
    if kind == "frame":
        return np.ones((1, classes), dtype=bool)
    if kind != "all":
        raise unknown_name("focal_sets", kind, ["frame", "all"])
    if classes > MAX_CLASSES_FOR_ALL_SETS:
        raise InputError(
            f"focal_sets='all' takes at most {MAX_CLASSES_FOR_ALL_SETS} classes, not {classes}; "
            "use focal_sets='frame'"
        )
    every = range(classes)
    chosen = (members for size in range(2, classes + 1) for members in combinations(every, size))
    return np.array([[k in members for k in every] for members in chosen])


def moments(inputs: Array) -> tuple[Array, Array]:
    """Each column's mean and standard deviation, with 1 for a column that never varies."""
    peak = np.maximum(np.abs(inputs).max(axis=0), np.finfo(float).tiny)
    shares = inputs / peak  # their squares neither overflow nor vanish
    varies = np.ptp(shares, axis=0) > _ROUNDING
    return peak * shares.mean(axis=0), np.where(varies, peak * shares.std(axis=0), 1.0)


def design_blocks(z: Array, outcomes: int) -> Iterator[Array]:
    """Split (N, F) into blocks (2, F + 1, n) of z and |z|, with a row of ones added."""
    rows = max(64, _BLOCK_CELLS // max(outcomes, z.shape[1]))
    for start in range(0, len(z), rows):
        part = z[start : start + rows].T
        block = np.ones((2, len(part) + 1, part.shape[1]))
        block[0, :-1], block[1, :-1] = part, np.abs(part)
        yield block


def set_scores(
    weights: Array, magnitudes: Array, prices: Array, sets: Array, block: Array
) -> Array:
    """s_A as (K + S, n), by max(w z, 0) = (w z + |w| |z|) / 2.

    `magnitudes` stands for |w|, and `prices` for gamma log|A|.
    """
    singletons = weights @ block[0]
    support = (singletons + magnitudes @ block[1]) / 2
    return np.concatenate([singletons, sets @ support - prices[:, None]])


def softmax(scores: Array) -> tuple[Array, Array]:
    """Each column's normalised exponentials, and the log of its normaliser."""
    top = scores.max(axis=0)
    exponentials = np.exp(scores - top)
    total = exponentials.sum(axis=0)
    return exponentials / total, top + np.log(total)
