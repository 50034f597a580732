"""Add a fitted joint to a scene file, or start one with it."""

from pathlib import Path

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.authoring import scene_text
from dependency_explorer.authoring.fit import JointFit
from dependency_explorer.authoring.grasps import BAR_WIDTH, opening_direction
from dependency_explorer.authoring.placing import propose_pose
from dependency_explorer.authoring.scene_text import figure, figures, quoted, save_scene
from dependency_explorer.errors import InputError, unknown_name
from dependency_explorer.geometry import frame, pose
from dependency_explorer.manipulation.reach import can_reach
from dependency_explorer.robot.description import Robot
from dependency_explorer.scene.file import load_scene
from dependency_explorer.scene.panels import usual_sizes

_UP = np.array([0.0, 0.0, 1.0])


def add_joint(
    file: Path, name: str, fit: JointFit, robot: Robot, rides_on: str | None = None
) -> list[str]:
    """Write the joint into `file`, and return warnings.

    A track is in the robot's frame. One that the arm cannot have followed, such as a camera's,
    is taken to be in the furniture's own frame, and a new scene then gets a pose within reach.
    """
    existing = load_scene(file) if file.exists() else None
    joints = existing.joints if existing else {}
    if name in joints:
        raise InputError(f"{file} already has a joint {name!r}; give another --name")
    if rides_on is not None and rides_on not in joints:
        raise unknown_name("joint to ride on", rides_on, joints)
    grasp = _grasp(fit, fit.start - robot.base[:3, 3])
    in_robot_frame = can_reach(robot, grasp)
    to_furniture = np.eye(4)
    if not in_robot_frame:
        grasp = _grasp(fit, fit.start)
    elif existing:
        to_furniture = np.linalg.inv(existing.pose)
    if existing and rides_on:  # The file describes joints with their carriers at zero.
        carrier = existing.model.joints[rides_on].child
        at_zero, at_start = (existing.model.link_pose(carrier, at) for at in ({}, existing.start))
        to_furniture = at_zero @ np.linalg.inv(at_start) @ to_furniture
    lines = _joint_lines(name, fit, grasp, to_furniture, rides_on)
    if existing:
        save_scene(file, scene_text.with_joint_lines(file, lines))
    else:
        save_scene(file, scene_text.new_scene(None, pose(), lines))
        if not in_robot_frame:
            placement = propose_pose(load_scene(file), robot, _front(fit, grasp))
            save_scene(file, scene_text.with_pose(file, placement))
    warnings = ["a track shows nothing of the carcass; list it under `obstacles`"]
    if existing and (existing.obstacles or existing.model.links[existing.model.root].collisions):
        warnings = []
    if not in_robot_frame:
        warnings.append(
            "the track begins out of the arm's reach, so it is taken to be in the furniture's "
            "frame and not the robot's; at real furniture, set `pose` with `scene locate`"
        )
    return warnings


def _grasp(fit: JointFit, sight: Array) -> Array:
    """The recorded hand, or else the likely grasp for someone who looks along `sight`."""
    if fit.hand is not None:
        return frame(fit.start, fit.hand[:, 0], fit.hand[:, 1])
    axis, ahead = fit.axis, _level(sight)
    moving = opening_direction(axis, fit.start)
    facing = float(axis.direction @ ahead)
    if axis.revolute and (abs(facing) > 0.7 or not moving.any()):  # A lever.
        closing = moving if moving.any() else _across(axis.direction)
        return frame(fit.start, np.copysign(1, facing) * axis.direction, closing)
    upright_hinge = axis.revolute and abs(axis.direction[2]) > 0.7
    if upright_hinge or abs(moving @ ahead) > 0.5:  # A door or a drawer.
        approach = moving if moving @ ahead > 0.5 else -moving
        closing = np.cross(axis.direction, moving) if axis.revolute else _UP
        return frame(fit.start, approach, closing)
    return frame(fit.start, ahead - (ahead @ moving) * moving, moving)  # A slider or a lid.


def _front(fit: JointFit, grasp: Array) -> Array:
    return -_level(grasp[:3, 0] + 0.01 * fit.start)


def _level(direction: Array) -> Array:
    level = direction * (1, 1, 0) + (1e-9, 0, 0)
    return level / np.linalg.norm(level)


def _across(direction: Array) -> Array:
    return np.cross(direction, np.eye(3)[np.abs(direction).argmin()])


def _joint_lines(
    name: str, fit: JointFit, grasp: Array, to_furniture: Array, rides_on: str | None
) -> list[str]:
    rotation, shift = to_furniture[:3, :3], to_furniture[:3, 3]
    body = [
        f"type: {fit.kind}",
        f"axis: {figures(rotation @ fit.axis.direction)}",
        f"origin: {figures(rotation @ fit.axis.point + shift)}",
        *([f"rides_on: {quoted(rides_on)}"] if rides_on else []),
        f"lower: {figure(fit.lower)}",
        f"upper: {figure(fit.upper)}",
    ]
    guess = "`approach`, `closing` and `width`" if fit.hand is None else "`width`"
    remark = f"GUESS: the track does not show {guess}."
    body += scene_text.handle_lines(to_furniture @ grasp, BAR_WIDTH, remark)
    body += scene_text.panel_lines(usual_sizes(fit.axis, grasp, fit.upper - fit.lower))
    fitted = f"Fitted to a track, within {fit.error * 1000:.1f} mm. Zero is where it began."
    return scene_text.joint_lines(name, fitted, body)
