"""What it is worth to try a joint, now or after one other joint has moved."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.criteria import Criterion, Predictions
from dependency_explorer.errors import InputError
from dependency_explorer.locks.evidence import WRONG_VERDICT
from dependency_explorer.locks.forecast import ROUGH, forecast
from dependency_explorer.locks.posterior import SEIZED, Posterior
from dependency_explorer.locks.space import BLUR, STATIONS, JointSpace

OPENING = 1.5  # seeing a joint move for the first time: that shows a window, and it may be a master
CONFIRMATION = 0.5  # seeing a lock catch again, when false blocks could have mimicked it
DISCOVERY = 0.7  # a block where the leading structure expects a move
NOTICEABLE = 4e-5  # change in the chance of being free, per joint in the scene
BATCH = 12  # joints that are scored together; more would outgrow the processor's cache

_BLUR = BLUR.astype(ROUGH)

Score: TypeAlias = Callable[[Predictions], Array]


class Outlook(NamedTuple):
    """The value of trying a joint and the chance that it is free: now, and after one move."""

    value: Array  # (SHUT or OPEN, joints)
    p_free: Array
    value_after: Array  # (SHUT or OPEN, joints, masters, stations)
    p_free_once_shut: Array  # (SHUT or OPEN, joints, masters): with that master shut

    def pick(self, *index: Array | int) -> "Outlook":
        return Outlook(*[field[index] for field in self])


class Scorer:
    """A criterion, scaled so that a foregone verdict scores 0, and one that settles a toss-up 1."""

    def __init__(self, score: Score, space: JointSpace) -> None:
        self._score, self._shut_station = score, space.shut_station
        free = np.array([[1.0, 0.0], [1.0, 1.0]])
        self._foregone, toss_up = self._raw(np.full((2, 2), 0.5), free).tolist()
        self._unit = abs(toss_up - self._foregone) or 1.0

    def outlook(self, posteriors: Sequence[Posterior], is_open: Array, pose: Array) -> Outlook:
        """Moves are foreseen for all joints as if shut, and for those that are open as they are."""
        if len(posteriors) > BATCH:
            parts = (slice(start, start + BATCH) for start in range(0, len(posteriors), BATCH))
            outlooks = [self.outlook(posteriors[part], is_open[part], pose) for part in parts]
            return Outlook(*(np.concatenate(field, 1) for field in zip(*outlooks, strict=True)))
        joint, weight, free, moves = forecast(posteriors, is_open, pose, NOTICEABLE * len(pose))
        values = (self._raw(weight, free) - self._foregone) / self._unit
        p_free = (weight * free).sum(axis=0)
        # Criteria make little of a rival that is both unlikely and vague about its window.
        surprise = (weight * np.maximum(free[0] - free, 0)).sum(axis=0)
        blocked, moved = np.array(list(map(_bonus, posteriors)), ROUGH).T.take(joint, axis=1)
        values += DISCOVERY * weight[0] * surprise + blocked + (moved - blocked) * p_free

        (value, after), (chance, chance_after) = (
            _spread(cases, moves, len(pose)) for cases in (values, p_free)
        )
        once_shut = chance_after[:, :, np.arange(len(pose)), self._shut_station]
        blurred = (after.reshape(-1, STATIONS) @ _BLUR).reshape(after.shape)
        return Outlook(value, chance, np.minimum(after, blurred), once_shut)

    def _raw(self, weight: Array, free: Array) -> Array:
        """Both are (rivals, cases). Each case is a belief of its own, with one candidate."""
        moves = WRONG_VERDICT + (1 - 2 * WRONG_VERDICT) * free
        likelihood = np.array([1 - moves, moves]).T[:, None]
        return self._score(Predictions(weight.T, likelihood, np.log(likelihood)))[:, 0]


def one_by_one(criterion: Criterion) -> Score:
    """Hands a user's criterion one belief at a time, and checks its answers."""

    def checked(weights: Array, log_p: Array) -> Array:
        scores = np.asarray(criterion(np.log(weights[0]), log_p[:, 0]), dtype=float)
        if scores.shape != (len(log_p),) or not np.isfinite(scores).all():
            raise InputError("a criterion must return one finite score for each candidate")
        return scores

    def score(predictions: Predictions) -> Array:
        weights, log_p = predictions.weights.astype(float), predictions.log_p.astype(float)
        changes = 1 + np.flatnonzero(np.diff(weights, axis=0).any(axis=1))
        scores = map(checked, np.split(weights, changes), np.split(log_p, changes))
        return np.concatenate(list(scores))[:, None]

    return score


def _spread(cases: Array, moves: Array, masters: int) -> tuple[Array, Array]:
    """A number for each case of a `Forecast`, laid out like `value` and `value_after`."""
    now = cases[: len(cases) - len(moves)]
    after = now.repeat(masters * STATIONS)
    after[moves] = cases[len(now) :]
    return now.reshape(2, -1), after.reshape(2, -1, masters, STATIONS)


def _bonus(posterior: Posterior) -> tuple[float, float]:
    """What a block and a move are worth besides the criterion."""
    if not posterior.has_moved:
        return 0, OPENING * (1 - posterior.weight[SEIZED]) ** 2
    return CONFIRMATION * posterior.unconfirmed, 0
