"""The arm node: carries out one request at a time on the robot's controllers."""

from math import isfinite
from time import monotonic
from typing import Any

from dependency_explorer_interfaces import msg
from dependency_explorer_interfaces.action import ActuateJoint, Park
from std_msgs.msg import String

from dependency_explorer.attempts import Ending
from dependency_explorer.errors import Cancelled, RobotFault
from dependency_explorer.manipulation.arm import Arm
from dependency_explorer.nodes import decode, encode, topics
from dependency_explorer.nodes.actions import ServedGoal, serve_action
from dependency_explorer.nodes.base import ExplorerNode, latched
from dependency_explorer.nodes.hardware import RosHardware
from dependency_explorer.scene.file import load_scene

_HEARTBEAT = 0.25


class ArmNode(ExplorerNode):
    wake_period = 0.1  # How soon it notices that readings have stopped.
    _goal: ServedGoal | None = None

    def start(self) -> None:
        self._scene, robot = load_scene(self.value("scene")), self.load_robot()
        self._hardware = RosHardware(self, robot, self._check_cancel)
        self._arm = Arm(robot, self._scene, self._hardware, self.value("seed"))
        self._last = msg.Attempt()
        self._stop_asked = self._cancel_raised = False
        self._next_heartbeat = 0.0
        self._attempts = self.create_publisher(msg.Attempt, topics.ATTEMPT, latched())
        self.create_subscription(String, topics.STOP, self._on_stop, 10)
        serve_action(self, ActuateJoint, topics.ACTUATE_JOINT, self._refuse_request, self._take)
        serve_action(self, Park, topics.PARK, lambda goal: self._refuse(goal.positions), self._take)

    def work(self) -> None:
        if (goal := self._goal) is None:
            self.await_(self._hardware.missing())
            return
        self.fault = ""
        if isinstance(goal.request, Park.Goal):
            self._park(goal)
        else:
            self._actuate(goal)
        self._goal, self.activity = None, "ready"

    def wake(self) -> None:
        if self._goal and monotonic() > self._next_heartbeat:
            self._next_heartbeat = monotonic() + _HEARTBEAT
            kind = Park if isinstance(self._goal.request, Park.Goal) else ActuateJoint
            self._goal.give_feedback(kind.Feedback(time=float(self._hardware.time)))
        super().wake()

    def _actuate(self, goal: ServedGoal) -> None:
        """An attempt that could not begin has no `ending`, and is not published."""
        request, last = goal.request.request, self._last.request
        attempt = self._last
        # A request repeated by a restarted action selection must not move the arm twice.
        if not request.run or (request.run, request.number) != (last.run, last.number):
            self.activity = f"attempt {request.number}: {request.joint}"
            try:
                self._begin()
                attempt = encode.attempt(request.run, self._arm.actuate(decode.request(request)))
                self._last = attempt
            except (Cancelled, RobotFault) as reason:
                attempt = msg.Attempt(request=request, fault=str(reason))
        if attempt.ending:
            self._attempts.publish(attempt)
        self.fault = attempt.fault
        goal.end(
            ActuateJoint.Result(attempt=attempt), attempt.ending not in ("", Ending.INTERRUPTED)
        )

    def _park(self, goal: ServedGoal) -> None:
        self.activity = "parking"
        try:
            self._begin()
            self._arm.park(decode.named_values(goal.request.positions))
            goal.end(Park.Result(), True)
        except (Cancelled, RobotFault) as reason:
            self.fault = str(reason)
            goal.end(Park.Result(fault=self.fault), False)

    def _begin(self) -> None:
        self.wait_for(self._hardware.missing, self._check_cancel)
        self._hardware.begin()

    def _check_cancel(self) -> None:
        asked = self._stop_asked or self.stopping.is_set()
        if not self._cancel_raised and (asked or (self._goal and self._goal.cancel_requested)):
            self._cancel_raised = True
            raise Cancelled

    def _refuse_request(self, goal: ActuateJoint.Goal) -> str:
        name, target = goal.request.joint, goal.request.target
        if (joint := self._scene.joints.get(name)) is None:
            return f"the scene has no joint {name!r}"
        if not joint.lower - joint.min_travel <= target <= joint.upper + joint.min_travel:
            return f"{target:g} lies outside the limits of {name}"
        if name not in (position.name for position in goal.request.positions):
            return f"it does not say where {name} stands"
        return self._refuse(goal.request.positions)

    def _refuse(self, positions: list[Any]) -> str:
        if self._goal:
            return "the arm is busy"
        if not all(isfinite(position.value) for position in positions):
            return "a position is not a number"
        return "the node is stopping" if self.stopping.is_set() else ""

    def _take(self, goal: ServedGoal) -> None:
        self._goal, self._stop_asked, self._cancel_raised = goal, False, False

    def _on_stop(self, _: String) -> None:
        self._stop_asked = True
