"""Points that the hand has touched, from a table of them or from a recording of one joint."""

from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from dependency_explorer.arrays import Array
from dependency_explorer.authoring.fit import MIN_EXTENT, fit_joint
from dependency_explorer.authoring.track import MAX_BYTES, point_columns, read_points, track_in
from dependency_explorer.errors import InputError, unknown_name
from dependency_explorer.scene.scene import Scene
from dependency_explorer.tables import Table, read_table
from dependency_explorer.tables.cells import number
from dependency_explorer.yaml_file import known_name

_MOST_ROWS = 1000
_COLUMNS = "x, y, z for the touched point, and either joint or model_x, model_y, model_z"
_OVERRUN = 0.02  # m of travel past a joint's limit that play and a slipping hand may explain.


class Touch(NamedTuple):
    """One point, in the furniture's frame and in the robot's. `source` names it in messages.

    Attributes:
        approach: The way that the hand pointed, in the same two frames, if it was recorded.
    """

    on_model: Array
    touched: Array
    source: str
    approach: tuple[Array, Array] | None = None


def read_touches(path: Path, scene: Scene) -> list[Touch]:
    table = read_table(path, max_bytes=MAX_BYTES)
    columns = point_columns(table)
    if "" in columns and ("model" in columns or "joint" in table):
        return _listed(table, scene)
    if "qw" in table:
        return _recorded(table, scene)
    raise InputError(f"{path}: needs a header that names {_COLUMNS}; or give a `scene record` file")


def _listed(table: Table, scene: Scene) -> list[Touch]:
    if len(table) > _MOST_ROWS:
        raise InputError(f"{table.path}: {len(table)} points; the limit is {_MOST_ROWS}")
    columns, rows = point_columns(table), range(len(table))
    if "model" in columns:
        on_model = list(read_points(table, columns["model"]))
    else:
        for name in table.names:  # Misspelt, it would put every handle at its start.
            if "position" not in table and get_close_matches(name.casefold(), ["position"]):
                raise InputError(f"{table.path}: {unknown_name('column', name, ['position'])}")
        cells = table.text("position") if "position" in table else [""] * len(table)
        names = table.text("joint")
        on_model = [_handle(table, row, scene, names[row], cells[row]) for row in rows]
    touched = read_points(table, columns[""])
    return [Touch(on_model[row], touched[row], table.place(row)) for row in rows]


def _handle(table: Table, row: int, scene: Scene, name: str, cell: str) -> Array:
    try:
        name = known_name("joint", name, scene.joints)
    except InputError as error:
        raise table.error(row, "joint", str(error)) from error
    joint = scene.joints[name]
    position, slack = number(cell) if cell else joint.start, joint.min_travel
    if position is None or not joint.lower - slack <= position <= joint.upper + slack:
        travel = f"{joint.lower:g} to {joint.upper:g} {scene.unit(name)}"
        raise table.error(row, "position", f"{cell!r} is not a number from {travel}")
    return _grasp(scene, name, position)[:3, 3]


def _recorded(table: Table, scene: Scene) -> list[Touch]:
    """Where the hand began and, if it moved the handle, its middle and furthest points."""
    path = table.path
    try:
        name = known_name("joint", path.stem, scene.joints)
    except InputError as error:
        raise InputError(f"{path}: name a recording after its joint: {error}") from error
    track, joint = track_in(table), scene.joints[name]
    if track.quaternions is None:
        raise InputError(f"{path}: needs the hand's qx, qy, qz and qw")
    grasp = _grasp(scene, name, joint.start)
    approach = grasp[:3, 0], Rotation.from_quat(track.quaternions[0]).as_matrix()[:, 0]
    if np.linalg.norm(track.points - track.points[0], axis=1).max() < 2 * MIN_EXTENT:
        return [Touch(grasp[:3, 3], track.points[0], f"{path}, at its start", approach)]
    try:
        fit = fit_joint(track._replace(quaternions=None), scene.model.joints[name].kind)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    lever = scene.axis(name, scene.start).lever(scene.grasp_pose(name, scene.start)[:3, 3])
    length, room = fit.upper * fit.axis.lever(fit.start), joint.far_limit - joint.start
    if length > abs(room) * lever + _OVERRUN:
        raise InputError(
            f"{path}: the handle travels {length * 1000:.0f} mm, but the scene gives {name!r} "
            f"only {abs(room) * lever * 1000:.0f} mm; is it that joint's recording?"
        )
    return [
        Touch(
            _grasp(scene, name, joint.start + share * np.sign(room) * length / lever)[:3, 3],
            fit.axis.motion(share * fit.upper)[:3] @ (*fit.start, 1.0),
            f"{path}, at its {where}",
            None if share else approach,
        )
        for share, where in ((0.0, "start"), (0.5, "middle"), (1.0, "end"))
    ]


def _grasp(scene: Scene, name: str, position: float) -> Array:
    """In the furniture's frame, with the other joints at their start."""
    return np.linalg.solve(scene.pose, scene.grasp_pose(name, scene.start | {name: position}))
