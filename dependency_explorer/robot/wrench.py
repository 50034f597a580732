"""The wrench that the hand exerts, from a wrist sensor or from the joint efforts."""

from collections.abc import Sequence

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.geometry import cross, skew
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.hardware import ArmState
from dependency_explorer.robot.kinematics import GRAVITY, Kinematics, mass_moment
from dependency_explorer.scene.model import Model

# Keeps noise in the joint efforts from blowing up near a singular posture.
_DAMPING = 1e-4 * np.eye(6)


class WrenchEstimator:
    """Takes off the arm's own weight, and the sensor's bias as found by `tare`."""

    def __init__(self, robot: Robot, kinematics: Kinematics) -> None:
        self._kinematics = kinematics
        self._bias: Array | float = 0.0
        self._sensor: Array | None = None
        if robot.sensor:
            model, link = robot.model, robot.sensor.link
            tool = model.link_pose(robot.tool_frame, {}) @ robot.tool
            self._sensor = np.linalg.solve(tool, model.link_pose(link, {}))
            self._hand = mass_moment(model, set(model.subtree(link)), link)

    def tare(self, states: Sequence[ArmState]) -> None:
        """Take the bias from readings in which the hand touches nothing."""
        posture, load = _stack(states)
        weight = self._weight(posture, self._kinematics.tool_pose(posture))
        self._bias = (load - weight).mean(axis=0)

    def poses_and_wrenches(self, states: Sequence[ArmState]) -> tuple[Array, Array]:
        """Grasp frames (K, 4, 4), and world force and torque (K, 6) about the grasp point."""
        posture, load = _stack(states)
        if self._sensor is None:
            poses, jacobian = self._kinematics.pose_and_jacobian(posture)
            efforts = (load - self._bias - self._weight(posture, poses))[..., None]
            normal = jacobian @ jacobian.swapaxes(-1, -2) + _DAMPING
            return poses, np.linalg.solve(normal, jacobian @ efforts)[..., 0]
        poses = self._kinematics.tool_pose(posture)
        sensor = poses @ self._sensor
        exerted = (self._weight(posture, poses) + self._bias - load).reshape(-1, 2, 3)
        force, torque = (exerted @ sensor[:, :3, :3].swapaxes(-1, -2)).swapaxes(0, 1)
        torque = torque + cross(sensor[:, :3, 3] - poses[:, :3, 3], force)
        return poses, np.concatenate([force, torque], axis=-1)

    def _weight(self, posture: Array, poses: Array) -> Array:
        if self._sensor is None:
            return self._kinematics.gravity_efforts(posture)
        gravity = GRAVITY @ (poses @ self._sensor)[:, :3, :3]
        return np.concatenate([self._hand[3] * gravity, cross(self._hand[:3], gravity)], axis=-1)


def wrench_transforms(model: Model, link: str) -> dict[str, Array]:
    """For each frame fixed to `link`, the matrix (6, 6) that takes its wrenches to `link`."""
    carrier = next((j.child for j in reversed(model.chain(link)) if j.kind != "fixed"), model.root)
    poses, transforms = model.rigid_with(carrier), {}
    for name, pose in poses.items():
        relative = np.linalg.solve(poses[link], pose)
        transforms[name] = np.kron(np.eye(2), relative[:3, :3])
        transforms[name][3:, :3] = skew(relative[:3, 3]) @ relative[:3, :3]
    return transforms


def _stack(states: Sequence[ArmState]) -> tuple[Array, Array]:
    return np.array([s.position for s in states]), np.array([s.load for s in states])
