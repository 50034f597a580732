"""Rigid motions as 4 x 4 matrices."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from transforms3d.euler import euler2mat

from dependency_explorer.arrays import Array

_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def pose(xyz: ArrayLike = (0, 0, 0), rpy: ArrayLike = (0, 0, 0)) -> Array:
    """A pose as URDF writes it: a translation, and fixed-axis roll, pitch and yaw."""
    matrix = np.eye(4)
    matrix[:3, :3] = euler2mat(*np.asarray(rpy, dtype=float))
    matrix[:3, 3] = xyz
    return matrix


def frame(origin: ArrayLike, x_axis: ArrayLike, y_hint: ArrayLike) -> Array:
    """The pose with this x axis whose y axis lies as close to `y_hint` as it can."""
    x = np.asarray(x_axis, dtype=float)
    z = np.cross(x, np.asarray(y_hint, dtype=float))
    axes = np.column_stack([x, np.cross(z, x), z])
    matrix = pose(origin)
    matrix[:3, :3] = axes / np.linalg.norm(axes, axis=0)
    return matrix


def skew(vector: Array) -> Array:
    """The matrix that takes the cross product with `vector`."""
    x, y, z = vector
    return np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])


def cross(a: Array, b: Array) -> Array:
    """`np.cross` over the last axis, several times faster on small arrays."""
    return a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)


@dataclass(frozen=True, eq=False)
class Axis:
    """The line that a joint turns about or slides along."""

    point: Array
    direction: Array
    revolute: bool

    def motion(self, travel: float) -> Array:
        """The rigid motion of whatever the joint carries, in the frame that the axis is in."""
        matrix = np.eye(4)
        if self.revolute:
            turn = skew(self.direction)
            matrix[:3, :3] += np.sin(travel) * turn + (1 - np.cos(travel)) * turn @ turn
            matrix[:3, 3] = self.point - matrix[:3, :3] @ self.point
        else:
            matrix[:3, 3] = travel * self.direction
        return matrix

    def twist(self, points: Array) -> Array:
        """Linear and angular velocity (..., 6) of carried points (..., 3) per unit of travel."""
        twist = np.zeros((*points.shape[:-1], 6))
        if self.revolute:
            twist[..., :3] = (points - self.point) @ skew(self.direction).T
            twist[..., 3:] = self.direction
        else:
            twist[..., :3] = self.direction
        return twist

    def lever(self, point: Array) -> float:
        """How far a carried point moves per unit of travel: its radius, or 1 on a slide."""
        return float(np.linalg.norm(self.twist(point)[:3]))
