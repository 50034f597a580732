"""Grasps of a moving part that leave room for the hand. Everything is in the furniture's frame."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.geometry import Axis, frame
from dependency_explorer.scene.bounds import Box, bounding_box, mesh_vertices
from dependency_explorer.scene.model import Shape

STANDOFF = 0.05  # m from a front to the bar that stands in for its handle.
BAR_WIDTH = 0.016
LEVER_RADIUS = 0.04  # m. A part that stays closer to its axis is a knob.
_MAX_WIDTH = 0.065
_PAD = 0.015  # Half the length of a fingertip.
_HANDLE_NAME = re.compile(r"handle|k?nob|pull|grip|grasp|lever|griff|knauf|poign|tirador", re.I)
# Points of the hand and wrist behind the fingers, in the grasp frame.
_HAND = np.array(list(product((-0.055, -0.08, -0.11), (-0.055, 0, 0.055), (-0.022, 0.022))))
_WRIST = np.array([(-back, 0, 0) for back in np.arange(0.03, 0.3, 0.008)])
_AHEAD = np.array([(ahead, 0, 0) for ahead in np.arange(0.01, 0.13, 0.004)])


class Part(NamedTuple):
    """A shape of a link. `vertices` (N, 3) are a mesh's, which may fill little of its box."""

    link: str
    box: Box
    vertices: Array | None = None

    @classmethod
    def of(cls, link: str, shape: Shape, link_pose: Array) -> "Part":
        box = bounding_box(shape).moved(link_pose)
        if shape.mesh is None:
            return cls(link, box)
        placed = link_pose @ shape.origin
        return cls(
            link, box, mesh_vertices(shape.mesh, shape.size) @ placed[:3, :3].T + placed[:3, 3]
        )

    def chord(self, point: Array, across: int) -> tuple[Array, float]:
        """The middle and the length of the part on a line along one of its box's axes."""
        if self.vertices is None or self.box.half.min() < 1e-4:
            return point, 2 * float(self.box.half[across])
        from scipy.spatial import ConvexHull  # Slow to import, and only meshes need it.

        faces, direction = (
            ConvexHull(self.vertices, qhull_options="QJ").equations,
            self.box.axes[across],
        )
        slopes, heights = faces[:, :3] @ direction, faces[:, :3] @ point + faces[:, 3]
        low = (-heights[slopes < -1e-3] / slopes[slopes < -1e-3]).max()
        high = (-heights[slopes > 1e-3] / slopes[slopes > 1e-3]).min()
        return point + direction * (low + high) / 2, float(high - low)


@dataclass(frozen=True, eq=False)
class Grasp:
    """A way to hold a joint. `guessed` says that the model shows nothing to hold there."""

    link: str
    pose: Array
    width: float
    merit: float
    guessed: bool = False

    @property
    def approach(self) -> Array:
        return self.pose[:3, 0]


class Surroundings:
    """The boxes around every shape of the furniture."""

    def __init__(self, parts: list[Part]) -> None:
        self._centers = np.array([part.box.center for part in parts]).reshape(-1, 3)
        self._axes = np.array([part.box.axes for part in parts]).reshape(-1, 3, 3)
        self._halves = np.array([part.box.half for part in parts]).reshape(-1, 3)
        self._radii = np.linalg.norm(self._halves, axis=1)

    def leave_room(self, grasp: Array, width: float) -> bool:
        fingers = list(product((-0.03, -0.01, 0.01), (-width / 2 - 0.012, width / 2 + 0.012), [0]))
        return not self._hit(grasp, np.concatenate([_HAND, _WRIST, fingers])).size

    def back(self, grasp: Array) -> bool:
        """Whether a broad face lies just beyond the grasp, as a door does behind its handle."""
        hit = self._hit(grasp, _AHEAD)
        across = np.abs(self._axes[hit] @ grasp[:3, 1:3]) * self._halves[hit, :, None]
        return bool((across.sum(axis=1).min(axis=1) > 0.04).any())

    def _hit(self, grasp: Array, points: Array) -> Array:
        """The boxes that hold any of the points, which are in the grasp frame."""
        distances = np.linalg.norm(self._centers - grasp[:3, 3], axis=1)
        near = np.flatnonzero(distances < self._radii + 0.3)
        offsets = points @ grasp[:3, :3].T + grasp[:3, 3] - self._centers[near, None]
        inside = np.abs(offsets @ self._axes[near].swapaxes(1, 2)) < self._halves[near, None]
        return near[inside.all(axis=2).any(axis=1)]


