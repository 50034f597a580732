"""Draft a scene file for a URDF."""

import math
import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dependency_explorer.authoring import scene_text
from dependency_explorer.authoring.handles import Proposal, propose_handles
from dependency_explorer.authoring.placing import propose_pose
from dependency_explorer.authoring.scene_text import comment, figure
from dependency_explorer.errors import InputError
from dependency_explorer.robot.description import Robot
from dependency_explorer.scene.model import Model, ModelJoint
from dependency_explorer.scene.panels import DOOR_RADIUS, lacks_panel, sizes_in
from dependency_explorer.scene.scene import Scene, SceneJoint
from dependency_explorer.scene.stand_ins import solid, with_stand_ins
from dependency_explorer.scene.travel import default_min_travel, is_endless, unusable_limits
from dependency_explorer.scene.urdf import read_model


class Draft(NamedTuple):
    """The text of a scene file, the joints in it, and what the user should know about it."""

    text: str
    joints: list[str]
    warnings: list[str]


def draft_scene(urdf: Path, robot: Robot, folder: Path) -> Draft:
    """`folder` is where the scene file will lie."""
    model = solid(read_model(urdf))
    joints, left_out = _explorable(model, urdf)
    start = {joint.name: _zero(joint) for joint in joints}
    opening = {j.name: max(j.upper - _zero(j), j.lower - _zero(j), key=abs) for j in joints}
    proposals, front = propose_handles(model, start, opening)
    scene = _scene(model, joints, proposals)
    panels = {name: sizes_in(scene, name) for name in start if lacks_panel(model, name)}
    lines = []
    for name, spec in scene.joints.items():
        guessed, panel = proposals[name].guessed, panels.get(name, {})
        lines += _joint_lines(model.joints[name], spec, guessed, panel)
    lines += [comment(f"{name} is left out: {why}.") for name, why in left_out.items()]
    placement = propose_pose(with_stand_ins(scene, panels), robot, front)
    specs = list(scene.joints.values())
    text = scene_text.new_scene(_reference(urdf, folder), placement, lines, specs)
    return Draft(text, list(scene.joints), _warnings(model, proposals, left_out))


def missing_mesh_warning(model: Model) -> list[str]:
    if not model.missing_meshes:
        return []
    listed = "".join(f"\n  {name}" for name in model.missing_meshes)
    return [
        "the arm cannot keep clear of these meshes, which are missing or not STL, OBJ or DAE; "
        f"put their package beside the URDF:{listed}"
    ]


def _explorable(model: Model, urdf: Path) -> tuple[list[ModelJoint], dict[str, str]]:
    """The joints to explore, and why each other movable one is left out."""
    joints, left_out = [], {}
    for joint in model.joints.values():
        if joint.kind == "fixed":
            continue
        problem = "" if is_endless(joint) and joint.kind == "revolute" else unusable_limits(joint)
        if joint.mimic:
            left_out[joint.name] = f"it only follows {joint.mimic.joint}"
        elif "looks like" in problem:
            raise InputError(f"{urdf}: <joint> {joint.name!r}: {problem}")
        elif problem:
            left_out[joint.name] = f"{problem}; set lower and upper in its <limit>"
        else:
            joints.append(joint)
    if not joints:
        reasons = [f"{name}: {why}" for name, why in left_out.items()][:5]
        reasons = reasons or ["it needs a revolute, continuous or prismatic one"]
        if model.missing_meshes:
            reasons.append(f"also supply the meshes {', '.join(model.missing_meshes[:5])}")
        raise InputError(f"{urdf} has no joint to explore; {'; '.join(reasons)}")
    return joints, left_out


def _zero(joint: ModelJoint) -> float:
    return min(max(0.0, joint.lower), joint.upper)


def _scene(model: Model, joints: list[ModelJoint], proposals: dict[str, Proposal]) -> Scene:
    specs = {}
    for joint in joints:
        handle, zero = proposals[joint.name].handle, _zero(joint)
        specs[joint.name] = SceneJoint(joint.name, joint.lower, joint.upper, zero, zero, 0, handle)
    scene = Scene(model.name, model, np.eye(4), specs)
    for joint in joints:
        spec = specs[joint.name]
        if is_endless(joint):
            radius = scene.axis(joint.name, {}).lever(scene.grasp_pose(joint.name, {})[:3, 3])
            spec = replace(spec, lower=0.0, upper=math.pi / (2 if radius > DOOR_RADIUS else 1))
        min_travel = default_min_travel(model, joint.name, spec.handle, spec.upper - spec.lower)
        specs[joint.name] = replace(spec, min_travel=min_travel)
    return scene


def _joint_lines(
    joint: ModelJoint, spec: SceneJoint, guessed: bool, panel: dict[str, float]
) -> list[str]:
    verb, unit = ("Turns", "rad") if joint.kind == "revolute" else ("Slides", "m")
    remark = f"{verb} from {spec.lower:g} to {spec.upper:g} {unit}."
    body = [f"start: {figure(spec.start)}", f"shut: {figure(spec.shut)}"]
    if is_endless(joint):
        remark = "GUESS: the URDF gives no limits. Put in the real ones."
        body = [f"lower: {figure(spec.lower)}", f"upper: {figure(spec.upper)}", *body]
    how = "GUESS: the model shows nothing to hold here." if guessed else "In the frame of `link`."
    handle = spec.handle
    body += scene_text.handle_lines(handle.grasp, handle.width, how, handle.link)
    return scene_text.joint_lines(joint.name, remark, body + scene_text.panel_lines(panel))


def _reference(urdf: Path, folder: Path) -> str:
    """Relative if the two files are near, so that they can move together."""
    relative = Path(os.path.relpath(urdf.resolve(), folder.resolve()))
    return (relative if relative.parts.count("..") <= 1 else urdf.resolve()).as_posix()


def _warnings(model: Model, proposals: dict[str, Proposal], left_out: dict[str, str]) -> list[str]:
    warnings = missing_mesh_warning(model)
    warnings += [f"{name} is left out: {why}" for name, why in left_out.items()]
    if guessed := [name for name, proposal in proposals.items() if proposal.guessed]:
        warnings.append(
            f"found no handle for {', '.join(guessed)}, and guessed one; "
            "correct each `handle` marked GUESS before a real arm moves"
        )
    if endless := [name for name in proposals if is_endless(model.joints[name])]:
        warnings.append(f"the URDF has no limits for {', '.join(endless)}; check the guessed ones")
    return warnings
