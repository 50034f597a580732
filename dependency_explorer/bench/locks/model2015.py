"""The belief of Kulick, Otte and Toussaint, "Active Exploration of Joint Dependency Structures".

It is the model behind the MaxCE paper's robot experiment, and our baseline. Positions are whole
degrees. A joint's hypotheses are each joint as its master, and last, independent. Every observation
counts as evidence for itself, so this is no true likelihood, and the closed forms of `criteria` do
not apply: the posterior is recomputed for each verdict.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln, entr, rel_entr, softmax

from dependency_explorer.arrays import Array

PSEUDO_COUNT = 0.1


class Scores(NamedTuple):
    max_ce: Array
    neg_entropy: Array


class Model2015:
    """The belief about one joint.

    Args:
        prior: (joints + 1,)
        change: (joints, degrees): the chance of a change point after each degree.
    """

    def __init__(self, prior: Array, change: Array) -> None:
        self._log_prior = np.log(prior, out=np.full(len(prior), -np.inf), where=prior > 0)
        self._hazard = np.pad(-np.log1p(-change).cumsum(axis=1), ((0, 0), (1, 0)))
        self._places = np.zeros((len(change), 0))  # (joints, observations), in summed hazard
        self._locked = np.zeros(0, dtype=bool)

    def observe(self, positions: Array, locked: bool) -> None:
        self._places = np.column_stack([self._places, self._place(positions)])
        self._locked = np.append(self._locked, locked)

    def posterior(self) -> Array:
        agreeing, total = self._support()
        masters = np.log(agreeing / total).sum(axis=1)
        return softmax(self._log_prior + np.append(masters, _independent(self._locked)))

    def scores(self, candidates: Array) -> Scores:
        """Of checking the joint at each row of positions."""
        posterior = self.posterior()
        agreeing, total = (support[..., None] for support in self._support())
        # (joints, observations, candidates): the chance that no change point lies between them
        same = np.exp(-np.abs(self._places[..., None] - self._place(candidates).T[:, None]))
        denominator = (total + same).prod(axis=1) * (2 * PSEUDO_COUNT + 1 + same.sum(axis=1))
        chances, divergences, entropies = [], [], []
        for locked in (False, True):
            alike = self._locked == locked
            near = same[:, alike].sum(axis=1)
            numerator = (agreeing[:, alike] + same[:, alike]).prod(axis=1)
            numerator *= agreeing[:, ~alike].prod(axis=1) * (PSEUDO_COUNT + 1 + near)
            independent = np.exp(_independent(np.append(self._locked, locked)))
            after = np.vstack([numerator / denominator, np.full(len(candidates), independent)])
            after *= np.exp(self._log_prior)[:, None]
            after /= after.sum(axis=0)
            chances.append(PSEUDO_COUNT + posterior[:-1] @ near)
            divergences.append(rel_entr(posterior[:, None], after).sum(axis=0))
            entropies.append(entr(after).sum(axis=0))
        weights = np.array(chances) / np.sum(chances, axis=0)
        return Scores((weights * divergences).sum(axis=0), -(weights * entropies).sum(axis=0))

    def _place(self, positions: Array) -> Array:
        return self._hazard[np.arange(len(self._hazard)), positions]

    def _support(self) -> tuple[Array, Array]:
        """(joints, observations): the counts nearby with the same verdict, and with either."""
        same = np.exp(-np.abs(self._places[:, :, None] - self._places[:, None]))
        agreeing = (same * (self._locked[:, None] == self._locked)).sum(axis=2)
        return PSEUDO_COUNT + agreeing, 2 * PSEUDO_COUNT + same.sum(axis=2)


def _independent(locked: Array) -> float:
    counts = np.bincount(locked, minlength=2)
    return float(betaln(*(PSEUDO_COUNT + 2 * counts)) - betaln(*(PSEUDO_COUNT + counts)))
