"""Score candidates by a strategy, for class labels and for real ones."""

from functools import partial
from typing import Protocol

import numpy as np

from dependency_explorer import criteria
from dependency_explorer.arrays import Array
from dependency_explorer.gp.labels import class_log_likelihood
from dependency_explorer.gp.mixtures import Mixtures
from dependency_explorer.gp.search import find_best

STRATEGIES = ("maxce", "minh", "qbc", "uncertainty", "mix", "random")

_LOG_SETTLED = np.log(1e-9)


class Scores(Protocol):
    def everywhere(self) -> Array:
        """The score of each point of the pool."""

    def best(self, candidates: Array) -> int:
        """The candidate of highest score; if all are equal, the first."""


def score(
    strategy: str, alpha: float, log_weights: Array, mean: Array, variance: Array, classes: bool
) -> Scores:
    """Scores from each kernel's weight, and its (kernels, pool) belief in the noisy values."""
    if strategy == "random":
        return _Listed(np.zeros(mean.shape[1]))
    log_weights, scale = log_weights - log_weights.max(), 1.0
    if strategy in ("maxce", "minh") or (strategy == "mix" and alpha == 1):
        log_weights, scale = _lift_rivals(log_weights)
    if not classes:
        return _Integrated(strategy, alpha, log_weights, mean, variance, scale)
    by_name: dict[str, criteria.Criterion] = {
        "maxce": criteria.max_ce,
        "minh": criteria.min_h,
        "qbc": criteria.qbc,
        "uncertainty": criteria.uncertainty,
        "mix": partial(criteria.mix, alpha=alpha),
    }
    return _Listed(by_name[strategy](log_weights, class_log_likelihood(mean, variance)), scale)


def _lift_rivals(log_weights: Array) -> tuple[Array, float]:
    """Weights to score with, and the factor that takes those scores back.

    Once the posterior has settled, MaxCE and MinH shrink in step with the weights of the leader's
    rivals, and would vanish in rounding error. So they are computed for rivals 1e9 times less
    likely than the leader, and scaled down.
    """
    lift = max(0.0, _LOG_SETTLED - np.sort(log_weights)[-2:][0])
    return np.where(log_weights < 0, log_weights + lift, 0.0), float(np.exp(-lift))


class _Listed:
    def __init__(self, scores: Array, scale: float = 1.0) -> None:
        self._scores, self._scale = scores, scale

    def everywhere(self) -> Array:
        return self._scale * self._scores

    def best(self, candidates: Array) -> int:
        return int(candidates[self._scores[candidates].argmax()])


class _Integrated:
    """closed form + slope x I, as `mixtures` derives; I is integrated only where it matters."""

    def __init__(
        self,
        strategy: str,
        alpha: float,
        log_weights: Array,
        mean: Array,
        variance: Array,
        scale: float,
    ) -> None:
        weights = np.ones_like(log_weights) if strategy == "qbc" else np.exp(log_weights) + 1e-300
        self._mixtures = mixtures = Mixtures(weights / weights.sum(), mean, variance)
        self._scale = scale
        if strategy in ("minh", "qbc"):
            self._closed_form, self._slope = np.zeros(mean.shape[1]), 1.0
        else:
            alpha = {"maxce": 1.0, "uncertainty": 0.0, "mix": alpha}[strategy]
            divergence, entropy = mixtures.pairwise_divergence(), mixtures.mean_entropy()
            self._closed_form = criteria.blend(divergence, entropy, alpha)
            self._slope = 1 - 2 * alpha

    def everywhere(self) -> Array:
        return self._scale * self._exact(np.arange(len(self._closed_form)))

    def best(self, candidates: Array) -> int:
        at_zero = self._closed_form[candidates]
        at_ceiling = at_zero + self._slope * self._mixtures.information_ceiling()[candidates]
        position = find_best(
            np.minimum(at_zero, at_ceiling),
            np.maximum(at_zero, at_ceiling),
            lambda positions: self._exact(candidates[positions]),
            lean_low=self._slope < 0,
        )
        return int(candidates[position])

    def _exact(self, candidates: Array) -> Array:
        return self._closed_form[candidates] + self._slope * self._mixtures.information(candidates)
