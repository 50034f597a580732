"""Find the joint that moved a handle along a track."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter
from scipy.spatial.transform import Rotation

from dependency_explorer.arrays import Array
from dependency_explorer.authoring.curves import Curve, Fitted, fit_circle, fit_line
from dependency_explorer.authoring.track import Track
from dependency_explorer.errors import InputError
from dependency_explorer.geometry import Axis

MIN_EXTENT = 0.02  # m
MAX_RADIUS = 1.5  # m. No door is wider, so a flatter arc is a slide that bends.
_SLIGHT_BEND, _CLEAR_TURN = math.radians(12), math.radians(20)
_SMALL_RADIUS = 0.04  # m. Within it the hand's turning says more than its path.
_CELLS = 60


@dataclass(frozen=True, eq=False)
class JointFit:
    """A joint that is at zero where the track begins, and opens towards positive positions.

    Attributes:
        start: The handle at zero.
        error: The median distance of the track from the joint's path, in m.
        outliers: How many points were left out.
        hand: The hand's rotation at zero, if the track has it.
    """

    axis: Axis
    start: Array
    lower: float
    upper: float
    error: float
    outliers: int
    hand: Array | None = None

    @property
    def kind(self) -> str:
        return "revolute" if self.axis.revolute else "prismatic"

    @property
    def radius(self) -> float | None:
        return self.axis.lever(self.start) if self.axis.revolute else None

    def summary(self) -> dict[str, object]:
        """Plain values, to a tenth of a millimetre."""
        values = {
            "axis": self.axis.direction,
            "origin": self.axis.point,
            "radius": self.radius,
            "lower": self.lower,
            "upper": self.upper,
            "handle": self.start,
            "error": self.error,
        }
        rounded = {
            k: v if v is None else (np.round(v, 4) + 0.0).tolist() for k, v in values.items()
        }
        return {"type": self.kind, **rounded, "outliers": self.outliers}


def fit_joint(track: Track, kind: str | None = None) -> JointFit:
    """`kind` ("prismatic" or "revolute") settles a track that could be either."""
    if kind != "prismatic" and (knob := _turned_in_place(track)):
        return knob
    steady = _steady(track.points)
    cells = _thinned(track.points[steady])
    line, circle = fit_line(cells), fit_circle(cells)
    revolute = kind == "revolute" if kind else _turns(cells, line, circle)
    fitted = circle if revolute else line
    distances = fitted.curve.distances(track.points)
    kept = steady & (distances <= fitted.tolerance)
    kept[kept] = _connected(_positions(fitted.curve, track.points[kept]))
    axis, start, positions = _from_start(fitted.curve, track.points[kept])
    if np.ptp(positions) * axis.lever(start) < max(15 * fitted.noise, MIN_EXTENT):
        raise InputError(
            f"the points stray {fitted.noise * 1000:.0f} mm from the best line or circle, too much "
            "for so short a track; record one joint alone, through its whole range"
        )
    hand = None
    if track.quaternions is not None:
        undone = Rotation.from_rotvec(-np.outer(positions * revolute, axis.direction))
        hand = (undone * Rotation.from_quat(track.quaternions[kept])).mean().as_matrix()
    error = float(np.median(distances[kept]))
    limits = _limits(positions, fitted.tolerance / axis.lever(start))
    return JointFit(axis, start, *limits, error, int((~kept).sum()), hand)


def _steady(points: Array) -> Array:
    """False for each point that jumps away from those just before and after it."""
    if len(points) < 30:
        return np.ones(len(points), dtype=bool)
    smooth = median_filter(points, size=(7, 1), mode="mirror")
    jumps = np.linalg.norm(points - smooth, axis=1)
    extent = np.linalg.norm(np.ptp(np.percentile(smooth, [2, 98], axis=0), axis=0))
    return jumps <= max(0.1 * extent, 6 * np.median(jumps), MIN_EXTENT / 2)


def _thinned(points: Array) -> Array:
    """The mean point of each cell of a grid, so that a pause counts no more than a passage."""
    extent = float(np.linalg.norm(np.ptp(points, axis=0)))
    if extent < MIN_EXTENT:
        raise InputError(
            f"the handle moves only {extent * 1000:.0f} mm, too short a track; move the joint "
            "through its whole range, or for a knob add the hand's qx, qy, qz, qw"
        )
    size = min(extent / _CELLS, 0.01)
    corners = np.minimum(np.abs(points - points.min(axis=0)) // size, 2**20).astype(np.int64)
    _, cell, counts = np.unique(
        corners @ [1 << 42, 1 << 21, 1], return_inverse=True, return_counts=True
    )
    if len(counts) < 6:
        raise InputError(f"the track has only {len(counts)} distinct points; record more often")
    return np.column_stack([np.bincount(cell, column) for column in points.T]) / counts[:, None]


def _turns(cells: Array, line: Fitted, circle: Fitted) -> bool:
    radius = circle.curve.radius
    positions = _positions(circle.curve, cells[circle.curve.distances(cells) <= circle.tolerance])
    angle = float(np.ptp(positions[_connected(positions)]))
    bulge = radius * (1 - math.cos(angle / 2))
    curved = bulge > max(4 * circle.noise, 0.003) and circle.noise < line.noise
    if not curved or radius > MAX_RADIUS or angle < _SLIGHT_BEND:
        return False
    if angle < _CLEAR_TURN:
        raise InputError(
            f"the track is too short to tell a slide that bends from a hinge {radius:.2f} m away "
            f"that turned {math.degrees(angle):.0f} degrees; open it further, or give --type"
        )
    return True


def _positions(curve: Curve, points: Array) -> Array:
    """Each point's place along the curve, with an arbitrary zero."""
    offsets, direction = points - curve.axis.point, curve.axis.direction
    if not curve.axis.revolute:
        return offsets @ direction
    first = offsets[0] - (offsets[0] @ direction) * direction
    return np.unwrap(np.arctan2(offsets @ np.cross(direction, first), offsets @ first))


