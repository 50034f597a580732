"""Read URDF and xacro files into models."""

import math
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.errors import InputError, unknown_name
from dependency_explorer.geometry import pose
from dependency_explorer.scene.model import Link, Mimic, Model, ModelJoint, Shape
from dependency_explorer.scene.resources import find_resource
from dependency_explorer.scene.xml_file import (
    attribute,
    child,
    complaint,
    number,
    numbers,
    parse_xml,
)

MAX_BYTES = 5_000_000
MAX_LINKS = 1000
MAX_JOINTS = 120  # Movable ones. A PyBullet body has room for 128 coordinates, 7 for its base.
_MESH_FORMATS = (".stl", ".obj", ".dae")
_JOINT_TYPES = ("fixed", "revolute", "continuous", "prismatic", "floating", "planar")


def read_model(path: str | Path) -> Model:
    path = Path(path)
    if path.suffix.lower() in (".yaml", ".yml", ".csv", ".log", *_MESH_FORMATS):
        raise InputError(f"{path} is not a URDF or xacro file")
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    folder = path.resolve().parent
    try:
        return _model(parse_xml(path.read_bytes(), folder, path.resolve()), folder)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def parse_model(xml_text: str, folder: Path | None = None) -> Model:
    """`folder` is where relative mesh paths start."""
    return _model(parse_xml(xml_text, folder), folder)


def _model(robot: Element, folder: Path | None) -> Model:
    if robot.tag != "robot":
        raise complaint(robot, "a URDF starts with <robot>; convert other formats first")
    link_elements, joint_elements = _by_name(robot, "link"), _by_name(robot, "joint")
    movable = sum(element.get("type") != "fixed" for element in joint_elements.values())
    if len(link_elements) > MAX_LINKS or movable > MAX_JOINTS:
        raise InputError(
            f"{len(link_elements)} links and {movable} movable joints; the limits are "
            f"{MAX_LINKS} and {MAX_JOINTS}, so keep only what the arm can reach"
        )
    shapes = _ShapeReader(robot, folder)
    links = {name: _link(element, shapes) for name, element in link_elements.items()}
    joints = {name: _joint(element, links) for name, element in joint_elements.items()}
    root, ordered = _tree(links, joints)
    followers = {
        joint.name: replace(joint, mimic=_leader(joint, joints, joint_elements[joint.name]))
        for joint in ordered
    }
    return Model(robot.get("name") or root, root, links, followers, tuple(shapes.missing))


def _by_name(robot: Element, tag: str) -> dict[str, Element]:
    elements = {}
    for element in robot.findall(tag):
        if attribute(element, "name") in elements:
            raise complaint(element, f"another {tag} has this name; rename one")
        elements[element.attrib["name"]] = element
    return elements


def _origin(element: Element | None) -> Array:
    origin = None if element is None else element.find("origin")
    return pose(numbers(origin, "xyz", (0, 0, 0)), numbers(origin, "rpy", (0, 0, 0)))


class _ShapeReader:
    """Knows the file's named colours, and notes the meshes that it cannot use."""

    def __init__(self, robot: Element, folder: Path | None) -> None:
        self.folder = folder
        self.missing: dict[str, None] = {}
        self.colors = {m.get("name"): m.find("color") for m in robot.findall(".//material[color]")}

    def read(self, link: Element, tag: str) -> tuple[Shape, ...]:
        return tuple(shape for element in link.findall(tag) if (shape := self._shape(element)))

    def _shape(self, element: Element) -> Shape | None:
        form = element.find("geometry/*")
        if form is None:
            return None
        color, material = element.find("material/color"), element.find("material")
        if color is None and material is not None:
            color = self.colors.get(material.get("name"))
        origin, rgba = _origin(element), numbers(color, "rgba", Shape.color)
        if form.tag == "mesh":
            reference = attribute(form, "filename")
            file = find_resource(reference, self.folder)
            if file is None or file.suffix.lower() not in _MESH_FORMATS:
                self.missing[reference] = None
                return None
            return Shape("mesh", numbers(form, "scale", (1, 1, 1)), origin, rgba, file)
        if form.tag == "box":
            shape = Shape("box", numbers(form, "size", (0, 0, 0)), origin, rgba)
        elif form.tag in ("cylinder", "capsule"):
            shape = Shape(
                "cylinder", (number(form, "radius"), number(form, "length")), origin, rgba
            )
        elif form.tag == "sphere":
            shape = Shape("sphere", (number(form, "radius"),), origin, rgba)
        else:
            raise complaint(
                form, unknown_name("shape", form.tag, ("box", "cylinder", "sphere", "mesh"))
            )
        if min(shape.size) < 0:
            raise complaint(form, "a size cannot be negative")
        return shape if max(shape.size) > 0 else None


