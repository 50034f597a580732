"""What is known of each joint as a master, whichever joint it may lock."""

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks import prior
from dependency_explorer.locks.effort import EffortProfile
from dependency_explorer.locks.evidence import Evidence
from dependency_explorer.locks.posterior import FREE, Posterior
from dependency_explorer.locks.space import JointSpace

KNOWN = 0.9
BLOCKS_UNTIL_HOPELESS = 6


class Masters:
    """The prior odds of every lock, revised by what its master has shown elsewhere.

    That is the master's effort profile, the window in which it frees some other joint (its
    witness), whether it has a lock itself, and whether it moves at all.
    """

    def __init__(self, space: JointSpace, independent: float) -> None:
        self._space = space
        self._odds = prior.master_odds(space, independent)
        unfelt = EffortProfile().edge_odds
        self._own = np.array([prior.shape_weights(at, unfelt, False) for at in space.shut_station])
        self._shared = self._own.copy()
        self._tables = np.array([prior.summed_area(weights) for weights in self._own] * 2)
        self._witness = np.full(len(space), -1)
        self._windows: dict[int, Array] = {}
        self._intricate: set[int] = set()  # joints known to have several masters

    def odds(self, joint: int) -> prior.LockOdds:
        # A witness's own evidence must not come back to it as prior.
        joints = len(self._space)
        table_of = np.arange(joints) + joints * (self._witness != joint)
        boost = self._boost() if self._intricate - {joint} else 1
        return prior.LockOdds(self._odds[joint] * boost, self._tables, table_of)

    def learn(self, posterior: Posterior, evidence: Evidence, profile: EffortProfile) -> Array:
        """Take in news of one joint. Returns the relative change in each master's odds."""
        joint, boost = posterior.joint, self._boost()
        locked = evidence.moved > 0 and posterior.weight[FREE] < 0.3
        hopeless = not evidence.moved and evidence.blocked >= BLOCKS_UNTIL_HOPELESS
        own = prior.shape_weights(self._space.shut_station[joint], profile.edge_odds, locked)
        self._own[joint] = own * (prior.HOPELESS if hopeless else 1)

        known = posterior.p_masters > KNOWN
        self._intricate.discard(joint)
        if np.count_nonzero(known) > 1:
            self._intricate.add(joint)
        witnessed = (self._witness == joint) | ((self._witness < 0) & known & (evidence.moved > 0))
        masters = np.flatnonzero(witnessed).tolist()
        for master in masters:
            self._witness[master] = joint if posterior.p_masters[master] > 0.5 else -1
            self._windows[master] = posterior.windows[master]

        change = np.abs(self._boost() / boost - 1)
        for master in [joint, *masters]:
            change[master] += self._share(master)
        return change

    def _boost(self) -> Array:
        return np.where((self._witness >= 0) & bool(self._intricate), prior.INTRICATE, 1.0)

    def _share(self, master: int) -> float:
        shared, before = self._own[master], self._shared[master].copy()
        if self._witness[master] >= 0:
            shared = prior.shared_weights(shared, self._windows[master])
        change = float(np.abs(shared - before).sum() / before.sum())
        if change:
            self._shared[master] = shared
            self._tables[master] = prior.summed_area(self._own[master])
            self._tables[len(self._space) + master] = prior.summed_area(shared)
        return change
