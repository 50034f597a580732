"""One joint's verdicts, reduced to what the likelihood needs."""

import random
from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.space import STATIONS, STEP, JointSpace, Trial, station

WRONG_VERDICT = 0.03
WRONG_TRAVEL = 0.001  # a "moved" whose path shows the travel is hardly ever wrong
SHUT, OPEN = 0, 1
APART = 0.02 * STEP  # positions nearer than this are the same


class Blocks(NamedTuple):
    """The distinct blocked attempts.

    Attributes:
        state: (blocks,) SHUT or OPEN.
        pose: (blocks, masters)
        penalty: (blocks,) log-likelihood ratio against a hypothesis that leaves it unexplained.
        label: (blocks,) an arbitrary whole number.
    """

    state: Array
    pose: Array
    penalty: Array
    label: Array


class Proven(NamedTuple):
    """(master, station): the extreme positions at which the joint has moved, or NaN."""

    lowest: Array
    highest: Array

    def overshoot(self, poses: Array) -> Array:
        """How far each master stands past the proven part of its station, with a sign; else 0."""
        stations = station(poses)
        where = np.arange(len(self.lowest)), stations
        above = np.fmax(poses - self.highest[where], 0) * (stations < STATIONS - 1)
        below = np.fmin(poses - self.lowest[where], 0) * (stations > 0)
        return np.where(above - below > APART, above + below, 0)


class Evidence:
    """Moves count against every lock that should have held, so they add up per master and station.

    A block needs only one lock to explain it, so the pose of each is kept.

    Attributes:
        moves: (SHUT or OPEN, master, station): log-likelihood ratio of a lock that holds there.
    """

    def __init__(self, space: JointSpace, joint: int) -> None:
        self._space, self.joint, self._masters = space, joint, np.arange(len(space))
        self.moves = np.zeros((2, len(space), STATIONS))
        self.proven = Proven(*np.full((2, len(space), STATIONS), np.nan))
        self.moved = self.blocked = 0
        self._rows: dict[bytes, int] = {}
        self._blocks = np.zeros((0, 3 + len(space)))  # state, count, label, pose

    def add(self, trial: Trial) -> None:
        space, joint = self._space, self.joint
        # Where a bolt may or may not reach, neither verdict counts against it.
        if trial.moved:
            seen = len(trial.path) and np.ptp(trial.path) >= space.min_travel[joint] / 2
            state = SHUT if space.surely_shut(trial.pose)[joint] else OPEN
            self._add_move(state, trial.pose, WRONG_TRAVEL if seen else WRONG_VERDICT)
        else:
            self._add_block(SHUT if space.perhaps_shut(trial.pose)[joint] else OPEN, trial.pose)

    @property
    def untried(self) -> bool:
        return not self.moved + self.blocked

    def blocks(self) -> Blocks:
        state, count, label = self._blocks[:, :3].T
        penalty = count * np.log(WRONG_VERDICT / (1 - WRONG_VERDICT))
        return Blocks(state.astype(int), self._blocks[:, 3:], penalty, label)

    def _add_move(self, state: int, pose: Array, wrong: float) -> None:
        where = self._masters, station(pose)
        self.moves[state][where] += np.log(wrong / (1 - WRONG_VERDICT))
        lowest, highest = (ends.copy() for ends in self.proven)  # posteriors keep the old ones
        lowest[where], highest[where] = np.fmin(lowest[where], pose), np.fmax(highest[where], pose)
        self.proven = Proven(lowest, highest)
        self.moved += 1

    def _add_block(self, state: int, pose: Array) -> None:
        pose = np.where(self._masters == self.joint, state, pose)
        row = self._rows.setdefault(np.rint(pose / APART).tobytes(), len(self._rows))
        if row == len(self._blocks):
            label = random.Random(row).getrandbits(32)
            self._blocks = np.vstack([self._blocks, [state, 0, label, *pose]])
        self._blocks[row, 1] += 1
        self.blocked += 1