def _link(element: Element, shapes: _ShapeReader) -> Link:
    origin = _origin(element.find("inertial"))
    tensor = element.find("inertial/inertia")
    inertia = np.array([[number(tensor, f"i{min(a, b)}{max(a, b)}") for b in "xyz"] for a in "xyz"])
    return Link(
        element.attrib["name"],
        shapes.read(element, "visual"),
        shapes.read(element, "collision"),
        max(number(element.find("inertial/mass"), "value"), 0.0),
        origin[:3, 3],
        origin[:3, :3] @ inertia @ origin[:3, :3].T,
    )


def _joint(element: Element, links: dict[str, Link]) -> ModelJoint:
    kind = attribute(element, "type")
    if kind not in _JOINT_TYPES:
        raise complaint(element, unknown_name("joint type", kind, _JOINT_TYPES))
    parent, carried = (attribute(child(element, tag), "link") for tag in ("parent", "child"))
    for link in (parent, carried):
        if link not in links:
            raise complaint(element, unknown_name("link", link, links))
    name, origin = element.attrib["name"], _origin(element)
    if kind in ("fixed", "floating", "planar"):  # The last two stand where their origin says.
        return ModelJoint(name, "fixed", parent, carried, origin, np.array([1.0, 0, 0]))
    axis = np.array(numbers(element.find("axis"), "xyz", (1.0, 0, 0)))
    if not axis.any():
        raise complaint(element, "its axis is all zeros")
    limit, dynamics, mimic = (element.find(tag) for tag in ("limit", "dynamics", "mimic"))
    lower, upper = number(limit, "lower"), number(limit, "upper")
    if kind == "continuous":
        lower, upper = -math.inf, math.inf
    return ModelJoint(
        name,
        "prismatic" if kind == "prismatic" else "revolute",
        parent,
        carried,
        origin,
        axis / np.linalg.norm(axis),
        min(lower, upper),
        max(lower, upper),
        effort=number(limit, "effort"),
        velocity=number(limit, "velocity"),
        friction=number(dynamics, "friction"),
        damping=number(dynamics, "damping"),
        mimic=None
        if mimic is None
        else Mimic(
            attribute(mimic, "joint"), number(mimic, "multiplier", 1), number(mimic, "offset")
        ),
    )


def _tree(links: dict[str, Link], joints: dict[str, ModelJoint]) -> tuple[str, list[ModelJoint]]:
    """The root link, and the joints with each after the one that carries it."""
    carriers: dict[str, str] = {}
    below = defaultdict(list)
    for joint in joints.values():
        if (other := carriers.setdefault(joint.child, joint.name)) != joint.name:
            raise InputError(f"link {joint.child!r} is the child of {other!r} and {joint.name!r}")
        below[joint.parent].append(joint)
    roots = [name for name in links if name not in carriers]
    if len(roots) != 1:
        found = ", ".join(roots[:8]) or "none"
        raise InputError(f"exactly one link must be no joint's child; found: {found}")
    ordered, waiting = [], below[roots[0]][::-1]
    while waiting:
        ordered.append(waiting.pop())
        waiting += below[ordered[-1].child][::-1]
    if loop := sorted(joints.keys() - {joint.name for joint in ordered}):
        raise InputError(f"these joints form a loop: {', '.join(loop[:8])}")
    return roots[0], ordered


def _leader(joint: ModelJoint, joints: dict[str, ModelJoint], element: Element) -> Mimic | None:
    """The joint's mimic, traced back to a joint that follows no other."""
    mimic = joint.mimic
    for _ in joints:
        if mimic is None:
            return None
        if mimic.joint not in joints:
            raise complaint(element, unknown_name("joint to mimic", mimic.joint, joints))
        if (further := joints[mimic.joint].mimic) is None:
            return mimic
        offset = mimic.multiplier * further.offset + mimic.offset
        mimic = Mimic(further.joint, mimic.multiplier * further.multiplier, offset)
    raise complaint(element, "it mimics itself")
