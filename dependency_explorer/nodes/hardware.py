"""A robot's topics and action servers as the arm's `Hardware`."""

from collections.abc import Callable
from math import inf
from time import monotonic
from typing import Any

from action_msgs.msg import GoalStatus
from builtin_interfaces.msg import Time
from control_msgs import action
from control_msgs.action import FollowJointTrajectory
from control_msgs.msg import JointTolerance
from trajectory_msgs.msg import JointTrajectoryPoint

from dependency_explorer.arrays import Array
from dependency_explorer.errors import RobotFault
from dependency_explorer.nodes import encode, topics
from dependency_explorer.nodes.actions import Client, SentGoal, count_servers
from dependency_explorer.nodes.base import ExplorerNode
from dependency_explorer.nodes.sensors import Sensors
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.hardware import ArmState, Outcome, Trajectory

_ANSWER_WITHIN = 1.5  # Seconds of robot time, counted while we listen.
_AWAY = 0.1  # After a longer pause between reads, the queues may have dropped a slow source.
_LOCKSTEP_SILENCE = 5.0  # A simulator in lockstep that is short of CPU stops its clock too.
_ABORTS = {
    FollowJointTrajectory.Result.INVALID_GOAL: Outcome.PREEMPTED,
    FollowJointTrajectory.Result.PATH_TOLERANCE_VIOLATED: Outcome.LAGGED,
    FollowJointTrajectory.Result.GOAL_TOLERANCE_VIOLATED: Outcome.LAGGED,
}


class RosHardware:
    """`read` spins the node, and calls `check`, which may raise to interrupt the arm."""

    def __init__(self, node: ExplorerNode, robot: Robot, check: Callable[[], None]) -> None:
        self._node, self._robot, self._check = node, robot, check
        self._sensors = Sensors(node, robot, self._on_state, urgent=True)
        self._controller = Client(node, FollowJointTrajectory, robot.trajectory_action)
        self._gripper = Client(node, getattr(action, robot.gripper.type), robot.gripper.action)
        self._pace = node.create_publisher(Time, topics.PACE, 1)
        self._motion: SentGoal | None = None
        self._unanswered: dict[SentGoal, float] = {}
        self._unread: ArmState | None = None
        self._clock_jumps, self._simulated = 0, False
        self._left_at = self._listening_since = -inf
        self.time = 0.0

    def missing(self) -> str:
        """What the arm cannot start without."""
        servers = [self._controller.missing(), self._gripper.missing()]
        return ", ".join(filter(None, [self._sensors.missing(), *servers]))

    def begin(self) -> None:
        """Forget the last goal's troubles, and readings from before now."""
        self._sensors.collect()
        self._motion = self._unread = None
        self._unanswered.clear()
        self._clock_jumps = self._sensors.readings.clock_jumps

    def read(self) -> ArmState:
        readings, in_lockstep = self._sensors.readings, self._in_lockstep()
        if monotonic() - self._left_at > _AWAY:
            self._sensors.collect()
            self._listening_since = readings.newest
        if in_lockstep and not self._unread:
            self._pace.publish(encode.stamp(readings.newest))
        patience = max(self._robot.stale_after, _LOCKSTEP_SILENCE if in_lockstep else 0.0)
        deadline = monotonic() + patience
        while True:
            self._node.spin()
            self._check()
            if overdue := monotonic() > deadline:
                self._sensors.collect()  # It may be this process that stood still.
            if readings.clock_jumps != self._clock_jumps:
                raise RobotFault("the robot's clock jumped back")
            stale = readings.stale()
            if self._unread and not stale:
                break
            if stale and (
                overdue or readings.newest - self._listening_since > self._robot.stale_after
            ):
                raise RobotFault(f"stale readings: nothing new of {stale}")
            if overdue:
                raise RobotFault(
                    f"stale readings: none complete for {patience:g} s from "
                    f"{self._robot.joint_states_topic}; the robot's driver or its clock has stopped"
                )
        state, self._unread = self._unread, None
        self._check_servers(min(state.time - self.time, _AWAY))
        self.time, self._left_at = state.time, monotonic()
        return state

    def follow(self, trajectory: Trajectory) -> None:
        goal = FollowJointTrajectory.Goal(
            path_tolerance=self._tolerances(trajectory.path_tolerance),
            goal_tolerance=self._tolerances(trajectory.goal_tolerance),
            goal_time_tolerance=encode.duration(trajectory.goal_time),
        )
        goal.trajectory.joint_names = list(self._robot.joints)
        goal.trajectory.points = [
            JointTrajectoryPoint(
                time_from_start=encode.duration(time), positions=position, velocities=velocity
            )
            for time, position, velocity in zip(
                trajectory.times.tolist(),
                trajectory.positions.tolist(),
                trajectory.velocities.tolist(),
                strict=True,
            )
        ]
        self._motion = self._send(self._controller, goal, wants_result=True)

    def outcome(self) -> Outcome:
        motion = self._motion
        if motion is None or motion.succeeded:
            return Outcome.SUCCEEDED
        if motion.open:
            return Outcome.RUNNING
        if motion.status == GoalStatus.STATUS_CANCELED:
            return Outcome.CANCELLED
        if motion.status == GoalStatus.STATUS_ABORTED:
            return _ABORTS.get(motion.result.error_code, Outcome.FAILED)
        return Outcome.FAILED if motion.accepted else Outcome.REJECTED

    def halt(self) -> None:
        if self._motion:
            self._motion.cancel()

    def grip(self, width: float, force: float) -> None:
        gripper = self._robot.gripper
        goal, position = getattr(action, gripper.type).Goal(), float(width / gripper.width_per_unit)
        if gripper.type == "GripperCommand":
            goal.command.position, goal.command.max_effort = position, float(force)
        else:
            goal.command.name = [gripper.joint]
            goal.command.position, goal.command.effort = [position], [float(force)]
        # Its result says nothing: a gripper that stalls on a handle may succeed or abort.
        self._send(self._gripper, goal, wants_result=False)

    def _in_lockstep(self) -> bool:
        """A bag recorder subscribes to the pace too, and must not make a real arm more patient."""
        if not self._pace.get_subscription_count():
            self._simulated = False
        elif not self._simulated:
            listeners = self._node.get_subscriptions_info_by_topic(self._pace.topic_name)
            self._simulated = any(listener.node_name == "simulator" for listener in listeners)
        return self._simulated

    def _send(self, client: Client, goal: Any, wants_result: bool) -> SentGoal:
        if count_servers(self._node, client.name) > 1:
            raise RobotFault(f"two robots answer to {client.name}, and both would move")
        sent = SentGoal(client, goal, wants_result)
        self._unanswered[sent] = 0.0
        return sent

    def _check_servers(self, elapsed: float) -> None:
        for client in (self._controller, self._gripper):
            if not client.server_is_ready():
                raise RobotFault(f"{client.label} has vanished")
        waiting, self._unanswered = self._unanswered, {}
        for sent, waited in waiting.items():
            if sent.accepted is None and waited > _ANSWER_WITHIN:
                raise RobotFault(f"{sent.client.label} does not answer")
            if sent.accepted is None:
                self._unanswered[sent] = waited + max(elapsed, 0.0)
            elif not sent.accepted:
                raise RobotFault(f"{sent.client.label} rejected a goal: is its controller active?")

    def _tolerances(self, values: Array) -> list[JointTolerance]:
        pairs = zip(self._robot.joints, values.tolist(), strict=True)
        return [JointTolerance(name=name, position=value) for name, value in pairs]

    def _on_state(self, state: ArmState) -> None:
        self._unread = state
