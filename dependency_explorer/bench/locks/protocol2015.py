"""The 2015 way to explore: each query sets every free joint, then checks one."""

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.bench.locks.episode import true_locks
from dependency_explorer.bench.locks.families import TURN
from dependency_explorer.bench.locks.model2015 import Model2015
from dependency_explorer.bench.locks.world import World
from dependency_explorer.locks import Action

CANDIDATES = 4000
INDEPENDENT = 0.7
CHANGE, NO_CHANGE = 0.99, 1e-7


class Protocol2015:
    """Is handed the true change points, and checks each joint once before the first query."""

    def __init__(self, world: World, strategy: str, rng: np.random.Generator) -> None:
        self._world, self._strategy, self._rng = world, strategy, rng
        self._degrees = np.array([180 if joint.upper == TURN else 120 for joint in world.joints])
        self._unit = np.array([joint.upper for joint in world.joints]) / self._degrees
        change = self._change_points()
        self.models = [Model2015(prior, change) for prior in _priors(world)]
        self.attempts = len(world.joints)  # the sweeps that would reveal the change points
        self._seen_locked = np.zeros(len(world.joints), dtype=bool)
        for joint in range(len(world.joints)):
            self._check(joint)

    def query(self) -> None:
        joints = len(self.models)
        drawn = self._rng.integers(self._degrees + 1, size=(CANDIDATES, joints))
        candidates = np.where(self._seen_locked, self._positions(), drawn)
        checked = self._rng.integers(joints, size=CANDIDATES)
        scores = np.zeros(CANDIDATES)
        if self._strategy != "random":
            for joint, model in enumerate(self.models):
                max_ce, neg_entropy = model.scores(candidates[checked == joint])
                scores[checked == joint] = neg_entropy if self._strategy == "minh" else max_ce
        best = int(np.argmax(scores))
        for joint in np.flatnonzero(~self._seen_locked).tolist():
            target = candidates[best, joint] * self._unit[joint]
            self._world.attempt(Action(self._world.joints[joint].name, target))
            self.attempts += 1
        self._check(checked[best])

    def posteriors(self) -> Array:
        return np.array([model.posterior() for model in self.models])

    def correct(self) -> int:
        """The joints whose true hypothesis is above 0.5."""
        truth = true_locks(self._world)
        truth = np.column_stack([truth, ~truth.any(axis=1)])
        return int((self.posteriors()[truth] > 0.5).sum())

    def _check(self, joint: int) -> None:
        self.attempts += 1
        self._seen_locked[joint] = not self._world.is_free(self._world.joints[joint].name)
        self.models[joint].observe(self._positions(), self._seen_locked[joint])

    def _positions(self) -> Array:
        return np.rint(list(self._world.positions.values()) / self._unit).astype(int)

    def _change_points(self) -> Array:
        change = np.full((len(self._unit), 180), NO_CHANGE)
        names = list(self._world.positions)
        for lock in self._world.locks:
            master = names.index(lock.master)
            at = np.arange(181) * self._unit[master]
            change[master, np.diff([lock.allows(u, u) for u in at])] = CHANGE
        return change


def _priors(world: World) -> Array:
    places = np.array([joint.location for joint in world.joints])
    distance = np.linalg.norm(places[:, None] - places, axis=2)
    closeness = np.divide(1, distance, out=np.zeros_like(distance), where=distance > 0)
    masters = (1 - INDEPENDENT) * closeness / closeness.sum(axis=1, keepdims=True)
    return np.column_stack([masters, np.full(len(places), INDEPENDENT)])
