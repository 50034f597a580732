"""When no further attempt is worth making."""

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.belief import Belief
from dependency_explorer.locks.posterior import SEIZED

# The least yield per attempt, in the unit of `Scorer`. The second is for each joint in the scene.
WORTHWHILE, THOROUGH = 0.09, 0.00025
UNLIKELY, SURE = 0.2, 0.955  # a lock is in doubt between these chances
PRIORITY = 2.0


def in_doubt(belief: Belief) -> Array:
    """Whether each joint is untried, or may or may not have some lock, or be seized."""
    doubtful = []
    for posterior, evidence in zip(belief.posteriors, belief.evidence, strict=True):
        chances = np.append(posterior.p_masters, posterior.weight[SEIZED])
        between = ((chances > UNLIKELY) & (chances < SURE)).any()
        doubtful.append(between or posterior.unconfirmed or not evidence.moved + evidence.blocked)
    return np.array(doubtful)


def priorities(belief: Belief, doubtful: Array) -> Array:
    """Scales each joint's values, so that what keeps it from stopping is settled first."""
    return np.where(doubtful | _idle(belief), PRIORITY, 1)


def least_rate(belief: Belief, doubtful: Array) -> float:
    """The search is thorough unless the answer is sure and plain.

    A joint with no part in any lock, or one with several masters, hints that more is hidden.
    """
    plain = not _idle(belief).any() and (belief.lock_matrix() > 0.5).sum(axis=1).max() < 2
    return WORTHWHILE if plain and not doubtful.any() else THOROUGH * len(doubtful)


def reason(belief: Belief, doubtful: Array) -> str:
    if belief.unexplained():
        return "unexplained"
    return "exhausted" if doubtful.any() else "sure"


def _idle(belief: Belief) -> Array:
    """Whether each joint seems to have no part in any lock."""
    locks = belief.lock_matrix() > 0.5
    return np.asarray(~(locks.any(axis=0) | locks.any(axis=1)))
