"""Maximise an entropy over part of the simplex, with the multipliers that prove the optimum.

SciPy's general solvers return no multipliers (SLSQP before 1.16) or step outside the domain of
the logarithm, so this is a plain primal-dual interior-point method with exact Hessians.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array

_TOLERANCE = 1e-11
_MAX_STEPS = 200
_CENTRING = 0.2
_TO_BOUNDARY = 0.99
_LEEWAY = 1e-10  # leaves an interior where constraints meet, as they do for a target of zero
_DAMPING = 1e-13  # keeps the system regular when constraints repeat one another


@dataclass(frozen=True)
class Objective:
    """f(m) = linear . m - sum v log v, where v = sums @ m; `sums` may have no rows."""

    linear: Array
    sums: Array

    def gradient(self, m: Array) -> Array:
        return self.linear - self.sums.T @ (1 + np.log(self.sums @ m))

    def curvature(self, m: Array) -> Array:
        """Minus the Hessian."""
        root = self.sums / np.sqrt(self.sums @ m)[:, None]
        return root.T @ root


class Optimum(NamedTuple):
    """A point m, and the multipliers of rows @ m <= limits, sum m = 1 and m >= 0."""

    m: Array
    mu: Array
    nu: float
    eta: Array


class Residuals(NamedTuple):
    """The largest violation of each Karush-Kuhn-Tucker condition."""

    stationarity: float
    primal_feasibility: float
    dual_feasibility: float
    complementary_slackness: float


def residuals(objective: Objective, rows: Array, limits: Array, point: Optimum) -> Residuals:
    m, mu, nu, eta = point
    room, multipliers = np.append(limits - rows @ m, m), np.append(mu, eta)
    return Residuals(
        stationarity=float(np.abs(objective.gradient(m) - rows.T @ mu - nu + eta).max()),
        primal_feasibility=float(max(abs(m.sum() - 1), -room.min())),
        dual_feasibility=float(max(0.0, -multipliers.min())),
        complementary_slackness=float(np.abs(multipliers * room).max()),
    )


def maximise(objective: Objective, rows: Array, limits: Array) -> Optimum:
    """The best point found for: maximise f(m) subject to rows @ m <= limits on the simplex."""
    shifted = rows - limits[:, None]  # the same constraints, since sum m = 1
    scale = np.abs(shifted).max(axis=1)
    scale[scale == 0] = 1.0
    m, mu, nu, eta = _follow_path(objective, shifted / scale[:, None], np.full(len(rows), _LEEWAY))
    return Optimum(m, mu / scale, nu - limits @ (mu / scale), eta)


def _follow_path(objective: Objective, rows: Array, limits: Array) -> Optimum:
    """Newton steps on the KKT conditions, while complementarity is tightened towards zero."""
    count, size = rows.shape
    border = np.vstack([rows, np.ones(size)])

    # Each masses-then-slacks entry of `primal` pairs with the eta-then-mu entry of `dual`.
    primal, dual = np.append(np.full(size, 1 / size), np.ones(count)), np.ones(size + count)
    nu = 0.0
    best, least_error = Optimum(primal[:size], dual[size:], nu, dual[:size]), np.inf
    for _ in range(_MAX_STEPS):
        (m, slack), (eta, mu) = np.split(primal, [size]), np.split(dual, [size])
        point = Optimum(m, mu, nu, eta)
        if (error := max(residuals(objective, rows, limits, point))) < least_error:
            best, least_error = point, error
        if error < _TOLERANCE:
            break

        gap = max(_CENTRING * (primal @ dual) / len(primal), _TOLERANCE / 100)
        system = np.block(
            [
                [objective.curvature(m) + np.diag(eta / m), border.T],
                [border, -np.diag(np.append(slack / mu, 0.0) + _DAMPING)],
            ]
        )
        pull = objective.gradient(m) - rows.T @ mu - nu + gap / m
        shortfall = np.append(limits - rows @ m - gap / mu, 1 - m.sum())
        step = np.linalg.solve(system, np.append(pull, shortfall))
        d_m, d_mu, d_nu = step[:size], step[size:-1], step[-1]
        d_primal = np.append(d_m, (gap - slack * d_mu) / mu - slack)
        d_dual = np.append((gap - eta * d_m) / m - eta, d_mu)

        fastest_shrink = max((-d_primal / primal).max(), (-d_dual / dual).max())
        length = _TO_BOUNDARY / max(fastest_shrink, _TO_BOUNDARY)
        primal, dual, nu = primal + length * d_primal, dual + length * d_dual, nu + length * d_nu
    return best
