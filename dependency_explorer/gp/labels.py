"""How a label comes from the noisy value z = f(x) + noise, where z ~ N(mean, variance).

In regression the label is z. In classification it is whether z > 0: the probit likelihood.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import erfcx, log_ndtr

from dependency_explorer.arrays import Array


class Evidence(NamedTuple):
    """log p(label), with its slope and its negated curvature in the mean. One entry a kernel."""

    log_likelihood: Array
    slope: Array
    curvature: Array


def value_evidence(value: float, mean: Array, variance: Array) -> Evidence:
    slope = (value - mean) / variance
    log_likelihood = -(slope * (value - mean) + np.log(2 * np.pi * variance)) / 2
    return Evidence(log_likelihood, slope, 1 / variance)


def class_evidence(positive: bool, mean: Array, variance: Array) -> Evidence:
    scale = (1 if positive else -1) / np.sqrt(variance)
    margin = mean * scale
    hazard = np.sqrt(2 / np.pi) / erfcx(-margin / np.sqrt(2))  # density over distribution
    shrinkage = np.clip(hazard * (hazard + margin), 1e-30, 1)
    return Evidence(log_ndtr(margin), hazard * scale, shrinkage / variance)


def class_log_likelihood(mean: Array, variance: Array) -> Array:
    """From (kernels, candidates) to the (candidates, kernels, 2) that `criteria` takes."""
    margin = (mean / np.sqrt(variance)).T
    return log_ndtr(np.stack([-margin, margin], axis=-1))
