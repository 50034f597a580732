"""Write a model as plain URDF."""

import math
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
from numpy.typing import ArrayLike
from transforms3d.euler import mat2euler

from dependency_explorer.arrays import Array
from dependency_explorer.scene.model import Link, Model, ModelJoint, Shape


def model_to_urdf(model: Model) -> str:
    """Meshes get absolute file:// URLs, which both PyBullet and RViz read."""
    robot = Element("robot", name=model.name)
    for link in model.links.values():
        _add_link(robot, link)
    for joint in model.joints.values():
        _add_joint(robot, joint)
    indent(robot)
    return tostring(robot, encoding="unicode")


def _words(values: ArrayLike) -> str:
    return " ".join(f"{value + 0.0:.12g}" for value in np.ravel(values))


def _add(parent: Element, tag: str, **values: ArrayLike) -> None:
    SubElement(parent, tag, {key: _words(value) for key, value in values.items()})


def _add_origin(parent: Element, origin: Array) -> None:
    _add(parent, "origin", xyz=origin[:3, 3], rpy=mat2euler(origin[:3, :3]))


def _add_link(robot: Element, link: Link) -> None:
    element = SubElement(robot, "link", name=link.name)
    if link.mass > 0:
        inertial = SubElement(element, "inertial")
        _add(inertial, "origin", xyz=link.center_of_mass, rpy=(0, 0, 0))
        _add(inertial, "mass", value=link.mass)
        keys = ("ixx", "ixy", "ixz", "iyy", "iyz", "izz")
        _add(inertial, "inertia", **dict(zip(keys, link.inertia[np.triu_indices(3)], strict=True)))
    for shape in link.visuals:
        # Readers keep one colour per material name.
        name = f"rgba {_words(shape.color)}"
        material = SubElement(_add_shape(element, "visual", shape), "material", name=name)
        _add(material, "color", rgba=shape.color)
    for shape in link.collisions:
        _add_shape(element, "collision", shape)


def _add_shape(link: Element, tag: str, shape: Shape) -> Element:
    element = SubElement(link, tag)
    _add_origin(element, shape.origin)
    geometry = SubElement(element, "geometry")
    if shape.kind == "mesh":
        SubElement(geometry, "mesh", filename=f"file://{shape.mesh}", scale=_words(shape.size))
    elif shape.kind == "box":
        _add(geometry, "box", size=shape.size)
    else:
        _add(geometry, shape.kind, **dict(zip(("radius", "length"), shape.size, strict=False)))
    return element


def _add_joint(robot: Element, joint: ModelJoint) -> None:
    endless = math.isinf(joint.upper - joint.lower)
    kind = "continuous" if endless else joint.kind
    element = SubElement(robot, "joint", name=joint.name, type=kind)
    SubElement(element, "parent", link=joint.parent)
    SubElement(element, "child", link=joint.child)
    _add_origin(element, joint.origin)
    if joint.kind == "fixed":
        return
    _add(element, "axis", xyz=joint.axis)
    travel = {} if endless else {"lower": joint.lower, "upper": joint.upper}
    _add(element, "limit", effort=joint.effort, velocity=joint.velocity, **travel)
    _add(element, "dynamics", friction=joint.friction, damping=joint.damping)
    if mimic := joint.mimic:
        multiplier, offset = _words(mimic.multiplier), _words(mimic.offset)
        SubElement(element, "mimic", joint=mimic.joint, multiplier=multiplier, offset=offset)
