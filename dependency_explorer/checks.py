"""Turn users' numbers into arrays, or say what is wrong with them."""

import numpy as np
from numpy.typing import ArrayLike

from dependency_explorer.arrays import Array
from dependency_explorer.errors import InputError


def finite_array(
    name: str, values: ArrayLike, shape: tuple[int | None, ...] | None = None
) -> Array:
    """A copy of `values` as finite floats; in `shape`, None allows any length."""
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be numeric: {error}") from error
    if shape is not None and (
        array.ndim != len(shape)
        or any(
            wanted not in (None, found) for wanted, found in zip(shape, array.shape, strict=True)
        )
    ):
        expected = str(shape).replace("None", "any")
        raise InputError(f"{name} must have shape {expected}, not {array.shape}")
    if not np.isfinite(array).all():
        where = f" at index {np.argwhere(~np.isfinite(array))[0].tolist()}" if array.ndim else ""
        raise InputError(f"{name} must be finite, but there is NaN or infinity{where}")
    return array
