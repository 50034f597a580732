"""What it is worth to try a joint, now or after one other joint has moved."""

from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.criteria import Criterion
from dependency_explorer.errors import InputError
from dependency_explorer.locks.evidence import WRONG_VERDICT
from dependency_explorer.locks.posterior import SEIZED, Posterior

OPENING = 1.5  # seeing a joint move for the first time: that shows a window, and it may be a master
CONFIRMATION = 0.5  # seeing a lock catch again, when false blocks could have mimicked it
DISCOVERY = 0.7  # a block where the leading structure expects a move
NOTICEABLE = 4e-5  # change in the chance of being free, per joint in the scene


class Outlook(NamedTuple):
    """The value of trying one joint and the chance that it is free: now, and after one move."""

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

    def outlook(self, posterior: Posterior, states: list[int], pose: Array) -> tuple[Array, ...]:
        """The fields of `Outlook`, each with a first axis for the joint's `states`."""
        weight = posterior.rival_weight
        now, change = posterior.forecast(states, pose)
        matters = np.abs(change) @ weight > NOTICEABLE * len(pose)
        free = np.concatenate([now, (now[:, None, None] + change)[matters]])
        values = (self._raw(weight, free) - self._foregone) / self._unit
        # Criteria make little of a rival that is both unlikely and vague about its window.
        values += DISCOVERY * weight[0] * (np.maximum(free[:, :1] - free, 0) @ weight)
        if not posterior.has_moved:
            values += OPENING * (1 - posterior.weight[SEIZED]) ** 2 * (free @ weight)
        elif posterior.unconfirmed:
            values += CONFIRMATION * (1 - free @ weight)
        value, p_free = values[: len(states)], now @ weight
        after = np.empty(matters.shape)
        after[:] = value[:, None, None]
        after[matters] = values[len(states) :]
        return value, p_free, after, p_free[:, None, None] + change @ weight

    def _raw(self, weight: Array, free: Array) -> Array:
        """`free` is (candidates, rivals): the chance that the joint is free."""
        likelihood = np.empty((*free.shape, 2))
        likelihood[..., 1] = WRONG_VERDICT + (1 - 2 * WRONG_VERDICT) * free
        likelihood[..., 0] = 1 - likelihood[..., 1]
        scores = np.asarray(self._criterion(np.log(weight), np.log(likelihood)), dtype=float)
        if scores.shape != (len(free),) or not np.isfinite(scores).all():
            raise InputError("a criterion must return one finite score for each candidate")
        return scores
