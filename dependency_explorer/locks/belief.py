"""What the observations so far say about every joint."""

from collections.abc import Mapping

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.effort import EffortProfile
from dependency_explorer.locks.evidence import OPEN, SHUT, Evidence
from dependency_explorer.locks.inference import Inference
from dependency_explorer.locks.masters import Masters
from dependency_explorer.locks.posterior import ERRATIC, FREE, SEIZED, Posterior
from dependency_explorer.locks.prior import LockOdds
from dependency_explorer.locks.space import STEP, JointSpace, Trial

TOLERANCE = 0.04  # a joint is weighed anew once news of its masters may shift this much belief
SURELY_FREE = 0.997
WIDEST_MARGIN = 0.1  # steps; rust next to a window can make it feel wider than it is


class Belief:
    """Probabilities of locks. It depends on the observations alone, and on their order."""

    def __init__(self, space: JointSpace, independent: float) -> None:
        self.space = space
        self.evidence = [Evidence(space, joint) for joint in range(len(space))]
        self.profiles = [EffortProfile() for _ in space.joints]
        self._masters = Masters(space, independent)
        odds = [self._masters.odds(joint) for joint in range(len(space))]
        self._inferences = list(map(Inference, self.evidence, odds))
        self._staleness = np.zeros(len(space))
        self.posteriors = list(map(Inference.posterior, self._inferences, odds))
        self._p_locks = np.array([posterior.p_masters for posterior in self.posteriors])

    def p_locks(self, master: str, joint: str) -> float:
        """The chance that `master` is one of the locks of `joint`."""
        return float(self._about(joint).p_masters[self.space.index(master)])

    def p_free(self, joint: str, positions: Mapping[str, float]) -> float:
        """The chance that `joint` can be moved with the joints at `positions`."""
        return min(self.p_free_at(self.space.index(joint), self.space.pose(positions)), 1.0)

    def p_seized(self, joint: str) -> float:
        """The chance that it never moves, whatever the other joints do."""
        return float(self._about(joint).weight[SEIZED])

    def p_independent(self, joint: str) -> float:
        """The chance that it always moves."""
        return float(self._about(joint).weight[FREE])

    def p_holds_only_shut(self, joint: str) -> float:
        """Given that it has locks, the chance that they hold it only while it is shut."""
        return self._about(joint).p_only_shut()

    def entropy(self) -> float:
        """Of which joints lock which, in nats, summed over joints."""
        return sum(self._about(name).entropy() for name in self.space.names)

    def unexplained(self) -> list[str]:
        """The joints whose verdicts look more like chance than like any set of locks."""
        return [name for name in self.space.names if self._about(name).weight[ERRATIC] > 0.5]

    def change_points(self, joint: str) -> list[float]:
        """The positions at which the joint's effort changes abruptly."""
        index = self.space.index(joint)
        return [self.space.position(index, at) for at in self.profiles[index].change_points()]

    def free_between(self, master: str, joint: str) -> list[tuple[float, float]]:
        """Ranges of `master` over all of which it surely lets `joint` move.

        Each range surrounds positions at which the joint was seen to move; there are none until
        it has been. The true window is usually wider.
        """
        index, locked = self.space.index(master), self.space.index(joint)
        chance = self.posteriors[locked].windows[index]
        lowest, highest = (ends[index] for ends in self.evidence[locked].proven)
        return [
            (self.space.position(index, low), self.space.position(index, high))
            for low, high in _sure_ranges(chance, lowest, highest)
        ]

    def update(self, trial: Trial) -> None:
        if trial.moved is None:
            return
        joint, profile = trial.joint, self.profiles[trial.joint]
        if trial.moved and len(trial.effort):
            profile.add(trial.path, trial.effort)
        odds = self._masters.odds(joint)
        self._inferences[joint].add(trial, odds)
        self._infer(joint, odds)
        change = self._masters.learn(self.posteriors[joint], self.evidence[joint], profile)
        self._staleness += self._p_locks @ change
        self._staleness[joint] = 0
        for other in (self._staleness > TOLERANCE).nonzero()[0].tolist():
            self._infer(other, self._masters.odds(other))

    def unmoved(self) -> Array:
        """Whether each joint has yet to be seen to move."""
        return np.array([not evidence.moved for evidence in self.evidence])

    def lock_matrix(self) -> Array:
        """(joint, master): `p_locks` of every pair, in the order of the joints."""
        return self._p_locks.copy()

    def p_free_at(self, joint: int, pose: Array) -> float:
        state = SHUT if self.space.perhaps_shut(pose)[joint] else OPEN
        return self.posteriors[joint].p_free(state, pose)

    def _infer(self, joint: int, odds: LockOdds) -> None:
        self.posteriors[joint] = posterior = self._inferences[joint].posterior(odds)
        self._p_locks[joint], self._staleness[joint] = posterior.p_masters, 0

    def _about(self, joint: str) -> Posterior:
        return self.posteriors[self.space.index(joint)]


def _sure_ranges(chance: Array, lowest: Array, highest: Array) -> list[tuple[float, float]]:
    """Join the proven positions across sure stations, and widen them a little."""
    proven = ~np.isnan(lowest)
    sure = chance >= min(SURELY_FREE, chance[proven].max(initial=0))
    # The window may end anywhere short of the next station.
    margin = STEP * np.minimum((1 - SURELY_FREE) / (1 + 1e-9 - chance), WIDEST_MARGIN)
    margin = np.pad(margin, 1, "edge")
    ranges = []
    for first, stop in np.flatnonzero(np.diff(sure, prepend=False, append=False)).reshape(-1, 2):
        if len(within := first + np.flatnonzero(proven[first:stop])):
            low, high = within[[0, -1]]
            ranges.append((max(lowest[low] - margin[low], 0), highest[high] + margin[high + 2]))
    return ranges
