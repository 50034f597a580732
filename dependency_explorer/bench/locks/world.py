"""A mechanism without physics: an attempt moves a joint to its target unless a lock holds it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks import Action, Joint, Observation

Profile = Callable[[Array], Array]

SAMPLES_PER_RANGE = 200
EFFORT_NOISE = 0.15  # of the base level, 1
BOLT_REACH = 0.03  # of the range, from shut


@dataclass(frozen=True)
class Lock:
    """`joint` is free only while `master` is within one of the ranges."""

    joint: str
    master: str
    free_between: tuple[tuple[float, float], ...]
    only_shut: bool = False

    def allows(self, low: float, high: float) -> bool:
        return any(a <= low and high <= b for a, b in self.free_between)


@dataclass
class World:
    """Joints start shut.

    Attributes:
        friction: For each joint that is not smooth, the effort against motion over position.
        springs: The effort that does not depend on direction.
        wrong_verdicts: The chance of a wrong verdict, which leaves the joint where it was.
        rough: Sense as a real arm does; see `_rough_sweep`.
    """

    joints: Sequence[Joint]
    locks: Sequence[Lock]
    rng: np.random.Generator
    friction: dict[str, Profile] = field(default_factory=dict)
    springs: dict[str, Profile] = field(default_factory=dict)
    seized: frozenset[str] = frozenset()
    wrong_verdicts: float = 0.0
    rough: bool = False

    def __post_init__(self) -> None:
        self._joints = {joint.name: joint for joint in self.joints}
        self.positions = {joint.name: joint.lower for joint in self.joints}

    def is_free(self, name: str) -> bool:
        joint = self._joints[name]
        shut = self.positions[name] - joint.lower <= BOLT_REACH * (joint.upper - joint.lower)
        return name not in self.seized and all(
            lock.allows(self.positions[lock.master], self.positions[lock.master])
            for lock in self.locks
            if lock.joint == name and (shut or not lock.only_shut)
        )

    def attempt(self, action: Action) -> Observation:
        name, before, free = action.joint, dict(self.positions), self.is_free(action.joint)
        if self.rng.random() < self.wrong_verdicts:
            return Observation(name, before, not free)
        if not free:
            return Observation(name, before, False)
        sweep = self._rough_sweep if self.rough else self._sweep
        path, effort = sweep(self._joints[name], before[name], action.target)
        self.positions[name] = float(path[-1])
        return Observation(name, before, True, path, effort)

    def _sweep(self, joint: Joint, start: float, end: float) -> tuple[Array, Array]:
        count = 2 + int(SAMPLES_PER_RANGE * abs(end - start) / (joint.upper - joint.lower))
        path = np.linspace(start, end, count)
        return path, self._effort(joint, path) + EFFORT_NOISE * self.rng.normal(size=count)

    def _rough_sweep(self, joint: Joint, start: float, end: float) -> tuple[Array, Array]:
        """A smooth start and stop, a missed target, correlated noise, a jolt and an end stop."""
        span, rng = joint.upper - joint.lower, self.rng
        end = np.clip(end + rng.uniform(-0.006, 0.006) * span, joint.lower, joint.upper)
        time = np.linspace(-0.1, 1.1, 30 + int(SAMPLES_PER_RANGE * abs(end - start) / span))
        path = start + (end - start) * (1 - np.cos(np.pi * time.clip(0, 1))) / 2
        path = path.clip(joint.lower, joint.upper)
        noise = np.convolve(rng.normal(size=len(path) + 3), np.full(4, 0.5), "valid")
        jolt = 1.5 * np.exp(-np.abs(path - start) / (0.01 * span))
        at_limit = np.minimum(path - joint.lower, joint.upper - path) < 0.01 * span
        extra = np.sign(end - start) * (jolt + 4 * (at_limit & (time > 0.5)))
        return path, self._effort(joint, path) + extra + EFFORT_NOISE * noise

    def _effort(self, joint: Joint, path: Array) -> Array:
        friction = self.friction.get(joint.name, np.ones_like)(path)
        spring = self.springs.get(joint.name, np.zeros_like)(path)
        return np.sign(path[-1] - path[0]) * friction + spring
