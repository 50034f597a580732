"""Forward kinematics, Jacobians and gravity of the arm, for one posture (n,) or many (..., n)."""

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.geometry import cross, skew
from dependency_explorer.robot.description import Robot
from dependency_explorer.scene.model import Model

GRAVITY = np.array([0.0, 0.0, -9.81])


class Kinematics:
    """Everything is in the world frame. Twists and wrenches are about the grasp point."""

    def __init__(self, robot: Robot) -> None:
        model = robot.model
        joints = [model.joints[name] for name in robot.joints]
        self.lower = np.array([joint.lower for joint in joints])
        self.upper = np.array([joint.upper for joint in joints])
        self.revolute = np.array([joint.kind == "revolute" for joint in joints])
        self._axes = np.array([joint.axis for joint in joints])

        rest = model.link_poses({})
        children = [rest[joint.child] for joint in joints]
        parents = [np.linalg.inv(robot.base), *children[:-1]]
        self._origins = np.linalg.solve(np.array(parents), np.array(children))
        self._tool = np.linalg.solve(children[-1], rest[robot.tool_frame] @ robot.tool)

        # A joint's motion is I + sin(q) G + (1 - cos(q)) G^2 if it turns, and I + q G if it slides.
        generators = np.zeros((len(joints), 4, 4))
        for generator, axis, revolute in zip(generators, self._axes, self.revolute, strict=True):
            if revolute:
                generator[:3, :3] = skew(axis)
            else:
                generator[:3, 3] = axis
        self._first = self._origins @ generators
        self._second = self._first @ generators

        carried = [set(model.subtree(joint.child)) for joint in joints]
        self._moments = np.array(
            [
                mass_moment(model, own - further, joint.child)
                for joint, own, further in zip(joints, carried, [*carried[1:], set()], strict=True)
            ]
        )

    def frames(self, posture: Array) -> Array:
        """The pose (..., n, 4, 4) of each joint's child link."""
        first = np.where(self.revolute, np.sin(posture), posture)[..., None, None]
        second = (1 - np.cos(posture))[..., None, None]
        frames = self._origins + first * self._first + second * self._second
        for index in range(1, len(self.revolute)):
            frames[..., index, :, :] = frames[..., index - 1, :, :] @ frames[..., index, :, :]
        return frames

    def tool_pose(self, posture: Array) -> Array:
        """The grasp frame (..., 4, 4)."""
        return self.frames(posture)[..., -1, :, :] @ self._tool

    def pose_and_jacobian(self, posture: Array) -> tuple[Array, Array]:
        """The grasp frame, and its linear and angular velocity (..., 6, n) per joint speed."""
        frames = self.frames(posture)
        pose = frames[..., -1, :, :] @ self._tool
        axes = self._world_axes(frames)
        turning = self.revolute[:, None]
        linear = np.where(turning, cross(axes, pose[..., None, :3, 3] - frames[..., :3, 3]), axes)
        return pose, np.concatenate([linear, axes * turning], axis=-1).swapaxes(-1, -2)

    def gravity_efforts(self, posture: Array) -> Array:
        """The joint efforts (..., n) that hold the arm up."""
        frames = self.frames(posture)
        moments = (frames @ self._moments[..., None])[..., 0]
        carried = np.cumsum(moments[..., ::-1, :], axis=-2)[..., ::-1, :]
        mass = carried[..., 3:]
        torque = cross(carried[..., :3] - mass * frames[..., :3, 3], GRAVITY)
        load = np.where(self.revolute[:, None], torque, mass * GRAVITY)
        return -(load * self._world_axes(frames)).sum(axis=-1)

    def _world_axes(self, frames: Array) -> Array:
        return (frames[..., :3, :3] @ self._axes[..., None])[..., 0]


def mass_moment(model: Model, links: set[str], frame: str) -> Array:
    """(mass * centre, mass) of some links, in the frame of link `frame`, with joints at zero."""
    rest = model.link_poses({})
    moment = np.zeros(4)
    for link in map(model.links.__getitem__, sorted(links)):
        moment += link.mass * rest[link.name] @ np.append(link.center_of_mass, 1.0)
    return np.linalg.solve(rest[frame], moment)
