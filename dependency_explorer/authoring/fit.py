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
_WAYPOINTS = 60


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
    waypoints, steady = _waypoints(track.points)
    line, circle = fit_line(waypoints), fit_circle(waypoints)
    revolute = kind == "revolute" if kind else _turns(waypoints, line, circle)
    fitted = circle if revolute else line
    distances = fitted.curve.distances(track.points)
    error = float(np.median(distances))
    tolerance = max(fitted.tolerance, 4 * error)
    kept = steady & (distances <= tolerance)
    kept[kept] = _connected(_positions(fitted.curve, track.points[kept]))
    axis, start, positions = _from_start(fitted.curve, track.points[kept])
    if np.ptp(positions) * axis.lever(start) < max(15 * error, MIN_EXTENT):
        raise InputError(
            f"the points stray {error * 1000:.0f} mm from the best line or circle, too much "
            "for so short a track; record one joint alone, through its whole range"
        )
    hand = None
    if track.quaternions is not None:
        undone = Rotation.from_rotvec(-np.outer(positions * revolute, axis.direction))
        hand = (undone * Rotation.from_quat(track.quaternions[kept])).mean().as_matrix()
    limits = _limits(positions, tolerance / axis.lever(start))
    return JointFit(axis, start, *limits, error, int((~kept).sum()), hand)


def _waypoints(points: Array) -> tuple[Array, Array]:
    """Evenly spaced points along the track, and which of its own points do not jump away from it.

    A pause becomes one waypoint, and so counts no more than a passage.
    """
    smooth = median_filter(points, size=(7 if len(points) >= 30 else 1, 1), mode="nearest")
    jumps = np.linalg.norm(points - smooth, axis=1)
    extent = float(np.linalg.norm(np.ptp(smooth, axis=0)))
    if extent < MIN_EXTENT:
        raise InputError(
            f"the handle moves only {extent * 1000:.0f} mm, too short a track; move the joint "
            "through its whole range, or for a knob add the hand's qx, qy, qz, qw"
        )
    jitter = float(np.median(jumps))
    spacing = max(min(extent / _WAYPOINTS, 0.006), min(2.5 * jitter, extent / 12))
    stretches: list[list[list[float]]] = []
    for point in smooth[:: 1 + len(smooth) // 20_000].tolist():
        if not stretches or math.dist(point, stretches[-1][0]) > spacing:
            stretches.append([])
        stretches[-1].append(point)
    if len(stretches) < 6:
        raise InputError(f"the track has only {len(stretches)} distinct points; record more often")
    waypoints = np.array([np.mean(stretch, axis=0) for stretch in stretches])
    return waypoints, jumps <= max(6 * jitter, MIN_EXTENT)


def _turns(waypoints: Array, line: Fitted, circle: Fitted) -> bool:
    radius = circle.curve.radius
    positions = _positions(
        circle.curve, waypoints[circle.curve.distances(waypoints) <= circle.tolerance]
    )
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
    sizable = np.flatnonzero(lengths >= 0.25 * lengths.max())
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
