"""Sets of clauses with different masters. The joint is free where all of a set allow it.

Sets grow one master at a time from the best smaller ones. They are grown from scratch whenever
one that was dropped may have come to matter, so that no hypothesis is lost for good.
"""

from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks import prior
from dependency_explorer.locks.clauses import CLAUSES_PER_MASTER, Clauses, run_starts
from dependency_explorer.locks.posterior import FREE
from dependency_explorer.locks.rectangles import promise
from dependency_explorer.locks.space import MAX_JOINTS

PARENTS = 32  # sets of each size that are grown further
CHILDREN = 600  # the most sets of each size that are kept
MOST_MASTERS = 6
NEGLIGIBLE = 1e-6
MOST_GAIN = 3.0  # in any clause's log weight, against the total, before sets are grown anew

# A set of masters, or of clauses, is known by the sum of their labels.
_LABELS = np.random.default_rng(0).integers(2**52, size=2 * MAX_JOINTS * CLAUSES_PER_MASTER)


class Hypotheses(NamedTuple):
    """The sets as they were grown. `members` and `structure` are as in `Posterior`."""

    members: Array
    structure: Array
    weight: Array
    grown_from: Array  # (clauses,) log weights

    @classmethod
    def grow(cls, clauses: Clauses, log_weights: Array) -> "Hypotheses":
        """`log_weights` is of the clauses, and then of seized, erratic and free (which is 0)."""
        count = len(clauses.master)
        lockless = log_weights[count:].copy()
        lockless[FREE] = clauses.penalty.sum()
        levels = [(np.arange(count, count + 3)[:, None], lockless)]
        levels += _levels(clauses, log_weights[:count])
        log_weight = np.concatenate([weights for _, weights in levels])
        members = np.full((max(len(levels) - 1, 1), len(log_weight)), count + FREE)
        start = 0
        for sets, _ in levels:
            members[: sets.shape[1], start : start + len(sets)] = sets.T
            start += len(sets)
        weight = np.exp(log_weight - log_weight.max())
        kept = weight > NEGLIGIBLE
        kept[: FREE + 1] = True
        members, weight = members[:, kept], weight[kept]
        masters = np.concatenate([_LABELS[clauses.master], [1, 2, 0]])[members].sum(axis=0)
        structure = np.sort(masters).searchsorted(masters)
        return cls(members, structure, weight / weight.sum(), log_weights)

    def reweigh(self, log_weights: Array) -> Array | None:
        """The weights now that the same clauses weigh this, unless dropped sets may matter."""
        gain = log_weights - self.grown_from
        if (most := gain.max()) > MOST_GAIN:
            return None
        weight = self.weight * np.exp(gain.take(self.members).sum(axis=0))
        total = weight.sum()
        return weight / total if total > np.exp(most - MOST_GAIN) else None


def _levels(clauses: Clauses, log_prior: Array) -> list[tuple[Array, Array]]:
    """For each number of masters: sets of clauses (sets, masters), and their log weights."""
    count, penalty = len(clauses.master), clauses.penalty
    if not count:
        return []
    sets, misses = np.arange(count)[:, None], clauses.misses
    log_likelihood = misses @ penalty
    further = log_prior + np.log(prior.FURTHER_MASTER)
    # Seized and erratic are left out of the total: a larger set may yet beat either.
    levels, log_total = [], penalty.sum()
    while True:
        log_weight = log_prior + log_likelihood
        levels.append((sets, log_weight))
        log_level = np.logaddexp.reduce(log_weight)
        log_total = np.logaddexp(log_total, log_level)
        if len(levels) == MOST_MASTERS or (len(levels) > 1 and log_level < log_total - 4):
            return levels
        if len(sets) > PARENTS:
            parents = _largest(promise(log_prior, log_likelihood), PARENTS)
            sets, log_prior, misses = sets[parents], log_prior[parents], misses[parents]
        child_likelihood = (misses * penalty) @ clauses.misses.T
        score = log_prior[:, None] + further + child_likelihood
        score[(clauses.master[sets][:, :, None] == clauses.master).any(axis=1)] = -np.inf
        best = _largest(score.ravel(), CHILDREN)
        best = best[score.take(best) > log_total + np.log(NEGLIGIBLE)]
        if not len(best):
            return levels
        parent, added = np.divmod(best, count)
        children = np.concatenate([sets[parent], added[:, None]], axis=1)
        keys = _LABELS[children].sum(axis=1)
        order = keys.argsort()
        first = order[run_starts(keys[order])]
        parent, added, sets = parent[first], added[first], children[first]
        log_prior = log_prior[parent] + further[added]
        log_likelihood = child_likelihood[parent, added]
        misses = misses[parent] * clauses.misses[added]


def _largest(values: Array, count: int) -> Array:
    if len(values) <= count:
        return np.arange(len(values))
    return np.argpartition(values, -count)[-count:]
