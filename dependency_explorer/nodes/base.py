"""What all the nodes share: parameters, diagnostics, bounded waits and an orderly exit."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from time import monotonic
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.clock import Clock, ClockType
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool, String

from dependency_explorer.errors import Cancelled, ExplorerError, InputError, RobotFault
from dependency_explorer.nodes import topics
from dependency_explorer.nodes.parameters import PARAMETERS
from dependency_explorer.nodes.wiring import NODES
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.file import load_robot, needs_description

LINGER = 15.0  # Seconds that a node which was told to stop stays on for a goal to wind down.
_FLUSH = 0.2  # For the last results and messages to leave.
_WORTH_LOGGING = 5.0


def latched(depth: int = 1) -> QoSProfile:
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class ExplorerNode(Node):
    """A node with one thread. Callbacks only take note; `work` does the rest, and may wait.

    Attributes:
        stopping: Set from outside, by a signal, to end `serve`.
        activity: What /diagnostics says while the node waits for nothing.
        figures: The values on /diagnostics.
        fault: The last fault, on /diagnostics until it is cleared.
    """

    wake_period = 0.25

    def __init__(self, name: str, stopping: Event, values: Mapping[str, Any]) -> None:
        overrides = [Parameter(key, value=value) for key, value in values.items()]
        super().__init__(name, parameter_overrides=overrides)
        self.stopping, self.activity, self.fault = stopping, "ready", ""
        self.figures: Mapping[str, object] = {}
        self._run_is_busy = self._announced = False
        self._awaited, self._awaited_since, self._logged = "", 0.0, ""
        self._next_report = 0.0
        self._spinner = SingleThreadedExecutor()
        self._spinner.add_node(self)
        self._declare(NODES[name].parameters.split())
        self._watches = NODES[name].watches
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._stop = self.create_publisher(String, topics.STOP, 1)
        self.create_subscription(Bool, topics.BUSY, self._on_busy, latched())
        # The steady clock goes on when a simulation's does not.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.waker = self.create_timer(self.wake_period, self.wake, clock=steady)
        self._alarm = self.create_guard_condition(lambda: None)
        self._alarm_ringer = Thread(target=self._ring_on_stop, daemon=True)
        self._alarm_ringer.start()

    # Each default event handler would be one more thing to wait on, for every message.
    def create_publisher(self, *arguments: Any, **options: Any) -> Any:
        events = PublisherEventCallbacks(use_default_callbacks=False)
        return super().create_publisher(*arguments, event_callbacks=events, **options)

    def create_subscription(self, *arguments: Any, **options: Any) -> Any:
        events = SubscriptionEventCallbacks(use_default_callbacks=False)
        return super().create_subscription(*arguments, event_callbacks=events, **options)

    def start(self) -> None:
        """Load what the node needs, and create its topics and actions."""

    def work(self) -> None:
        """Called after each callback."""

    def exit_code(self) -> int:
        return 0

    def close(self) -> None:
        self.stopping.set()
        self._alarm_ringer.join()
        self._spinner.shutdown()
        self.destroy_node()

    def serve(self) -> None:
        """Run until told to stop, and then for as long as a goal needs this node to wind down."""
        try:
            with suppress(Cancelled):
                self.start()
                self.work()  # So that the first diagnostics already say what is missing.
                while not self.stopping.is_set():
                    self.spin()
                    self.work()
                self._wind_down(self.work)
        except (ExplorerError, OSError) as error:
            self.fault = str(error)
            self._report()
            self._announce_leaving(self.fault)
            self._wind_down(lambda: None)
            raise

    def spin(self) -> None:
        """Run one callback. One comes at least every `wake_period`."""
        self._spinner.spin_once()
        if self.stopping.is_set():
            self._announce_leaving("")

    def wake(self) -> None:
        if monotonic() >= self._next_report:
            self._report()

    def value(self, name: str) -> Any:
        return PARAMETERS[name].read(self.get_parameter(name).value)

    def path(self, name: str) -> Path | None:
        return Path(text).expanduser() if (text := self.value(name)) else None

    def await_(self, what: str) -> None:
        """Say what the node is waiting for; empty for nothing."""
        if what != self._awaited:
            self._awaited, self._awaited_since = what, monotonic()

    def wait_for(
        self,
        missing: Callable[[], str],
        check: Callable[[], None] | None = None,
        timeout: float | None = None,
    ) -> None:
        """Spin until `missing` names nothing. `check` may raise; by default it does on a stop."""
        timeout = timeout or self.value("timeout")
        deadline = monotonic() + timeout
        try:
            while what := missing():
                (check or self.check_stopping)()
                if monotonic() > deadline:
                    raise RobotFault(f"waited {timeout:g} s in vain for {what}")
                self.await_(what)
                self.spin()
        finally:
            self.await_("")

    def check_stopping(self) -> None:
        if self.stopping.is_set():
            raise Cancelled

    def load_robot(self) -> Robot:
        """The `robot` parameter's file, with the model from robot_description if it names none."""
        name = self.value("robot")
        if not needs_description(name):
            return load_robot(name)
        received: list[String] = []
        topic = topics.ROBOT_DESCRIPTION
        subscription = self.create_subscription(
            String, topic, lambda model: received.append(model), latched()
        )
        self.wait_for(lambda: "" if received else f"the robot's model on {subscription.topic_name}")
        return load_robot(name, received[0].data)

    def _declare(self, names: list[str]) -> None:
        for parameter in map(PARAMETERS.__getitem__, names):
            descriptor = ParameterDescriptor(
                description=parameter.description, read_only=not parameter.live, dynamic_typing=True
            )
            self.declare_parameter(parameter.name, parameter.default, descriptor)
            self.value(parameter.name)  # A wrong value fails here, and in our words.
            if parameter.bounds:
                low, high = parameter.bounds
                descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
                descriptor.floating_point_range = [
                    FloatingPointRange(from_value=float(low), to_value=float(high))
                ]
        self.add_on_set_parameters_callback(_validate)

    def _ring_on_stop(self) -> None:
        self.stopping.wait()
        self._alarm.trigger()

    def _on_busy(self, message: Bool) -> None:
        self._run_is_busy = message.data

    def _announce_leaving(self, fault: str) -> None:
        if not self._announced and not self._watches:
            self._announced = True
            self._stop.publish(String(data=fault))

    def _wind_down(self, work: Callable[[], None]) -> None:
        deadline = monotonic() + LINGER
        while self._run_is_busy and self.count_publishers(topics.BUSY) and monotonic() < deadline:
            self.spin()
            work()
        deadline = monotonic() + _FLUSH
        while monotonic() < deadline:
            self.spin()

    def _report(self) -> None:
        now = monotonic()
        self._next_report = now + 1.0
        status = DiagnosticStatus(
            name=f"dependency_explorer: {self.get_fully_qualified_name()}",
            hardware_id="dependency_explorer",
            level=DiagnosticStatus.OK,
            message=self.activity,
            values=[KeyValue(key=key, value=str(value)) for key, value in self.figures.items()],
        )
        if self._awaited:
            status.message = f"waiting for {self._awaited}"
            if now - self._awaited_since > _WORTH_LOGGING:
                status.level = DiagnosticStatus.WARN
                if status.message != self._logged:
                    self.get_logger().info(status.message)
                    self._logged = status.message
        if self.fault:
            status.level, status.message = DiagnosticStatus.ERROR, self.fault
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)


def _validate(changes: list[Parameter]) -> SetParametersResult:
    try:
        for change in changes:
            if change.name in PARAMETERS:
                PARAMETERS[change.name].read(change.value)
    except InputError as error:
        return SetParametersResult(successful=False, reason=str(error))
    return SetParametersResult(successful=True)
