"""Find the furniture's pose from points that the hand has touched."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.authoring.track import point_columns, read_points
from dependency_explorer.errors import InputError, unknown_name
from dependency_explorer.geometry import pose
from dependency_explorer.scene.scene import Scene
from dependency_explorer.tables import Table, read_table

MAX_MISFIT = 0.01  # m. A hand misses a handle that is much further off.
MIN_SPREAD = 0.08  # m
_MAX_BYTES = 1_000_000
_COLUMNS = "x, y, z for the touched point, and either joint or model_x, model_y, model_z"


class Located(NamedTuple):
    """`misfits` holds each touched point's distance from where the pose puts it, in m."""

    pose: Array
    misfits: Array


def locate_from_file(scene: Scene, path: Path, tilt: bool = False) -> Located:
    table = read_table(path, max_bytes=_MAX_BYTES)
    on_model, touched = _pairs(table, scene)
    try:
        found = locate(on_model, touched, None if tilt else scene.pose[:3, :3])
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    worst = int(found.misfits.argmax())
    if found.misfits[worst] > MAX_MISFIT:
        leaning = "" if tilt else ", or give --tilt if the furniture leans"
        raise table.error(
            worst,
            0,
            f"this point is {found.misfits[worst] * 1000:.0f} mm from where the best pose puts "
            f"it; check that it is in metres, touch it again{leaning}",
        )
    return found


def locate(on_model: Array, touched: Array, upright: Array | None = None) -> Located:
    """The pose that carries points (N, 3) of the model closest to the touched ones (Kabsch).

    Given `upright`, a rotation that stands the model up, only a turn about z is added to it.
    """
    base = np.eye(3) if upright is None else upright
    free = 3 if upright is None else 2
    source = ((on_model - on_model.mean(axis=0)) @ base.T)[:, :free]
    target = (touched - touched.mean(axis=0))[:, :free]
    spreads = np.ptp(source @ np.linalg.eigh(source.T @ source)[1], axis=0)
    if spreads[1] < MIN_SPREAD:
        need = "off the line through the others" if upright is None else "to one side of the others"
        raise InputError(f"the points leave a turn open; add one at least {MIN_SPREAD} m {need}")
    left, _, right = np.linalg.svd(target.T @ source)
    left[:, -1] *= np.linalg.det(left @ right)
    found = pose()
    found[:free, :free] = left @ right
    found[:3, :3] = found[:3, :3] @ base
    found[:3, 3] = touched.mean(axis=0) - found[:3, :3] @ on_model.mean(axis=0)
    misfits = np.linalg.norm(on_model @ found[:3, :3].T + found[:3, 3] - touched, axis=1)
    return Located(found, misfits)


def _pairs(table: Table, scene: Scene) -> tuple[Array, Array]:
    """The points in the furniture's frame, and in the robot's."""
    columns = point_columns(table)
    if "" not in columns or not ("model" in columns or "joint" in table):
        raise InputError(f"{table.path}: needs a header that names {_COLUMNS}")
    touched = read_points(table, columns[""])
    if "model" in columns:
        return read_points(table, columns["model"]), touched
    positions = table.numbers(["position"])[:, 0] if "position" in table else None
    handles = []
    for row, name in enumerate(table.text("joint")):
        if name not in scene.joints:
            raise table.error(row, "joint", str(unknown_name("joint", name, scene.joints)))
        moved = {} if positions is None else {name: positions[row]}
        handles.append(np.linalg.solve(scene.pose, scene.grasp_pose(name, scene.start | moved)))
    return np.array(handles)[:, :3, 3], touched
