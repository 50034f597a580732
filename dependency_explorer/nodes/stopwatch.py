"""Time the nodes through their topics and actions, for `bench speed`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import rclpy
from dependency_explorer_interfaces import msg
from dependency_explorer_interfaces.action import ActuateJoint, Explore, Park
from geometry_msgs.msg import WrenchStamped
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import JointState

from dependency_explorer.attempts import Attempt, Ending, Record, Request
from dependency_explorer.errors import ExplorerError
from dependency_explorer.nodes import decode, encode, topics
from dependency_explorer.nodes.actions import Client, SentGoal, ServedGoal, serve_action
from dependency_explorer.nodes.base import latched
from dependency_explorer.nodes.single_process import running
from dependency_explorer.nodes.wiring import NODES
from dependency_explorer.robot.file import load_robot
from dependency_explorer.robot.hardware import Outcome

_PATIENCE = 600.0
_PULL = 12.0  # N


class _Stopwatch:
    """A node beside the running ones."""

    def __init__(self, nodes: dict[str, Any]) -> None:
        self.nodes, self.node = nodes, rclpy.create_node("stopwatch")
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)

    def until(self, condition: Callable[[], object], period: float = 0.05) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            if time.monotonic() > deadline or any(n.stopping.is_set() for n in self.nodes.values()):
                raise ExplorerError("the nodes stopped, or took too long")
            self._executor.spin_once(timeout_sec=period)

    def rest(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def explore(self, attempts: int) -> SentGoal:
        client, selection = (
            Client(self.node, Explore, topics.EXPLORE),
            self.nodes["action_selection"],
        )
        self.until(lambda: not client.missing() and selection.is_ready)
        return SentGoal(client, Explore.Goal(max_attempts=attempts))

    def finish(self, goal: SentGoal) -> None:
        self.until(lambda: not goal.open)
        if goal.result.finding.fault:
            raise ExplorerError(goal.result.finding.fault)


@contextmanager
def _beside(*only: str, **arguments: object) -> Iterator[_Stopwatch]:
    with running({"out": "run", **arguments}, lambda line: None, only or NODES) as (nodes, _):
        yield _Stopwatch(nodes)


def times_real_time(scene: str, attempts: int) -> tuple[float, float]:
    """Robot time over wall time and over CPU time, from a goal to its result and report."""
    with _beside(scene=scene) as watch:
        goal = watch.explore(attempts)
        simulator = watch.nodes["simulator"].simulator
        robot, wall, cpu = simulator.time, time.perf_counter(), time.process_time()
        watch.finish(goal)
        seconds = simulator.time - robot
        return seconds / (time.perf_counter() - wall), seconds / (time.process_time() - cpu)


def seconds_to_stop(speed: float) -> float:
    """Robot time from cancelling Explore in mid-pull until the controller holds the arm."""
    with _beside(speed=speed) as watch:
        goal = watch.explore(1)
        simulator = watch.nodes["simulator"].simulator
        controller = simulator.controller
        watch.until(lambda: simulator.force > _PULL and controller.outcome is Outcome.RUNNING, 0.01)
        start = simulator.time
        goal.cancel()
        watch.until(lambda: controller.outcome is not Outcome.RUNNING, 0.002)
        seconds = simulator.time - start
        watch.finish(goal)
        return seconds


def perception_delay(rate: int, seconds: float) -> tuple[float, float]:
    """Stream joint states and wrenches, then an attempt that spans them.

    Returns the time from the last reading to the observation, and the share of readings used.
    """
    robot, count = load_robot("pr2"), round(rate * seconds)
    joints = JointState(
        name=[*robot.joints, robot.gripper.joint], position=[*robot.home.tolist(), 0.008]
    )
    wrench, observations = WrenchStamped(header=joints.header), []
    with _beside("perception") as watch:
        node = watch.node
        node.create_subscription(
            msg.Observation, topics.OBSERVATION, lambda m: observations.append(m), latched()
        )
        attempts = node.create_publisher(msg.Attempt, topics.ATTEMPT, latched())
        publishers = [
            (node.create_publisher(JointState, robot.joint_states_topic, 10), joints),
            (node.create_publisher(WrenchStamped, "wrench", 10), wrench),
        ]
        watch.until(lambda: watch.nodes["perception"].figures)
        start = time.perf_counter()
        for index in range(1, count + 1):
            time.sleep(max(start + index / rate - time.perf_counter(), 0.0))
            joints.header.stamp = encode.stamp(index / rate)
            for publisher, message in publishers:
                publisher.publish(message)
        request = Request(1, "drawer", 0.25, {"key": 0.0, "drawer": 0.0})
        attempt = Attempt(request, Ending.FINISHED, 0.0, 0.0, seconds, (0.1, 0.3), (0.5, seconds))
        attempts.publish(encode.attempt(1, attempt))
        watch.until(lambda: observations)
        delay = time.perf_counter() - (start + seconds)
        return delay, watch.nodes["perception"].figures["readings"] / count


def decision_delays(run: Path, attempts: int, observe: Callable[[Request], Record]) -> list[float]:
    """From each observation to the next goal, with `observe` in place of the arm and perception."""
    delays: list[float] = []
    published: list[float] = []
    with _beside("belief", "action_selection", out=run, resume=True) as watch:
        observations = watch.node.create_publisher(msg.Observation, topics.OBSERVATION, latched())
        goals: list[ServedGoal] = []
        serve_action(watch.node, ActuateJoint, topics.ACTUATE_JOINT, lambda _: "", goals.append)
        serve_action(
            watch.node, Park, topics.PARK, lambda _: "", lambda g: g.end(Park.Result(), True)
        )
        exploring = watch.explore(attempts)
        while True:
            watch.until(lambda: goals or not exploring.open)
            if not goals:
                watch.finish(exploring)
                return delays
            delays += [time.perf_counter() - moment for moment in published]
            goal = goals.pop()
            request = goal.request.request
            observation = encode.observation(request.run, observe(decode.request(request)))
            goal.end(ActuateJoint.Result(attempt=msg.Attempt(ending=Ending.FINISHED.value)), True)
            # An attempt takes seconds, in which the nodes finish with the one before.
            watch.rest(0.2)
            published = [time.perf_counter()]
            observations.publish(observation)
