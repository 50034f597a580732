"""A box for a door, a flap or a drawer that has no shape, so that the arm keeps clear of it."""

from collections.abc import Mapping

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.geometry import Axis, frame, pose
from dependency_explorer.scene.bounds import bounding_box
from dependency_explorer.scene.model import Model, Shape
from dependency_explorer.scene.scene import Scene

DOOR_RADIUS = 0.12  # m. What turns on a smaller one is a knob or a lever.
# In m from the handle, which may be at either end of a door. Generous, since less is unsafe.
_DOOR = {"above": 0.7, "below": 0.7}
_FLAP = {"width": 1.0}
_DRAWER = {"above": 0.15, "below": 0.15, "width": 0.8}
_DRAWER_TRAVEL = 0.05  # m. What slides less is a button.
_THICKNESS, _PAST_HANDLE = 0.02, 0.06
_BEHIND_HANDLE = 0.04  # m from between the fingertips to the face.
_COLOR = (0.96, 0.8, 0.55, 1.0)
_UP = np.array([0.0, 0.0, 1.0])


def usual_sizes(axis: Axis, grasp: Array, travel: float) -> dict[str, float]:
    """The keys of this joint's `panel`, with their defaults. Knobs, levers and sliders have none.

    `axis` and `grasp` are in a frame with z up.
    """
    end_on = abs(grasp[:3, 0] @ axis.direction) > 0.7
    if not axis.revolute:
        return _DRAWER if end_on and travel > _DRAWER_TRAVEL else {}
    if end_on or axis.lever(grasp[:3, 3]) < DOOR_RADIUS:
        return {}
    return _DOOR if abs(axis.direction @ _UP) > 0.7 else _FLAP


def sizes_in(scene: Scene, name: str) -> dict[str, float]:
    """`usual_sizes` of a scene's joint."""
    joint, start = scene.joints[name], scene.start
    travel = joint.upper - joint.lower
    return usual_sizes(scene.axis(name, start), scene.grasp_pose(name, start), travel)


def lacks_panel(model: Model, name: str) -> bool:
    """Whether a joint moves no shape at all or, where meshes are missing, only a handle's."""
    child = model.joints[name].child
    if not model.missing_meshes:
        return not any(model.links[link].collisions for link in model.subtree(child))
    shapes = (shape for link in model.rigid_with(child) for shape in model.links[link].collisions)
    return all(np.median(bounding_box(shape).half) < 0.04 for shape in shapes)


def panel(scene: Scene, name: str, sizes: Mapping[str, float]) -> Shape:
    """The box, in the frame of the joint's child."""
    start, joint = scene.start, scene.joints[name]
    axis, grasp = scene.axis(name, start), scene.grasp_pose(name, start)
    if axis.revolute:
        face, low, high = _hinged(axis, grasp, sizes)
    else:
        face, low, high = _sliding(axis, grasp, sizes, joint.upper - joint.lower)
    # A key stands less proud than the handle beside it, and shows that the face is further back.
    handles = np.array([scene.grasp_pose(other, start)[:3, 3] for other in scene.joints])
    handles = (handles - face[:3, 3]) @ face[:3, :3]
    on_face = ((handles > (-np.inf, *low[1:])) & (handles < (_BEHIND_HANDLE, *high[1:]))).all(1)
    back = handles[on_face, 0].max(initial=-_BEHIND_HANDLE) + _BEHIND_HANDLE
    child = scene.pose @ scene.model.link_pose(scene.model.joints[name].child, start)
    origin = np.linalg.solve(child, face @ pose((low + high) / 2 + (back, 0, 0)))
    return Shape("box", tuple((high - low).tolist()), origin, _COLOR, stand_in=True)


def _hinged(axis: Axis, grasp: Array, sizes: Mapping[str, float]) -> tuple[Array, Array, Array]:
    """A frame on the face with x into it, and the box's lowest and highest corner in that frame."""
    along = axis.direction * np.copysign(1, axis.direction @ _UP)
    approach = grasp[:3, 0] - (grasp[:3, 0] @ along) * along
    behind = grasp[:3, 3] + _BEHIND_HANDLE * approach / np.linalg.norm(approach)
    inward = np.cross(along, behind - axis.point)
    inward *= np.copysign(1, inward @ approach)
    face = frame(behind, inward, np.cross(along, inward))
    hinge = (axis.point - behind) @ face[:3, 1]
    # A door that is held by its edge ends before the fingers.
    edge = -np.sign(hinge) * _PAST_HANDLE * (grasp[:3, 0] @ face[:3, 0] > 0.5)
    below, above = (sizes.get(key, sizes.get("width", 0) / 2) for key in ("below", "above"))
    low, high = (0, min(hinge, edge), -below), (_THICKNESS, max(hinge, edge), above)
    return face, np.array(low), np.array(high)


def _sliding(
    axis: Axis, grasp: Array, sizes: Mapping[str, float], travel: float
) -> tuple[Array, Array, Array]:
    inward = axis.direction * np.sign(axis.direction @ grasp[:3, 0])
    across = np.cross(_UP, inward) if abs(inward @ _UP) < 0.7 else grasp[:3, 2]
    face = frame(grasp[:3, 3] + _BEHIND_HANDLE * inward, inward, across)
    half = sizes["width"] / 2
    low, high = (0, -half, -sizes["below"]), (travel + _THICKNESS, half, sizes["above"])
    return face, np.array(low), np.array(high)