def _connected(positions: Array) -> Array:
    """False for a few strays that lie on the curve by chance, well beyond the ends of the track."""
    order = np.argsort(positions)
    gaps = np.diff(positions[order])
    groups = np.empty(len(positions), dtype=int)
    groups[order] = np.append(0, np.cumsum(gaps > max(0.1, 3 / len(gaps)) * gaps.sum()))
    lengths = np.array([np.ptp(positions[groups == group]) for group in range(groups.max() + 1)])
    sizable = np.flatnonzero((lengths >= 0.25 * lengths.max()) | (lengths == lengths.max()))
    return (groups >= sizable[0]) & (groups <= sizable[-1])


def _from_start(curve: Curve, points: Array) -> tuple[Axis, Array, Array]:
    """The axis that makes opening positive, the handle at zero, and each point's position."""
    axis, positions = curve.axis, _positions(curve, points)
    if axis.revolute:
        spoke = np.cross(axis.direction, np.cross(points[0] - axis.point, axis.direction))
        start = axis.point + curve.radius * spoke / np.linalg.norm(spoke)
    else:
        start = axis.point + positions[0] * axis.direction
    positions = positions - positions[0]
    sign = 1.0 if positions.max() >= -positions.min() else -1.0
    origin = axis.point if axis.revolute else start
    return Axis(origin, sign * axis.direction, axis.revolute), start, sign * positions


def _limits(positions: Array, slack: float) -> tuple[float, float]:
    """Noise must not carry a limit past an end stop, which the arm would then push against."""
    smooth = median_filter(positions, size=min(len(positions) // 60 * 2 + 1, 15), mode="nearest")
    lower = float(smooth.min())
    return (lower if lower < -slack else 0.0), float(smooth.max())


def _turned_in_place(track: Track) -> JointFit | None:
    """A knob or a key: the hand turns, and hardly moves."""
    if track.quaternions is None:
        return None
    center = np.median(track.points, axis=0)
    if np.percentile(np.linalg.norm(track.points - center, axis=1), 95) > _SMALL_RADIUS:
        return None
    hands = Rotation.from_quat(track.quaternions)
    turns = hands * hands[0].inv()
    parts, real = turns.as_quat()[:, :3], turns.as_quat()[:, 3]
    direction = np.linalg.eigh(parts.T @ parts)[1][:, -1]
    angles = np.unwrap(2 * np.arctan2(parts @ direction, real))
    angles -= angles[0]
    if np.ptp(np.percentile(angles, [2, 98])) < _CLEAR_TURN:
        return None
    if angles.max() < -angles.min():
        direction, angles = -direction, -angles
    # Each point is origin + R spoke, which is linear in both.
    turned = Rotation.from_rotvec(np.outer(angles, direction))
    design = np.concatenate([np.tile(np.eye(3), (len(angles), 1, 1)), turned.as_matrix()], axis=2)
    solution = np.linalg.lstsq(design.reshape(-1, 6), (track.points - center).ravel(), rcond=1e-6)[
        0
    ]
    origin, spoke = center + solution[:3], solution[3:]
    error = float(np.median(np.linalg.norm(design @ solution + center - track.points, axis=1)))
    axis = Axis(origin + (spoke @ direction) * direction, direction, revolute=True)
    hand = (turned.inv() * hands).mean().as_matrix()
    return JointFit(axis, origin + spoke, *_limits(angles, 0.05), error, 0, hand)
