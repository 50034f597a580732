"""The curves that stand for a joint's travel and axis, in pictures and in RViz."""

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.scene.model import Positions
from dependency_explorer.scene.scene import Scene

DIAL_RADIUS = 0.045


def travel_points(scene: Scene, name: str, positions: Positions, values: Array) -> Array:
    """Where a joint's handle would be (K, 3) at `values`, with the others at `positions`.

    A key or a knob turns on the spot, so it gets a dial: the tip of a needle that turns with it.
    """
    axis, grasp = scene.axis(name, positions), scene.grasp_pose(name, positions)
    point = grasp[:3, 3]
    if axis.revolute and axis.lever(point) < DIAL_RADIUS / 2:
        needle = max(
            (np.cross(axis.direction, grasp[:3, i]) for i in (1, 2)), key=lambda v: round(v @ v, 3)
        )
        point = point + DIAL_RADIUS * needle / np.linalg.norm(needle)
    return np.array([axis.motion(value - positions[name])[:3] @ [*point, 1.0] for value in values])


def hinge_points(scene: Scene, name: str, positions: Positions) -> Array:
    """A short stretch (K, 3) of a joint's axis, level with its handle."""
    axis, handle = scene.axis(name, positions), scene.grasp_pose(name, positions)[:3, 3]
    along = (handle - axis.point) @ axis.direction + np.linspace(-0.1, 0.1, 5)
    return axis.point + np.outer(along, axis.direction)
