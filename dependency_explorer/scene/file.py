"""Read scene files. docs/formats.md describes them."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from dependency_explorer.errors import unknown_name
from dependency_explorer.geometry import Axis, pose
from dependency_explorer.paths import find_config
from dependency_explorer.scene.locks_file import read_secrets
from dependency_explorer.scene.model import Model, Shape
from dependency_explorer.scene.panels import lacks_panel, sizes_in
from dependency_explorer.scene.resources import require_resource
from dependency_explorer.scene.scene import Handle, Scene, SceneJoint
from dependency_explorer.scene.secrets import Secrets
from dependency_explorer.scene.stand_ins import bare_model, solid, with_joint, with_stand_ins
from dependency_explorer.scene.travel import (
    default_min_travel,
    read_position,
    read_within,
    unusable_limits,
)
from dependency_explorer.scene.urdf import MAX_JOINTS, read_model
from dependency_explorer.yaml_file import Entry, grasp_frame, pose_of, read_document, read_pose

VERSION = 1
_JOINT_KEYS = "lower upper start shut min_travel force_limit torque_limit panel"
_ALL_KEYS = f"{_JOINT_KEYS} type axis origin rides_on"
_GRASP_KEYS = "point approach closing width"
_MAX_WIDTH, _MAX_PANEL = 0.3, 3.0


def load_scene(name_or_path: str | Path) -> Scene:
    """What the robot may know. `locks` and `contacts` are not even read."""
    return _scene(read_document(find_config("scene", name_or_path), VERSION))


def load_secrets(name_or_path: str | Path, seed: int) -> Secrets:
    """What only the simulator may know. `seed` draws the ranges that the file leaves open."""
    top = read_document(find_config("scene", name_or_path), VERSION)
    return read_secrets(_sections(top), _scene(top), seed)


def _sections(top: Entry) -> dict[str, Entry]:
    return top.fields("joints", "version urdf pose obstacles locks contacts")


def _scene(top: Entry) -> Scene:
    sections = _sections(top)
    model = bare_model(top.file.stem)
    if urdf := sections.get("urdf"):
        reference = urdf.text()
        with urdf.blamed():
            model = solid(read_model(require_resource(reference, top.file.parent)))
    entries = sections["joints"].mapping()
    if not 0 < len(entries) <= MAX_JOINTS:
        raise sections["joints"].error(f"list 1 to {MAX_JOINTS} joints, not {len(entries)}")
    joints, shapeless = {}, set()
    for name, entry in entries.items():
        own = name not in model.joints and (not urdf or "type" in entry.mapping())
        model, handle = (_own_joint if own else _urdf_joint)(model, name, entry)
        if lacks_panel(model, name):
            shapeless.add(name)
        joints[name] = joint = _scene_joint(model, name, handle, entry)
        if unusable_limits(model.joints[name]):
            limited = replace(model.joints[name], lower=joint.lower, upper=joint.upper)
            model = replace(model, joints={**model.joints, name: limited})
    obstacles = sections["obstacles"].items() if "obstacles" in sections else []
    placement = read_pose(sections.get("pose"))
    scene = Scene(top.file.stem, model, placement, joints, tuple(map(_obstacle, obstacles)))
    panels = {name: _panel(scene, name, entries[name], name in shapeless) for name in joints}
    return with_stand_ins(scene, panels)


def _panel(scene: Scene, name: str, joint: Entry, shapeless: bool) -> dict[str, float]:
    entry = joint.fields("handle", _ALL_KEYS).get("panel")
    if entry is None:
        return sizes_in(scene, name) if shapeless else {}
    if entry.is_word("none"):
        return {}
    if not (usual := sizes_in(scene, name)):
        raise entry.error("only a door, a flap or a drawer has a panel; leave it out")
    given = entry.fields("", " ".join(usual))
    for size in given.values():
        if size.positive() > _MAX_PANEL:
            raise size.error(f"{size.text()} m is too large; give it in metres")
    return usual | {key: size.number() for key, size in given.items()}


def _urdf_joint(model: Model, name: str, entry: Entry) -> tuple[Model, Handle]:
    joint = model.joints.get(name)
    if joint is None:
        movable = [j.name for j in model.joints.values() if j.kind != "fixed" and not j.mimic]
        raise entry.error(unknown_name("joint", name, movable))
    if joint.kind == "fixed":
        raise entry.error("the URDF makes this joint fixed; leave it out")
    if joint.mimic:
        raise entry.error(f"this joint mimics {joint.mimic.joint!r}; list only that one")
    fields = entry.fields("handle", _JOINT_KEYS)["handle"].fields(_GRASP_KEYS, "link")
    link = fields["link"].choice("link", model.links) if "link" in fields else joint.child
    if link not in model.subtree(joint.child):
        raise fields["link"].error(f"{link!r} does not move with this joint; try {joint.child!r}")
    return model, Handle(link, grasp_frame(fields), _width(fields["width"]))


def _own_joint(model: Model, name: str, entry: Entry) -> tuple[Model, Handle]:
    """A joint that the scene file itself describes, in the furniture's frame."""
    fields = entry.fields("type axis lower upper handle", f"origin rides_on {_JOINT_KEYS}")
    revolute = fields["type"].choice("type", ("prismatic", "revolute")) == "revolute"
    handle = fields["handle"].fields(_GRASP_KEYS)
    grasp = grasp_frame(handle)
    if name in model.links:
        raise entry.error("a link already has this name; choose another")
    if revolute and "origin" not in fields:
        raise entry.error("a revolute joint needs `origin`, a point on its axis")
    origin = fields["origin"].vector() if "origin" in fields else grasp[:3, 3]
    parent = model.root
    if carrier := fields.get("rides_on"):
        parent = model.joints[carrier.choice("earlier joint", model.joints)].child
    axis = Axis(origin, fields["axis"].direction(), revolute)
    model = with_joint(model, name, parent, axis, axis.lever(grasp[:3, 3]))
    return model, Handle(name, pose(-origin) @ grasp, _width(handle["width"]))


