"""The simulator's action servers, which accept, refuse and end goals as ros2_control's do."""

from typing import Any

import numpy as np
from control_msgs import action
from control_msgs.action import FollowJointTrajectory
from rclpy.node import Node

from dependency_explorer.arrays import Array
from dependency_explorer.nodes.actions import ServedGoal, serve_action
from dependency_explorer.nodes.decode import seconds
from dependency_explorer.robot.hardware import ArmState, Outcome, Trajectory
from dependency_explorer.sim.simulator import Simulator

_GRIPPER_TOLERANCE = 0.002
_STALL_TRAVEL, _STALL_TIME = 0.001, 1.0


class TrajectoryServer:
    """While it is not `active`, it rejects every goal."""

    def __init__(self, node: Node, simulator: Simulator) -> None:
        self.active = True
        self._simulator, self._joints = simulator, simulator.robot.joints
        self._goal: ServedGoal | None = None
        name = simulator.robot.trajectory_action
        self.server = serve_action(node, FollowJointTrajectory, name, self._refuse, self._take)

    def update(self) -> None:
        controller = self._simulator.controller
        if self._goal and self._goal.cancel_requested:
            controller.cancel()
        if controller.outcome is not Outcome.RUNNING:
            self._end(controller.outcome, controller.error_code)

    def _refuse(self, goal: FollowJointTrajectory.Goal) -> str:
        names, points = goal.trajectory.joint_names, goal.trajectory.points
        if not self.active:
            return "the controller is not active"
        if sorted(names) != sorted(self._joints):
            return "it must name each of the controller's joints once"
        if not points:
            return "it has no points"
        for point in points:
            optional = {len(point.velocities), len(point.accelerations)}
            if len(point.positions) != len(names) or not optional <= {0, len(names)}:
                return "a point's arrays do not match the joints"
            if not np.isfinite([*point.positions, *point.velocities]).all():
                return "a point is not finite"
            if point.effort:
                return "the controller has no effort interface"
        times = self._times(goal)
        if (np.diff(times) <= 0).any():
            return "time_from_start must rise"
        if times[-1] < 0:
            return "it ends in the past"
        if any(abs(velocity) > np.finfo(np.float32).eps for velocity in points[-1].velocities):
            return "its last velocity is not zero"
        return ""

    def _take(self, goal: ServedGoal) -> None:
        self.update()
        self._end(Outcome.PREEMPTED, FollowJointTrajectory.Result.INVALID_GOAL)
        self._goal, request = goal, goal.request
        order = [request.trajectory.joint_names.index(name) for name in self._joints]
        points, times = request.trajectory.points, self._times(request)
        times[-1] = times[-1] or 1 / self._simulator.robot.control_rate
        positions = np.array([point.positions for point in points])[:, order]
        velocities = np.array([p.velocities or [0.0] * len(order) for p in points])[:, order]
        ahead = times > 0
        self._simulator.controller.follow(
            Trajectory(
                times[ahead],
                positions[ahead],
                velocities[ahead],
                self._tolerances(request.path_tolerance),
                self._tolerances(request.goal_tolerance),
                seconds(request.goal_time_tolerance),
            )
        )

    def _times(self, goal: FollowJointTrajectory.Goal) -> Array:
        """Of the points, from now. A stamp of zero means now."""
        start = seconds(goal.trajectory.header.stamp)
        delay = start - self._simulator.time if start else 0.0
        return delay + np.array([seconds(p.time_from_start) for p in goal.trajectory.points])

    def _tolerances(self, messages: list[Any]) -> Array:
        given = {message.name: message.position for message in messages}
        return np.array([given.get(name, 0.0) for name in self._joints])

    def _end(self, outcome: Outcome, code: int) -> None:
        if self._goal:
            result = FollowJointTrajectory.Result(error_code=code, error_string=outcome.value)
            self._goal.end(result, outcome is Outcome.SUCCEEDED)
            self._goal = None


class GripperServer:
    """Fingers that stall, as on a handle, abort their goal but keep pressing."""

    def __init__(self, node: Node, simulator: Simulator) -> None:
        self._simulator, self._gripper = simulator, simulator.robot.gripper
        self._type = getattr(action, self._gripper.type)
        self._parallel = self._gripper.type == "ParallelGripperCommand"
        self._goal: ServedGoal | None = None
        self._width = self._target = self._moved_to = self._moved_at = 0.0
        serve_action(node, self._type, self._gripper.action, self._refuse, self._take)

    def update(self, state: ArmState) -> None:
        self._width = state.width
        if abs(state.width - self._moved_to) > _STALL_TRAVEL:
            self._moved_to, self._moved_at = state.width, state.time
        if self._goal is None:
            return
        if self._goal.cancel_requested:
            self._simulator.grip(state.width, self._gripper.force)
            self._end()
        elif abs(state.width - self._target) < _GRIPPER_TOLERANCE:
            self._end(reached=True)
        elif state.time - self._moved_at > _STALL_TIME:
            self._end(stalled=True)

    def _refuse(self, goal: Any) -> str:
        single = not self._parallel or len(goal.command.position) == 1
        return "" if single else "it must have exactly one position"

    def _take(self, goal: ServedGoal) -> None:
        self._end()
        command = goal.request.command
        if self._parallel:
            position, force = command.position[0], next(iter(command.effort), 0.0)
        else:
            position, force = command.position, command.max_effort
        self._goal, self._moved_at = goal, self._simulator.time
        self._target = position * self._gripper.width_per_unit
        self._simulator.grip(self._target, force if force > 0 else self._gripper.force)

    def _end(self, reached: bool = False, stalled: bool = False) -> None:
        if self._goal:
            result = self._type.Result(reached_goal=reached, stalled=stalled)
            position = float(self._width / self._gripper.width_per_unit)
            if self._parallel:
                result.state.name, result.state.position = [self._gripper.joint], [position]
            else:
                result.position = position
            self._goal.end(result, reached)
            self._goal = None
