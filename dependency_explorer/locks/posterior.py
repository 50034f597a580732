"""The belief about one joint, and what it predicts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.evidence import SHUT, Proven
from dependency_explorer.locks.space import station

SEIZED, ERRATIC, FREE = 0, 1, 2  # the first three hypotheses
RIVALS = 6  # structures that criteria tell apart; the last one stands for all the rest
GUESSES = 4
MIMICRY = 0.01

_FLOOR = 1e-12
_LABELS = np.random.default_rng(0).integers(2**52, size=1024)


@dataclass(frozen=True, eq=False)
class Posterior:
    """Weighted hypotheses, each a set of clauses that must all allow the joint to move.

    The last three clauses name the joint itself as master and ignore the pose. They stand for
    seized, erratic and free; the last also pads short sets.

    Attributes:
        master: (clauses,)
        allows: (SHUT or OPEN, clauses, stations): the chance that a clause lets the joint move.
        only_shut: (clauses,): the chance that it holds only a shut joint.
        tight: (clauses,): whether it ends at the last position that is `proven`, within a station.
        members: (slots, hypotheses): indices of clauses.
        weight: (hypotheses,), summing to 1.
    """

    joint: int
    joints: int
    has_moved: bool
    master: Array
    allows: Array
    only_shut: Array
    tight: Array
    proven: Proven
    members: Array
    weight: Array

    @cached_property
    def clause_weight(self) -> Array:
        """The chance that each clause of a real lock is true."""
        weight = np.bincount(self.members.ravel(), np.tile(self.weight, len(self.members)))
        return weight * (self.master != self.joint)

    @cached_property
    def p_masters(self) -> Array:
        return np.minimum(np.bincount(self.master, self.clause_weight, self.joints), 1)

    @cached_property
    def _structures(self) -> tuple[Array, Array]:
        """Each hypothesis's structure (its set of masters), and each structure's weight."""
        labels = _LABELS[self.master]
        labels[-3:] = [1, 2, 0]
        _, structure = np.unique(labels[self.members].sum(axis=0), return_inverse=True)
        return structure, np.bincount(structure, self.weight)

    @property
    def unconfirmed(self) -> bool:
        """Whether it seems locked, and yet false blocks on a free joint could explain all."""
        return self.has_moved and MIMICRY < self.weight[FREE] < 0.1

    def entropy(self) -> float:
        weights = self._structures[1]
        return float(-weights @ np.log(np.maximum(weights, 1e-300)))

    @cached_property
    def _rival(self) -> Array:
        structure, weights = self._structures
        return np.minimum(np.argsort(np.argsort(-weights)), RIVALS - 1)[structure]

    @cached_property
    def rival_weight(self) -> Array:
        return np.bincount(self._rival, self.weight, RIVALS) + _FLOOR

    def p_only_shut(self) -> float:
        """Given that it has locks, the chance that none of them holds it once it is open."""
        locked = self.weight[FREE + 1 :]
        only_shut = self.only_shut[self.members[:, FREE + 1 :]].prod(axis=0)
        return float((locked @ only_shut + _FLOOR / 2) / (locked.sum() + _FLOOR))

    def p_free(self, state: int, pose: Array) -> float:
        allowed = self._allowed(pose)[state]
        return float(allowed.take(self.members).prod(axis=0) @ self.weight)

    def forecast(self, states: list[int], pose: Array) -> tuple[Array, Array]:
        """The chance of being free under each rival structure, for each of the joint's `states`.

        Returns:
            The chance now, shape (states, rivals), and its change when one master is moved to one
            station, shape (states, masters, stations, rivals).
        """
        allowed = np.maximum(self._allowed(pose)[states], _FLOOR)
        now = np.empty((len(states), RIVALS))
        leverage = np.empty((len(states), 1, len(self.master), RIVALS))
        for row, factors in enumerate(allowed.take(self.members, axis=1)):
            free = factors.prod(axis=0) * self._share_of_rival
            now[row] = np.bincount(self._rival, free, RIVALS)
            # The chance is linear in each clause's own, so these slopes give the change exactly.
            slopes = np.bincount(self._slots, (free / factors).ravel(), leverage[row].size)
            leverage[row] = slopes.reshape(-1, RIVALS)
        shifts = self.on_arrival[states] - allowed[:, :, None]
        return now, shifts.transpose(0, 2, 1)[:, None] @ (leverage * self._belongs[:, :, None])

    @cached_property
    def _share_of_rival(self) -> Array:
        return self.weight / self.rival_weight[self._rival]

    @cached_property
    def _slots(self) -> Array:
        return (self.members * RIVALS + self._rival).ravel()

    @cached_property
    def windows(self) -> Array:
        """(masters, stations): given that it is a master, the chance that it frees the joint."""
        total = (self._belongs * self.clause_weight) @ self.on_arrival[SHUT]
        return (total + _FLOOR) / (self.p_masters[:, None] + _FLOOR)

    def guesses(self, possible: Array) -> list[Array]:
        """The sets of clauses that give the best chance of freeing the joint.

        `possible` is (masters, stations): where each master stands or can be put.
        """
        best_case = (self.on_arrival[SHUT] * possible[self.master]).max(axis=1)
        chance = best_case[self.members].prod(axis=0) * self.weight
        chance[: FREE + 1] = 0
        best = np.argsort(-chance)[:GUESSES]
        sets = self.members.T[best[chance[best] > 1e-4]]
        return [clauses[self.master[clauses] != self.joint] for clauses in sets]

    @cached_property
    def _belongs(self) -> Array:
        return self.master == np.arange(self.joints)[:, None]

    @cached_property
    def on_arrival(self) -> Array:
        """`allows` after a move. Moves can miss, so a tight window's ends are in doubt."""
        if not self.tight.any():
            return self.allows
        allows = self.allows.copy()
        tight = allows[:, self.tight]
        worst = np.minimum(tight[..., :-2], tight[..., 2:])
        allows[:, self.tight, 1:-1] = np.minimum(tight[..., 1:-1], (tight[..., 1:-1] + worst) / 2)
        return allows

    def _allowed(self, pose: Array) -> Array:
        """(SHUT or OPEN, clauses): the chance that each clause lets the joint move."""
        stations = station(pose)[self.master]
        if self.tight.any():
            stations += self.tight * np.sign(self.proven.overshoot(pose)).astype(int)[self.master]
        return self.allows[:, np.arange(len(self.master)), stations]
