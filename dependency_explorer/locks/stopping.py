"""When no further attempt is worth making."""

from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.belief import Belief
from dependency_explorer.locks.posterior import SEIZED

# The least yield per attempt, in the unit of `Scorer`. The second is for each joint in the scene.
WORTHWHILE, THOROUGH = 0.09, 0.00025
UNLIKELY, SURE = 0.2, 0.955  # a lock is in doubt between these chances
PRIORITY = 2.0


class Standing(NamedTuple):
    """How far the answer has come.

    Attributes:
        doubtful: Whether each joint is untried, or may or may not have some lock, or be seized.
        idle: Whether each joint seems to have no part in any lock.
        intricate: Whether some joint seems to have several masters.
    """

    doubtful: Array
    idle: Array
    intricate: bool

    @classmethod
    def of(cls, belief: Belief) -> "Standing":
        chances = belief.lock_matrix()
        locks = chances > 0.5
        masters = locks.sum(axis=1)
        # No joint is its own master, so the diagonal has room for the chance that it is seized.
        np.fill_diagonal(chances, [posterior.weight[SEIZED] for posterior in belief.posteriors])
        between = ((chances > UNLIKELY) & (chances < SURE)).any(axis=1)
        unchecked = [
            posterior.unconfirmed or evidence.untried
            for posterior, evidence in zip(belief.posteriors, belief.evidence, strict=True)
        ]
        idle = masters + locks.sum(axis=0) == 0
        return cls(np.logical_or(between, unchecked), idle, masters.max() > 1)

    def priorities(self) -> Array:
        """Scales each joint's values, so that what keeps it from stopping is settled first."""
        return np.where(self.doubtful | self.idle, PRIORITY, 1)

    def least_rate(self) -> float:
        """The search is thorough unless the answer is sure and plain.

        A joint with no part in any lock, or one with several masters, hints that more is hidden.
        """
        plain = not (self.intricate or (self.doubtful | self.idle).any())
        return WORTHWHILE if plain else THOROUGH * len(self.idle)

    def reason(self) -> str:
        return "exhausted" if self.doubtful.any() else "sure"
