"""Find the furniture's pose from points that the hand has touched."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.authoring.touches import read_touches
from dependency_explorer.errors import InputError
from dependency_explorer.geometry import pose
from dependency_explorer.scene.scene import Scene

MAX_MISFIT = 0.01  # m. A hand misses a handle that is much further off.
MIN_SPREAD = 0.08  # m


class Located(NamedTuple):
    """`misfits` holds each touched point's distance from where the pose puts it, in m."""

    pose: Array
    misfits: Array


def locate_from_files(scene: Scene, paths: Iterable[Path], tilt: bool = False) -> Located:
    """Each file is a table of touched points, or a recording that is named after its joint."""
    touches = [touch for path in paths for touch in read_touches(path, scene)]
    on_model, touched = np.array([(t.on_model, t.touched) for t in touches]).swapaxes(0, 1)
    found = locate(on_model, touched, None if tilt else scene.pose[:3, :3])
    worst = int(found.misfits.argmax())
    if found.misfits[worst] > MAX_MISFIT:
        leaning = "" if tilt else ", or give --tilt if the furniture leans"
        raise InputError(
            f"{touches[worst].source}: this point is {found.misfits[worst] * 1000:.0f} mm from "
            f"where the best pose puts it; check that it is in metres, touch it again{leaning}"
        )
    # A drawer that was pushed shut fits just as well, with the furniture turned round.
    for touch in touches:
        if touch.approach and found.pose[:3, :3] @ touch.approach[0] @ touch.approach[1] < 0.5:
            raise InputError(
                f"{touch.source}: the hand does not point along the handle's `approach`; "
                "hold it as the scene says, and begin with the joint at its `start`"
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
