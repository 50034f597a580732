"""Where to put the arm so that it can reach a handle and work its joint."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.geometry import pose
from dependency_explorer.manipulation import inverse
from dependency_explorer.manipulation.collisions import Collisions
from dependency_explorer.manipulation.compliance import Compliance
from dependency_explorer.manipulation.routes import find_route
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.hold import HALF_ROLL, Hold
from dependency_explorer.robot.kinematics import Kinematics
from dependency_explorer.scene.model import Positions
from dependency_explorer.scene.scene import Scene

STANDOFF = 0.07  # The hand comes in, and leaves, along a straight line this long.
_STEP, _TURN_STEP = 0.01, 0.08
_FINGER_ROOM = 0.05
_NEAR_THE_WAY = 0.8  # rad


@dataclass(frozen=True, eq=False)
class Path:
    """Postures (K, n), evenly spaced over `travel`. K is 1 if the arm cannot move at all."""

    postures: Array
    travel: float


@dataclass(frozen=True, eq=False)
class Grasp:
    """`approach` ends on the handle, from where the joint can be worked by `travel`."""

    approach: Array
    travel: float


class Planner:
    def __init__(self, robot: Robot, scene: Scene, seed: int = 0) -> None:
        self.robot, self.scene = robot, scene
        self.kinematics = Kinematics(robot)
        self.compliance = Compliance(robot, self.kinematics)
        self.collisions = Collisions(robot, scene)
        self._rng = np.random.default_rng(seed)

    def opening(self, name: str) -> float:
        """How far the fingers open for a handle."""
        return min(self.robot.gripper.opening, self.scene.joints[name].handle.width + _FINGER_ROOM)

    def grasps(
        self, name: str, positions: Positions, travel: float, near: Array
    ) -> Iterator[Grasp]:
        """Ways to take hold: the first that go all the way, then those that go furthest."""
        hold = Hold.of(self.robot, self.scene, name, positions)
        partial = []
        for posture in self.postures_at(hold, near):
            self.collisions.place(positions, self.opening(name))
            if (retreat := self.retreat(posture, name)) is None:
                continue
            stroke = self.stroke(name, positions, hold, posture, travel)
            grasp = Grasp(retreat[::-1], stroke.travel)
            if stroke.travel == travel:
                yield grasp
            else:
                partial.append(grasp)
        yield from sorted(partial, key=lambda grasp: -abs(grasp.travel))

    def postures_at(self, hold: Hold, near: Array) -> Array:
        """Postures with the hand on the handle: first those that are soft and quick to get to."""
        seeds = inverse.random_postures(self.kinematics, self.robot.home, 48, self._rng)
        seeds[:2], seeds[2:4] = near, self.robot.home
        targets = np.tile([hold.origin, hold.origin @ HALF_ROLL], (len(seeds) // 2, 1, 1))
        postures = inverse.solve(self.kinematics, targets, seeds)
        endless = np.isinf(self.kinematics.lower)
        postures = np.where(
            endless, near + (postures - near + np.pi) % (2 * np.pi) - np.pi, postures
        )
        seconds = (np.abs(postures - near) / self.robot.speed).max(axis=1)
        give = np.array([self.compliance.give(hold, posture) for posture in postures])
        return postures[np.argsort(seconds - 2 * np.log(give))]

    def retreat(self, posture: Array, name: str) -> Array | None:
        """The way straight back from a handle to where the arm is clear of everything."""
        hand = self.kinematics.tool_pose(posture)
        steps = np.arange(_STEP, 2 * STANDOFF, _STEP)
        postures = [posture]
        for back, step in zip(self._trace(posture, hand, steps), steps, strict=False):
            if not self.collisions.is_clear(back, name, 0.5):
                return None
            postures.append(back)
            if step > STANDOFF - _STEP / 2 and self.collisions.is_clear(back):
                return np.array(postures) if self.collisions.is_clear(posture, name, 0.5) else None
        return None

    def escape(self, posture: Array) -> Array:
        """The way straight back from wherever the hand is, which may touch things at first."""
        steps = np.arange(_STEP, 2 * STANDOFF, _STEP)
        postures = [posture]
        for back in self._trace(posture, self.kinematics.tool_pose(posture), steps):
            if self.collisions.is_clear(postures[-1]):
                break
            postures.append(back)
        return np.array(postures)

    def stroke(
        self, name: str, positions: Positions, hold: Hold, posture: Array, travel: float
    ) -> Path:
        """As much of `travel` as the arm can do from `posture`, and still let go at the end."""
        count = 1 + int(abs(travel) * max(hold.lever / _STEP, hold.axis.revolute / _TURN_STEP))
        travels = np.linspace(0, travel, count + 1)
        hand = self.kinematics.tool_pose(posture)
        poses = (hold.axis.motion(part) @ hand for part in travels[1:])
        traced = inverse.trace(self.kinematics, posture, poses, self.compliance.per_joint)
        width = self.scene.joints[name].handle.width
        # Measured against the scene, where `hold` may have found the handle a little elsewhere.
        nominal = Hold.of(self.robot, self.scene, name, positions).origin[:3, 3]
        self.collisions.shift(hand[:3, 3] - nominal)

        def is_workable(step: tuple[float, Array]) -> bool:
            self.collisions.place({**positions, name: positions[name] + step[0]}, width)
            return self.collisions.is_clear(step[1], name, 0.4) and not (
                self.collisions.hits_obstacle(name) or self.compliance.is_too_stiff(hold, step[1])
            )

        steps = [(0.0, posture), *takewhile(is_workable, zip(travels[1:], traced, strict=False))]
        while len(steps) > 1:
            moved = {**positions, name: positions[name] + steps[-1][0]}
            self.collisions.place(moved, self.opening(name))
            if self.retreat(steps[-1][1], name) is not None:
                break
            steps.pop()
        self.collisions.shift(np.zeros(3))
        return Path(np.array([step[1] for step in steps]), float(steps[-1][0]))

    def route(self, start: Array, goal: Array) -> Array | None:
        """A way between two postures that keeps clear of the furniture as last placed."""
        # Postures near the straight way come first. Those from the whole range all lie to one side
        # of a folded arm, and never lead out of the gap between a handle and the robot's body.
        rng, (lower, upper) = self._rng, inverse.usable_limits(self.kinematics)
        spread = _NEAR_THE_WAY * np.minimum(1.0, (upper - lower) / 2)
        near = start + rng.random((200, 1)) * (goal - start)
        near = np.clip(rng.uniform(near - spread, near + spread), lower, upper)
        samples = [*near, *inverse.random_postures(self.kinematics, (start + goal) / 2, 600, rng)]
        return find_route(start, goal, lambda q: self.collisions.is_clear(q, scale=0.9), samples)

    def _trace(self, posture: Array, hand: Array, distances: Array) -> Iterator[Array]:
        poses = (hand @ pose((-distance, 0, 0)) for distance in distances)
        return inverse.trace(self.kinematics, posture, poses, self.compliance.per_joint)
