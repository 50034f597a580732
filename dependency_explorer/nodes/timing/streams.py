"""What it costs to follow an arm's readings, and to record them."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from threading import Event

from dependency_explorer_interfaces import msg
from geometry_msgs.msg import WrenchStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import JointState

from dependency_explorer.attempts import Attempt, Ending, Request
from dependency_explorer.errors import require
from dependency_explorer.nodes import encode, topics
from dependency_explorer.nodes.base import latched
from dependency_explorer.nodes.main import ros_session
from dependency_explorer.nodes.recorder import RecorderNode
from dependency_explorer.nodes.sensors import best_effort
from dependency_explorer.nodes.timing.stopwatch import beside
from dependency_explorer.nodes.wiring import stay_on_loopback
from dependency_explorer.robot.file import load_robot

SECONDS = 10.0
# Made-up readings must not reach a robot's nodes on this machine.
_NAMESPACE = "/speed_benchmark"


def perceive(rate: int) -> tuple[float, float, float]:
    """Stream readings, then an attempt that spans them.

    Returns the perception node's CPU time, the time from the last reading to the observation, and
    the share of readings used.
    """
    observations: list[msg.Observation] = []
    with beside("perception") as watch:
        node, perception = watch.node, watch.nodes["perception"]
        node.create_subscription(
            msg.Observation, topics.OBSERVATION, lambda m: observations.append(m), latched()
        )
        attempts = node.create_publisher(msg.Attempt, topics.ATTEMPT, latched())
        watch.until(lambda: perception.figures)
        cpu = _stream(node, rate)
        ended = time.perf_counter()
        request = Request(1, "drawer", 0.25, {"key": 0.0, "drawer": 0.0})
        attempt = Attempt(request, Ending.FINISHED, 0.0, 0.0, SECONDS, (0.1, 0.3), (0.5, SECONDS))
        attempts.publish(encode.attempt(1, attempt))
        watch.until(lambda: observations)
        return cpu, time.perf_counter() - ended, perception.figures["readings"] / (rate * SECONDS)


def follow_hand(rate: int) -> float:
    """The CPU time of `scene record`."""

    def listen(stopping: Event) -> None:
        with closing(RecorderNode(_NAMESPACE, stopping, SECONDS)) as node:
            list(node.poses(load_robot("pr2")))

    return _stream_to(listen, rate)


def only_receive(rate: int, with_wrench: bool) -> float:
    """The CPU time of callbacks that do nothing."""

    def listen(stopping: Event) -> None:
        node, executor = Node("listener", namespace=_NAMESPACE), SingleThreadedExecutor()
        executor.add_node(node)
        node.create_subscription(JointState, "joint_states", lambda _: None, best_effort(4000))
        if with_wrench:
            node.create_subscription(WrenchStamped, "wrench", lambda _: None, best_effort(4000))
        while not stopping.is_set():
            executor.spin_once(timeout_sec=0.05)

    return _stream_to(listen, rate)


def record_bag(path: Path, scene: str, attempts: int) -> None:
    """A live run, with the topics that `replay` needs."""
    rosbag2 = require("rosbags.rosbag2", "bags")
    kinds = {topics.RUN: msg.Run, topics.ATTEMPT: msg.Attempt}
    kinds |= {"joint_states": JointState, "wrench": WrenchStamped}
    with (
        rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin.MCAP) as writer,
        beside(scene=scene) as watch,
    ):
        node = watch.node

        def write(connection: object, data: bytes) -> None:
            writer.write(connection, time.time_ns(), data)

        watch.until(lambda: all(map(node.count_publishers, kinds)))
        for topic, kind in kinds.items():
            (info,) = node.get_publishers_info_by_topic(topic)
            connection = writer.add_connection(
                f"/{topic}", info.topic_type, msgdef="", rihs01=str(info.topic_type_hash)
            )
            qos = latched() if topic == topics.RUN else 50_000
            node.create_subscription(kind, topic, partial(write, connection), qos, raw=True)
        watch.finish(watch.explore(attempts))
        watch.rest(1.0)


def _stream_to(listen: Callable[[Event], None], rate: int) -> float:
    stay_on_loopback()
    with ros_session() as stopping, ThreadPoolExecutor(1) as thread:
        listening = thread.submit(listen, stopping)
        try:
            time.sleep(1.0)  # For it to subscribe.
            cpu = _stream(Node("arm", namespace=_NAMESPACE), rate)
        finally:
            stopping.set()
        listening.result()
        return cpu


def _stream(node: Node, rate: int) -> float:
    """Publish an arm at rest, in real time. Returns the CPU time that other threads took."""
    robot = load_robot("pr2")
    joints = JointState(
        name=[*robot.joints, robot.gripper.joint], position=[*robot.home.tolist(), 0.008]
    )
    publishers = [
        (node.create_publisher(type(message), topic, 10), message)
        for topic, message in (
            ("joint_states", joints),
            ("wrench", WrenchStamped(header=joints.header)),
        )
    ]
    start, before = time.perf_counter(), time.process_time() - time.thread_time()
    for index in range(1, round(rate * SECONDS) + 1):
        time.sleep(max(start + index / rate - time.perf_counter(), 0.0))
        joints.header.stamp = encode.stamp(index / rate)
        for publisher, message in publishers:
            publisher.publish(message)
    return time.process_time() - time.thread_time() - before
