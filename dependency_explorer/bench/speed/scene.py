"""Reading, drafting, checking and fitting scenes."""

from functools import partial
from pathlib import Path

import numpy as np
import yaml

from dependency_explorer.authoring.fit import fit_joint
from dependency_explorer.authoring.from_urdf import draft_scene
from dependency_explorer.authoring.track import read_track
from dependency_explorer.bench.speed import _plain
from dependency_explorer.bench.speed.harness import Case, Peer, Timed, command
from dependency_explorer.geometry import pose
from dependency_explorer.robot.file import load_robot
from dependency_explorer.scene.bullet import connect
from dependency_explorer.scene.file import load_scene
from dependency_explorer.scene.model import Link, Model, ModelJoint, Shape
from dependency_explorer.scene.repair import with_inertia
from dependency_explorer.scene.urdf_writer import model_to_urdf


def kitchen(joints: int) -> str:
    """The URDF of a row of cupboards, each with a door below three drawers."""
    links, parts = [Link("floor")], []

    def add(
        name: str, parent: str, at: tuple, size: tuple, center: tuple, **motion: object
    ) -> None:
        shape = (Shape("box", size, pose(center)),)
        links.append(Link(name, shape, shape))
        settings: dict = {"kind": "fixed", "axis": np.array([1.0, 0, 0])} | motion
        parts.append(ModelJoint(name, parent=parent, child=name, origin=pose(at), **settings))

    for index in range(joints):
        column, row = divmod(index, 4)
        unit = f"unit_{column}"
        if row == 0:
            name, hinge = f"door_{column}", {"kind": "revolute", "axis": np.array([0, 0, 1.0])}
            add(unit, "floor", (0, 0.5 * column, 0), (0.55, 0.5, 1.05), (-0.285, 0, 0.525))
            add(name, unit, (0, 0.24, 0.3), (0.02, 0.48, 0.5), (0, -0.24, 0), upper=1.5, **hinge)
            add(f"{name}_handle", name, (0.05, -0.42, 0.17), (0.012, 0.012, 0.12), (0, 0, 0))
        else:
            name, at = f"drawer_{column}_{row}", (0, 0, 0.48 + 0.16 * row)
            add(name, unit, at, (0.4, 0.48, 0.15), (-0.19, 0, 0), kind="prismatic", upper=0.3)
            add(f"{name}_handle", name, (0.05, 0, 0), (0.012, 0.14, 0.012), (0, 0, 0))
        add(f"{name}_post", f"{name}_handle", (-0.02, 0, 0), (0.04, 0.008, 0.008), (0, 0, 0))
    named = {link.name: link for link in links}
    model = Model("kitchen", "floor", named, {part.name: part for part in parts})
    return model_to_urdf(with_inertia(model))


def _urdf(joints: int) -> Path:
    file = Path("kitchen.urdf")
    file.write_text(kitchen(joints))
    return file


def _scene(joints: int) -> Path:
    file = Path("kitchen.yaml")
    file.write_text(draft_scene(_urdf(joints), load_robot("pr2"), Path()).text)
    return file


def _track(points: int) -> Path:
    angles, file = np.linspace(0, 1.4, points), Path("door.log")
    arc = np.column_stack([0.8 - 0.4 * np.sin(angles), -0.4 * np.cos(angles), 0 * angles + 0.8])
    np.savetxt(file, np.random.default_rng(0).normal(arc, 0.002), "%.5f")
    return file


def _init(joints: int) -> Timed:
    return command("scene", "init", _urdf(joints), "--force")


def _check(joints: int) -> Timed:
    return command("scene", "check", _scene(joints))


def _load(joints: int) -> Timed:
    file = _scene(joints)
    return lambda: load_scene(file)


def _fit(points: int) -> Timed:
    file = _track(points)
    return lambda: fit_joint(read_track(file))


def _fit_command(points: int) -> Timed:
    return command("scene", "fit", _track(points), "--json")


def _plain_init(joints: int) -> Timed:
    return _plain.script(_plain.load, _urdf(joints))


def _plain_check(joints: int) -> Timed:
    Path("arm.urdf").write_text(model_to_urdf(load_robot("pr2").model))
    return _plain.script(_plain.photograph, _urdf(joints), "arm.urdf")


def _plain_load(joints: int) -> Timed:
    file, client = _scene(joints), connect()

    def load() -> None:
        client.removeBody(client.loadURDF(yaml.safe_load(file.read_text())["urdf"]))

    return load


def _plain_fit(points: int) -> Timed:
    return partial(_plain.fit, str(_track(points)))


def _plain_fit_command(points: int) -> Timed:
    return _plain.script(_plain.fit, _track(points))


_JOINTS, _POINTS = ((4, 40), "joints"), ((3_000, 30_000), "points")
CASES = [
    # Nothing else proposes handles or plans strokes, so these two baselines are floors.
    Case("init", "command", _init, *_JOINTS, Peer("only loading it in PyBullet", _plain_init)),
    Case("check", "command", _check, *_JOINTS, Peer("only a PyBullet picture", _plain_check)),
    Case("load_scene", "Python", _load, *_JOINTS, Peer("PyYAML and PyBullet", _plain_load)),
    Case("fit", "Python", _fit, *_POINTS, Peer("SciPy least_squares", _plain_fit)),
    Case("fit", "command", _fit_command, *_POINTS, Peer("SciPy least_squares", _plain_fit_command)),
]
