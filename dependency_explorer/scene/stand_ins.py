"""Parts that a scene needs and its URDF lacks: solid shapes, bars to hold, and whole joints."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Final

import numpy as np

from dependency_explorer.geometry import Axis, pose
from dependency_explorer.scene.bounds import bounding_box
from dependency_explorer.scene.model import Link, Model, ModelJoint, Shape
from dependency_explorer.scene.panels import panel
from dependency_explorer.scene.scene import Handle, Scene

_BAR_DEPTH, _BAR_LENGTH = 0.016, 0.06
_BAR_COLOR = (0.95, 0.55, 0.1, 1.0)
_TOUCHING = 0.005  # m from the grasp point to a shape that counts as the handle.
_DRAG = 4.0  # N at the handle of a joint with no URDF, as of a free drawer.


def bare_model(name: str) -> Model:
    return Model(name, "base", {"base": Link("base")}, {})


def solid(model: Model) -> Model:
    """A link that is only drawn is there all the same: its visuals become its collision shapes."""
    links = {
        name: replace(link, collisions=link.collisions or link.visuals)
        for name, link in model.links.items()
    }
    return replace(model, links=links)


def with_stand_ins(scene: Scene, panels: Mapping[str, Mapping[str, float]]) -> Scene:
    """Add panels of these sizes, by joint, and a bar wherever a hand would find nothing to hold."""
    model = scene.model
    for name, joint in scene.joints.items():
        handle = joint.handle
        if not has_shape(model, handle):
            size = (_BAR_DEPTH, handle.width, _BAR_LENGTH)
            model = _with_shape(model, handle.link, Shape("box", size, handle.grasp, _BAR_COLOR))
        if sizes := panels.get(name):
            model = _with_shape(model, model.joints[name].child, panel(scene, name, sizes))
    return replace(scene, model=model)


def with_joint(model: Model, name: str, parent: str, axis: Axis, lever: float) -> Model:
    """Add a joint without limits, and a link of the same name that has no shape.

    `axis` is in the root's frame, with all joints at zero. So is the new link's orientation.
    """
    origin = np.linalg.inv(model.link_pose(parent, {})) @ pose(axis.point)
    kind: Final = "revolute" if axis.revolute else "prismatic"
    friction = max(_DRAG * lever, 0.05)
    joint = ModelJoint(name, kind, parent, name, origin, axis.direction, friction=friction)
    link = Link(name, mass=0.2, inertia=np.eye(3) * max(0.2 * lever**2 * axis.revolute, 2e-3))
    return replace(model, links={**model.links, name: link}, joints={**model.joints, name: joint})


def has_shape(model: Model, handle: Handle) -> bool:
    """Whether a collision shape that moves with the handle lies between the fingers."""
    moving = [joint for joint in model.chain(handle.link) if joint.kind != "fixed"]
    group = model.rigid_with(moving[-1].child if moving else model.root)
    point = (group[handle.link] @ handle.grasp)[:3, 3]
    return any(
        bounding_box(shape).moved(link_pose).distance(point) <= _TOUCHING
        for link, link_pose in group.items()
        for shape in model.links[link].collisions
    )


def _with_shape(model: Model, name: str, shape: Shape) -> Model:
    link = model.links[name]
    visuals = link.visuals or link.collisions
    link = replace(link, visuals=(*visuals, shape), collisions=(*link.collisions, shape))
    return replace(model, links={**model.links, name: link})
