"""What the arm's stiffness means for force: how far to push, how fast, and how much lag to allow.

Under a controller of joint stiffness K, a joint error e exerts the effort K e. A hand held fast
therefore exerts the wrench w when the setpoint leads by K^-1 J^T w.
"""

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.hold import Hold
from dependency_explorer.robot.kinematics import Kinematics

# Shares of the limit: where the controller is to abort, and what a sudden stop may add to that.
_ABORT_SHARE, _OVERSHOOT_SHARE = 1.1, 0.3
_SIDE_SHARE = 0.7
# An arm that reaches the limit within less than this (m, rad) cannot be steered by position.
_LEAST_GIVE, _LEAST_KNOB_GIVE = 3e-4, 3e-3


class Compliance:
    def __init__(self, robot: Robot, kinematics: Kinematics) -> None:
        self._robot, self._kinematics = robot, kinematics
        self.per_joint = 1 / robot.stiffness

    def lead(self, posture: Array, wrench: Array) -> Array:
        """How far the setpoint must lead for a held hand to exert `wrench`."""
        return self.per_joint * (wrench @ self._kinematics.pose_and_jacobian(posture)[1])

    def resistance(self, hold: Hold, posture: Array) -> Array:
        """The wrench (6,) per unit of travel that the setpoint runs ahead of a held joint."""
        pose, jacobian = self._kinematics.pose_and_jacobian(posture)
        give = (jacobian * self.per_joint) @ jacobian.T
        return np.linalg.solve(give + 1e-12 * np.eye(6), hold.axis.twist(pose[:3, 3]))

    def give(self, hold: Hold, posture: Array) -> float:
        """The travel by which the setpoint runs ahead of a held joint before a limit is met."""
        wrench = self.resistance(hold, posture)
        effort = hold.effort(self._kinematics.tool_pose(posture), wrench)
        force = float(np.linalg.norm(wrench[:3]))
        return 1 / max(float(effort) / hold.effort_limit, force / hold.force_limit)

    def is_too_stiff(self, hold: Hold, posture: Array) -> bool:
        least = _LEAST_KNOB_GIVE if hold.is_knob else _LEAST_GIVE / hold.lever
        return self.give(hold, posture) < least

    def safe_speed(self, hold: Hold, posture: Array) -> float:
        """The joint's speed at which a sudden stop overshoots the limit only a little."""
        robot = self._robot
        wanted = robot.turn_speed if hold.axis.revolute else np.inf
        wanted = min(wanted, robot.slide_speed / max(hold.lever, 1e-6))
        return min(wanted, self.speed_for(self.give(hold, posture)))

    def speed_for(self, give: float) -> float:
        """The safe speed for an arm that reaches the limit within `give`."""
        # The controller notices within a period or two, and its damping pushes meanwhile.
        reaction = 0.01 + 3 / self._robot.control_rate
        return _OVERSHOOT_SHARE * give / reaction

    def approach_give(self, posture: Array) -> float:
        """How far the fingertips give way, head on, before the force limit is met."""
        pose, jacobian = self._kinematics.pose_and_jacobian(posture)
        return self._robot.force_limit * self.per_joint @ (pose[:3, 0] @ jacobian[:3]) ** 2

    def free_tolerance(self, postures: Array, force: float, torque: float) -> Array:
        """Each joint's error when `force` and `torque` act on the hand in their worst direction."""
        jacobian = self._kinematics.pose_and_jacobian(postures)[1]
        levers = np.linalg.norm(jacobian[..., :3, :], axis=-2)
        efforts = force * levers + torque * self._kinematics.revolute
        return self.per_joint * efforts.reshape(-1, len(self.per_joint)).max(axis=0)

    def stroke_tolerance(self, hold: Hold, posture: Array) -> Array:
        """Joint errors at which the controller itself aborts a stroke that meets the limit.

        The grasp may be rigid, or let the hand swivel. For each case the joint that shows the
        load best is set to trip, and the others leave room for side loads.
        """
        tolerance = self.free_tolerance(posture, _SIDE_SHARE * hold.force_limit, hold.torque_limit)
        push = hold.effort_limit * hold.unit_wrench(self._kinematics.tool_pose(posture))
        rigid = self.give(hold, posture) * self.resistance(hold, posture)
        errors = _ABORT_SHARE * np.abs([self.lead(posture, wrench) for wrench in (push, rigid)])
        telling = (errors / tolerance).argmax(axis=1)
        tolerance = np.maximum(tolerance, errors.max(axis=0))
        for error, joint in zip(errors, telling, strict=True):
            tolerance[joint] = min(tolerance[joint], error[joint])
        return tolerance
