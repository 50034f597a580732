"""Every possible lock on one joint, summed into the few classes that the evidence tells apart.

A lock is a master, a shape, and whether it holds anywhere or only a shut joint. The stations at
which a master has stood cut its range into gaps. Shapes whose edges lie in the same two gaps have
one likelihood, a difference of prefix sums, and their prior is a rectangle of a summed-area table.
Of those, all that explain the same blocks form one *clause*. Nothing is sampled.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.evidence import SHUT, Blocks, Evidence
from dependency_explorer.locks.prior import HOLDS_ONLY_SHUT, LockOdds
from dependency_explorer.locks.space import STATIONS, STEP, station

CLAUSES_PER_MASTER = 24
USELESS = -6.0  # log-likelihood ratio below which any hypothesis is far better without the lock
HOPELESS = -16.0  # of `promise`

_AFTER = np.arange(1, STATIONS + 1)  # the edge after each station
_HOLD_PRIOR = np.array([HOLDS_ONLY_SHUT, 1 - HOLDS_ONLY_SHUT])


class Clauses(NamedTuple):
    master: Array  # (clauses,)
    log_weight: Array  # (clauses,) prior odds times the likelihood of the moves
    misses: Array  # (clauses, blocks) 1 where it would have let the joint move
    allows: Array  # (SHUT or OPEN, clauses, stations) chance that it lets the joint move
    only_shut: Array  # (clauses,)
    tight: Array  # (clauses,) see `_Views`


class _Views(NamedTuple):
    """Each master as a column, and some of them again as a *tight* one.

    A window can end within a station, between a position where the joint moved and one where it was
    blocked. A tight column counts such a block to the next station, and its share of the prior is
    the distance between the two positions, in steps.
    """

    master: Array
    share: Array
    stations: Array  # (blocks, columns)


class _Locks(NamedTuple):
    """Rectangles of shapes, sorted by `signature`, which is equal within a clause."""

    view: Array
    band: Array
    anywhere: Array
    edges: Array  # (4, locks): the half-open ranges of FIRST and of STOP
    mass: Array  # prior odds of the shapes
    factor: Array  # the rest of the prior, times the likelihood of the moves
    signature: Array


def find_clauses(evidence: Evidence, blocks: Blocks, odds: LockOdds) -> Clauses:
    views = _views(evidence, blocks)
    locks = _plausible_locks(evidence, blocks, views, odds)
    weight = locks.mass * locks.factor
    new = np.ones(len(weight), dtype=bool)
    new[1:] = locks.signature[1:] != locks.signature[:-1]
    starts = np.flatnonzero(new)
    view, total = locks.view[starts], np.add.reduceat(weight, starts)
    master = views.master[view]

    (first, stop), stood = locks.edges[::2, starts, None], views.stations.T[view]
    holds = ((first <= stood) & (stood < stop)) == locks.band[starts, None]
    misses = 1.0 - (holds & (locks.anywhere[starts, None] | (blocks.state == SHUT)))
    kept = _best_of_each(view, promise(np.log(total), misses @ blocks.penalty))

    factors = np.array([locks.factor, locks.factor * locks.anywhere])
    holding = _holding(locks, views.master[locks.view], odds)
    held = np.add.reduceat(factors[:, :, None] * holding, starts, axis=1)
    allows = (1 - held[:, kept] / total[kept, None]).clip(0, 1)
    only_shut = 1 - np.add.reduceat(weight * locks.anywhere, starts) / total
    return Clauses(
        master[kept],
        np.log(total[kept]),
        misses[kept],
        allows,
        only_shut[kept],
        (view != master)[kept],
    )


def promise(log_prior: Array, log_likelihood: Array) -> Array:
    """How far each candidate is behind the best, as it stands or with more masters to help it.

    One more master can explain any number of blocks, at the price of its prior.
    """
    outlooks = log_prior + np.array([log_likelihood, log_likelihood / 2, log_likelihood / 50])
    outlooks -= outlooks.max(axis=1, keepdims=True, initial=-np.inf)
    return outlooks.max(axis=0)


def _views(evidence: Evidence, blocks: Blocks) -> _Views:
    stations, overshoot = station(blocks.pose), evidence.proven.overshoot(blocks.pose)
    tight = np.flatnonzero(overshoot.any(axis=0))
    overshoot, joints = overshoot[:, tight], stations.shape[1]
    return _Views(
        np.concatenate([np.arange(joints), tight]),
        np.concatenate([np.ones(joints), np.abs(overshoot).max(axis=0, initial=0) / STEP]),
        np.concatenate([stations, stations[:, tight] + np.sign(overshoot).astype(int)], axis=1),
    )


def _plausible_locks(evidence: Evidence, blocks: Blocks, views: _Views, odds: LockOdds) -> _Locks:
    count = len(views.master)
    columns, size = np.arange(count), 2 * count * STATIONS
    where = ((blocks.state[:, None] * count + columns) * STATIONS + views.stations).ravel()
    shift = (views.stations - views.stations[:, views.master]).ravel()
    tallies = np.array(
        [
            evidence.moves[:, views.master].ravel(),
            np.bincount(where, -blocks.penalty.repeat(count), size),
            # Locks that explain the same blocks have the same sum of the blocks' labels.
            np.bincount(where, blocks.label.repeat(count), size),
            # A tight lock is another than a plain one only if the shift explains more blocks.
            np.bincount(where, None, size) - np.bincount(where - shift, None, size),
        ]
    ).reshape(4, 2, count, STATIONS)
    tallies[:, 1] += tallies[:, 0]  # now for locks that hold only shut, and that hold anywhere
    sums = np.zeros((4, 2, count, STATIONS + 2))
    np.cumsum(tallies, axis=3, out=sums[..., 1:-1])
    sums[..., -1] = sums[..., -2]

    bounds = _gap_bounds((tallies[1, 1] > tallies[0, 1]) & (odds.scale[views.master, None] > 0))
    edges = bounds[:, _gap_pairs(bounds.shape[1] - 1)].transpose(1, 0, 2)
    mass = odds.mass(views.master[:, None], np.arange(2)[:, None, None], edges[:2], edges[2:])
    flat, rows = sums.reshape(4, 2, -1), columns[:, None] * (STATIONS + 2)
    inside = flat.take(rows + edges[2], axis=2) - flat.take(rows + edges[0], axis=2)
    # Each is (only shut or anywhere, window or band, column, pair of gaps).
    moves, explains, labels, gained = np.stack([sums[..., -1:] - inside, inside], axis=2)
    distinct = (gained > 0) | (views.master == columns)[:, None]
    alive = np.nonzero(distinct & (moves + explains > USELESS) & (moves > -500) & (mass > 1e-13))
    behind = promise(np.log(mass[alive[1:]]) + moves[alive], explains[alive])
    alive = tuple(index[behind > HOPELESS] for index in alive)
    signature = labels[alive] * count + alive[2]
    order = np.argsort(signature)
    alive = anywhere, band, view, pair = tuple(index[order] for index in alive)
    factor = _HOLD_PRIOR[anywhere] * views.share[view] * np.exp(moves[alive])
    return _Locks(
        view, band, anywhere, edges[:, view, pair], mass[alive[1:]], factor, signature[order]
    )


def _holding(locks: _Locks, master: Array, odds: LockOdds) -> Array:
    """(locks, stations): the prior odds of the shapes in each rectangle that hold there."""
    low, high, stop_low, stop_high = locks.edges[:, :, None]
    inside = odds.mass(
        master[:, None],
        locks.band[:, None],
        (low, np.minimum(np.maximum(_AFTER, low), high)),
        (np.minimum(np.maximum(_AFTER, stop_low), stop_high), stop_high),
    )
    return np.where(locks.band[:, None], inside, locks.mass[:, None] - inside)


def _gap_bounds(visited: Array) -> Array:
    """(masters, gaps + 1): gap g has the edges from bounds[g] to below bounds[g + 1]."""
    bounds = np.zeros((len(visited), STATIONS + 2), dtype=int)
    bounds[:, 1:] = STATIONS + 1
    np.copyto(bounds[:, 1:-1], _AFTER, where=visited)
    return np.sort(bounds)[:, : visited.sum(axis=1).max() + 2]


@cache
def _gap_pairs(gaps: int) -> Array:
    first, last = np.triu_indices(gaps)
    return np.array([first, first + 1, last, last + 1])


def _best_of_each(master: Array, merit: Array) -> Array:
    order = np.lexsort((-merit, master))
    rank = np.arange(len(order)) - np.searchsorted(master[order], master[order])
    return order[rank < CLAUSES_PER_MASTER]
