"""The criteria for a real-valued label, which each kernel predicts as a Gaussian p_k.

Each is a closed form plus a multiple of the mutual information I between kernel and label:

    MaxCE       = sum_jk w_j w_k KL(p_j || p_k) - I
    MinH        = I
    uncertainty = sum_k w_k H(p_k) + I

Only I needs quadrature.
"""

import numpy as np
from numpy.polynomial.legendre import leggauss

from dependency_explorer import criteria
from dependency_explorer.arrays import Array

# Gauss-Legendre panels, cut at these deviations from every mean, resolve a narrow Gaussian that
# sits on a wide one. Gauss-Hermite nodes step over it.
_CUTS = np.array([-7.0, -4.0, -2.0, 0.0, 2.0, 4.0, 7.0])
_NODES, _NODE_WEIGHTS = leggauss(5)
_NEGLIGIBLE = 1e-8  # a weight, against the runner-up's
_BLOCK = 1 << 15  # values of the integrand held at once; more spend their time on page faults


class Mixtures:
    """A mixture of Gaussians for each candidate.

    Args:
        weights: Shape (kernels,), positive and summing to 1.
        mean, variance: Shape (kernels, candidates).
    """

    def __init__(self, weights: Array, mean: Array, variance: Array) -> None:
        # In the units of the likeliest kernel, whose own terms are then exactly zero: what the
        # others add keeps its digits, however small their weights.
        leader = weights.argmax()
        self._weights = weights
        self._unit = variance[leader]
        self._mean = (mean - mean[leader]) / np.sqrt(self._unit)
        self._variance = variance / self._unit
        self._mean_log_variance = weights @ np.log(self._variance)
        self._spread = (self._mean - weights @ self._mean) ** 2
        self._extra_variance = weights @ (self._variance - 1 + self._spread)

    def pairwise_divergence(self) -> Array:
        """sum_jk w_j w_k KL(p_j || p_k), in O(kernels) a candidate."""
        excess = 1 - self._variance + self._extra_variance + self._spread
        return self._weights @ (excess / self._variance) / 2

    def mean_entropy(self) -> Array:
        """sum_k w_k H(p_k)."""
        return (np.log(2 * np.pi * np.e * self._unit) + self._mean_log_variance) / 2

    def information_ceiling(self) -> Array:
        """I is at most the kernel's entropy, and at most what a Gaussian label would give."""
        gaussian = (np.log1p(self._extra_variance) - self._mean_log_variance) / 2
        return np.clip(gaussian, 0, -self._weights @ np.log(self._weights))

    def information(self, candidates: Array) -> Array:
        """I for the given candidates."""
        kept = self._weights >= _NEGLIGIBLE * np.sort(self._weights)[-2:][0]
        mean = self._mean[:, candidates][kept].T
        deviation = np.sqrt(self._variance[:, candidates][kept]).T
        step = max(1, _BLOCK // (kept.sum() ** 2 * len(_CUTS) * len(_NODES)))
        blocks = [slice(start, start + step) for start in range(0, len(candidates), step)]
        log_weights = np.log(self._weights[kept])
        return np.concatenate(
            [criteria.min_h(log_weights, _log_masses(mean[b], deviation[b])) for b in blocks]
        )


def _log_masses(mean: Array, deviation: Array) -> Array:
    """Quadrature nodes as outcomes: from (candidates, kernels) to (candidates, kernels, nodes)."""
    mean, deviation = mean[..., None], deviation[..., None]
    cuts = np.sort((mean + deviation * _CUTS).reshape(len(mean), -1))[:, None, :]
    half_width = np.diff(cuts) / 2
    nodes = (cuts[..., :-1] + half_width * (1 + _NODES[:, None])).reshape(len(mean), 1, -1)
    widths = (half_width * _NODE_WEIGHTS[:, None]).reshape(nodes.shape)
    log_mass = (nodes - mean) ** 2
    log_mass *= -0.5 / deviation**2
    log_mass -= np.log(np.sqrt(2 * np.pi) * deviation)
    log_mass += np.log(np.maximum(widths, 1e-100))
    return log_mass
