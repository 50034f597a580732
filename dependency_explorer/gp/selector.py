"""Ask for the labels that tell kernels apart."""

import warnings
from collections.abc import Iterable
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, ndtr, softmax

from dependency_explorer.arrays import Array
from dependency_explorer.checks import finite_array
from dependency_explorer.errors import InputError, unknown_name
from dependency_explorer.gp import strategies
from dependency_explorer.gp.kernels import Kernel
from dependency_explorer.gp.labels import class_evidence, value_evidence
from dependency_explorer.gp.processes import Processes

TASKS = ("regression", "classification")
MAX_LABEL = 1e50  # beyond it, squares of squares overflow
_PREDICT_BLOCK = 256  # points; their covariances with the labels stay in the cache
_MISFIT_CHANCE = 1e-6  # that the true kernel fails the test of fit at any one label


class MisfitWarning(UserWarning):
    """No kernel explains the labels, so the posterior only names the least bad."""


class KernelSelector:
    """A belief over which kernel's zero-mean Gaussian process gives the labels of a pool.

    Args:
        kernels: Callables `k(A, B)` that return a (len(A), len(B)) matrix.
        pool: The points that may be labelled, shape (points, dimensions) or (points,).
        noise_variance: Of the Gaussian noise on the function's value.
        strategy: One of `STRATEGIES`.
        prior: A weight for each kernel; equal by default.
        seed: Breaks ties, and drives the `random` strategy.
        task: In "regression" the label is the noisy value; in "classification", its sign.
        alpha: MaxCE's share in the `mix` strategy.

    Attributes:
        misfit: Whether regression labels have come that no kernel explains; `tell` then warns.
    """

    def __init__(
        self,
        kernels: Iterable[Kernel],
        pool: ArrayLike,
        noise_variance: float = 0.1,
        strategy: str = "maxce",
        prior: ArrayLike | None = None,
        seed: int | None = None,
        *,
        task: str = "regression",
        alpha: float = 0.5,
    ) -> None:
        kernels = list(kernels) if isinstance(kernels, Iterable) else []
        if not kernels or not all(callable(k) and not isinstance(k, type) for k in kernels):
            raise InputError(
                "kernels must be a list of callables k(A, B), such as [GammaExponential(0.5)]"
            )
        if strategy not in strategies.STRATEGIES:
            raise unknown_name("strategy", strategy, strategies.STRATEGIES)
        if task not in TASKS:
            raise unknown_name("task", task, TASKS)
        if not (isinstance(alpha, float | Real) and 0 <= alpha <= 1):
            raise InputError(f"alpha must be a number from 0 to 1, not {alpha!r}")
        if not (isinstance(noise_variance, float | Real) and 0 <= noise_variance < np.inf):
            raise InputError(f"noise_variance must be a number from 0 up, not {noise_variance!r}")
        self._strategy, self._alpha, self._classes = strategy, alpha, task == "classification"
        self._pool = _points("pool", pool)
        self._columns = list(getattr(pool, "columns", ()))
        weights = _prior(prior, len(kernels))
        self._possible = weights > 0
        self._log_weights = np.log(np.where(self._possible, weights, 1))
        self._processes = Processes(kernels, self._pool, noise_variance)
        self._labelled: set[int] = set()
        self._chi_square, self.misfit = np.zeros(len(kernels)), False
        self._candidates = np.random.default_rng(seed).permutation(len(self._pool))

    @property
    def posterior(self) -> Array:
        """The probability of each kernel."""
        return softmax(np.where(self._possible, self._log_weights, -np.inf))

    def ask(self) -> int:
        """The index of the point to label next. It stays the same until `tell` or `skip`."""
        if not len(self._candidates):
            raise InputError(
                f"the pool is exhausted: all {len(self._pool)} points are labelled or skipped"
            )
        return self._scores().best(self._candidates)

    def tell(self, index: int, y: float) -> None:
        """Take the label of a point, asked for or not. A class is 1, or else 0 or -1."""
        self._check_index(index)
        if index in self._labelled:
            raise InputError(f"point {index} is already labelled")
        label = self._label(index, y)
        belief = self._processes.mean[:, index], self._processes.variance[:, index]
        if self._classes:
            evidence = class_evidence(label > 0, *belief)
        else:
            evidence = value_evidence(label, *belief)
        self._processes.condition(index, evidence)
        self._log_weights += evidence.log_likelihood
        self._labelled.add(index)
        self._candidates = self._candidates[self._candidates != index]
        if not self._classes:
            self._test_fit(evidence.slope**2 / evidence.curvature)

    def skip(self, *indices: int) -> None:
        """Never ask for these points: they cannot be labelled, or are held out for testing."""
        for index in indices:
            self._check_index(index)
        self._candidates = self._candidates[~np.isin(self._candidates, indices)]

    def scores(self) -> Array:
        """The strategy's criterion in nats for each point of the pool, labelled ones included."""
        return self._scores().everywhere()

    def predict(self, X: ArrayLike | None = None) -> Array:
        """The mean value, or the chance of class 1, averaged over kernels, at X or on the pool."""
        if X is None:
            return self._average(self._processes.mean, self._processes.variance)
        columns = list(getattr(X, "columns", ()))
        if columns and self._columns and columns != self._columns:
            raise InputError(f"X has the columns {columns}, the pool {self._columns}")
        points = _points("X", X)
        if points.shape[1] != self._pool.shape[1]:
            raise InputError(f"X has {points.shape[1]} columns, the pool {self._pool.shape[1]}")
        blocks = np.split(points, range(_PREDICT_BLOCK, len(points), _PREDICT_BLOCK))
        if self._classes:
            return np.concatenate([self._average(*self._processes.at(block)) for block in blocks])
        return np.concatenate([self.posterior @ self._processes.mean_at(block) for block in blocks])

    def _test_fit(self, squared_residuals: Array) -> None:
        """Under the true kernel, the labels' standardised residuals are independent N(0, 1)."""
        self._chi_square += squared_residuals
        best, count = self._chi_square[self._possible].min(), len(self._labelled)
        if not self.misfit and chdtrc(count, best) < _MISFIT_CHANCE:
            self.misfit = True
            message = (
                "no kernel fits the labels, so do not trust the posterior: the closest misses them "
                f"by {np.sqrt(best / count):.3g} standard deviations. Centre and scale the labels, "
                "raise noise_variance, or add other kernels"
            )
            warnings.warn(message, MisfitWarning, stacklevel=3)

    def _average(self, mean: Array, variance: Array) -> Array:
        return self.posterior @ (ndtr(mean / np.sqrt(variance)) if self._classes else mean)

    def _scores(self) -> strategies.Scores:
        possible = slice(None) if self._possible.all() else self._possible  # a view, if it can be
        return strategies.score(
            self._strategy,
            self._alpha,
            self._log_weights[possible],
            self._processes.mean[possible],
            self._processes.variance[possible],
            self._classes,
        )

    def _check_index(self, index: int) -> None:
        if isinstance(index, bool) or not (
            isinstance(index, Integral) and 0 <= index < len(self._pool)
        ):
            raise InputError(f"index {index!r} is not a whole number in 0..{len(self._pool) - 1}")

    def _label(self, index: int, y: float) -> float:
        name = f"the label of point {index}"
        values = finite_array(name, y)
        if values.size != 1 or abs(values.item()) > MAX_LABEL:
            raise InputError(f"{name} must be one number within ±{MAX_LABEL:g}, not {y!r}")
        if self._classes and values.item() not in (1, 0, -1):
            raise InputError(f"{name} must be a class, 1 or else 0 or -1, not {y!r}")
        return values.item()


def _points(name: str, values: ArrayLike) -> Array:
    points = finite_array(name, values)
    if points.ndim not in (1, 2) or not points.size:
        raise InputError(f"{name} needs shape (points, dimensions), not empty, not {points.shape}")
    return points.reshape(len(points), -1)


def _prior(prior: ArrayLike | None, kernels: int) -> Array:
    weights = np.ones(kernels) if prior is None else finite_array("prior", prior)
    if weights.shape != (kernels,) or weights.min() < 0 or not weights.any():
        raise InputError(
            f"prior needs {kernels} weights, one a kernel, none negative, not all zero"
        )
    return weights
