"""A furniture joint as the hand that holds it sees it: travel, effort and their limits."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.geometry import Axis, cross
from dependency_explorer.robot.description import Robot
from dependency_explorer.scene.model import Positions
from dependency_explorer.scene.scene import Handle, Scene, SceneJoint

# A parallel gripper grasps as well when rolled half a turn.
HALF_ROLL = np.diag([1.0, -1.0, -1.0, 1.0])
# How far from where the scene says a handle may be, by placing errors alone (m, rad).
PLACING_ERROR = 0.025
TURNING_ERROR = 0.15
# Fingers slide this far over a handle before they come off it.
SLIDING_LENGTH = 0.03
# The share of the effort limit that a joint has to resist to count as blocked.
BLOCKED_SHARE = 0.85


@dataclass(frozen=True, eq=False)
class Hold:
    """`origin` is the hand's pose when it took hold. Travel is counted from there."""

    axis: Axis
    origin: Array
    force_limit: float
    torque_limit: float

    @classmethod
    def of(
        cls, robot: Robot, scene: Scene, name: str, positions: Positions, hand: Array | None = None
    ) -> "Hold":
        """The hold on a joint; given the real `hand`, the axis shifts along with the handle."""
        joint, axis = scene.joints[name], scene.axis(name, positions)
        planned = scene.grasp_pose(name, positions)
        origin = planned if hand is None else hand
        return cls(
            Axis(axis.point + origin[:3, 3] - planned[:3, 3], axis.direction, axis.revolute),
            origin,
            joint.force_limit or robot.force_limit,
            joint.torque_limit or robot.torque_limit,
        )

    @property
    def lever(self) -> float:
        return self.axis.lever(self.origin[:3, 3])

    @property
    def is_knob(self) -> bool:
        """Whether the hand works the joint by twisting rather than by pushing."""
        return self.axis.revolute and self.force_limit * self.lever < self.torque_limit

    @property
    def effort_limit(self) -> float:
        return self.torque_limit if self.is_knob else self.force_limit * self.lever

    def travel(self, poses: Array) -> Array:
        """The joint's travel (K,) along a series of hand poses that starts near `origin`."""
        direction = self.axis.direction
        if not self.axis.revolute:
            return (poses[:, :3, 3] - self.origin[:3, 3]) @ direction
        # Fingers can swivel on a door's handle, but not about the way that the hand came in.
        if self.is_knob or abs(direction @ self.origin[:3, 0]) > 0.7:
            column = int(np.argmin(np.abs(direction @ self.origin[:3, :3])))
            start, spokes = self.origin[:3, column], poses[:, :3, column]
        else:
            start, spokes = self.origin[:3, 3] - self.axis.point, poses[:, :3, 3] - self.axis.point
        start = start - (start @ direction) * direction
        return np.unwrap(np.arctan2(cross(start, spokes) @ direction, spokes @ start))

    def effort(self, poses: Array, wrenches: Array) -> Array:
        """The part (...) of the hand's wrench that drives the joint, signed along its axis."""
        return (self.axis.twist(poses[..., :3, 3]) * wrenches).sum(axis=-1)

    def unit_wrench(self, poses: Array) -> Array:
        """The pure push or twist (..., 6) whose effort is 1."""
        twist = self.axis.twist(poses[..., :3, 3])
        twist[..., slice(0, 3) if self.is_knob else slice(3, 6)] = 0.0
        return twist / (twist**2).sum(axis=-1, keepdims=True)

    def side_force(self, poses: Array, wrenches: Array) -> Array:
        """The size (...) of the force that does not drive the joint."""
        force, along = wrenches[..., :3], self.unit_wrench(poses)[..., :3] * self.lever
        return np.linalg.norm(force - along * (force * along).sum(-1, keepdims=True), axis=-1)


def half_turn(hold: Hold, joint: SceneJoint, position: float, sign: float) -> float:
    """How far a knob that seems to be at a limit may really stand from there, or zero.

    To parallel fingers it looks the same after half a turn, and then has room towards `sign`.
    """
    other = position - sign * np.pi
    fits = joint.lower - TURNING_ERROR <= other <= joint.upper + TURNING_ERROR
    return -sign * np.pi if hold.is_knob and fits and not joint.has_room(position, sign) else 0.0


def may_go(hold: Hold, joint: SceneJoint, position: float, sign: float) -> bool:
    """Whether a joint has to be tried this way too, before it counts as blocked."""
    return joint.has_room(position, sign) or bool(half_turn(hold, joint, position, sign))


def grasps(handle: Handle, width: float) -> bool:
    """Whether fingers that stand `width` apart have closed on this handle."""
    return 0.3 * handle.width < width < handle.width + 0.015


def has_slipped(width: Array | float, grasped_width: float) -> Array:
    """Whether the fingers have come off the handle, or been prised open."""
    return np.abs(width - grasped_width) > max(0.003, 0.25 * grasped_width)


class Offset(NamedTuple):
    """How far a joint stands from where it was thought to, going by the hand on its handle.

    Attributes:
        apparent: What the hand's pose shows.
        travel: What to believe of that. A knob stands as the fingers do, since closing lines the
            two up; on any other joint, a small difference is the scene's error.
        is_displaced: Whether placing errors cannot explain it.
    """

    apparent: float = 0.0
    travel: float = 0.0
    is_displaced: bool = False


def handle_offset(
    robot: Robot, scene: Scene, name: str, at: Positions, hand: Array
) -> Offset | None:
    """From the position in `at`; None if `hand` is not on the joint's handle."""
    hold, joint = Hold.of(robot, scene, name, at), scene.joints[name]
    tolerance = TURNING_ERROR if hold.is_knob else PLACING_ERROR / hold.lever
    offsets = []
    for pose in (hand, hand @ HALF_ROLL):
        travel = float(hold.travel(pose[None])[0])
        expected = hold.axis.motion(travel) @ hold.origin
        if (
            joint.lower - tolerance <= at[name] + travel <= joint.upper + tolerance
            and np.linalg.norm(expected[:3, 3] - pose[:3, 3]) < 1.5 * PLACING_ERROR
            and np.trace(expected[:3, :3].T @ pose[:3, :3]) > 1 + 2 * np.cos(0.6)
        ):
            offsets.append(travel)
    if not offsets:
        return None
    offset = min(offsets, key=abs)
    is_large = abs(offset) >= tolerance
    return Offset(offset, offset if is_large or hold.is_knob else 0.0, is_large)
