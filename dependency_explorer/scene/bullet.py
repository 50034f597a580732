"""Models and shapes in PyBullet, for simulation, collision checks and pictures."""

import ctypes
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from transforms3d.quaternions import mat2quat

from dependency_explorer.arrays import Array
from dependency_explorer.errors import ExplorerError, InputError
from dependency_explorer.scene.model import Link, Model, Positions, Shape
from dependency_explorer.scene.repair import fused, with_inertia
from dependency_explorer.scene.urdf_writer import model_to_urdf

Client: TypeAlias = Any  # pybullet_utils.bullet_client.BulletClient, which has no type stubs.

_MAX_LINKS = 127  # PyBullet reports no state for a body with more.
_STATIC = 2  # Bullet's collision group for what never moves.
_redirection = threading.RLock()


def connect(gui: bool = False) -> Client:
    """A physics client of its own. The caller ends it with `disconnect()`."""
    if gui and not os.environ.get("DISPLAY"):
        raise ExplorerError("PyBullet's window needs a display, and DISPLAY is not set")
    with quiet():
        import pybullet
        from pybullet_utils.bullet_client import BulletClient

        client = BulletClient(pybullet.GUI if gui else pybullet.DIRECT)
    # BulletClient wraps a function anew at each look-up, which costs more than most calls do.
    for name in set(dir(pybullet)) - {"connect", "disconnect"}:
        if not name.startswith("_"):
            setattr(client, name, getattr(client, name))
    return client


class Body:
    """A model with its root fixed at `pose`.

    PyBullet's frame for a link has that link's axes, and its origin at the centre of mass.

    Attributes:
        model: The model as loaded, with every mass and inertia filled in.
        link_index: The root is -1. In a model with too many links for PyBullet, links that are
            fixed to one another share an index, and fixed joints have none.
    """

    def __init__(
        self, client: Client, model: Model, pose: Array, self_collision: bool = False
    ) -> None:
        self.client = client
        self.model, carrier = with_inertia(model), {name: name for name in model.links}
        if len(model.links) > _MAX_LINKS:
            self.model, carrier = fused(self.model)
        self.id: int = _load(client, self.model, pose, self_collision)
        self.joint_index: dict[str, int] = {
            client.getJointInfo(self.id, index)[1].decode(): index
            for index in range(client.getNumJoints(self.id))
        }
        indices = {self.model.joints[name].child: i for name, i in self.joint_index.items()}
        self.link_index = {name: indices.get(carrier[name], -1) for name in model.links}
        for name, link in model.links.items():
            # A rough drawer lies inside the obstacle that stands for its carcass, and would jam.
            if any(shape.stand_in for shape in link.collisions):
                index = self.link_index[name]
                client.setCollisionFilterGroupMask(self.id, index, _STATIC, ~_STATIC)
        self._followers = [
            (self.joint_index[joint.name], joint.mimic)
            for joint in model.joints.values()
            if joint.mimic
        ]
        self.set_positions({mimic.joint: 0.0 for _, mimic in self._followers})

    def set_positions(self, positions: Positions) -> None:
        """Put these joints, and those that mimic them, in place at once."""
        targets = {self.joint_index[name]: position for name, position in positions.items()}
        for index, mimic in self._followers:
            if mimic.joint in positions:
                targets[index] = mimic.multiplier * positions[mimic.joint] + mimic.offset
        if targets:  # In one call, since each call places all the links again.
            values, at_rest = [[value] for value in targets.values()], [[0.0]] * len(targets)
            self.client.resetJointStatesMultiDof(self.id, list(targets), values, at_rest)


def add_shape(client: Client, shape: Shape) -> int:
    """A fixed, visible obstacle at `shape.origin` in the world."""
    model = Model("shape", "shape", {"shape": Link("shape", (shape,), (shape,))}, {})
    return Body(client, model, np.eye(4)).id


def _load(client: Client, model: Model, pose: Array, self_collision: bool) -> int:
    flags = client.URDF_USE_INERTIA_FROM_FILE | client.URDF_USE_IMPLICIT_CYLINDER
    if self_collision:
        flags |= client.URDF_USE_SELF_COLLISION
    orientation = np.roll(mat2quat(pose[:3, :3]), -1)
    with tempfile.TemporaryDirectory() as folder, quiet():
        file = Path(folder, "model.urdf")
        file.write_text(model_to_urdf(model), encoding="utf-8")
        try:
            return client.loadURDF(
                str(file),
                pose[:3, 3].tolist(),
                orientation.tolist(),
                useFixedBase=True,
                flags=flags,
            )
        except client.error as error:
            raise InputError(f"PyBullet cannot load {model.name!r}; check its meshes") from error


@contextmanager
def quiet() -> Iterator[None]:
    """Hide what PyBullet's C code prints, which bypasses sys.stdout and sys.stderr."""
    flush = ctypes.CDLL(None).fflush
    with _redirection, Path(os.devnull).open("wb") as sink:
        flush(None)
        saved = {stream: os.dup(stream) for stream in (1, 2)}
        try:
            for stream in saved:
                os.dup2(sink.fileno(), stream)
            yield
        finally:
            flush(None)
            for stream, copy in saved.items():
                os.dup2(copy, stream)
                os.close(copy)
