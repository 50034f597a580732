"""The slides' own problem: the mass function of greatest entropy that brackets feature means.

Cuzzolin, "Generalised max entropy classifiers" (2018). The frame is the set of all (input, class)
pairs, and there is one unknown per subset, so this suits small frames only.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from dependency_explorer.arrays import Array
from dependency_explorer.checks import finite_array
from dependency_explorer.errors import ExplorerError, InputError, unknown_name
from dependency_explorer.evidence import interior_point, subsets
from dependency_explorer.evidence.entropies import MEASURES, entropy
from dependency_explorer.evidence.interior_point import Objective, Optimum, Residuals
from dependency_explorer.evidence.mass import MassFunction

MAX_ELEMENTS = 10
MAX_FEATURES = 500
NOT_CONCAVE = ("yager", "smets", "discord", "klir_ramer")
# The vacuous mass has the widest brackets, and no mass function scores higher on these.
_GREATEST_WHEN_VACUOUS = ("dubois_prade", "harmanec_klir", "maeda_ichihashi")
_ROUNDING = 1e-12
_ACCEPTED_RESIDUAL = 1e-6


class NotConvexError(InputError):
    """The measure is not concave, so the KKT conditions would not prove an optimum."""


class InfeasibleError(InputError):
    """No mass function brackets the targets."""


@dataclass(frozen=True)
class JointSolution:
    """An optimum with its multipliers. For every subset B they satisfy

    dH/dm(B) = sum_j (mu_lower[j] lower_j(B) - mu_upper[j] upper_j(B)) + nu - eta[B],

    where lower_j(B) and upper_j(B) are what a unit of mass on B adds to feature j's bracket.
    """

    mass: MassFunction
    entropy: float
    mu_lower: Array
    mu_upper: Array
    nu: float
    eta: Array
    residuals: Residuals


def maximise_entropy(
    features: ArrayLike,
    targets: ArrayLike,
    measure: str = "nguyen",
    brackets: Literal["singletons", "expectations"] = "singletons",
) -> JointSolution:
    """Maximise a measure over the mass functions whose brackets hold each feature's target.

    Args:
        features: (M, n), the value of each feature at each element of the frame.
        targets: (M,), the features' empirical means.
        measure: One of `MEASURES` that is not in `NOT_CONCAVE`.
        brackets: "singletons" is the slides' sum Bel(t) phi(t) <= target <= sum Pl(t) phi(t),
            for non-negative features. "expectations" uses the lower and upper expectations.
    """
    if measure not in MEASURES:
        raise unknown_name("measure", measure, MEASURES)
    if measure in NOT_CONCAVE:
        concave = ", ".join(name for name in MEASURES if name not in NOT_CONCAVE)
        raise NotConvexError(
            f"{measure} is not concave, so maximising it is not a convex problem; "
            f"choose from: {concave}"
        )
    phi = finite_array("features", features, (None, None))
    count, n = phi.shape
    if not (1 <= n <= MAX_ELEMENTS and 1 <= count <= MAX_FEATURES):
        raise InputError(
            f"the joint problem takes 1 to {MAX_FEATURES} features on 1 to {MAX_ELEMENTS} "
            f"elements, not {count} on {n}; for more, use MaxBeliefEntropyClassifier"
        )
    lower, upper = _bracket_terms(phi, brackets)
    means = _reachable(finite_array("targets", targets, (count,)), lower[:, -1], upper[:, -1])

    objective = _objective(measure, n)
    rows, limits = np.vstack([lower, -upper]), np.append(means, -means)
    if measure in _GREATEST_WHEN_VACUOUS:
        optimum = _vacuous_optimum(objective, len(rows))
    else:
        optimum = interior_point.maximise(objective, rows, limits)
    residuals = interior_point.residuals(objective, rows, limits, optimum)
    if max(residuals) > _ACCEPTED_RESIDUAL * max(1.0, np.abs(phi).max()):
        raise ExplorerError(f"the solver stopped short of the optimum: {residuals}")
    mass = MassFunction(optimum.m)
    return JointSolution(
        mass=mass,
        entropy=entropy(mass, measure),
        mu_lower=optimum.mu[:count],
        mu_upper=optimum.mu[count:],
        nu=float(optimum.nu),
        eta=optimum.eta,
        residuals=residuals,
    )


def _bracket_terms(phi: Array, brackets: str) -> tuple[Array, Array]:
    """What a unit of mass on each subset adds to each end of each bracket, both (M, 2^n - 1)."""

    def per_subset(operation: np.ufunc) -> Array:
        return np.array([subsets.over_subsets(operation, feature) for feature in phi])

    if brackets == "expectations":
        return per_subset(np.minimum), per_subset(np.maximum)
    if brackets != "singletons":
        raise unknown_name("brackets", brackets, ["singletons", "expectations"])
    if (phi < 0).any():
        raise InputError(
            f"feature {np.argwhere(phi < 0)[0, 0]} is negative somewhere, which can turn the "
            "slides' bracket inside out; use brackets='expectations'"
        )
    totals = per_subset(np.add)
    return totals * (subsets.sizes(phi.shape[1]) == 1), totals


def _reachable(targets: Array, least: Array, greatest: Array) -> Array:
    """The targets, if they lie within the vacuous mass's brackets, which hold all others."""
    clipped = np.clip(targets, least, greatest)
    outside = np.abs(targets - clipped) > _ROUNDING * np.maximum(np.abs(least), np.abs(greatest))
    if outside.any():
        j = outside.argmax()
        raise InfeasibleError(
            f"the problem is not feasible: feature {j} has the target {targets[j]:g}, "
            f"but no bracket reaches outside [{least[j]:g}, {greatest[j]:g}]"
        )
    return clipped


def _objective(measure: str, n: int) -> Objective:
    masks, size = np.arange(1, 2**n), subsets.sizes(n)
    # Harmanec-Klir enters by its tangent at the vacuous mass, the constant log n.
    linear = {
        "dubois_prade": np.log(size),
        "pal": np.log(size),
        "specificity": 1 / size,
        "harmanec_klir": np.full(len(size), np.log(n)),
        "maeda_ichihashi": np.log(n * size),
    }.get(measure, np.zeros(len(size)))
    shared = masks[:, None] & masks
    sums = {
        "nguyen": masks[:, None] == masks,
        "pal": masks[:, None] == masks,
        "shannon_belief": shared == masks,
        "shannon_plausibility": shared != 0,
    }.get(measure, np.empty((0, len(size))))
    return Objective(linear, sums.astype(float))


def _vacuous_optimum(objective: Objective, constraints: int) -> Optimum:
    m = np.zeros_like(objective.linear)
    m[-1] = 1.0
    nu = objective.linear[-1]
    return Optimum(m, mu=np.zeros(constraints), nu=nu, eta=nu - objective.linear)
