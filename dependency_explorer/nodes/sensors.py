"""The arm's joint states and wrench, taken from their queues in batches."""

from collections.abc import Callable, Iterator
from functools import partial
from time import monotonic
from typing import Any

from geometry_msgs.msg import WrenchStamped
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import JointState

from dependency_explorer.nodes import decode
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.hardware import ArmState
from dependency_explorer.robot.readings import Readings

_Add = Callable[[Readings, Any], ArmState | None]
_SILENCE = 2.0


def best_effort(depth: int) -> QoSProfile:
    """Matches reliable and best-effort publishers alike."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


class _NeverExecuted(MutuallyExclusiveCallbackGroup):
    def can_execute(self, entity: object) -> bool:
        return False


class Sensors:
    """Passes each complete reading to `on_state`.

    The executor spends several times longer on a message than taking it does. So one wake-up
    empties both queues and, unless `urgent`, messages wake nobody and wait for `collect`.
    """

    def __init__(
        self, node: Node, robot: Robot, on_state: Callable[[ArmState], None], urgent: bool
    ) -> None:
        self.readings, self._on_state = Readings(robot), on_state
        self._robot, self._read_at = robot, monotonic()
        sources: list[tuple[Any, str, _Add]] = [
            (JointState, robot.joint_states_topic, decode.add_joint_state)
        ]
        if robot.sensor:
            sources.append((WrenchStamped, robot.sensor.topic, decode.add_wrench))
        qos, group = (best_effort(20), None) if urgent else (best_effort(4000), _NeverExecuted())
        self._queues = {
            add: node.create_subscription(
                kind, topic, partial(self._on_message, add), qos, callback_group=group
            )
            for kind, topic, add in sources
        }

    def missing(self) -> str:
        """What is stale, or has been silent for long; empty if nothing."""
        silent = monotonic() - self._read_at > max(self._robot.stale_after, _SILENCE)
        topic = self._robot.joint_states_topic
        return self.readings.stale() or (f"joint states on {topic}, or the clock" if silent else "")

    def collect(self) -> None:
        # In order of their stamps, so that a batch gives the readings that single messages would.
        batch = [(add, message) for add, queue in self._queues.items() for message in _take(queue)]
        for add, message in sorted(batch, key=lambda pair: decode.seconds(pair[1].header.stamp)):
            self._add(add, message)

    def _on_message(self, add: _Add, message: Any) -> None:
        self._add(add, message)
        self.collect()

    def _add(self, add: _Add, message: Any) -> None:
        if state := add(self.readings, message):
            self._read_at = monotonic()
            self._on_state(state)


def _take(queue: Subscription) -> Iterator[Any]:
    with queue.handle:
        for _ in range(queue.qos_profile.depth):
            if (taken := queue.handle.take_message(queue.msg_type, False)) is None:
                return
            yield taken[0]
