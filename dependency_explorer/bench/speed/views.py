"""Reports, pictures and what RViz is sent."""

import io
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from dependency_explorer.arrays import Array
from dependency_explorer.attempts import Record
from dependency_explorer.bench.locks.families import furniture
from dependency_explorer.bench.locks.world import World
from dependency_explorer.bench.speed import _plain
from dependency_explorer.bench.speed.harness import Case, Peer, Timed, command
from dependency_explorer.locks import Action
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.file import load_robot
from dependency_explorer.runs.folder import RunFolder, Settings, WorkableJoint
from dependency_explorer.scene.bullet import Body, connect
from dependency_explorer.scene.file import load_scene
from dependency_explorer.scene.model import Positions
from dependency_explorer.scene.scene import Scene
from dependency_explorer.views import video
from dependency_explorer.views.belief_image import draw_belief
from dependency_explorer.views.camera import Camera
from dependency_explorer.views.layers import render
from dependency_explorer.views.markers import belief_markers
from dependency_explorer.views.picture import SIZE, draw_scene
from dependency_explorer.views.report import write_report
from dependency_explorer.views.snapshot import Snapshot
from dependency_explorer.views.stage import Stage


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


def _report(joints: int, attempts: int) -> Timed:
    return partial(write_report, _run_of(joints, attempts))


def _plain_report(joints: int, attempts: int) -> Timed:
    return partial(_plain.chart_run, str(_run_of(joints, attempts)))


def _report_command(attempts: int) -> Timed:
    return command("report", _run_of(6, attempts))


def _plain_report_command(attempts: int) -> Timed:
    return _plain.script(_plain.chart_run, _run_of(6, attempts))


def _picture(_: int) -> Timed:
    return partial(draw_scene, load_scene("office"), load_robot("pr2"), annotate=True)


def _plain_picture(_: int) -> Timed:
    scene, robot = load_scene("office"), load_robot("pr2")
    with closing(Stage(scene, robot, SIZE)) as stage:
        camera = stage.camera
    return lambda: _renderer(scene, robot, camera, SIZE)(robot.home, scene.start)


def _renderer(
    scene: Scene, robot: Robot, camera: Camera, size: tuple[int, int]
) -> Callable[[Array, Positions], Image.Image]:
    """The baseline for pictures: one PyBullet world, drawn whole from our camera."""
    client = connect()
    furniture, arm = Body(client, scene.model, scene.pose), Body(client, robot.model, robot.base)

    def draw(posture: Array, positions: Positions) -> Image.Image:
        furniture.set_positions(positions)
        arm.set_positions(dict(zip(robot.joints, posture, strict=True)))
        return render(client, camera, size)[0]

    return draw


def _belief(joints: int) -> tuple[Snapshot, dict[int, float]]:
    chances = np.random.default_rng(0).uniform(size=(joints, joints))
    belief = Snapshot([f"joint {n}" for n in range(joints)], {}, chances[0], chances, {})
    return belief, {n: 1 / (1 + n) for n in range(10 * joints)}


def _belief_image(joints: int) -> Timed:
    return partial(draw_belief, *_belief(joints))


def _plain_belief_image(joints: int) -> Timed:
    belief, entropies = _belief(joints)

    def draw() -> None:
        figure = Figure(figsize=(4.2, 5.6))
        matrix, entropy = figure.subplots(2)
        matrix.imshow(belief.p_locks)
        entropy.plot(list(entropies), list(entropies.values()))
        figure.savefig(io.BytesIO(), format="raw")

    return draw


def _markers(_: int) -> Timed:
    scene = load_scene("office")
    count = len(scene.joints)
    belief = Snapshot(list(scene.joints), scene.start, np.ones(count), np.eye(count, k=1), {})
    return partial(belief_markers, scene, belief)


def _plain_markers(_: int) -> Timed:
    scene, client = load_scene("office"), connect()
    body = Body(client, scene.model, scene.pose)

    def list_shapes() -> object:
        body.set_positions(scene.start)
        links = [shape[1] for shape in client.getVisualShapeData(body.id)]
        return client.getLinkStates(body.id, [link for link in links if link >= 0])

    return list_shapes


def _motion(robot: Robot, time: float) -> tuple[Array, Positions]:
    """The arm never rests, and the drawer moves for half of the time."""
    return robot.home + 0.2 * np.sin(time), {"key": 0.0, "drawer": 0.25 * max(np.sin(time / 4), 0)}


def _video(seconds: int) -> Timed:
    scene, robot = load_scene("cabinet"), load_robot("pr2")

    def record() -> None:
        with video.VideoRecorder("run.gif", scene, robot) as recorder:
            for time in np.arange(0, seconds, 1 / 60):
                posture, positions = _motion(robot, time)
                recorder.add(time, posture, 0.05, positions, "A caption")

    return record


def _plain_video(seconds: int) -> Timed:
    scene, robot = load_scene("cabinet"), load_robot("pr2")
    with closing(Stage(scene, robot, video.PICTURE, close_up=True)) as stage:
        camera = stage.camera
    count = seconds * video.FRAME_RATE / video.SLOWEST_SPEED_UP
    while count >= video.MOST_FRAMES:
        count /= 2

    def record() -> None:
        draw = _renderer(scene, robot, camera, video.PICTURE)
        first, *rest = (draw(*_motion(robot, t)) for t in np.linspace(0, seconds, int(count)))
        first.save("plain.gif", save_all=True, append_images=rest)

    return record


_CHARTS = "its charts in matplotlib"
CASES = [
    Case(
        "report of 6 joints",
        "Python",
        partial(_report, 6),
        (50, 500),
        "attempts",
        Peer(_CHARTS, partial(_plain_report, 6)),
    ),
    Case(
        "report of 10 attempts a joint",
        "Python",
        lambda joints: _report(joints, 10 * joints),
        (4, 40),
        "joints",
        Peer(_CHARTS, lambda joints: _plain_report(joints, 10 * joints)),
    ),
    Case(
        "report of 6 joints",
        "command",
        _report_command,
        (50, 500),
        "attempts",
        Peer(_CHARTS, _plain_report_command),
    ),
    Case(
        "picture of the office scene",
        "Python",
        _picture,
        (1,),
        "picture",
        Peer("PyBullet, without labels", _plain_picture),
    ),
    Case(
        "markers of the office scene",
        "Python",
        _markers,
        (1,),
        "belief",
        Peer("only listing its shapes in PyBullet", _plain_markers),
    ),
    Case(
        "belief image",
        "Python",
        _belief_image,
        (4, 40),
        "joints",
        Peer("matplotlib", _plain_belief_image),
    ),
    Case(
        "video",
        "Python",
        _video,
        (60, 600),
        "s of robot time",
        Peer("as many frames by PyBullet and Pillow", _plain_video),
    ),
]
