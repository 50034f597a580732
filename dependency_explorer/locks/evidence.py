"""One joint's verdicts, reduced to what the likelihood needs."""

import random

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.space import STATIONS, JointSpace, Trial, station

WRONG_VERDICT = 0.03
WRONG_TRAVEL = 0.001  # a "moved" whose path shows the travel is hardly ever wrong
SHUT, OPEN = 0, 1


class Evidence:
    """Moves count against every lock that should have held, so they add up per master and station.

    A block needs only one lock to explain it, so the pose of each is kept.

    Attributes:
        moves: (SHUT or OPEN, master, station): log-likelihood ratio of a lock that holds there.
        proven: (SHUT or OPEN, master, station, 2): the extreme positions at which it moved.
        blocks: For each distinct (SHUT or OPEN, station of each joint), how often it was blocked.
    """

    def __init__(self, space: JointSpace, joint: int) -> None:
        self._space, self._joint = space, joint
        self.moves = np.zeros((2, len(space), STATIONS))
        self.proven = np.full((2, len(space), STATIONS, 2), np.nan, dtype=float)
        self.blocks: dict[tuple[int, ...], int] = {}
        self.moved = self.blocked = 0
        self._labels: list[int] = []

    def add(self, trial: Trial) -> None:
        space, joint, stations = self._space, self._joint, station(trial.pose)
        # Where a bolt may or may not reach, neither verdict counts against it.
        if trial.moved:
            state = SHUT if space.surely_shut(trial.pose)[joint] else OPEN
            seen = len(trial.path) and np.ptp(trial.path) >= space.min_travel[joint] / 2
            wrong = WRONG_TRAVEL if seen else WRONG_VERDICT
            where = (state, np.arange(len(space)), stations)
            self.moves[where] += np.log(wrong / (1 - WRONG_VERDICT))
            low, high = self.proven[where].T
            self.proven[where] = np.array([np.fmin(low, trial.pose), np.fmax(high, trial.pose)]).T
            self.moved += 1
        else:
            stations[joint] = 0
            key = (SHUT if space.perhaps_shut(trial.pose)[joint] else OPEN, *stations.tolist())
            if key not in self.blocks:
                self._labels.append(random.Random(len(self.blocks)).getrandbits(32))
            self.blocks[key] = self.blocks.get(key, 0) + 1
            self.blocked += 1

    def labels(self) -> Array:
        """An arbitrary number for each distinct block."""
        return np.array(self._labels, dtype=float)

    def block_table(self) -> tuple[Array, Array, Array]:
        """Per distinct block: the joint's state, each joint's station, and the log-likelihood
        ratio against a hypothesis that leaves it unexplained."""
        keys = np.array(list(self.blocks), dtype=int).reshape(-1, 1 + len(self._space))
        counts = np.array(list(self.blocks.values()), dtype=float)
        return keys[:, 0], keys[:, 1:], counts * np.log(WRONG_VERDICT / (1 - WRONG_VERDICT))
