"""The nodes, in one process over DDS. These wait on one another, so use a quiet machine."""

import json
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from importlib import import_module
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from time import perf_counter
from types import ModuleType

import numpy as np

from dependency_explorer.attempts import Record, Request
from dependency_explorer.bench.speed.harness import (
    Case,
    OwnFigure,
    Peer,
    Skip,
    Timed,
    command,
    timed_itself,
)
from dependency_explorer.errors import ExplorerError, require
from dependency_explorer.nodes.main import require_ros
from dependency_explorer.runs.folder import RunFolder, Settings, WorkableJoint
from dependency_explorer.runs.knowledge import Knowledge
from dependency_explorer.runs.local import LocalRun
from dependency_explorer.runs.settings import plan_settings

_SCENE = "office"
_DECISIONS = 30
_WINDOW = (1.0, 1.35)


def _timing(module: str) -> ModuleType:
    try:
        require_ros()
    except ExplorerError as error:
        raise Skip("needs ROS 2; use ./run exec") from error
    return import_module(f"dependency_explorer.nodes.timing.{module}")


def explore(attempts: int) -> Timed:
    goals = _timing("goals")

    def run() -> OwnFigure:
        wall, robot = goals.seconds_to_explore(_SCENE, attempts)
        return OwnFigure(robot / wall, "x real time", wall)

    return run


def explore_without_ros(attempts: int) -> Timed:
    knowledge = Knowledge(plan_settings(_SCENE, "pr2", "maxce", 0))

    def run() -> None:
        with closing(LocalRun(knowledge)) as local:
            list(local.explore(max_attempts=attempts))

    return run


def cancel(_: int) -> Timed:
    goals = _timing("goals")
    return lambda: timed_itself(goals.seconds_to_stop())


def cancel_idle_server(_: int) -> Timed:
    goals = _timing("goals")
    return lambda: timed_itself(goals.seconds_to_cancel())


def perceive(rate: int) -> Timed:
    streams = _timing("streams")

    def stream() -> OwnFigure:
        cpu, delay, share = streams.perceive(rate)
        return OwnFigure(1000 * delay, f"ms behind at the end, {share:.1%} of readings used", cpu)

    return stream


def follow_hand(rate: int) -> Timed:
    streams = _timing("streams")
    return lambda: timed_itself(streams.follow_hand(rate))


def only_receive(rate: int, with_wrench: bool = False) -> Timed:
    streams = _timing("streams")
    return lambda: timed_itself(streams.only_receive(rate, with_wrench))


def replay(attempts: int) -> Timed:
    _record_bag(attempts)
    folders = count()
    return lambda: command("replay", "bag", "--out", f"again-{next(folders)}")()


def only_decode(attempts: int) -> Timed:
    _record_bag(attempts)
    rosbag2, typesys = (require(f"rosbags.{name}", "bags") for name in ("rosbag2", "typesys"))

    def decode() -> None:
        types = typesys.get_typestore(typesys.Stores.ROS2_JAZZY)
        with rosbag2.Reader("bag") as reader:
            sensors = [c for c in reader.connections if c.msgtype in types.types]
            for connection, _, data in reader.messages(sensors):
                types.deserialize_cdr(data, connection.msgtype)

    return decode


def decide(joints: int) -> Timed:
    goals = _timing("goals")
    RunFolder(Path("run")).create(_row_of_knobs(joints))

    def run() -> OwnFigure:
        delays = goals.decision_delays(Path("run"), _DECISIONS, _observe)
        return OwnFigure(1000 * max(delays), "ms at most", median(delays))

    return run


def decide_without_ros(joints: int) -> Timed:
    def run() -> OwnFigure:
        knowledge, delays = Knowledge(_row_of_knobs(joints)), []
        request = knowledge.next_request()
        while request:
            record, began = _observe(request), perf_counter()
            knowledge.take(record)
            request = knowledge.next_request(max_attempts=_DECISIONS)
            delays.append(perf_counter() - began)
        return timed_itself(median(delays))

    return run


def _record_bag(attempts: int) -> None:
    """In a process of its own, whose memory does not count."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as process:
        process.submit(_timing("streams").record_bag, Path("bag"), _SCENE, attempts).result()


def _row_of_knobs(count: int) -> Settings:
    joints = [
        WorkableJoint(f"joint_{index}", "rad", 0.0, 3.14, 0.0, 0.0, 0.09, [index, 0.0, 0.0])
        for index in range(count)
    ]
    return Settings(_write_scene(joints), "pr2", "maxce", 0, joints)


def _write_scene(joints: list[WorkableJoint]) -> str:
    grasp = {"approach": [1, 0, 0], "closing": [0, 1, 0], "width": 0.01}
    knobs = {
        joint.name: {
            "type": "revolute",
            "axis": [1, 0, 0],
            "origin": joint.location,
            "lower": joint.lower,
            "upper": joint.upper,
            "handle": {"point": joint.location, **grasp},
        }
        for joint in joints
    }
    file = Path("scene.yaml").resolve()
    file.write_text(json.dumps({"version": 1, "joints": knobs}))
    return str(file)


def _observe(request: Request) -> Record:
    """Each odd joint is locked by the one before it, which is stiffer where it frees it."""
    index, start = int(request.joint.rpartition("_")[2]), request.positions[request.joint]
    low, high = _WINDOW
    free = index % 2 == 0 or low <= request.positions[f"joint_{index - 1}"] <= high
    path = np.linspace(start, request.target, 100 * free)
    effort = np.where((index % 2 == 0) & (low < path) & (path < high), 3.0, 1.0)
    effort += np.random.default_rng(request.number).normal(0, 0.15, len(path))
    return Record(
        **vars(request),
        position=request.target if free else start,
        moved=free,
        note="",
        path=path.tolist(),
        effort=(effort * np.sign(request.target - start)).tolist(),
    )


_waiting = partial(Case, calls=1, clock="wall")
_RATES, _CALLBACKS = (100, 1000), "empty rclpy callbacks"
CASES = [
    _waiting(
        "explore", "ROS action", explore, (2, 20), "attempts", Peer("no ROS", explore_without_ros)
    ),
    _waiting(
        "cancel", "ROS action", cancel, (1,), "goal", Peer("an idle server", cancel_idle_server)
    ),
    _waiting(
        "observation to goal",
        "ROS topics",
        decide,
        (6, 60),
        "joints",
        Peer("no ROS", decide_without_ros),
    ),
    Case(
        "perceive for 10 s",
        "ROS topics",
        perceive,
        _RATES,
        "Hz",
        Peer(_CALLBACKS, partial(only_receive, with_wrench=True)),
        calls=1,
    ),
    Case(
        "scene record for 10 s",
        "ROS topics",
        follow_hand,
        _RATES,
        "Hz",
        Peer(_CALLBACKS, only_receive),
        calls=1,
    ),
    Case(
        "replay",
        "command line",
        replay,
        (2, 20),
        "attempts",
        Peer("rosbags decoding", only_decode),
        calls=1,
    ),
]
