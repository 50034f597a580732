"""What attempts have shown of where each joint can be taken, locks aside."""

from collections import Counter

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.space import STEP, JointSpace, Trial, station

GIVE_UP = 4  # undecided verdicts in a row
REPEATS = 3  # of one attempt from one pose, with nothing new tried in between
END_STOP = 3  # arrivals at the same extreme
SAME_PLACE = 0.75 * STEP

_OUTWARDS = np.array([-1.0, 1.0])  # from the lower and from the upper extreme


class Workspace:
    """Remembers how far each joint has travelled, and the attempts that came to nothing.

    Observations name no target, but a first move aims at a limit. So a joint that keeps coming to
    rest at the same extreme of its travel, short of the limit, has an end stop there.

    Attributes:
        undecided: For each joint, its latest undecided verdicts in a row.
        unfelt: For each joint, its moves that came without effort.
        last_moved: The joint that the latest attempt moved, if any.
    """

    def __init__(self, space: JointSpace) -> None:
        self._space = space
        self.undecided = np.zeros(len(space), dtype=int)
        self.unfelt = np.zeros(len(space), dtype=int)
        self.last_moved: int | None = None
        self._extent = np.full((len(space), 2), np.nan)
        self._arrivals = np.zeros((len(space), 2), dtype=int)
        self._tried: set[tuple[int, bytes]] = set()
        self._repeats: Counter[tuple[int, bytes]] = Counter()
        self._last: Trial | None = None

    def update(self, trial: Trial) -> None:
        joint = trial.joint
        self._extent, self._arrivals = self._travel(trial.pose)
        self.last_moved = joint if trial.moved else None
        self.undecided[joint] = self.undecided[joint] + 1 if trial.moved is None else 0
        self.unfelt[joint] += bool(trial.moved) and not len(trial.effort)
        if self._last:
            shifts = np.abs(trial.pose - self._last.pose)
            shifts[self._last.joint] = 0
            if shifts.max() > 2 * STEP:  # Someone has set the joints back: no circle.
                self._repeats.clear()
        self._last = trial
        attempt = joint, station(trial.pose).tobytes()
        if attempt in self._tried:
            self._repeats[attempt] += 1
        elif trial.moved is not None:
            self._tried.add(attempt)
            self._repeats.clear()

    def reachable(self, pose: Array, wary: bool = True) -> Array:
        """(joints, stations): whether it makes sense to send the joint there.

        A push against an end stop would pass for a lock. If `wary`, a joint that stands at a
        suspected one must leave it before it may try to get further.
        """
        extent, arrivals = self._travel(pose)
        suspected = (arrivals > 0) & (np.abs(extent - pose[:, None]) < SAME_PLACE)
        stop = (arrivals >= END_STOP) | (suspected & wary)
        low, high = np.where(stop, extent + SAME_PLACE * _OUTWARDS, _OUTWARDS).T
        targets = self._space.targets
        within = (low[:, None] <= targets) & (targets <= high[:, None])
        return within & (self.undecided < GIVE_UP)[:, None]

    def overdone(self, pose: Array) -> Array:
        """Whether trying each joint here would only go round in a circle once more."""
        here = station(pose).tobytes()
        return np.array([self._repeats[joint, here] >= REPEATS for joint in range(len(pose))])

    def new_ground(self, pose: Array) -> Array:
        """(joints, stations): the share of its range that the joint would travel anew."""
        extent, targets = self._travel(pose)[0], self._space.targets
        beyond = np.maximum(extent[:, :1] - targets, targets - extent[:, 1:])
        return np.maximum(beyond - SAME_PLACE, 0)

    def _travel(self, pose: Array) -> tuple[Array, Array]:
        """Each joint's extremes, and its arrivals at them, now that it stands at `pose`."""
        beyond = (pose[:, None] - self._extent) * _OUTWARDS
        known = beyond <= SAME_PLACE
        arrivals = self._arrivals * known
        if (joint := self.last_moved) is not None:
            again = (arrivals[joint] > 0) & (beyond[joint] > -SAME_PLACE)
            arrivals[joint] += again | ~known[joint]
        return np.where(known, self._extent, pose[:, None]), arrivals
