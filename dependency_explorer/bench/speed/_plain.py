"""Baselines for the scene and views areas: what a short script on the usual libraries does.

Each imports only what it needs, so that it can be timed as a command of its own.
"""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from dependency_explorer.arrays import Array


def script(function: Callable[..., object], *arguments: object) -> Callable[[], object]:
    """The call that runs one of these functions in a new interpreter."""
    name = function.__name__
    code = f"from {__name__} import {name}; {name}(*{tuple(map(str, arguments))!r})"
    return lambda: subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)


def load(*urdfs: str) -> Any:
    """A PyBullet client that holds these models."""
    import pybullet
    from pybullet_utils.bullet_client import BulletClient

    client = BulletClient(pybullet.DIRECT)
    for urdf in urdfs:
        client.loadURDF(urdf, useFixedBase=True)
    return client


def photograph(*urdfs: str) -> None:
    """One picture of these models, of the size that `scene check` draws."""
    from PIL import Image

    client = load(*urdfs)
    view = client.computeViewMatrix((2.5, -2, 1.6), (0, 0.5, 0.6), (0, 0, 1))
    colors = client.getCameraImage(
        1024, 768, view, client.computeProjectionMatrixFOV(30, 4 / 3, 0.05, 200)
    )[2]
    Image.fromarray(np.asarray(colors, dtype=np.uint8).reshape(768, 1024, 4)).save("plain.png")


def fit(track: str) -> Array:
    """The better of a line and a circle, each by SciPy's least squares with a robust loss."""
    from scipy.optimize import least_squares

    points = np.loadtxt(track)
    mean = points.mean(axis=0)
    axes = np.linalg.svd(points - mean, full_matrices=False)[2]

    def cylindrical(guess: Array) -> tuple[Array, Array]:
        offsets, direction = points - guess[:3], guess[3:6] / np.linalg.norm(guess[3:6])
        return offsets @ direction, np.linalg.norm(np.cross(offsets, direction), axis=1)

    def off_circle(guess: Array) -> Array:
        along, across = cylindrical(guess)
        return np.append(along, across - guess[6])

    starts = (
        (lambda x: cylindrical(x)[1], [*mean, *axes[0]]),
        (off_circle, [*mean, *axes[2], 0.3]),
    )
    fits = [least_squares(off, start, loss="soft_l1", f_scale=0.005) for off, start in starts]
    return min(fits, key=lambda found: found.cost).x


def chart_run(folder: str) -> None:
    """The belief worked out as for the report, and its charts as one SVG by matplotlib."""
    from matplotlib.figure import Figure

    from dependency_explorer.runs.folder import RunFolder
    from dependency_explorer.views.history import retrace

    run = RunFolder(Path(folder))
    settings, records = run.settings(), run.records()
    history, figure = retrace(settings, records), Figure()
    belief, entropy, *efforts = figure.subplots(2 + len(settings.joints))
    belief.plot(history.counts, history.p_locks.reshape(len(history.counts), -1)[:, :40])
    entropy.plot(history.counts, history.entropies)
    for joint, axes in zip(settings.joints, efforts, strict=True):
        for sweep in [r for r in records if r.joint == joint.name and r.moved][:6]:
            axes.plot(sweep.path, sweep.effort)
    figure.savefig("plain.svg")
