"""From one joint's evidence to weighted hypotheses about its locks.

A lock is a master, a shape, and whether it holds anywhere or only a shut joint. Locks of one master
that explain the same blocked attempts can be summed exactly: they form a *clause*. A hypothesis is
a set of clauses with different masters, and the joint is free where they all allow it. Sets grow
one master at a time from the best smaller ones, from scratch after each verdict, so that no
hypothesis is lost for good.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import betaln

from dependency_explorer.arrays import Array
from dependency_explorer.locks import prior
from dependency_explorer.locks.evidence import SHUT, WRONG_VERDICT, Blocks, Evidence
from dependency_explorer.locks.posterior import Posterior
from dependency_explorer.locks.prior import FIRST, HOLDS, IS_BAND, STOP
from dependency_explorer.locks.space import STATIONS

CLAUSES_PER_MASTER = 24
PARENTS = 32  # sets of each size that are grown further
CHILDREN = 300  # sets of each size that are kept
MOST_MASTERS = 6
NEGLIGIBLE = 1e-6
USELESS = -6.0  # log-likelihood ratio below which any hypothesis is far better without the lock

_HOLD_PRIOR = np.array([prior.HOLDS_ONLY_SHUT, 1 - prior.HOLDS_ONLY_SHUT])[:, None, None]


class _Clauses(NamedTuple):
    master: Array  # (clauses,)
    log_weight: Array  # (clauses,) prior odds times the likelihood of the moves
    misses: Array  # (clauses, blocks) 1 where it would have let the joint move
    allows: Array  # (SHUT or OPEN, clauses, stations) chance that it lets the joint move
    only_shut: Array  # (clauses,)


def infer(joint: int, evidence: Evidence, lock_odds: Array) -> Posterior:
    """`lock_odds` is (masters, shapes): the prior odds of each lock against none."""
    blocks = evidence.blocks()
    clauses, penalty = _clauses(evidence, blocks, lock_odds), blocks.penalty
    _blur_edges(clauses, blocks)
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
    levels += _grow(clauses, penalty, np.logaddexp.reduce(lockless[1:]))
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
        joints=len(lock_odds),
        master=np.append(clauses.master, [joint] * 3),
        allows=allows,
        only_shut=np.append(clauses.only_shut, np.ones(3)),
        members=members[:, kept],
        weight=weight[kept] / weight[kept].sum(),
    )


def _clauses(evidence: Evidence, blocks: Blocks, lock_odds: Array) -> _Clauses:
    joints = len(lock_odds)
    states, stations, penalty = blocks.state, blocks.stations + blocks.beyond, blocks.penalty
    # Locks that explain the same blocks have the same sum of the blocks' random labels.
    where = ((states[:, None] * joints + np.arange(joints)) * STATIONS + stations).ravel()
    explained, labelled = (
        np.bincount(where, values.repeat(joints), evidence.moves.size).reshape(evidence.moves.shape)
        for values in (-penalty, blocks.label)
    )
    # Each of these is (only shut or anywhere, master, shape), flattened.
    tables = np.array([evidence.moves, explained, labelled * joints]).cumsum(axis=1)
    moves, explains, signature = (tables.reshape(-1, STATIONS) @ HOLDS.T).reshape(3, -1)
    odds = (_HOLD_PRIOR * lock_odds).ravel()
    locks = np.flatnonzero((moves + explains > USELESS) & (moves > -500) & (odds > 0))
    anywhere, master, shape = (index.take(locks) for index in _lock_indices(joints))
    weight = odds.take(locks) * np.exp(moves.take(locks))
    example, clause = _groups(signature.take(locks) + master)

    holds = HOLDS[shape[example, None], stations.T[master[example]]]
    misses = 1 - holds * (anywhere[example, None] | (states == SHUT))
    total = np.bincount(clause, weight)
    # A clause that explains only some of the blocks may be one of several.
    kept = _best_of_each(master[example], np.log(total) + misses @ penalty / 2)

    # Shapes are intervals, so their sum is the running sum of their edges.
    size = (len(total), 2, STATIONS + 1)
    row = (2 * clause + anywhere) * size[2]
    bands = weight * IS_BAND.take(shape)
    signed = weight - 2 * bands
    edges = np.bincount(row, bands, np.prod(size))
    edges += np.bincount(row + FIRST.take(shape), signed, len(edges))
    edges -= np.bincount(row + STOP.take(shape), signed, len(edges))
    allows = edges.reshape(size)[kept, :, :-1].cumsum(axis=2) / total[kept, None, None]
    only_shut = (1 - np.bincount(clause, weight * anywhere) / total)[kept]
    allows = np.array([allows[:, 0] + allows[:, 1], only_shut[:, None] + allows[:, 1]]).clip(0, 1)
    return _Clauses(master[example[kept]], np.log(total[kept]), misses[kept], allows, only_shut)


def _blur_edges(clauses: _Clauses, blocks: Blocks) -> None:
    """Where a window may end within a station, that station is half like the next."""
    if blocks.beyond.any():
        for side in (-1, 1):
            block, master = np.nonzero(blocks.beyond == side)
            contested = np.zeros((blocks.stations.shape[1], STATIONS), dtype=bool)
            contested[master, blocks.stations[block, master]] = True
            halfway = (clauses.allows + np.roll(clauses.allows, -side, axis=2)) / 2
            np.minimum(clauses.allows, halfway, out=clauses.allows, where=contested[clauses.master])


@cache
def _lock_indices(joints: int) -> Array:
    return np.indices((2, joints, len(HOLDS))).reshape(3, -1)


def _groups(keys: Array) -> tuple[Array, Array]:
    """An example of each distinct key, and each key's group. Quick when keys come in runs."""
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
    _, first, group = np.unique(keys[starts], return_index=True, return_inverse=True)
    return starts[first], group.repeat(np.append(starts[1:], len(keys))[: len(starts)] - starts)


def _best_of_each(master: Array, merit: Array) -> Array:
    order = np.lexsort((-merit, master))
    rank = np.arange(len(order)) - np.searchsorted(master[order], master[order])
    return order[rank < CLAUSES_PER_MASTER]


def _grow(clauses: _Clauses, penalty: Array, log_total: float) -> list[tuple[Array, Array]]:
    """For each number of masters: sets of clauses (sets, masters), and their log weights."""
    count = len(clauses.master)
    if not count:
        return []
    sets, log_prior, misses = np.arange(count)[:, None], clauses.log_weight, clauses.misses
    log_likelihood = misses @ penalty
    further = clauses.log_weight + np.log(prior.FURTHER_MASTER)
    levels = []
    while True:
        log_weight = log_prior + log_likelihood
        levels.append((sets, log_weight))
        log_level = np.logaddexp.reduce(log_weight)
        log_total = np.logaddexp(log_total, log_level)
        if len(levels) == MOST_MASTERS or (len(levels) > 1 and log_level < log_total - 4):
            return levels
        parents = _largest(log_prior + log_likelihood / 2, PARENTS)
        sets, log_prior, misses = sets[parents], log_prior[parents], misses[parents]
        child_likelihood = (misses * penalty) @ clauses.misses.T
        score = log_prior[:, None] + further + child_likelihood
        score[(clauses.master[sets][:, :, None] == clauses.master).any(axis=1)] = -np.inf
        best = _largest(score.ravel(), 2 * CHILDREN)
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
