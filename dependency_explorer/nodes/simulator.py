"""The simulator node: looks like a robot under ros2_control, and alone knows the true locks."""

from math import inf
from time import monotonic

from builtin_interfaces.msg import Time
from geometry_msgs.msg import WrenchStamped
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState

from dependency_explorer.nodes import decode, encode, topics
from dependency_explorer.nodes.base import ExplorerNode
from dependency_explorer.nodes.controllers import GripperServer, TrajectoryServer
from dependency_explorer.robot.hardware import ArmState
from dependency_explorer.runs.folder import RunFolder
from dependency_explorer.runs.knowledge import Knowledge
from dependency_explorer.scene.file import load_scene, load_secrets
from dependency_explorer.sim.simulator import Flaws, Simulator

READING_RATE = 50.0
_PATIENCE = 0.5  # Seconds to wait for the arm node, before time goes on without it.


class SimulatorNode(ExplorerNode):
    """Time passes as it does on the wall, except in lockstep with an arm node that is at work.

    That node then says which reading it has dealt with, and gets the next at once. So the run is as
    fast as the computer, and a busy computer does not slow the arm's reactions.
    """

    flaws = Flaws()

    def start(self) -> None:
        scene, seed, robot = self.value("scene"), self.value("seed"), self.load_robot()
        self.simulator = Simulator(
            robot,
            load_scene(scene),
            load_secrets(scene, seed),
            seed,
            self.value("gui"),
            self._resumed_positions(),
            self.flaws,
        )
        self._steps = max(1, round(robot.control_rate / READING_RATE))
        self._period = self._steps / robot.control_rate
        self._due, self._paced_at, self._paced_to = monotonic(), -inf, -inf
        self.speed = self.value("speed") or (1.0 if self.value("gui") else inf)
        self.trajectories = TrajectoryServer(self, self.simulator)
        self.gripper = GripperServer(self, self.simulator)
        self.joint_states = self.create_publisher(JointState, robot.joint_states_topic, 50)
        if robot.sensor:
            self.wrenches = self.create_publisher(WrenchStamped, robot.sensor.topic, 50)
        self._clock_topic = self.create_publisher(Clock, "/clock", 1)
        self._tracker = self.value("tracker") and self.create_publisher(
            JointState, topics.TRACKER, 5
        )
        if self.value("lockstep"):
            self.create_subscription(Time, topics.PACE, self._on_pace, 1)
        self.activity = "simulating"

    def work(self) -> None:
        now = monotonic()
        unattended = now - self._paced_at > _PATIENCE
        # A timer costs as much as a message, and at full speed the arm's messages wake us.
        period = self._period if unattended or self.speed < inf else self.wake_period
        self.waker.timer_period_ns = round(period * 1e9)
        if unattended:
            self._due = max(self._due, now - 2 * self._period)
            while self._due <= now:
                self._advance(min(self.speed, 1.0))
        elif self._paced_to > self.simulator.time - self._period / 2 and self._due <= now:
            self._due = max(self._due, now - self._period)
            self._advance(self.speed)

    def close(self) -> None:
        if hasattr(self, "simulator"):
            self.simulator.close()
        super().close()

    def publish(self, state: ArmState, stamp: Time) -> None:
        self.joint_states.publish(self.joint_state(state, stamp))
        if self.simulator.robot.sensor:
            self.wrenches.publish(self.wrench(state, stamp))

    def joint_state(self, state: ArmState, stamp: Time) -> JointState:
        robot, message = self.simulator.robot, JointState()
        message.header.stamp, message.name = stamp, [*robot.joints, robot.gripper.joint]
        message.position = encode.floats(
            [*state.position, state.width / robot.gripper.width_per_unit]
        )
        if not robot.sensor:
            message.effort = encode.floats([*state.load, 0.0])
        return message

    def wrench(self, state: ArmState, stamp: Time) -> WrenchStamped:
        sensor, message = self.simulator.robot.sensor, WrenchStamped()
        message.header.stamp, message.header.frame_id = stamp, sensor.link if sensor else ""
        force, torque = message.wrench.force, message.wrench.torque
        force.x, force.y, force.z, torque.x, torque.y, torque.z = state.load.tolist()
        return message

    def _advance(self, speed: float) -> None:
        simulator = self.simulator
        self._due += self._period / speed
        self.trajectories.update()
        for _ in range(self._steps):
            simulator.step()
        state, stamp = simulator.read(), encode.stamp(simulator.time)
        self.trajectories.update()
        self.gripper.update(state)
        if self._clock_topic.get_subscription_count():
            self._clock_topic.publish(Clock(clock=stamp))
        if self._tracker:
            positions = simulator.furniture_positions()
            seen = JointState(name=list(positions), position=encode.floats(positions.values()))
            seen.header.stamp = stamp
            self._tracker.publish(seen)
        self.publish(state, stamp)
        self.figures = {
            "time": simulator.time,
            "peak_force": simulator.peak_force,
            "peak_torque": simulator.peak_torque,
        }

    def _resumed_positions(self) -> dict[str, float] | None:
        if not (self.value("resume") and (out := self.path("out"))):
            return None
        folder = RunFolder(out)
        return Knowledge(folder.settings(), folder.records()).positions

    def _on_pace(self, stamp: Time) -> None:
        self._paced_at, self._paced_to = monotonic(), decode.seconds(stamp)
