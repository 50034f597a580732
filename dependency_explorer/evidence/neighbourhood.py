"""Whether an input resembles a set of examples, by its distance to the nearest one."""

from dataclasses import dataclass

import numpy as np

from dependency_explorer.arrays import Array

_KEPT_EXAMPLES = 500
_USUAL_QUANTILE = 0.99  # so that a few stray examples cannot widen the radius
_MARGIN = 1.5
_LEAST_RADIUS = 0.5  # repeated examples would otherwise give 0


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """All points within `radius` of one of the `examples` (n, F), in units of `spread` (F,)."""

    examples: Array
    spread: Array
    radius: float

    @classmethod
    def around(cls, points: Array, least_spread: Array) -> "Neighbourhood":
        """Reach somewhat farther than the usual gap between two or more points."""
        from scipy.spatial import KDTree  # here, because testing a point needs only NumPy

        spread = np.maximum(points.std(axis=0), least_spread)
        examples = points[np.random.default_rng(0).permutation(len(points))[:_KEPT_EXAMPLES]]
        gaps = KDTree(examples / spread).query(examples / spread, k=2)[0][:, 1]
        usual_gap = float(np.quantile(gaps, _USUAL_QUANTILE))
        return cls(examples, spread, max(_MARGIN * usual_gap, _LEAST_RADIUS))

    def __contains__(self, point: Array) -> bool:
        with np.errstate(over="ignore"):
            distances = np.linalg.norm((self.examples - point) / self.spread, axis=1)
        return bool(distances.min() <= self.radius)
