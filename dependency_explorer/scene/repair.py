"""Make any model fit for a physics engine."""

from dataclasses import replace

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.scene.model import Link, Model, Shape

_DENSITY = 300.0  # kg/m^3: furniture is wood with air in it.
_MESH_SIZE = 0.15  # m: the cube that a mesh counts as.


def with_inertia(model: Model) -> Model:
    """Give every link a mass, and an inertia whose principal axes are the link's own.

    PyBullet reports in each link's principal axes, so products of inertia are dropped.
    """
    moving = {joint.child for joint in model.joints.values() if joint.kind != "fixed"}
    links = {name: _with_inertia(link, name in moving) for name, link in model.links.items()}
    return replace(model, links=links)


def fused(model: Model) -> tuple[Model, dict[str, str]]:
    """The model without fixed joints, and for each link the one that has taken it in."""
    moving = [joint for joint in model.joints.values() if joint.kind != "fixed"]
    groups = {name: model.rigid_with(name) for name in (model.root, *(j.child for j in moving))}
    carrier = {link: name for name, group in groups.items() for link in group}
    joints = {
        joint.name: replace(
            joint,
            parent=carrier[joint.parent],
            origin=groups[carrier[joint.parent]][joint.parent] @ joint.origin,
        )
        for joint in moving
    }
    links = {
        name: _fuse(name, [(model.links[link], pose) for link, pose in group.items()])
        for name, group in groups.items()
    }
    return replace(model, links=links, joints=joints), carrier


def _with_inertia(link: Link, moving: bool) -> Link:
    shapes = link.collisions or link.visuals
    mass, center, moments = link.mass, link.center_of_mass, np.diag(link.inertia)
    if mass <= 0 and shapes:
        volumes = np.array([np.prod(_edges(shape)) for shape in shapes]) + 1e-12
        mass = float(np.clip(_DENSITY * volumes.sum(), 0.02, 3.0))
        center = np.average([shape.origin[:3, 3] for shape in shapes], axis=0, weights=volumes)
    elif mass <= 0:
        mass = 0.05 if moving else 1e-4
    if moments.min() <= 0:
        size = max((max(_edges(shape)) for shape in shapes), default=0.05)
        # A joint that carries next to no inertia turns straight through its stops.
        moments = np.full(3, max(mass * size**2 / 12, 2e-3 if moving else 1e-8))
    return replace(link, mass=mass, center_of_mass=center, inertia=np.diag(moments))


def _edges(shape: Shape) -> tuple[float, ...]:
    if shape.kind == "box":
        return shape.size
    width = _MESH_SIZE if shape.kind == "mesh" else 2 * shape.size[0]
    return width, width, shape.size[1] if shape.kind == "cylinder" else width


def _fuse(name: str, parts: list[tuple[Link, Array]]) -> Link:
    masses = np.array([link.mass for link, _ in parts])
    centers = np.array([pose[:3, :3] @ link.center_of_mass + pose[:3, 3] for link, pose in parts])
    center = masses @ centers / masses.sum()
    inertia = np.zeros((3, 3))
    for (link, pose), offset in zip(parts, centers - center, strict=True):
        inertia += pose[:3, :3] @ link.inertia @ pose[:3, :3].T
        inertia += link.mass * (offset @ offset * np.eye(3) - np.outer(offset, offset))
    return Link(
        name,
        tuple(replace(s, origin=pose @ s.origin) for link, pose in parts for s in link.visuals),
        tuple(replace(s, origin=pose @ s.origin) for link, pose in parts for s in link.collisions),
        float(masses.sum()),
        center,
        np.diag(np.diag(inertia)),
    )
