"""Functions on the non-empty subsets of a frame, as arrays of length 2^n - 1.

Entry `mask - 1` belongs to the set that holds element i when bit i of `mask` is set. For n = 2
the order is {0}, {1}, {0, 1}.
"""

import numpy as np

from dependency_explorer.arrays import Array

_BITS_AT_ONCE = 4


def over_subsets(operation: np.ufunc, values: Array) -> Array:
    """Reduce one value per element over each subset: `np.minimum` gives every set's minimum."""
    reduced = values[:1]
    for value in values[1:]:
        reduced = np.concatenate([reduced, [value], operation(reduced, value)])
    return reduced


def sizes(n: int) -> Array:
    """|A| for each subset."""
    return over_subsets(np.add, np.ones(n))


def subset_sums(values: Array) -> Array:
    """For each set, the sum of `values` over its subsets, in O(n 2^n)."""
    return _transform(values, _is_subset(_BITS_AT_ONCE))


def superset_sums(values: Array) -> Array:
    """For each set, the sum of `values` over its supersets, in O(n 2^n)."""
    return _transform(values, _is_subset(_BITS_AT_ONCE).T)


def _is_subset(bits: int) -> Array:
    masks = np.arange(2**bits)
    return (masks[:, None] & ~masks == 0).astype(float)


def _transform(values: Array, relation: Array) -> Array:
    # The transform is a Kronecker power. Each small product deals with the highest bits and
    # rotates them to the low end, so one full turn restores the order.
    table, spare = np.append(0.0, values), np.empty(len(values) + 1)
    for left in range(len(values).bit_length(), 0, -_BITS_AT_ONCE):
        width = 2 ** min(left, _BITS_AT_ONCE)
        np.matmul(table.reshape(width, -1).T, relation[:width, :width], spare.reshape(-1, width))
        table, spare = spare, table
    return table[1:]
