"""What attempts have shown of where each joint can be taken, locks aside."""

from collections import Counter

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.space import STEP, JointSpace, Trial, station

GIVE_UP = 4  # undecided verdicts in a row
REPEATS = 3
SAME_PLACE = 0.75 * STEP


class Workspace:
    """Remembers how far each joint has travelled, and the attempts that came to nothing.

    A first move aims at a limit. So a joint that has twice come to rest at the same extreme of its
    travel, short of the limit, has an end stop there.
    """

    def __init__(self, space: JointSpace) -> None:
        self._space = space
        self.undecided = np.zeros(len(space), dtype=int)
        self.unfelt = np.zeros(len(space), dtype=int)  # moves without an effort profile
        self.extent = np.full((len(space), 2), np.nan)
        self._arrivals = np.zeros((len(space), 2), dtype=int)
        self._travelling: int | None = None
        self._tried: set[tuple[int, bytes]] = set()
        self._repeats: Counter[tuple[int, bytes]] = Counter()  # since the last new attempt

    def update(self, trial: Trial) -> None:
        joint = trial.joint
        self.extent, self._arrivals = self._with_arrival(trial.pose)
        self._travelling = joint if trial.moved else None
        self.undecided[joint] = self.undecided[joint] + 1 if trial.moved is None else 0
        attempt = joint, station(trial.pose).tobytes()
        if attempt in self._tried:
            self._repeats[attempt] += 1
        elif trial.moved is not None:
            self._tried.add(attempt)
            self._repeats.clear()
        if trial.moved:
            self.unfelt[joint] += not len(trial.effort)
            if np.isnan(self.extent[joint, 0]):
                self.extent[joint] = trial.pose[joint]

    def reachable(self, pose: Array) -> Array:
        """(joints, stations): whether it makes sense to send the joint there."""
        targets = self._space.targets
        extent, arrivals = self._with_arrival(pose)
        # A push against an end stop would pass for a lock, so a suspected one is left first.
        stop = (arrivals > 1) | ((arrivals > 0) & (np.abs(extent - pose[:, None]) < SAME_PLACE))
        low, high = np.where(stop, extent + np.array([-STEP, STEP]) / 2, [0, 1]).T
        within = (low[:, None] <= targets) & (targets <= high[:, None])
        return within & (self.undecided < GIVE_UP)[:, None]

    def overdone(self, pose: Array) -> Array:
        """Whether trying each joint here would only go round in a circle once more."""
        here = station(pose).tobytes()
        return np.array([self._repeats[joint, here] >= REPEATS for joint in range(len(pose))])

    def can_reach(self, joint: int, goal: float, pose: Array) -> bool:
        return bool(self.reachable(pose)[joint, station(goal)])

    def new_ground(self, pose: Array) -> Array:
        """(joints, stations): the share of its range that the joint would travel anew."""
        extent, _ = self._with_arrival(pose)
        low, high = np.fmin(extent[:, :1], pose[:, None]), np.fmax(extent[:, 1:], pose[:, None])
        targets = self._space.targets
        return np.maximum(np.maximum(low - targets, targets - high) - SAME_PLACE, 0)

    def _with_arrival(self, pose: Array) -> tuple[Array, Array]:
        """The extents and the counts of arrivals at them, once `pose` ends the last move."""
        extent, arrivals, joint = self.extent.copy(), self._arrivals.copy(), self._travelling
        if joint is None:
            return extent, arrivals
        low, high = extent[joint]
        for side, beyond in enumerate([low - pose[joint], pose[joint] - high]):
            if beyond > SAME_PLACE:
                extent[joint, side], arrivals[joint, side] = pose[joint], 1
            elif beyond > -SAME_PLACE and arrivals[joint, side]:
                arrivals[joint, side] += 1
        return extent, arrivals
