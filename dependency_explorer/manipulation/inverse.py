"""Inverse kinematics by damped least squares."""

from collections.abc import Iterable, Iterator

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.geometry import cross
from dependency_explorer.robot.kinematics import Kinematics

_LIMIT_MARGIN = 0.02


def usable_limits(kinematics: Kinematics) -> tuple[Array, Array]:
    """The joint limits, drawn in so that the arm never presses on its own stops."""
    return kinematics.lower + _LIMIT_MARGIN, kinematics.upper - _LIMIT_MARGIN


def random_postures(
    kinematics: Kinematics, near: Array, count: int, rng: np.random.Generator
) -> Array:
    """Postures within the limits, and within half a turn of `near`."""
    lower, upper = usable_limits(kinematics)
    low, high = np.maximum(lower, near - np.pi), np.minimum(upper, near + np.pi)
    return rng.uniform(low, high, size=(count, len(near)))


def solve(kinematics: Kinematics, targets: Array, seeds: Array, iterations: int = 40) -> Array:
    """The postures, of those that grow from `seeds` (K, n), that reach `targets` (K, 4, 4)."""
    postures, reached = converge(kinematics, targets, seeds, iterations)
    return postures[reached]


def converge(
    kinematics: Kinematics, targets: Array, seeds: Array, iterations: int
) -> tuple[Array, Array]:
    """The posture that grows from each seed, and whether it reaches its target."""
    lower, upper = usable_limits(kinematics)
    mobility = np.where(kinematics.revolute, 1.0, 0.05)
    postures = seeds
    for _ in range(iterations):
        poses, jacobians = kinematics.pose_and_jacobian(postures)
        error = _error(poses, targets)
        damping = 1e-5 + 0.05 * (error**2).sum(axis=-1)[:, None, None]
        postures = np.clip(postures + _step(jacobians, error, mobility, damping), lower, upper)
    return postures, np.abs(kinematics.tool_pose(postures) - targets).max(axis=(1, 2)) < 1e-3


def trace(
    kinematics: Kinematics, posture: Array, poses: Iterable[Array], mobility: Array
) -> Iterator[Array]:
    """Postures that carry the hand through closely spaced poses, for as long as it can follow."""
    lower, upper = usable_limits(kinematics)
    lower, upper = np.minimum(lower, posture), np.maximum(upper, posture)
    mobility = mobility / np.median(mobility)
    for target in poses:
        last, free = posture, mobility
        for _ in range(8):
            pose, jacobian = kinematics.pose_and_jacobian(posture)
            error = _error(pose, target)
            if np.abs(error).max() < 5e-5:
                break
            wanted = posture + _step(jacobian, error, free, 1e-7)
            posture = np.clip(wanted, lower, upper)
            free = np.where(posture == wanted, free, 0.0)
        else:
            return
        if np.abs(posture - last).max() > 0.25:  # Through a singularity.
            return
        yield posture


def _error(poses: Array, targets: Array) -> Array:
    axes, wanted = poses[..., :3, :3].swapaxes(-1, -2), targets[..., :3, :3].swapaxes(-1, -2)
    turn = 0.5 * cross(axes, wanted).sum(axis=-2)
    return np.concatenate([targets[..., :3, 3] - poses[..., :3, 3], turn], axis=-1)


def _step(jacobian: Array, error: Array, mobility: Array, damping: Array | float) -> Array:
    weighted = (jacobian * mobility).swapaxes(-1, -2)
    normal = jacobian @ weighted + damping * np.eye(6)
    return (weighted @ np.linalg.solve(normal, error[..., None]))[..., 0]
