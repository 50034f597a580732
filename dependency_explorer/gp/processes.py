"""One zero-mean Gaussian process per kernel, kept up to date on a fixed pool of points."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg import solve_triangular

from dependency_explorer.arrays import Array
from dependency_explorer.errors import InputError
from dependency_explorer.gp.kernels import Kernel, covariances, variances
from dependency_explorer.gp.labels import Evidence

_MIN_NOISE = 1e-12  # of a kernel's largest variance: keeps repeated inputs above rounding error
_NOT_ROUNDING = 1e-3  # likewise: a variance this far below zero is the kernel's fault


class Processes:
    """Each label is a rank-one update, in O(kernels x labels x pool) time.

    The posterior covariance is k(x, x') - sum_t v_t(x) v_t(x'), with a factor v_t for each label.
    This is exact for regression, and assumed-density filtering for classification.

    Attributes:
        mean, variance: Of the noisy value at each point of the pool, shape (kernels, pool).
    """

    def __init__(self, kernels: Sequence[Kernel], pool: Array, noise_variance: float) -> None:
        self._kernels, self._pool = kernels, pool
        prior_variance = variances(kernels, pool)
        covariances(kernels, pool[:1], pool[:2])  # a faulty kernel fails before a label is spent
        self._scale = prior_variance.max(axis=1, keepdims=True) + 1e-100
        self._noise = np.maximum(noise_variance, _MIN_NOISE * self._scale)
        self.mean = np.zeros_like(prior_variance)
        self.variance = prior_variance + self._noise
        self._factors = np.empty((len(kernels), 64, len(pool)))
        self._labels: list[tuple[int, Evidence]] = []

    def condition(self, index: int, evidence: Evidence) -> None:
        """Take in the label of one point of the pool. An error changes nothing."""
        count = len(self._labels)
        factors = self._factors[:, :count]
        prior = covariances(self._kernels, self._pool[index : index + 1], self._pool)
        covariance = (prior - np.ascontiguousarray(factors[:, None, :, index]) @ factors)[:, 0]
        factor = np.sqrt(evidence.curvature)[:, None] * covariance
        variance = self.variance - factor**2
        deficit = -variance.min(axis=1) / self._scale[:, 0]
        if deficit.max() > _NOT_ROUNDING:
            raise InputError(f"kernel {deficit.argmax()} is not positive semi-definite on the pool")

        if count == self._factors.shape[1]:
            self._factors = np.concatenate([factors, np.empty_like(factors)], axis=1)
        self._factors[:, count] = factor
        self._labels.append((index, evidence))
        self.mean += evidence.slope[:, None] * covariance
        self.variance = np.maximum(variance, self._noise, out=variance)

    def mean_at(self, points: Array) -> Array:
        """`mean` at other points, for much less than `at` costs."""
        mean = np.zeros((len(self._kernels), len(points)))
        for k, (cholesky, residuals, prior) in enumerate(self._against_labels(points)):
            mean[k] = solve_triangular(cholesky, residuals, trans="T", lower=True) @ prior
        return mean

    def at(self, points: Array) -> tuple[Array, Array]:
        """`mean` and `variance` at other points."""
        variance = variances(self._kernels, points) + self._noise
        mean = np.zeros_like(variance)
        for k, (cholesky, residuals, prior) in enumerate(self._against_labels(points)):
            factors = solve_triangular(cholesky, prior, lower=True)
            mean[k] = residuals @ factors
            variance[k] -= (factors**2).sum(axis=0)
        return mean, np.maximum(variance, self._noise)

    def _against_labels(self, points: Array) -> Iterator[tuple[Array, Array, Array]]:
        """Per kernel, the labels' Cholesky factor, whitened residuals and k(labels, points)."""
        if not self._labels:
            return
        indices = [index for index, _ in self._labels]
        slopes = np.array([evidence.slope for _, evidence in self._labels]).T
        pivots = np.array([evidence.curvature for _, evidence in self._labels]).T ** -0.5
        for k, prior in enumerate(covariances(self._kernels, self._pool[indices], points)):
            cholesky = self._factors[k, : len(indices)][:, indices].T
            np.fill_diagonal(cholesky, pivots[k])
            yield cholesky, slopes[k] * pivots[k], prior
