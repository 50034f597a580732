"""Fit maximum-entropy models by minimising their convex duals with L-BFGS-B.

A dual's projected gradient is the violation of the primal's KKT conditions, so every fit reports
how far from the optimum it stopped.
"""

from collections.abc import Callable
from numbers import Real
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize

from dependency_explorer.arrays import Array
from dependency_explorer.errors import InputError
from dependency_explorer.evidence.model import (
    BeliefModel,
    class_sets,
    design_blocks,
    moments,
    set_scores,
    softmax,
)

TOLERANCE = 1e-7
ACCEPTED_RESIDUAL = 1e-5
_MAX_STEPS = 10_000
_REMEMBERED_STEPS = 20


class Convergence(NamedTuple):
    """How a fit ended: the optimal value, the largest KKT residual and the steps taken."""

    objective: float
    residual: float
    steps: int


def fit_belief_model(
    inputs: Array,
    labels: Array,
    epsilon: float,
    C: float,
    focal_sets: str = "frame",
    standardise: bool = True,
) -> tuple[BeliefModel, Convergence]:
    """Maximise mean H_n with softly bracketed feature means and mean H_d <= epsilon log K.

    Args:
        inputs: (N, F), finite.
        labels: (N,), using every number in 0..K-1, with K >= 2.
        epsilon: From 0 to 1, the share of the greatest possible ignorance that is allowed.
        C: The stiffness of the brackets; infinite for hard ones.
    """
    if not (isinstance(epsilon, float | Real) and 0 <= epsilon <= 1):
        raise InputError(f"epsilon must be a number from 0 to 1, not {epsilon!r}")
    features = inputs.shape[1]
    mean, scale = moments(inputs) if standardise else (np.zeros(features), np.ones(features))
    sets = class_sets(labels.max() + 1, focal_sets)
    dual = _BeliefDual((inputs - mean) / scale, labels, sets, epsilon, _softness(C, len(labels)))
    if not epsilon:
        solution, convergence = _minimise(dual.closed, np.zeros(dual.empirical.size), -np.inf)
        weights = solution.reshape(dual.empirical.shape)
        return BeliefModel(mean, scale, weights, np.inf, sets), convergence
    solution, convergence = _minimise(dual, dual.start(), lowest=0.0)
    beta, alpha, gamma = dual.unpack(solution)
    # At the optimum a bracket binds at one end at most, so beta - alpha holds both multipliers.
    return BeliefModel(mean, scale, beta - alpha, gamma, sets), convergence


def fit_log_linear(features: Array, labels: Array, C: float) -> tuple[Array, Convergence]:
    """The multipliers (M,) of p(k|x) ~ exp(lambda . phi(x, k)), given phi as (M, K, N)."""
    samples = len(labels)
    softness = _softness(C, samples)
    # Only differences between classes matter. Centring and scaling them conditions the search.
    centred = features - features.mean(axis=1, keepdims=True)
    scale = np.sqrt(np.mean(centred**2, axis=(1, 2)) + softness)
    scale[scale == 0] = 1.0
    empirical = centred[:, labels, np.arange(samples)].mean(axis=1)

    def dual(scaled: Array) -> tuple[float, Array]:
        multipliers = scaled / scale
        probabilities, log_z = softmax(np.tensordot(multipliers, centred, 1))
        expected = np.tensordot(centred, probabilities, 2) / samples
        value = log_z.mean() - multipliers @ (empirical - softness * multipliers / 2)
        return value, (expected - empirical + softness * multipliers) / scale

    solution, convergence = _minimise(dual, np.zeros(len(features)), lowest=-np.inf)
    return solution / scale, convergence


class _BeliefDual:
    """mean log Z - (beta - alpha) . empirical + gamma epsilon log K + ridge, and its gradient.

    beta and alpha, both (K, F + 1), belong to the upper and lower ends of the brackets.
    """

    def __init__(self, z: Array, labels: Array, sets: Array, epsilon: float, softness: float):
        self.classes = sets.shape[1]
        self.samples = len(z)
        self.allowed_ignorance = epsilon * np.log(self.classes)
        self.sets = (sets if epsilon else sets[:0]).astype(float)
        self.log_sizes = np.log(self.sets.sum(axis=1))
        self.blocks = list(design_blocks(z, self.classes + len(self.sets)))
        self.softness = np.append(np.full(z.shape[1], softness), 0.0)  # intercepts are exempt
        sums = [np.bincount(labels, column) for column in z.T]
        self.empirical = np.column_stack([*sums, np.bincount(labels)]) / self.samples

    def start(self) -> Array:
        return np.zeros(2 * self.empirical.size + 1)

    def unpack(self, point: Array) -> tuple[Array, Array, float]:
        beta, alpha = point[:-1].reshape(2, *self.empirical.shape)
        return beta, alpha, float(point[-1])

    def closed(self, weights: Array) -> tuple[float, Array]:
        """The dual in beta - alpha alone, which converges far sooner. It needs epsilon = 0."""
        value, gradient = self(np.append(weights, np.zeros(len(weights) + 1)))
        return value, gradient[: len(weights)]

    def __call__(self, point: Array) -> tuple[float, Array]:
        beta, alpha, gamma = self.unpack(point)
        weights, magnitudes = beta - alpha, beta + alpha
        prices = gamma * self.log_sizes
        log_z = ignorance = 0.0
        brackets = np.zeros((2, *weights.shape))  # centres, then half widths
        for block in self.blocks:
            masses, logs = softmax(set_scores(weights, magnitudes, prices, self.sets, block))
            half_doubt = self.sets.T @ masses[self.classes :] / 2  # (Pl - Bel) / 2 of each class
            log_z += logs.sum()
            ignorance += (self.log_sizes @ masses[self.classes :]).sum()
            brackets[0] += (masses[: self.classes] + half_doubt) @ block[0].T
            brackets[1] += half_doubt @ block[1].T
        centre, half_width = brackets / self.samples
        excess = centre - self.empirical
        ridge = self.softness * point[:-1].reshape(brackets.shape)

        value = log_z / self.samples - np.vdot(weights, self.empirical)
        value += gamma * self.allowed_ignorance + ridge.ravel() @ point[:-1] / 2
        d_beta, d_alpha = half_width + excess + ridge[0], half_width - excess + ridge[1]
        d_gamma = self.allowed_ignorance - ignorance / self.samples
        return value, np.concatenate([d_beta, d_alpha, d_gamma], axis=None)


def _minimise(
    dual: Callable[[Array], tuple[float, Array]], start: Array, lowest: float
) -> tuple[Array, Convergence]:
    options = {
        "gtol": TOLERANCE,
        "ftol": 0.0,
        "maxiter": _MAX_STEPS,
        "maxfun": 2 * _MAX_STEPS,
        "maxcor": _REMEMBERED_STEPS,
    }
    result = minimize(
        dual, start, jac=True, method="L-BFGS-B", bounds=Bounds(lowest, np.inf), options=options
    )
    projected = np.minimum(result.jac, result.x - lowest)
    return result.x, Convergence(float(result.fun), float(np.abs(projected).max()), result.nit)


def _softness(C: float, samples: int) -> float:
    if not (isinstance(C, float | Real) and C > 0):
        raise InputError(f"C must be a positive number, not {C!r}")
    return 1 / (C * samples)
