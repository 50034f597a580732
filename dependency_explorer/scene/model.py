"""A tree of links and joints, as a URDF describes it. Arms and furniture both use it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.geometry import Axis

Positions = Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Shape:
    """`size` is a box's three edges, (radius, length), (radius,), or a mesh's three scales.

    A `stand_in` is a rough outline of a part whose real shape is unknown.
    """

    kind: Literal["box", "cylinder", "sphere", "mesh"]
    size: tuple[float, ...]
    origin: Array = field(default_factory=lambda: np.eye(4))
    color: tuple[float, ...] = (0.7, 0.7, 0.7, 1.0)
    mesh: Path | None = None
    stand_in: bool = False


@dataclass(frozen=True, eq=False)
class Link:
    """`inertia` is about `center_of_mass`, in the link's axes. A mass of 0 means not given."""

    name: str
    visuals: tuple[Shape, ...] = ()
    collisions: tuple[Shape, ...] = ()
    mass: float = 0.0
    center_of_mass: Array = field(default_factory=lambda: np.zeros(3))
    inertia: Array = field(default_factory=lambda: np.zeros((3, 3)))


@dataclass(frozen=True)
class Mimic:
    joint: str
    multiplier: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True, eq=False)
class ModelJoint:
    """A continuous joint is a revolute one with infinite limits. `axis` has unit length."""

    name: str
    kind: Literal["fixed", "revolute", "prismatic"]
    parent: str
    child: str
    origin: Array
    axis: Array
    lower: float = 0.0
    upper: float = 0.0
    effort: float = 0.0
    velocity: float = 0.0
    friction: float = 0.0
    damping: float = 0.0
    mimic: Mimic | None = None

    def child_pose(self, positions: Positions) -> Array:
        """The child link in the parent's frame. A joint that `positions` omits is at zero."""
        if self.kind == "fixed":
            return self.origin
        position = positions.get(self.name, 0.0)
        if self.mimic:
            leader = positions.get(self.mimic.joint, 0.0)
            position = self.mimic.multiplier * leader + self.mimic.offset
        return self.origin @ Axis(np.zeros(3), self.axis, self.kind == "revolute").motion(position)


@dataclass(frozen=True, eq=False)
class Model:
    """`joints` lists every joint after the one that carries it."""

    name: str
    root: str
    links: Mapping[str, Link]
    joints: Mapping[str, ModelJoint]
    missing_meshes: tuple[str, ...] = ()

    def link_poses(self, positions: Positions) -> dict[str, Array]:
        """Every link in the root's frame."""
        poses = {self.root: np.eye(4)}
        for joint in self.joints.values():
            poses[joint.child] = poses[joint.parent] @ joint.child_pose(positions)
        return poses

    def link_pose(self, link: str, positions: Positions) -> Array:
        """One link in the root's frame."""
        pose = np.eye(4)
        for joint in self.chain(link):
            pose = pose @ joint.child_pose(positions)
        return pose

    def chain(self, link: str) -> list[ModelJoint]:
        """The joints from the root to `link`."""
        chain = []
        for joint in reversed(list(self.joints.values())):
            if joint.child == link:
                chain.append(joint)
                link = joint.parent
        return chain[::-1]

    def subtree(self, link: str) -> list[str]:
        """`link` and every link that it carries."""
        links = [link]
        for joint in self.joints.values():
            if joint.parent in links:
                links.append(joint.child)
        return links

    def rigid_with(self, link: str) -> dict[str, Array]:
        """`link` and the links fixed onto it, each with its pose in the frame of `link`."""
        poses = {link: np.eye(4)}
        for joint in self.joints.values():
            if joint.kind == "fixed" and joint.parent in poses:
                poses[joint.child] = poses[joint.parent] @ joint.origin
        return poses
