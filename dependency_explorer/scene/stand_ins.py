"""Parts that a scene needs and its URDF lacks: bars to hold, and whole joints."""

from dataclasses import replace

import numpy as np

from dependency_explorer.geometry import Axis, pose
from dependency_explorer.scene.bounds import bounding_box
from dependency_explorer.scene.model import Link, Model, ModelJoint, Shape
from dependency_explorer.scene.scene import Handle

BAR_DEPTH, BAR_LENGTH = 0.016, 0.06
_BAR_COLOR = (0.95, 0.55, 0.1, 1.0)
_TOUCHING = 0.005  # m from the grasp point to a shape that counts as the handle.
_DRAG = 4.0  # N at the handle of a joint with no URDF, as of a free drawer.


def bare_model(name: str) -> Model:
    return Model(name, "base", {"base": Link("base")}, {})


def with_joint(model: Model, name: str, parent: str, axis: Axis, lever: float) -> Model:
    """Add a joint without limits, and a link of the same name that has no shape.

    `axis` is in the root's frame, with all joints at zero. So is the new link's orientation.
    """
    origin = np.linalg.inv(model.link_pose(parent, {})) @ pose(axis.point)
    kind = "revolute" if axis.revolute else "prismatic"
    friction = max(_DRAG * lever, 0.05)
    joint = ModelJoint(name, kind, parent, name, origin, axis.direction, friction=friction)  # type: ignore[arg-type]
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


def with_bar(model: Model, handle: Handle) -> Model:
    """Add a bar at the grasp, so that a simulated hand has something to hold."""
    bar = Shape("box", (BAR_DEPTH, handle.width, BAR_LENGTH), handle.grasp, _BAR_COLOR)
    link = model.links[handle.link]
    link = replace(link, visuals=(*link.visuals, bar), collisions=(*link.collisions, bar))
    return replace(model, links={**model.links, link.name: link})
