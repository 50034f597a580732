"""The belief about one joint, and what it predicts."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.evidence import SHUT, Proven
from dependency_explorer.locks.space import station

SEIZED, ERRATIC, FREE = 0, 1, 2  # the first three hypotheses
RIVALS = 6  # structures that criteria tell apart; the last one stands for all the rest
GUESSES = 4
MIMICRY = 0.01

FLOOR = 1e-12


class Rivals(NamedTuple):
    """The structures that criteria tell apart, the likeliest first."""

    weight: Array  # (rivals,)
    cells: Array  # (SHUT or OPEN, slots, hypotheses), flat: where each member goes in `by_rival`


@dataclass(eq=False)
class Posterior:
    """Weighted hypotheses, each a set of clauses that must all allow the joint to move.

    The last three clauses name the joint itself as master and ignore the pose. They stand for
    seized, erratic and free; the last also pads short sets.

    Attributes:
        master: (clauses,)
        allows: (SHUT or OPEN, clauses, stations): the chance that a clause lets the joint move.
        only_shut: For each but the last three, the chance that it holds only a shut joint.
        tight: The clauses that end within a station, at the last position that is `proven`.
        members: (slots, hypotheses): indices of clauses.
        structure: (hypotheses,): an index that is equal for those with the same masters.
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
    structure: Array
    weight: Array

    @cached_property
    def clause_weight(self) -> Array:
        """The chance that each clause of a real lock is true."""
        weight = np.bincount(
            self.members.ravel(), np.concatenate([self.weight] * len(self.members))
        )
        weight[-3:] = 0
        return weight

    @cached_property
    def p_masters(self) -> Array:
        return np.minimum(np.bincount(self.master, self.clause_weight, self.joints), 1)

    @property
    def unconfirmed(self) -> bool:
        """Whether it seems locked, and yet false blocks on a free joint could explain all."""
        return self.has_moved and MIMICRY < self.weight[FREE] < 0.1

    def entropy(self) -> float:
        weights = np.bincount(self.structure, self.weight)
        return float(-weights @ np.log(np.maximum(weights, 1e-300)))

    @cached_property
    def rivals(self) -> Rivals:
        # Rounded, so that the order of equals does not hang on the order of a sum.
        weights = np.bincount(self.structure, self.weight).astype(np.float32)
        rank = weights.argsort(kind="stable")[::-1].argsort()
        rival = np.minimum(rank, RIVALS - 1)[self.structure]
        cells = (self.members * RIVALS + rival).ravel()
        return Rivals(
            np.bincount(rival, self.weight, RIVALS) + FLOOR,
            np.concatenate([cells, cells + len(self.master) * RIVALS]),
        )

    def p_only_shut(self) -> float:
        """Given that it has locks, the chance that none of them holds it once it is open."""
        locked = self.weight[FREE + 1 :]
        only_shut = np.append(self.only_shut, [1, 1, 1])[self.members[:, FREE + 1 :]].prod(axis=0)
        return float((locked @ only_shut + FLOOR / 2) / (locked.sum() + FLOOR))

    def p_free(self, state: int, pose: Array) -> float:
        allowed = self.allowed(pose, station(pose))[state]
        return float(allowed.take(self.members).prod(axis=0) @ self.weight)

    def allowed(self, pose: Array, stations: Array) -> Array:
        """(SHUT or OPEN, clauses): the chance that each lets the joint move at `pose`."""
        at = stations[self.master]
        if len(self.tight):
            past = np.sign(self.proven.overshoot(pose)).astype(int)
            at[self.tight] += past[self.master[self.tight]]
        return self.allows[:, np.arange(len(at)), at]

    def by_rival(self, allowed: Array) -> tuple[Array, Array]:
        """Each rival's share of `p_free`, and the slope of that in each of `allowed`.

        The shapes are (SHUT or OPEN, rivals) and (SHUT or OPEN, clauses, rivals).
        """
        factors = allowed.take(self.members, axis=1)
        others = factors.prod(axis=1, keepdims=True) * self.weight / factors
        slopes = np.bincount(self.rivals.cells, others.ravel(), allowed.size * RIVALS)
        slopes = slopes.reshape(2, -1, RIVALS)
        # Each slot of a hypothesis gives that hypothesis's share once.
        return (allowed[:, None] @ slopes)[:, 0] / len(self.members), slopes

    @cached_property
    def windows(self) -> Array:
        """(masters, stations): given that it is a master, the chance that it frees the joint."""
        belongs = self.master == np.arange(self.joints)[:, None]
        total = (belongs * self.clause_weight) @ self.on_arrival[SHUT]
        return (total + FLOOR) / (self.p_masters[:, None] + FLOOR)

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
    def on_arrival(self) -> Array:
        """`allows` after a move. Moves can miss, so a tight window's ends are in doubt."""
        if not len(self.tight):
            return self.allows
        allows = self.allows.copy()
        tight = allows[:, self.tight]
        worst = np.minimum(tight[..., :-2], tight[..., 2:])
        allows[:, self.tight, 1:-1] = np.minimum(tight[..., 1:-1], (tight[..., 1:-1] + worst) / 2)
        return allows
