"""What it is worth to try a joint, now or after one other joint has moved."""

from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.criteria import Criterion
from dependency_explorer.errors import InputError
from dependency_explorer.locks.evidence import WRONG_VERDICT
from dependency_explorer.locks.posterior import Posterior

DISCOVERY = 0.7
NOTICEABLE = 4e-5  # change in the chance of being free, per joint in the scene


class Outlook(NamedTuple):
    """The value of trying one joint, and the chance that it is free."""

    value: float
    p_free: float
    value_after: Array  # (masters, stations)
    p_free_after: Array


class Scorer:
    """A criterion, scaled so that a foregone verdict scores 0, and one that settles a toss-up 1."""

    def __init__(self, criterion: Criterion) -> None:
        self._criterion = criterion
        self._foregone, toss_up = self._raw(np.full(2, 0.5), np.array([[1.0, 1.0], [0.0, 1.0]]))
        self._unit = abs(toss_up - self._foregone) or 1.0

    def outlook(self, posterior: Posterior, state: int, pose: Array, opening: float) -> Outlook:
        """`opening` is what it is worth, beyond the verdict, if the joint does move."""
        weight = posterior.rival_weight
        now, change = posterior.forecast(state, pose)
        change = change.reshape(len(weight), -1)
        shape = (len(pose), -1)
        p_free = now @ weight
        matters = np.flatnonzero(weight @ np.abs(change) > NOTICEABLE * len(pose))
        free = np.vstack([now, now + change.T[matters]])
        values = (self._raw(weight, free) - self._foregone) / self._unit + opening * (free @ weight)
        # Criteria make little of a rival that is both unlikely and vague, yet one surprise exposes it.
        values += DISCOVERY * weight[0] * (np.maximum(free[:, :1] - free, 0) @ weight)
        after = np.full(change.shape[1], values[0])
        after[matters] = values[1:]
        return Outlook(
            values[0], p_free, after.reshape(shape), (p_free + weight @ change).reshape(shape)
        )

    def _raw(self, weight: Array, free: Array) -> Array:
        moved = WRONG_VERDICT + (1 - 2 * WRONG_VERDICT) * free
        log_likelihood = np.log(np.stack([1 - moved, moved], axis=-1))
        scores = np.asarray(self._criterion(np.log(weight), log_likelihood), dtype=float)
        if scores.shape != (len(free),) or not np.isfinite(scores).all():
            raise InputError(
                "a criterion must return one finite score per candidate: "
                f"expected shape {(len(free),)}, got {scores.shape}"
            )
        return scores
