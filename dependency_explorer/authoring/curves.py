"""Lines and circles through points with outliers, by least median of squares and refitting."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from dependency_explorer.arrays import Array
from dependency_explorer.geometry import Axis

_TRIALS = 120
_CUTOFF = 4.0  # Times the median distance. Under Gaussian noise, 2 in 100,000 lie further off.


class Curve(NamedTuple):
    """The path of a point on a joint: a line along `axis`, or a circle about it."""

    axis: Axis
    radius: float = 0.0

    def distances(self, points: Array) -> Array:
        offsets = points - self.axis.point
        along = offsets @ self.axis.direction
        across = np.linalg.norm(offsets - np.outer(along, self.axis.direction), axis=1)
        return np.hypot(along, across - self.radius) if self.axis.revolute else across


class Fitted(NamedTuple):
    """`noise` is the median distance of the points; those beyond `tolerance` were left out."""

    curve: Curve
    noise: float
    tolerance: float


def fit_line(points: Array) -> Fitted:
    return _robustly(points, _line, _line, 2)


def fit_circle(points: Array) -> Fitted:
    return _robustly(points, _algebraic_circle, _circle, 3)


def _robustly(
    points: Array, guess: Callable[[Array], Curve], refine: Callable[[Array], Curve], needed: int
) -> Fitted:
    random = np.random.default_rng(0)
    trials = (guess(random.choice(points, needed, replace=False)) for _ in range(_TRIALS))
    curve = min(trials, key=lambda trial: np.percentile(trial.distances(points), 65))
    # Real tracks stray smoothly from any curve, so stay lenient however small the noise is.
    floor = 0.015 * float(np.linalg.norm(np.ptp(np.percentile(points, [10, 90], axis=0), axis=0)))
    for _ in range(3):
        distances = curve.distances(points)
        tolerance = max(_CUTOFF * float(np.median(distances)), floor)
        curve = refine(points[distances <= tolerance])
    return Fitted(curve, float(np.median(curve.distances(points))), tolerance)


def _principal_axes(points: Array) -> Array:
    offsets = points - points.mean(axis=0)
    return np.linalg.eigh(offsets.T @ offsets)[1].T[::-1]


def _line(points: Array) -> Curve:
    return Curve(Axis(points.mean(axis=0), _principal_axes(points)[0], revolute=False))


def _algebraic_circle(points: Array) -> Curve:
    """In the points' plane, |p|^2 = 2 c.p + k is linear in the centre c."""
    axes, mean = _principal_axes(points), points.mean(axis=0)
    flat = (points - mean) @ axes[:2].T
    design = np.column_stack([2 * flat, np.ones(len(flat))])
    center = np.linalg.lstsq(design, (flat**2).sum(axis=1), rcond=None)[0][:2]
    radius = float(np.linalg.norm(flat - center, axis=1).mean())
    return Curve(Axis(mean + center @ axes[:2], axes[2], revolute=True), radius)


def _circle(points: Array) -> Curve:
    """The circle nearest to the points. The algebraic one is too small on short, noisy arcs."""
    start, plane = _algebraic_circle(points).axis, _principal_axes(points)[:2]
    flat = (points - start.point) @ plane.T

    def misfit(center: Array) -> Array:
        radii = np.linalg.norm(flat - center, axis=1)
        return radii - radii.mean()

    center = least_squares(misfit, np.zeros(2), x_scale=0.1, gtol=1e-12, max_nfev=40).x
    radius = float(np.linalg.norm(flat - center, axis=1).mean())
    return Curve(Axis(start.point + center @ plane, start.direction, revolute=True), radius)
