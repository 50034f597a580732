"""Reports, pictures and what RViz is sent."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from dependency_explorer.attempts import Record
from dependency_explorer.bench.locks.families import furniture
from dependency_explorer.bench.locks.world import World
from dependency_explorer.bench.speed.harness import Case, Timed, command
from dependency_explorer.locks import Action
from dependency_explorer.robot.file import load_robot
from dependency_explorer.runs.folder import RunFolder, Settings, WorkableJoint
from dependency_explorer.scene.file import load_scene
from dependency_explorer.views.belief_image import draw_belief
from dependency_explorer.views.markers import belief_markers
from dependency_explorer.views.picture import draw_scene
from dependency_explorer.views.report import write_report
from dependency_explorer.views.snapshot import Snapshot
from dependency_explorer.views.video import VideoRecorder


def write_random_run(path: Path, world: World, attempts: int, scene: str = "") -> Path:
    """A run folder of random attempts on a world without physics."""
    joints = [
        WorkableJoint(
            j.name,
            "rad" if j.upper > 1 else "m",
            j.lower,
            j.upper,
            j.lower,
            j.lower,
            0.03 * j.upper,
            list(j.location or ()),
        )
        for j in world.joints
    ]
    folder = RunFolder(path)
    folder.create(Settings(scene or "gone.yaml", "pr2", "random", 0, joints))
    for number in range(1, attempts + 1):
        joint = joints[world.rng.integers(len(joints))]
        target = world.rng.uniform(joint.lower, joint.upper)
        seen = world.attempt(Action(joint.name, target))
        before, after = dict(seen.positions), world.positions[joint.name]
        record = Record(number, joint.name, target, "At random.", before, after, seen.moved, "")
        if seen.path is not None:
            way, effort = np.round(np.array([seen.path, seen.effort]), 4).tolist()
            record = replace(record, path=way, effort=effort)
        folder.append(record)
    return path


def _run_of(joints: int, attempts: int) -> Path:
    world = furniture(np.random.default_rng(0), joints // 2)
    return write_random_run(Path("run"), world, attempts)


def _report_by_attempts(attempts: int) -> Timed:
    folder = _run_of(6, attempts)
    return lambda: write_report(folder)


def _report_by_joints(joints: int) -> Timed:
    folder = _run_of(joints, 10 * joints)
    return lambda: write_report(folder)


def _report_command(attempts: int) -> Timed:
    return command("report", _run_of(6, attempts))


def _picture(_: int) -> Timed:
    scene, robot = load_scene("office"), load_robot("pr2")
    return lambda: draw_scene(scene, robot, annotate=True)


def _belief_image(joints: int) -> Timed:
    chances = np.random.default_rng(0).uniform(size=(joints, joints))
    belief = Snapshot([f"joint {n}" for n in range(joints)], {}, chances[0], chances, {})
    return lambda: draw_belief(belief, {n: 1 / (1 + n) for n in range(10 * joints)})


def _markers(_: int) -> Timed:
    scene = load_scene("office")
    count = len(scene.joints)
    belief = Snapshot(list(scene.joints), scene.start, np.ones(count), np.eye(count, k=1), {})
    return lambda: belief_markers(scene, belief)


def _video(seconds: int) -> Timed:
    scene, robot = load_scene("cabinet"), load_robot("pr2")

    def record() -> None:
        with VideoRecorder("run.gif", scene, robot) as video:
            for time in np.arange(0, seconds, 1 / 60):
                video.add(time, robot.home + 0.2 * np.sin(time), 0.05, scene.start, "A caption")

    return record


CASES = [
    Case("report of 6 joints", "Python", _report_by_attempts, (50, 500), "attempts"),
    Case("report of 10 attempts a joint", "Python", _report_by_joints, (4, 40), "joints"),
    Case("report of 6 joints", "command line", _report_command, (50, 500), "attempts"),
    Case("picture of the office scene", "Python", _picture, (1,), "picture"),
    Case("markers of the office scene", "Python", _markers, (1,), "belief"),
    Case("belief image", "Python", _belief_image, (4, 40), "joints"),
    Case("video", "Python", _video, (60, 600), "s of robot time"),
]
