"""Criteria for choosing the next experiment: arrays in, one score per candidate out.

A criterion takes a belief over hypotheses h, and what each predicts of the outcome y:

    log_prior       (hypotheses,)                       log w_h, up to a constant; -inf rules h out
    log_likelihood  (candidates, hypotheses, outcomes)  log p(y | h), summing to 1 over y

and returns nats, shape (candidates,); more is better. Below, p(y) = sum_h w_h p(y | h).
Equation numbers are those of Kulick, Lieck and Toussaint, "Cross-Entropy as a Criterion for Robust
Interactive Learning of Latent Properties".
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from dependency_explorer.arrays import Array
from dependency_explorer.errors import InputError

Criterion: TypeAlias = Callable[[ArrayLike, ArrayLike], Array]

_TINY = np.finfo(float).tiny


def max_ce(log_prior: ArrayLike, log_likelihood: ArrayLike) -> Array:
    """Expected KL(belief now || belief after y), equation 4: sum_h w_h KL(p(y) || p(y | h)).

    It is infinite where an outcome can happen that would rule a hypothesis out for good.
    """
    weights, log_p = _checked(log_prior, log_likelihood)
    predictive = weights @ np.exp(log_p)
    log_ratio = _log(predictive) - weights @ log_p
    return _expectation(predictive, log_ratio)


def min_h(log_prior: ArrayLike, log_likelihood: ArrayLike) -> Array:
    """Expected KL(belief after y || belief now), equation 1: sum_h w_h KL(p(y | h) || p(y))."""
    return _mutual_information(*_checked(log_prior, log_likelihood))


def qbc(log_prior: ArrayLike, log_likelihood: ArrayLike) -> Array:
    """Query by committee: `min_h` with an equal vote for each hypothesis not ruled out."""
    weights, log_p = _checked(log_prior, log_likelihood)
    return _mutual_information(np.full(len(weights), 1 / len(weights)), log_p)


def uncertainty(log_prior: ArrayLike, log_likelihood: ArrayLike) -> Array:
    """The entropy of p(y)."""
    weights, log_p = _checked(log_prior, log_likelihood)
    predictive = weights @ np.exp(log_p)
    return _expectation(predictive, -_log(predictive))


def mix(log_prior: ArrayLike, log_likelihood: ArrayLike, alpha: float = 0.5) -> Array:
    """Equation 3: alpha `max_ce` + (1 - alpha) `uncertainty`."""
    return blend(max_ce(log_prior, log_likelihood), uncertainty(log_prior, log_likelihood), alpha)


def blend(max_ce_scores: Array, uncertainty_scores: Array, alpha: float) -> Array:
    """Equation 3 on scores already at hand."""
    if not 0 <= alpha <= 1:
        raise InputError(f"alpha must lie between 0 and 1, not {alpha}")
    if alpha == 0:  # 0 times an infinite score would be NaN
        return uncertainty_scores
    return alpha * max_ce_scores + (1 - alpha) * uncertainty_scores


def _mutual_information(weights: Array, log_p: Array) -> Array:
    likelihood = np.exp(log_p)
    log_ratio = log_p - _log(weights @ likelihood)[:, None, :]
    return _expectation(likelihood, log_ratio) @ weights


def _log(probability: Array) -> Array:
    return np.log(np.maximum(probability, _TINY))


def _expectation(probability: Array, value: Array) -> Array:
    """A mean over outcomes that only rounding could make negative. Impossible ones add nothing."""
    terms = probability * np.where(probability > 0, value, 0.0)
    return np.maximum(terms @ np.ones(terms.shape[-1]), 0.0)  # sum() is slow on a short axis


def _checked(log_prior: ArrayLike, log_likelihood: ArrayLike) -> tuple[Array, Array]:
    """The weights and log-likelihoods of the hypotheses that are still possible."""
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
    return weights / weights.sum(), log_p
