"""The perception node: turns each attempt into an observation, from the sensors alone."""

from collections import deque
from time import monotonic

from dependency_explorer_interfaces import msg
from sensor_msgs.msg import JointState

from dependency_explorer.evidence.contact import ContactClassifier
from dependency_explorer.nodes import decode, encode, topics
from dependency_explorer.nodes.base import ExplorerNode, latched
from dependency_explorer.nodes.sensors import Sensors, best_effort
from dependency_explorer.perception.perceiver import Perceiver
from dependency_explorer.robot.hardware import ArmState
from dependency_explorer.scene.file import load_scene

_CATCH_UP = 1.0  # Seconds to wait for the readings of an attempt's end.


class PerceptionNode(ExplorerNode):
    def start(self) -> None:
        scene, robot = load_scene(self.value("scene")), self.load_robot()
        file = self.path("classifier")
        self._perceiver = Perceiver(robot, scene, ContactClassifier.load(file) if file else None)
        self._count = 0
        self._attempts: deque[tuple[msg.Attempt, float]] = deque()
        self._sensors = Sensors(self, robot, self._on_state, urgent=False)
        self.create_subscription(JointState, topics.TRACKER, self._on_tracker, best_effort(5))
        self.create_subscription(msg.Attempt, topics.ATTEMPT, self._on_attempt, latched(10))
        self._observations = self.create_publisher(msg.Observation, topics.OBSERVATION, latched())

    def work(self) -> None:
        self._sensors.collect()
        self.await_(self._sensors.missing())
        self.figures = {"readings": self._count, "time": self._perceiver.time}
        if self._attempts:
            attempt, deadline = self._attempts[0]
            if self._perceiver.time >= attempt.ended or monotonic() > deadline:
                self._attempts.popleft()
                record = self._perceiver.observe(decode.attempt(attempt))
                self._observations.publish(encode.observation(attempt.request.run, record))

    def _on_state(self, state: ArmState) -> None:
        self._count += 1
        self._perceiver.add(state)

    def _on_tracker(self, message: JointState) -> None:
        for sighting in decode.sightings(message):
            self._perceiver.track(*sighting)

    def _on_attempt(self, attempt: msg.Attempt) -> None:
        self._attempts.append((attempt, monotonic() + _CATCH_UP))
