"""What is known of each joint as a master, whichever joint it may lock."""

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks import prior
from dependency_explorer.locks.evidence import Evidence
from dependency_explorer.locks.posterior import Posterior
from dependency_explorer.locks.space import JointSpace

NEWS = 0.3  # a smaller relative change in a master's shapes is not worth new inference
KNOWN = 0.9
BLOCKS_UNTIL_HOPELESS = 6


class Masters:
    """The prior odds of every lock, revised by what the master itself has shown.

    That is its effort profile, the window in which it frees some other joint, and whether it moves
    at all. `feel` and `learn` return whether they changed the odds.
    """

    def __init__(self, space: JointSpace, initial: prior.Prior) -> None:
        self._space = space
        self._odds = prior.master_odds(space, initial)
        self._felt = np.array([prior.shape_weights(shut) for shut in space.shut_station])
        self._shared = self._felt.copy()
        self._witness = np.full(len(space), -1)  # the joint that showed each master's window
        self._windows: dict[int, Array] = {}
        self._hopeless = np.zeros(len(space), dtype=bool)
        self._intricate: set[int] = set()  # joints known to have several masters

    def odds(self, joint: int) -> Array:
        """(masters, shapes): the odds of each lock on `joint` against none."""
        # A witness's own evidence must not come back to it as prior.
        shapes = np.where((self._witness == joint)[:, None], self._felt, self._shared)
        odds = self._odds[joint] * np.where(self._hopeless, prior.HOPELESS, 1)
        if self._intricate - {joint}:
            odds *= np.where(self._witness >= 0, prior.INTRICATE, 1)
        return odds[:, None] * shapes

    def feel(self, master: int, edge_odds: Array) -> bool:
        felt = prior.shape_weights(self._space.shut_station[master], edge_odds)
        if not _differ(felt, self._felt[master]):
            return False
        self._felt[master] = felt
        self._share(master)
        return True

    def learn(self, posterior: Posterior, evidence: Evidence) -> bool:
        joint = posterior.joint
        hopeless = not evidence.moved and evidence.blocked >= BLOCKS_UNTIL_HOPELESS
        changed = hopeless != self._hopeless[joint]
        self._hopeless[joint] = hopeless
        if (np.count_nonzero(posterior.p_masters > KNOWN) > 1) != (joint in self._intricate):
            self._intricate ^= {joint}
            changed = True
        found = (self._witness < 0) & (posterior.p_masters > KNOWN) & (evidence.moved > 0)
        for master in np.flatnonzero(found | (self._witness == joint)).tolist():
            if posterior.p_masters[master] > 0.5:
                self._witness[master], self._windows[master] = joint, posterior.windows[master]
            else:
                self._witness[master] = -1
                del self._windows[master]
            changed |= self._share(master)
        return bool(changed)

    def _share(self, master: int) -> bool:
        shared = self._felt[master]
        if master in self._windows:
            shared = prior.shared_weights(shared, self._windows[master])
        if changed := _differ(shared, self._shared[master]):
            self._shared[master] = shared
        return changed


def _differ(weights: Array, before: Array) -> bool:
    return bool(np.abs(weights - before).sum() > NEWS * before.sum())
