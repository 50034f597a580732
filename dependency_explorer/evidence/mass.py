"""Mass functions on a finite frame, and the set functions that follow from them."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dependency_explorer.arrays import Array
from dependency_explorer.checks import finite_array
from dependency_explorer.errors import InputError, unknown_name
from dependency_explorer.evidence import subsets

MAX_ELEMENTS = 22  # 34 MB an array
_SUM_TOLERANCE = 1e-6  # allows for single precision


class MassFunction:
    """Masses m(A) >= 0 that sum to 1 over the non-empty subsets of a frame.

    A subset is a tuple, list or set of elements; any other value stands for its own singleton.
    The arrays `masses`, `beliefs`, `plausibilities` and `commonalities` are read-only and list
    the subsets by bitmask: {0}, {1}, {0, 1}, {2}, {0, 2}, ...

    Args:
        masses: `{subset: mass}`, or all 2^n - 1 masses in bitmask order.
        frame: The elements, in order; a set is sorted. Default: those that the subsets name,
            sorted, or 0..n-1.
    """

    def __init__(
        self, masses: Mapping[Any, float] | ArrayLike, frame: Iterable[Hashable] | None = None
    ) -> None:
        if hasattr(masses, "items"):  # a pandas Series too, which is no Mapping
            masses = dict(masses.items())
            named = {element for subset in masses for element in _members(subset)}
            self.frame = _checked_frame(named if frame is None else frame)
            listed = _checked_masses(list(masses.values()))
            positions = [self._position(subset) for subset in masses]
            if -1 in positions:
                raise InputError("the empty set cannot carry mass")
            self.masses = np.bincount(positions, listed, minlength=2 ** len(self.frame) - 1)
        else:
            self.masses = _checked_masses(masses)
            count = len(self.masses)
            self.frame = _checked_frame(range(count.bit_length()) if frame is None else frame)
            if count != (expected := 2 ** len(self.frame) - 1):
                raise InputError(
                    f"a frame of {len(self.frame)} elements has {expected} non-empty subsets, "
                    f"but there are {count} masses"
                )
        _sealed(self.masses)

    def __repr__(self) -> str:
        return f"MassFunction({self.focal_sets()}, frame={self.frame})"

    def focal_sets(self) -> dict[tuple[Hashable, ...], float]:
        """The subsets that carry mass, with their masses."""
        return {
            tuple(e for bit, e in enumerate(self.frame) if mask >> bit & 1): float(
                self.masses[mask - 1]
            )
            for mask in (np.flatnonzero(self.masses) + 1).tolist()
        }

    @cached_property
    def beliefs(self) -> Array:
        """Bel(A): the mass of the subsets of A."""
        return _sealed(subsets.subset_sums(self.masses))

    @cached_property
    def plausibilities(self) -> Array:
        """Pl(A): the mass of the sets that meet A."""
        against = np.append(self.beliefs[-2::-1], 0.0)
        # The subtraction can round a tiny mass away, but Pl is never below Bel.
        return _sealed(np.maximum(self.beliefs[-1] - against, self.beliefs))

    @cached_property
    def commonalities(self) -> Array:
        """Q(A): the mass of the supersets of A."""
        return _sealed(subsets.superset_sums(self.masses))

    def belief(self, subset: Any) -> float:
        return self._look_up(self.beliefs, subset, empty=0.0)

    def plausibility(self, subset: Any) -> float:
        return self._look_up(self.plausibilities, subset, empty=0.0)

    def commonality(self, subset: Any) -> float:
        return self._look_up(self.commonalities, subset, empty=1.0)

    def pignistic(self) -> Array:
        """The probability of each element when every mass is split evenly within its set."""
        n = len(self.frame)
        return subsets.superset_sums(self.masses / subsets.sizes(n))[2 ** np.arange(n) - 1]

    def lower_expectation(self, values: ArrayLike) -> float:
        """The least expectation of `values`, one per element, over all P >= Bel."""
        return self._expectation(np.minimum, values)

    def upper_expectation(self, values: ArrayLike) -> float:
        """The greatest expectation of `values`, one per element, over all P >= Bel."""
        return self._expectation(np.maximum, values)

    def _expectation(self, extreme: np.ufunc, values: ArrayLike) -> float:
        checked = finite_array("values", values, (len(self.frame),))
        return float(self.masses @ subsets.over_subsets(extreme, checked))

    def _look_up(self, table: Array, subset: Any, empty: float) -> float:
        position = self._position(subset)
        return empty if position < 0 else float(table[position])

    def _position(self, subset: Any) -> int:
        mask = 0
        for element in _members(subset):
            if element not in self.frame:
                raise unknown_name("element", element, map(str, self.frame))
            mask |= 1 << self.frame.index(element)
        return mask - 1


def _members(subset: Any) -> Iterable[Hashable]:
    return subset if isinstance(subset, Iterable) and not isinstance(subset, str) else [subset]


def _checked_frame(elements: Iterable[Any]) -> tuple[Hashable, ...]:
    try:  # a set's own order changes from one process to the next
        frame = tuple(sorted(elements) if isinstance(elements, set | frozenset) else elements)
    except TypeError as error:
        raise InputError(f"give `frame` as a list of the elements in order: {error}") from error
    if len(frame) > MAX_ELEMENTS:
        raise InputError(
            f"a frame of {len(frame)} elements has too many subsets; the limit is {MAX_ELEMENTS}"
        )
    if len(set(frame)) < len(frame):
        raise InputError(f"the frame {frame} names an element twice")
    return frame


def _checked_masses(values: ArrayLike) -> Array:
    masses = finite_array("masses", values, (None,))
    if (masses < 0).any():
        raise InputError(f"masses cannot be negative, but one is {masses.min():g}")
    if abs((total := masses.sum()) - 1) > _SUM_TOLERANCE:
        raise InputError(f"masses must sum to 1, not {total:.9g}")
    masses /= total
    return masses


def _sealed(array: Array) -> Array:
    """Undo any rounding past 1, and forbid further changes."""
    array[array > 1] = 1.0
    array.flags.writeable = False
    return array