def _width(entry: Entry) -> float:
    if entry.positive() > _MAX_WIDTH:
        raise entry.error(f"no hand opens {entry.text()} m; give the width in metres")
    return entry.positive()


def _scene_joint(model: Model, name: str, handle: Handle, entry: Entry) -> SceneJoint:
    joint = model.joints[name]
    fields = entry.fields("handle", _ALL_KEYS)
    if problem := unusable_limits(joint):
        if "lower" not in fields or "upper" not in fields:
            raise entry.error(f"needs `lower` and `upper`: {problem}")
        lower, upper = (read_position(fields[key], joint.kind) for key in ("lower", "upper"))
    else:
        lower, upper = (
            read_within(fields[key], joint.kind, joint.lower, joint.upper, "the URDF's limits")
            if key in fields
            else getattr(joint, key)
            for key in ("lower", "upper")
        )
    if lower >= upper:
        raise entry.error(f"`lower` ({lower:g}) must be below `upper` ({upper:g})")
    start, shut = (
        read_within(fields[key], joint.kind, lower, upper, "the joint's range")
        if key in fields
        else float(np.clip(0.0, lower, upper))
        for key in ("start", "shut")
    )
    min_travel = default_min_travel(model, name, handle, upper - lower)
    if given := fields.get("min_travel"):
        given.positive()
        min_travel = read_within(given, joint.kind, 0, upper - lower, "the joint's travel")
    force, torque = (
        fields[key].positive() if key in fields else None for key in ("force_limit", "torque_limit")
    )
    return SceneJoint(joint.name, lower, upper, start, shut, min_travel, handle, force, torque)


def _obstacle(entry: Entry) -> Shape:
    fields = entry.fields("", "box cylinder sphere xyz rpy name")
    if sum(kind in fields for kind in ("box", "cylinder", "sphere")) != 1:
        raise entry.error("give one of box: [x, y, z], cylinder: [radius, length], sphere: radius")
    origin = pose_of(fields)
    if "sphere" in fields:
        return Shape("sphere", (fields["sphere"].positive(),), origin)
    if "box" in fields:
        return Shape("box", _sizes(fields["box"], 3), origin)
    return Shape("cylinder", _sizes(fields["cylinder"], 2), origin)


def _sizes(entry: Entry, count: int) -> tuple[float, ...]:
    entry.vector(count)
    return tuple(item.positive() for item in entry.items())
