"""Criteria for choosing the next experiment: arrays in, one score per candidate out.

A criterion takes a belief over hypotheses h, and what each predicts of the outcome y:

    log_prior       (hypotheses,)                       log w_h, up to a constant; -inf rules h out
    log_likelihood  (candidates, hypotheses, outcomes)  log p(y | h), summing to 1 over y

and returns nats, shape (candidates,); more is better. Below, p(y) = sum_h w_h p(y | h).
Equation numbers are those of Kulick, Lieck and Toussaint, "Cross-Entropy as a Criterion for Robust
Interactive Learning of Latent Properties".
"""

import sys
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from dependency_explorer.arrays import Array
from dependency_explorer.errors import InputError

Criterion: TypeAlias = Callable[[ArrayLike, ArrayLike], Array]

_TINY = sys.float_info.min


class Predictions(NamedTuple):
    """A criterion's arguments, known to be sound. Leading axes, if any, list separate beliefs."""

    weights: Array  # (..., hypotheses), positive and summing to 1
    p: Array  # (..., candidates, hypotheses, outcomes)
    log_p: Array

    def max_ce(self) -> Array:
        predictive = self._mean(self.p)
        return _expectation(predictive, _log(predictive) - self._mean(self.log_p))

    def min_h(self) -> Array:
        divergence = _expectation(self.p, self.log_p - _log(self._mean(self.p))[..., None, :])
        return self._mean(divergence[..., None])[..., 0]

    def uncertainty(self) -> Array:
        predictive = self._mean(self.p)
        return _expectation(predictive, -_log(predictive))

    def mix(self, alpha: float = 0.5) -> Array:
        return blend(self.max_ce(), self.uncertainty(), alpha)

    def _mean(self, values: Array) -> Array:
        return np.einsum("...h,...chy->...cy", self.weights, values)


def max_ce(log_prior: ArrayLike, log_likelihood: ArrayLike) -> Array:
    """Expected KL(belief now || belief after y), equation 4: sum_h w_h KL(p(y) || p(y | h)).

    It is infinite where an outcome can happen that would rule a hypothesis out for good.
    """
    return _checked(log_prior, log_likelihood).max_ce()


def min_h(log_prior: ArrayLike, log_likelihood: ArrayLike) -> Array:
    """Expected KL(belief after y || belief now), equation 1: sum_h w_h KL(p(y | h) || p(y))."""
    return _checked(log_prior, log_likelihood).min_h()


def qbc(log_prior: ArrayLike, log_likelihood: ArrayLike) -> Array:
    """Query by committee: `min_h` with an equal vote for each hypothesis not ruled out."""
    weights, p, log_p = _checked(log_prior, log_likelihood)
    return Predictions(np.full(len(weights), 1 / len(weights)), p, log_p).min_h()


def uncertainty(log_prior: ArrayLike, log_likelihood: ArrayLike) -> Array:
    """The entropy of p(y)."""
    return _checked(log_prior, log_likelihood).uncertainty()


def mix(log_prior: ArrayLike, log_likelihood: ArrayLike, alpha: float = 0.5) -> Array:
    """Equation 3: alpha `max_ce` + (1 - alpha) `uncertainty`."""
    return _checked(log_prior, log_likelihood).mix(alpha)


def blend(max_ce_scores: Array, uncertainty_scores: Array, alpha: float) -> Array:
    """Equation 3 on scores already at hand."""
    if not 0 <= alpha <= 1:
        raise InputError(f"alpha must lie between 0 and 1, not {alpha}")
    if alpha == 0:  # 0 times an infinite score would be NaN
        return uncertainty_scores
    return alpha * max_ce_scores + (1 - alpha) * uncertainty_scores


def _log(probability: Array) -> Array:
    return np.log(np.maximum(probability, _TINY))


def _expectation(probability: Array, value: Array) -> Array:
    """A mean over outcomes that only rounding could make negative. Impossible ones add nothing."""
    terms = np.where(probability > 0, value, 0.0)
    return np.maximum(np.einsum("...y,...y->...", probability, terms), 0.0)


def _checked(log_prior: ArrayLike, log_likelihood: ArrayLike) -> Predictions:
    """The predictions of the hypotheses that are still possible."""
    log_w = np.asarray(log_prior, dtype=float)
    log_p = np.asarray(log_likelihood, dtype=float)
    if log_w.ndim != 1 or log_p.ndim != 3 or log_p.shape[1] != len(log_w):
        raise InputError(
            "log_prior and log_likelihood need shapes (hypotheses,) and "
            f"(candidates, hypotheses, outcomes), not {log_w.shape} and {log_p.shape}"
        )
    top = log_w.max(initial=-np.inf)
    if not np.isfinite(top):
        raise InputError("log_prior must be free of NaN and +inf, and leave a hypothesis possible")
    possible = log_w > -np.inf
    if not possible.all():
        log_w, log_p = log_w[possible], log_p[:, possible]
    if not log_p.max(initial=-np.inf) < 1e-6:
        raise InputError("log_likelihood must hold logarithms of probabilities: none NaN or over 0")
    weights = np.maximum(np.exp(log_w - top), _TINY)
    return Predictions(weights / weights.sum(), np.exp(log_p), log_p)
