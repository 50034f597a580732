"""Follow the hand while a person guides it. This node only listens: it commands no motion."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf
from threading import Event
from time import monotonic

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from dependency_explorer.arrays import Array
from dependency_explorer.errors import Cancelled, RobotFault
from dependency_explorer.nodes import decode, topics
from dependency_explorer.nodes.base import latched
from dependency_explorer.nodes.sensors import best_effort
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.file import load_robot, needs_description
from dependency_explorer.robot.hardware import ArmState
from dependency_explorer.robot.kinematics import Kinematics
from dependency_explorer.robot.readings import Readings

PERIOD = 0.015  # s. A guiding hand has nothing to show at a controller's 1 kHz.
_QUEUE = 2000


class RecorderNode(Node):
    """Each wait lasts at most `timeout` seconds, or until `stopping` is set."""

    def __init__(self, namespace: str, stopping: Event, timeout: float) -> None:
        super().__init__("track_recorder", namespace=namespace)
        self._stopping, self._timeout = stopping, timeout
        self._spinner = SingleThreadedExecutor()
        self._spinner.add_node(self)

    def load_robot(self, name: str) -> Robot:
        if not needs_description(name):
            return load_robot(name)
        models: list[String] = []
        topic = self.resolve_topic_name(topics.ROBOT_DESCRIPTION)
        self.create_subscription(String, topic, models.append, latched())
        if not self._wait(models, f"the robot's model on {topic}"):
            raise Cancelled
        return load_robot(name, models[0].data)

    def poses(self, robot: Robot) -> Iterator[tuple[float, Array]]:
        """Stamp and grasp pose, up to the last message that came before the stop."""
        kinematics, last = Kinematics(robot), -inf
        for state in self._states(robot):
            if abs(state.time - last) >= PERIOD:
                last = state.time
                yield state.time, kinematics.tool_pose(state.position)

    def close(self) -> None:
        self._spinner.shutdown()
        self.destroy_node()

    def _states(self, robot: Robot) -> Iterator[ArmState]:
        readings = Readings(replace(robot, sensor=None))
        states: list[ArmState] = []

        def take(message: JointState) -> None:
            # A pose needs no loads and no gripper, so zeros stand in for them.
            names, positions = [*message.name, robot.gripper.joint], [*message.position, 0.0]
            time = decode.seconds(message.header.stamp)
            if state := readings.add_joints(time, names, positions, [0.0] * len(names)):
                states.append(state)

        topic = self.resolve_topic_name(robot.joint_states_topic)
        self.create_subscription(JointState, topic, take, best_effort(_QUEUE))
        while self._wait(states, f"stamped positions of all the arm's joints on {topic}"):
            yield states.pop()
        for _ in range(_QUEUE):
            self._spinner.spin_once(timeout_sec=0)
        yield from states

    def _wait(self, inbox: list, what: str) -> bool:
        """False if told to stop before anything came."""
        deadline = monotonic() + self._timeout
        while not inbox and not self._stopping.is_set():
            if monotonic() > deadline:
                raise RobotFault(f"waited {self._timeout:g} s in vain for {what}")
            self._spinner.spin_once(timeout_sec=0.05)
        return bool(inbox)
