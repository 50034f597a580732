"""Propose a handle for each joint of a model, from link names and geometry."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.authoring.grasps import (
    BAR_WIDTH,
    LEVER_RADIUS,
    STANDOFF,
    Grasp,
    Part,
    Surroundings,
    bars_on,
    grasps_of,
    is_handle_name,
    opening_direction,
)
from dependency_explorer.geometry import Axis, frame
from dependency_explorer.scene.model import Model, Positions
from dependency_explorer.scene.scene import Handle

_UP = np.array([0.0, 0.0, 1.0])
_DOOR_WIDTH = 0.3  # m, where nothing tells.


@dataclass(frozen=True, eq=False)
class Proposal:
    """`guessed` says that the model shows nothing to hold there."""

    handle: Handle
    guessed: bool


def propose_handles(
    model: Model, start: Positions, opening: Mapping[str, float]
) -> tuple[dict[str, Proposal], Array]:
    """A handle for each joint in `opening`, and the level direction that the furniture faces.

    `opening` is each joint's signed travel from its start to fully open.
    """
    furniture = _Furniture(model, start, opening)
    options = {name: furniture.options(name) for name in opening}
    front = furniture.front(options)
    chosen: dict[str, Grasp] = {}
    for name in reversed(list(opening)):  # What a joint carries comes before the joint itself.
        best = furniture.best(name, options[name], front)
        if best is None or best.guessed:
            best = furniture.carried_handle(name, chosen) or best
        chosen[name] = best or furniture.blind_guess(name, front)
    proposals = {}
    for name in opening:
        grasp = chosen[name]
        local = np.linalg.solve(furniture.poses[grasp.link], grasp.pose)
        proposals[name] = Proposal(Handle(grasp.link, local, grasp.width), grasp.guessed)
    return proposals, front


class _Furniture:
    """A model as it stands at the start, with each axis pointing towards open."""

    def __init__(self, model: Model, start: Positions, opening: Mapping[str, float]) -> None:
        self.model, self.poses = model, model.link_poses(start)
        self.parts = {
            name: [Part.of(name, shape, self.poses[name]) for shape in link.collisions]
            for name, link in model.links.items()
        }
        self.around = Surroundings([part for parts in self.parts.values() for part in parts])
        self.axes = {}
        self.travel = {name: abs(travel) for name, travel in opening.items()}
        for name, travel in opening.items():
            joint = model.joints[name]
            pose = self.poses[joint.child]
            direction = np.sign(travel) * pose[:3, :3] @ joint.axis
            self.axes[name] = Axis(pose[:3, 3], direction, joint.kind == "revolute")

    def options(self, name: str) -> list[Grasp]:
        links = self.model.rigid_with(self.model.joints[name].child)
        parts, axis = [part for link in links for part in self.parts[link]], self.axes[name]
        if grasps := list(grasps_of(parts, axis, self.around)):
            return grasps
        if (marked := self._marked_handle(name)) and not self.parts[marked]:
            return []
        return [bar for part in parts for bar in bars_on(part, axis, self.around)]

    def front(self, options: Mapping[str, list[Grasp]]) -> Array:
        """The level direction that most handles face, or else that most joints open to."""
        votes = [-max(some, key=lambda g: g.merit).approach for some in options.values() if some]
        votes += [
            0.5 * (opening_direction(axis, self._anchor(name)) if axis.revolute else axis.direction)
            for name, axis in self.axes.items()
            if not options[name]
        ]
        # A lid faces away from its hinge.
        votes += [0.2 * (self._anchor(name) - axis.point) for name, axis in self.axes.items()]
        level = np.array([*votes, (1e-3, 0, 0)]) * (1, 1, 0)
        lengths = np.linalg.norm(level, axis=1, keepdims=True)
        directions = level / np.maximum(lengths, 1e-9)
        support = (directions @ directions.T > 0.9) @ lengths[:, 0] + 1e-3 * lengths[:, 0]
        return directions[support.argmax()]

    def best(self, name: str, options: list[Grasp], front: Array) -> Grasp | None:
        """The arm stands in front, and cannot turn its hand round to point at itself."""
        opened = self.axes[name].motion(min(self.travel[name], np.pi / 2))[:3, :3]

        def merit(grasp: Grasp) -> float:
            backwards = max(float(opened @ grasp.approach @ front), 0.0)
            return grasp.merit - 0.7 * float(grasp.approach @ front) - 3 * backwards

        return max(options, key=merit, default=None)

    def carried_handle(self, name: str, chosen: Mapping[str, Grasp]) -> Grasp | None:
        """A door is pulled by its lever, if pulling does not turn the lever."""
        links = self.model.rigid_with(self.model.joints[name].child)
        for other, grasp in chosen.items():
            joint, lever = self.model.joints[other], self.axes[other]
            pull = opening_direction(self.axes[name], grasp.pose[:3, 3])
            named = is_handle_name(f"{other} {grasp.link}")
            if (
                joint.parent in links
                and named
                and lever.revolute
                and abs(pull @ lever.direction) > 0.95
            ):
                return grasp
        return None

    def blind_guess(self, name: str, front: Array) -> Grasp:
        """A grasp from the joints' frames alone, for parts whose shapes are missing."""
        axis, point = self.axes[name], self._anchor(name)
        marked = self._marked_handle(name)
        facing = float(axis.direction @ front)
        if not axis.revolute:
            outward = axis.direction if abs(facing) > 0.7 else front
            closing = axis.direction if abs(facing) <= 0.7 else _UP
            if not marked:  # A drawer's frame often lies inside; hinges show where the front is.
                ahead = max(other.point @ outward for other in self.axes.values())
                point = point + max(ahead - point @ outward, 0) * outward
        elif abs(facing) > 0.7:
            outward, closing = np.sign(facing) * axis.direction, np.cross(axis.direction, _UP)
        else:
            if axis.lever(point) < LEVER_RADIUS:
                spoke = np.cross(front, axis.direction)
                point = point + _DOOR_WIDTH * spoke / np.linalg.norm(spoke)
            outward = opening_direction(axis, point)
            closing = np.cross(axis.direction, outward)
        pose = frame(point + (0 if marked else STANDOFF) * outward, -outward, closing)
        return Grasp(marked or self.model.joints[name].child, pose, BAR_WIDTH, 0.0, guessed=True)

    def _marked_handle(self, name: str) -> str | None:
        """A link named as a handle whose frame is set apart from the joint's own."""
        for link, pose in self.model.rigid_with(self.model.joints[name].child).items():
            if is_handle_name(link) and np.linalg.norm(pose[:3, 3]) > 0.01:
                return link
        return None

    def _anchor(self, name: str) -> Array:
        """The point of a joint's part that best shows which way it extends."""
        if marked := self._marked_handle(name):
            return self.poses[marked][:3, 3]
        child = self.model.joints[name].child
        points = [self.poses[link][:3, 3] for link in self.model.subtree(child)]
        points += [part.box.center for part in self.parts[child]]
        points.append(
            (self.poses[child] @ np.append(self.model.links[child].center_of_mass, 1))[:3]
        )
        return max(points, key=self.axes[name].lever)
