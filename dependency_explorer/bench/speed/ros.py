"""The nodes, in one process over DDS. These wait on one another, so use a quiet machine."""

import json
from pathlib import Path
from statistics import median
from types import ModuleType

import numpy as np

from dependency_explorer.attempts import Record, Request
from dependency_explorer.bench.speed.harness import Case, OwnFigure, Prepare, Skip, Timed
from dependency_explorer.errors import ExplorerError
from dependency_explorer.nodes.main import require_ros
from dependency_explorer.runs.folder import RunFolder, Settings, WorkableJoint

_STREAM_SECONDS = 10.0
_WINDOW = (1.0, 1.35)


def _stopwatch() -> ModuleType:
    try:
        require_ros()
    except ExplorerError as error:
        raise Skip("needs ROS 2; use ./run exec") from error
    from dependency_explorer.nodes import stopwatch

    return stopwatch


def explore(attempts: int) -> Timed:
    watch = _stopwatch()

    def run() -> OwnFigure:
        on_the_wall, in_cpu_time = watch.times_real_time("office", attempts)
        return OwnFigure(on_the_wall, f"x real time, {in_cpu_time:.2g} x in CPU time")

    return run


def cancel(speed: int) -> Timed:
    watch = _stopwatch()
    return lambda: OwnFigure(1000 * watch.seconds_to_stop(speed), "ms of robot time to stop")


def perceive(rate: int) -> Timed:
    watch = _stopwatch()

    def stream() -> OwnFigure:
        delay, share = watch.perception_delay(rate, _STREAM_SECONDS)
        return OwnFigure(1000 * delay, f"ms behind at the end, with {share:.1%} of the readings")

    return stream


def decide(count: int) -> Timed:
    watch = _stopwatch()
    joints = [
        WorkableJoint(f"joint_{index}", "rad", 0.0, 3.14, 0.0, 0.0, 0.09, [index, 0.0, 0.0])
        for index in range(count)
    ]
    RunFolder(Path("run")).create(Settings(_write_scene(joints), "pr2", "maxce", 0, joints))

    def run() -> OwnFigure:
        delays = watch.decision_delays(Path("run"), 30, _observe)
        return OwnFigure(1000 * median(delays), f"ms median, {1000 * max(delays):.0f} ms at most")

    return run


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


def _case(feature: str, through: str, prepare: Prepare, sizes: tuple[int, ...], unit: str) -> Case:
    return Case(feature, f"ROS {through}", prepare, sizes, unit, calls=1, clock="wall")


CASES = [
    _case("explore", "action", explore, (2, 20), "attempts"),
    _case("cancel", "action", cancel, (1,), "x real time"),
    _case("perception", "topics", perceive, (100, 1000), "Hz"),
    _case("observation to goal", "topics", decide, (6, 60), "joints"),
]
