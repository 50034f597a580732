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
        # Those of `_own`, and then those of `_shared`, which differ only where there is a witness.
        self._tables = np.array([prior.summed_area(weights) for weights in self._own] * 2)
        self._own_tables = np.arange(len(space))
        self._traits = [(0, False, False)] * len(space)  # all that `_own` depends on
        self._witness: dict[int, int] = {}
        self._windows: dict[int, Array] = {}
        self._intricate: set[int] = set()  # joints known to have several masters

    def odds(self, joint: int) -> prior.LockOdds:
        # A witness's own evidence must not come back to it as prior.
        table_of = self._own_tables.copy()
        for master, witness in self._witness.items():
            table_of[master] += len(self._space) * (witness != joint)
        boost = self._boost() if self._intricate - {joint} else 1
        return prior.LockOdds(self._odds[joint] * boost, self._tables, table_of)

    def learn(self, posterior: Posterior, evidence: Evidence, profile: EffortProfile) -> Array:
        """Take in news of one joint. Returns the relative change in each master's odds."""
        joint, boost = posterior.joint, self._boost()
        revised = [joint] if self._revise_own(posterior, evidence, profile) else []
        known = (posterior.p_masters > KNOWN).nonzero()[0].tolist()
        self._intricate.discard(joint)
        if len(known) > 1:
            self._intricate.add(joint)
        if evidence.moved:
            self._witness = dict.fromkeys(known, joint) | self._witness
        for master in [master for master, witness in self._witness.items() if witness == joint]:
            revised.append(master)
            self._windows[master] = posterior.windows[master]
            if posterior.p_masters[master] <= 0.5:
                del self._witness[master]

        change = np.abs(self._boost() / boost - 1)
        for master in revised:
            change[master] += self._share(master)
        return change

    def _revise_own(self, posterior: Posterior, evidence: Evidence, profile: EffortProfile) -> bool:
        """Bring up to date the shapes that the joint's own record suggests. Did they change?"""
        joint = posterior.joint
        locked = evidence.moved > 0 and posterior.weight[FREE] < 0.3
        hopeless = not evidence.moved and evidence.blocked >= BLOCKS_UNTIL_HOPELESS
        if self._traits[joint] == (traits := (profile.sweeps, locked, hopeless)):
            return False
        own = prior.shape_weights(self._space.shut_station[joint], profile.edge_odds, locked)
        self._traits[joint], self._own[joint] = traits, own * (prior.HOPELESS if hopeless else 1)
        self._tables[joint] = prior.summed_area(self._own[joint])
        return True

    def _boost(self) -> Array:
        boost = np.ones(len(self._space))
        if self._intricate:
            boost[list(self._witness)] = prior.INTRICATE
        return boost

    def _share(self, master: int) -> float:
        """Bring up to date its shapes for all but its witness. Returns their relative change."""
        shared, before = self._own[master], self._shared[master]
        if master in self._witness:
            shared = prior.shared_weights(shared, self._windows[master])
            self._tables[len(self._space) + master] = prior.summed_area(shared)
        change = float(np.abs(shared - before).sum() / before.sum())
        self._shared[master] = shared
        return change