def is_handle_name(link: str) -> bool:
    return bool(_HANDLE_NAME.search(link))


def opening_direction(axis: Axis, point: Array) -> Array:
    """The way that a point sets off along an axis that points towards open; zero on a knob."""
    velocity = axis.twist(point)[:3]
    speed = float(np.linalg.norm(velocity))
    return velocity / speed if speed > LEVER_RADIUS / 2 else np.zeros(3)


def grasps_of(parts: list[Part], axis: Axis, around: Surroundings) -> Iterator[Grasp]:
    """Grasps of the bars, knobs and blades among a joint's parts."""
    for part in parts:
        link, box = part.link, part.box
        named = is_handle_name(link)
        if not named and np.sort(box.half)[1] > 0.04:
            continue
        for (into, across, along), sign in product(permutations(range(3)), (1, -1)):
            depth, outer_width, length = 2 * box.half[[into, across, along]]
            if outer_width > 2 * _MAX_WIDTH:
                continue
            approach = sign * box.axes[into]
            point = box.center - approach * max(depth / 2 - _PAD, 0)
            point = _towards_tip(point, box.axes[along] * max(length / 2 - 0.025, 0), axis)
            pose = frame(point, approach, box.axes[across])
            if not around.leave_room(pose, outer_width):
                continue
            pose[:3, 3], width = part.chord(point, across)
            if not 0.002 <= width <= _MAX_WIDTH:
                continue
            backed = around.back(pose)
            end_on = depth > max(length, 0.06) and not backed
            merit = 2 * named + 2 * backed - 2 * end_on + _suits(axis, pose)
            merit += 5 * min(length, 0.1) - 3 * width + min(axis.lever(point), 1.0)
            yield Grasp(link, pose, width, merit)


def bars_on(panel: Part, axis: Axis, around: Surroundings) -> Iterator[Grasp]:
    """Grasps of an imagined bar on each free face of a part that has no handle."""
    box = panel.box
    for into, sign in product(range(3), (1, -1)):
        approach, sides = sign * box.axes[into], [side for side in range(3) if side != into]
        point = box.center - approach * (box.half[into] + STANDOFF)
        for side in sides:
            point = _towards_tip(point, box.axes[side] * max(box.half[side] - 0.1, 0), axis)
        # A bar runs along a hinge, and across a slide; on a drawer, along its front.
        alignment = np.abs(box.axes[sides] @ axis.direction) * (-1 if axis.revolute else 1)
        closing = box.axes[sides[int(np.argmax(alignment - 0.1 * box.half[sides]))]]
        pose = frame(point, approach, closing)
        if around.leave_room(pose, BAR_WIDTH):
            face = box.half[into] == box.half.min() and box.half[into] < 0.04
            merit = 1.5 * face + 2 * _suits(axis, pose) + float(box.half[sides].prod())
            yield Grasp(panel.link, pose, BAR_WIDTH, merit, guessed=True)


def _towards_tip(point: Array, leeway: Array, axis: Axis) -> Array:
    """The end of the leeway that gives clearly more leverage, or else its middle."""
    tip = max(point + leeway, point - leeway, key=axis.lever)
    gain = axis.lever(tip) - axis.lever(point)
    short = axis.lever(point) < 4 * np.linalg.norm(leeway)
    return tip if short and gain > 0.7 * np.linalg.norm(leeway) else point


def _suits(axis: Axis, grasp: Array) -> float:
    """Hands pull best, push next best, and turn knobs and levers about their own axis."""
    pull = -float(opening_direction(axis, grasp[:3, 3]) @ grasp[:3, 0])
    if axis.revolute and axis.lever(grasp[:3, 3]) < 0.15:
        return 1.5 * abs(float(axis.direction @ grasp[:3, 0])) + 0.5 * pull
    return max(pull, -0.5 * pull)
