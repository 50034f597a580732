"""From one joint's evidence to weighted hypotheses about its locks.

A hypothesis is a set of clauses with different masters, and the joint is free where they all allow
it. Sets grow one master at a time from the best smaller ones. They are grown from scratch after
each verdict, so that no hypothesis is lost for good.
"""

import numpy as np
from scipy.special import betaln

from dependency_explorer.arrays import Array
from dependency_explorer.locks import prior
from dependency_explorer.locks.clauses import Clauses, find_clauses, promise
from dependency_explorer.locks.evidence import WRONG_VERDICT, Evidence
from dependency_explorer.locks.posterior import Posterior
from dependency_explorer.locks.space import STATIONS

PARENTS = 32  # sets of each size that are grown further
CHILDREN = 600  # the most sets of each size that are kept
MOST_MASTERS = 6
NEGLIGIBLE = 1e-6


def infer(joint: int, evidence: Evidence, odds: prior.LockOdds) -> Posterior:
    blocks = evidence.blocks()
    clauses, penalty = find_clauses(evidence, blocks, odds), blocks.penalty
    count = len(clauses.master)
    # Likelihoods are relative to a hypothesis that gets every verdict right.
    verdicts = evidence.moved + evidence.blocked
    log_erratic = betaln(evidence.moved + 1, evidence.blocked + 1)
    lockless = np.array(
        [
            np.log(prior.SEIZED) + evidence.moves[:, joint].sum(),
            np.log(prior.ERRATIC) + log_erratic - verdicts * np.log1p(-WRONG_VERDICT),
            penalty.sum(),
        ]
    )
    levels = [(count + np.arange(3)[:, None], lockless)]
    levels += _grow(clauses, penalty)
    log_weight = np.concatenate([weights for _, weights in levels])
    members = np.full((max(len(levels) - 1, 1), len(log_weight)), count + 2)
    start = 0
    for sets, _ in levels:
        members[: sets.shape[1], start : start + len(sets)] = sets.T
        start += len(sets)
    weight = np.exp(log_weight - log_weight.max())
    kept = weight > NEGLIGIBLE
    kept[:3] = True
    flat = np.array([0, (evidence.moved + 1) / (verdicts + 2), 1])[:, None]
    allows = np.concatenate([clauses.allows, np.broadcast_to(flat, (2, 3, STATIONS))], axis=1)
    return Posterior(
        joint=joint,
        joints=len(odds.scale),
        has_moved=evidence.moved > 0,
        master=np.append(clauses.master, [joint] * 3),
        allows=allows,
        only_shut=np.append(clauses.only_shut, np.ones(3)),
        tight=np.append(clauses.tight, [False] * 3),
        proven=evidence.proven,
        members=members[:, kept],
        weight=weight[kept] / weight[kept].sum(),
    )


def _grow(clauses: Clauses, penalty: Array) -> list[tuple[Array, Array]]:
    """For each number of masters: sets of clauses (sets, masters), and their log weights."""
    count = len(clauses.master)
    if not count:
        return []
    sets, log_prior, misses = np.arange(count)[:, None], clauses.log_weight, clauses.misses
    log_likelihood = misses @ penalty
    further = clauses.log_weight + np.log(prior.FURTHER_MASTER)
    # Seized and erratic are left out of the total: a larger set may yet beat either.
    levels, log_total = [], penalty.sum()
    while True:
        log_weight = log_prior + log_likelihood
        levels.append((sets, log_weight))
        log_level = np.logaddexp.reduce(log_weight)
        log_total = np.logaddexp(log_total, log_level)
        if len(levels) == MOST_MASTERS or (len(levels) > 1 and log_level < log_total - 4):
            return levels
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
        children = np.sort(np.column_stack([sets[parent], added]), axis=1)
        _, first = np.unique(children @ float(count) ** np.arange(len(levels) + 1), True)
        parent, added, sets = parent[first], added[first], children[first]
        log_prior = log_prior[parent] + further[added]
        log_likelihood = child_likelihood[parent, added]
        misses = misses[parent] * clauses.misses[added]


def _largest(values: Array, count: int) -> Array:
    if len(values) <= count:
        return np.arange(len(values))
    return np.argpartition(values, -count)[-count:]
