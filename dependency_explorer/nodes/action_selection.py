"""The action selection node: serves Explore and OpenJoint by asking the arm for attempts."""

from collections.abc import Callable
from pathlib import Path
from time import monotonic
from typing import Any

from dependency_explorer_interfaces import msg
from dependency_explorer_interfaces.action import ActuateJoint, Explore, OpenJoint, Park
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from dependency_explorer.attempts import Ending
from dependency_explorer.errors import Cancelled, ExplorerError, InputError, RobotFault
from dependency_explorer.nodes import encode, topics
from dependency_explorer.nodes.actions import Client, SentGoal, ServedGoal, serve_action
from dependency_explorer.nodes.base import ExplorerNode, latched
from dependency_explorer.nodes.replica import Replica
from dependency_explorer.runs.folder import RunFolder
from dependency_explorer.runs.knowledge import Knowledge
from dependency_explorer.runs.options import exit_code
from dependency_explorer.runs.words import (
    describe_attempt,
    describe_request,
    describe_result,
    describe_start,
)
from dependency_explorer.views.report import write_report

_CONFIRM_WITHIN = 600.0
_LAST_WORDS = 3.0  # Seconds left to the other nodes once one of them has failed.


class ActionSelectionNode(ExplorerNode):
    """`finding` is that of the last goal. `say` shows a line to the user."""

    is_ready = False
    finding: msg.Finding | None = None
    say: Callable[[str], object] | None = None

    def start(self) -> None:
        self._replica = Replica(self)
        self._goal: ServedGoal | None = None
        self._stop_asked = self._awaits_confirmation = False
        self._peer_fault = ""
        self._arm = Client(self, ActuateJoint, topics.ACTUATE_JOINT)
        self._parking = Client(self, Park, topics.PARK)
        self._busy = self.create_publisher(Bool, topics.BUSY, latched())
        self._next = self.create_publisher(msg.Request, topics.NEXT_ATTEMPT, latched())
        self._findings = self.create_publisher(msg.Finding, topics.FINDING, latched())
        self.create_subscription(String, topics.STOP, self._on_stop, 10)
        self.create_service(Trigger, topics.CONFIRM, self._on_confirm)
        serve_action(self, Explore, topics.EXPLORE, self._refuse, self._take)
        serve_action(self, OpenJoint, topics.OPEN_JOINT, self._refuse, self._take)
        self.activity = "ready for a goal"
        if self.value("autostart"):
            self._send_own_goal()

    def work(self) -> None:
        if (goal := self._goal) is None:
            self.await_(missing := self._missing())
            self.is_ready = not missing
            return
        self._busy.publish(Bool(data=True))
        self.fault, self.activity = "", "exploring"
        try:
            stop_reason = self._pursue(goal)
        except Cancelled:
            stop_reason = "cancelled"
        except ExplorerError as error:
            stop_reason, self.fault = "fault", str(error)
        self._next.publish(msg.Request())
        self.finding = self._conclude(stop_reason)
        self._findings.publish(self.finding)
        self.fault = self.finding.fault
        opening = isinstance(goal.request, OpenJoint.Goal)
        failed = exit_code(self.finding.stop_reason, goal.request.joint if opening else None)
        goal.end((OpenJoint if opening else Explore).Result(finding=self.finding), not failed)
        self._busy.publish(Bool(data=False))
        self._goal, self.activity = None, "ready for a goal"
        if self.value("exit_when_done"):
            self.stopping.set()

    def exit_code(self) -> int:
        if not (self.finding and self.value("exit_when_done")):
            return 0
        cancelled = self.finding.stop_reason == "cancelled"
        return 0 if cancelled else exit_code(self.finding.stop_reason, self.value("open_joint"))

    def _send_own_goal(self) -> None:
        if joint := self.value("open_joint"):
            client, goal = Client(self, OpenJoint, topics.OPEN_JOINT), OpenJoint.Goal(joint=joint)
        else:
            client, goal = Client(self, Explore, topics.EXPLORE), Explore.Goal()
        self.wait_for(client.missing)
        SentGoal(client, goal, wants_result=False)

    def _pursue(self, goal: ServedGoal) -> str:
        """Make attempts until there is a reason to stop, and return it."""
        self.wait_for(self._missing, self._check)
        knowledge, run_id = self._knowledge(), self._replica.run.id
        opening = isinstance(goal.request, OpenJoint.Goal)
        joint = knowledge.settings.joint(goal.request.joint).name if opening else None
        self._say(describe_start(knowledge.settings))
        since = len(knowledge.records)
        while request := knowledge.next_request(
            joint, goal.request.max_attempts or self.value("max_attempts"), since
        ):
            self._check()
            message = encode.request(run_id, request)
            self._awaits_confirmation = goal.request.step or self.value("step")
            self._next.publish(message)
            progress = msg.Progress(
                attempts=len(knowledge.records),
                entropy=float(knowledge.explorer.belief.entropy()),
                next=message,
                awaiting_confirmation=self._awaits_confirmation,
            )
            goal.give_feedback((OpenJoint if opening else Explore).Feedback(progress=progress))
            if self._awaits_confirmation:
                self._await_confirmation(describe_request(request, knowledge))
            self._attempt(message)
        if knowledge.may_park:
            positions = encode.named_values(knowledge.positions)
            parked = self._command(self._parking, Park.Goal(positions=positions))
            if not parked.succeeded:
                self._interrupt(parked.result.fault)
        return str(knowledge.stop_reason)

    def _await_confirmation(self, plan: str) -> None:
        service = self.resolve_service_name(topics.CONFIRM)
        self._say(f"{plan} To go ahead: ros2 service call {service} std_srvs/srv/Trigger")
        try:
            self.wait_for(
                lambda: f"a call to {service}" if self._awaits_confirmation else "",
                self._check,
                _CONFIRM_WITHIN,
            )
        finally:
            self._awaits_confirmation = False

    def _attempt(self, request: msg.Request) -> None:
        attempt = self._command(self._arm, ActuateJoint.Goal(request=request)).result.attempt
        if attempt.ending:
            self._await_record(request)
            self._say(describe_attempt(self._knowledge()))
        if attempt.ending in ("", Ending.INTERRUPTED):
            self._interrupt(attempt.fault)

    def _command(self, client: Client, goal: Any) -> SentGoal:
        """Send the arm a goal and see it end. A cancel is passed on, and waited out."""
        sent, timeout = SentGoal(client, goal), self.value("timeout")
        while sent.open:
            self.spin()
            if self._must_stop():
                sent.cancel()
            if not client.server_is_ready():
                raise RobotFault("the arm node has vanished")
            if monotonic() - sent.heard_at > timeout:
                sent.cancel()
                raise RobotFault(f"the arm node has been silent for {timeout:g} s")
        if not sent.accepted:
            self._check()
            raise RobotFault("the arm node refused the request; its log says why")
        return sent

    def _await_record(self, request: msg.Request) -> None:
        """Even after a cancel: the journal must say where the joint was left."""
        began = monotonic()

        def check() -> None:
            if self._replica.run.id != request.run:
                raise RobotFault("the belief node has started another run")
            if self._peer_fault and monotonic() - began > _LAST_WORDS:
                raise RobotFault(self._peer_fault)

        what = f"observation {request.number} from the perception and belief nodes"
        self.wait_for(lambda: what if self._replica.count < request.number else "", check)

    def _conclude(self, stop_reason: str) -> msg.Finding:
        """Write the result and the report, and say the finding."""
        knowledge = self._replica.knowledge
        if knowledge is None or not self._replica.complete:
            if self.fault and not self.say:
                self.get_logger().error(self.fault)
            return msg.Finding(stop_reason=stop_reason, fault=self.fault)
        folder, result = (
            RunFolder(Path(self._replica.run.folder)),
            knowledge.result(stop_reason, self.fault),
        )
        try:
            folder.write_result(result)
        except ExplorerError as error:
            result = knowledge.result("fault", self.fault or str(error))
        summary = describe_result(result, knowledge.settings)
        self._say("", *summary)
        try:
            self._say(f"Report: {write_report(folder.path)}")
        except (ExplorerError, OSError) as error:
            self._say(f"No report: {error}")
        return encode.finding(result, summary)

    def _missing(self) -> str:
        peers = {
            "the belief node": self._replica.complete and self.count_publishers(topics.BELIEF),
            "the perception node": self.count_publishers(topics.OBSERVATION),
            "the arm node": not (self._arm.missing() + self._parking.missing()),
        }
        return ", ".join(name for name, present in peers.items() if not present)

    def _knowledge(self) -> Knowledge:
        if self._replica.knowledge is None:
            raise RobotFault("the belief node has not announced a run")
        return self._replica.knowledge

    def _must_stop(self) -> bool:
        cancelled = bool(self._goal and self._goal.cancel_requested)
        return cancelled or self._stop_asked or self.stopping.is_set()

    def _check(self) -> None:
        if self._must_stop():
            self._interrupt("")

    def _interrupt(self, fault: str) -> None:
        fault = fault or self._peer_fault
        raise RobotFault(fault) if fault else Cancelled

    def _refuse(self, request: Any) -> str:
        if self._goal:
            return "another goal is running"
        if isinstance(request, OpenJoint.Goal) and self._replica.knowledge:
            try:
                self._replica.knowledge.settings.joint(request.joint)
            except InputError as error:
                return str(error)
        return "the node is stopping" if self.stopping.is_set() else ""

    def _take(self, goal: ServedGoal) -> None:
        self._goal, self._stop_asked, self._peer_fault = goal, False, ""

    def _on_stop(self, message: String) -> None:
        self._stop_asked, self._peer_fault = True, self._peer_fault or message.data

    def _on_confirm(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success, self._awaits_confirmation = self._awaits_confirmation, False
        response.message = "" if response.success else "no attempt is waiting for confirmation"
        return response

    def _say(self, *lines: str) -> None:
        for line in lines:
            if self.say:
                self.say(line)
            elif line:
                self.get_logger().info(line)
