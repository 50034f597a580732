"""Kernels, and checked calls of users' own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from numbers import Real
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from dependency_explorer.arrays import Array
from dependency_explorer.errors import InputError

Kernel: TypeAlias = Callable[[Array, Array], ArrayLike]

_DIAGONAL_BLOCK = 32


@dataclass(frozen=True)
class GammaExponential:
    """exp(-(r / length_scale) ** gamma), for the distance r in the given dimensions, or in all.

    A gamma of 1 gives the exponential kernel, and 2 the squared exponential.
    """

    length_scale: float
    gamma: float = 2.0
    dimensions: tuple[int, ...] | None = None

    def __post_init__(self) -> None:
        numeric = isinstance(self.length_scale, Real) and isinstance(self.gamma, Real)
        if not (numeric and self.length_scale > 0 and 0 < self.gamma <= 2):
            raise InputError(f"{self} needs one length_scale > 0, and 0 < gamma <= 2")
        if self.dimensions is not None:
            columns = tuple(np.ravel(self.dimensions).tolist())
            if not columns or any(type(column) is not int for column in columns):
                raise InputError(f"{self} needs column numbers as its dimensions, such as (0, 2)")
            object.__setattr__(self, "dimensions", columns)

    def __call__(self, a: Array, b: Array) -> Array:
        return self.at(_squared_distances(a, b, self.dimensions))

    def at(self, squared_distances: Array) -> Array:
        return np.exp(-((squared_distances / self.length_scale**2) ** (self.gamma / 2)))

    def diag(self, points: Array) -> Array:
        return np.ones(len(points))


def covariances(kernels: Sequence[Kernel], a: Array, b: Array) -> Array:
    """Shape (kernels, len(a), len(b)). Our own kernels share distances, which cost the most."""
    distances = cache(partial(_squared_distances, a, b))
    results = [
        kernel.at(distances(kernel.dimensions))
        if type(kernel) is GammaExponential
        else kernel(a, b)
        for kernel in kernels
    ]
    return _stack(results, (len(a), len(b)))


def variances(kernels: Sequence[Kernel], points: Array) -> Array:
    """k(x, x), shape (kernels, points), in time and memory linear in the points."""
    found = _stack([_diagonal(kernel, points) for kernel in kernels], (len(points),))
    if (found < 0).any():
        raise InputError(f"kernel {found.min(axis=1).argmin()} gives a negative variance")
    return found


def _squared_distances(a: Array, b: Array, dimensions: tuple[int, ...] | None) -> Array:
    if dimensions is not None:
        try:
            a, b = np.asarray(a)[:, dimensions], np.asarray(b)[:, dimensions]
        except IndexError as error:
            raise InputError(
                f"the dimensions {dimensions}, which count from 0, "
                f"do not fit points of shape {np.shape(b)}"
            ) from error
    return cdist(a, b, "sqeuclidean")


def _diagonal(kernel: Kernel, points: Array) -> ArrayLike:
    if hasattr(kernel, "diag"):  # as scikit-learn's have; it alone includes a WhiteKernel's noise
        return kernel.diag(points)
    blocks = np.split(points, range(_DIAGONAL_BLOCK, len(points), _DIAGONAL_BLOCK))
    matrices = [np.asarray(kernel(block, block)) for block in blocks]
    if matrices[0].ndim != 2:
        raise InputError(f"{kernel!r} must return a matrix with a row for each point of A")
    return np.concatenate([matrix.diagonal() for matrix in matrices])


def _stack(results: Sequence[ArrayLike], shape: tuple[int, ...]) -> Array:
    for index, result in enumerate(results):
        if np.shape(result) != shape:
            raise InputError(f"kernel {index} returned shape {np.shape(result)}, not {shape}")
    stacked = np.array(results, dtype=float)
    if not np.isfinite(stacked).all():
        raise InputError(f"kernel {np.argwhere(~np.isfinite(stacked))[0, 0]} gave NaN or infinity")
    return stacked
