"""The tasks of the experiments. Each draws a problem from a seed."""

from dataclasses import dataclass
from itertools import combinations
from typing import Protocol

import numpy as np
from scipy.spatial.distance import pdist

from dependency_explorer.arrays import Array
from dependency_explorer.evidence.model import moments
from dependency_explorer.gp import GammaExponential, Kernel


@dataclass(frozen=True)
class Problem:
    """What every strategy meets in one run. The first `len(targets)` points are held out.

    Attributes:
        labels: For each point, what a query returns.
        targets: What predictions on the held-out points are compared with.
        error_unit: The factor that takes the mean squared error back to the user's units.
    """

    kernels: list[Kernel]
    points: Array
    labels: Array
    targets: Array
    noise_variance: float
    alpha: float
    task: str = "regression"
    prior: Array | None = None
    true_kernel: int | None = None
    error_unit: float = 1.0

    def error(self, predictions: Array) -> float:
        """The mean squared error, or the share misclassified, on the held-out points."""
        held_out = predictions[: len(self.targets)]
        if self.task == "classification":  # a chance of exactly 1/2 counts as half a mistake
            return float(np.mean(np.abs(np.heaviside(held_out - 0.5, 0.5) - self.targets)))
        return float(np.mean((held_out - self.targets) ** 2) * self.error_unit)


class Task(Protocol):
    @property
    def task(self) -> str:
        """As `KernelSelector` takes it."""

    def draw(self, seed: int) -> Problem: ...


SUBSETS = [subset for size in (1, 2, 3) for subset in combinations(range(3), size)]


@dataclass(frozen=True)
class SyntheticTask:
    """A function on the unit cube, from a squared exponential kernel on some of its dimensions.

    Attributes:
        wrong_prior: If set, the prior probability of one wrong kernel; the others share the rest.
    """

    task: str
    wrong_prior: float | None = None
    candidates: int = 1000
    held_out: int = 250
    length_scale: float = 0.3
    noise_deviation: float = 0.5
    alpha: float = 0.5

    def draw(self, seed: int) -> Problem:
        rng = np.random.default_rng(seed)
        width = np.sqrt(2) * self.length_scale  # exp(-r² / 2l²)
        kernels: list[Kernel] = [GammaExponential(width, 2, subset) for subset in SUBSETS]
        true, wrong = rng.choice(len(kernels), size=2, replace=False).tolist()
        count = self.held_out + self.candidates
        points = rng.random((count, 3))
        covariance = kernels[true](points, points) + 1e-8 * np.eye(count)
        values = np.linalg.cholesky(covariance) @ rng.standard_normal(count)
        labels = values + self.noise_deviation * rng.standard_normal(count)
        if self.task == "classification":
            values, labels = np.heaviside(values, 0), np.heaviside(labels, 0)
        prior = None
        if self.wrong_prior is not None:
            prior = np.full(len(kernels), (1 - self.wrong_prior) / (len(kernels) - 1))
            prior[wrong] = self.wrong_prior
        targets, noise = values[: self.held_out], self.noise_deviation**2
        return Problem(kernels, points, labels, targets, noise, self.alpha, self.task, prior, true)


@dataclass(frozen=True)
class TableTask:
    """Regression on real rows, a quarter of which, up to `max_held_out`, each run holds out.

    Each feature is scaled to 0..1 and the target standardised. The kernels' length scale is the
    median distance between rows.
    """

    features: Array
    target: Array
    gammas: tuple[float, ...] = (0.4, 1.0, 2.0)
    noise_variance: float = 0.01
    alpha: float = 0.3
    max_held_out: int = 2000
    task: str = "regression"

    def draw(self, seed: int) -> Problem:
        order = np.random.default_rng(seed).permutation(len(self.target))
        points = self.features[order]
        points -= points.min(axis=0)
        points /= np.maximum(points.max(axis=0), np.finfo(float).tiny)
        distances = pdist(points[:500])
        length_scale = float(np.median(distances[distances > 0])) if distances.any() else 1.0
        kernels: list[Kernel] = [GammaExponential(length_scale, gamma) for gamma in self.gammas]
        mean, deviation = moments(self.target)
        labels = (self.target[order] - mean) / deviation
        targets = labels[: min(len(labels) // 4, self.max_held_out)]
        return Problem(
            kernels,
            points,
            labels,
            targets,
            self.noise_variance,
            self.alpha,
            error_unit=float(deviation**2),
        )
