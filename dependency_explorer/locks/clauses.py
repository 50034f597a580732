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
from dependency_explorer.locks.space import STATIONS

CLAUSES_PER_MASTER = 24
USELESS = -6.0  # log-likelihood ratio below which any hypothesis is far better without the lock

_AFTER = np.arange(1, STATIONS + 1)  # the edge after each station
_HOLD_PRIOR = np.array([HOLDS_ONLY_SHUT, 1 - HOLDS_ONLY_SHUT])


class Clauses(NamedTuple):
    master: Array  # (clauses,)
    log_weight: Array  # (clauses,) prior odds times the likelihood of the moves
    misses: Array  # (clauses, blocks) 1 where it would have let the joint move
    allows: Array  # (SHUT or OPEN, clauses, stations) chance that it lets the joint move
    only_shut: Array  # (clauses,)


class _Locks(NamedTuple):
    """Rectangles of shapes, sorted by `signature`, which is equal within a clause."""

    master: Array
    band: Array
    anywhere: Array
    edges: Array  # (4, locks): first edge from, first edge below, last edge from, last edge below
    mass: Array  # prior odds of the shapes
    factor: Array  # prior of `anywhere`, times the likelihood of the moves
    signature: Array


def find_clauses(evidence: Evidence, blocks: Blocks, odds: LockOdds) -> Clauses:
    stations = blocks.stations + blocks.beyond
    locks = _plausible_locks(evidence, blocks, stations, odds)
    weight = locks.mass * locks.factor
    new = np.ones(len(weight), dtype=bool)
    new[1:] = locks.signature[1:] != locks.signature[:-1]
    starts = np.flatnonzero(new)
    master, total = locks.master[starts], np.add.reduceat(weight, starts)

    first, stop = locks.edges[::2, starts, None]
    stood = stations.T[master]
    holds = ((first <= stood) & (stood < stop)) == locks.band[starts, None]
    misses = 1.0 - (holds & (locks.anywhere[starts, None] | (blocks.state == SHUT)))
    # A clause that explains only some of the blocks may be one of several.
    kept = _best_of_each(master, np.log(total) + misses @ blocks.penalty / 2)

    low, high, stop_low, stop_high = locks.edges[:, :, None]
    inside = odds.mass(
        locks.master[:, None],
        locks.band[:, None],
        (low, np.minimum(np.maximum(_AFTER, low), high)),
        (np.minimum(np.maximum(_AFTER, stop_low), stop_high), stop_high),
    )
    holding = np.where(locks.band[:, None], inside, locks.mass[:, None] - inside)
    factors = np.array([locks.factor, locks.factor * locks.anywhere])
    held = np.add.reduceat(factors[:, :, None] * holding, starts, axis=1)
    allows = (1 - held[:, kept] / total[kept, None]).clip(0, 1)
    only_shut = 1 - np.add.reduceat(weight * locks.anywhere, starts) / total
    _blur_edges(master[kept], allows, blocks)
    return Clauses(master[kept], np.log(total[kept]), misses[kept], allows, only_shut[kept])


def _plausible_locks(evidence: Evidence, blocks: Blocks, stations: Array, odds: LockOdds) -> _Locks:
    joints, size = stations.shape[1], evidence.moves.size
    masters = np.arange(joints)
    # Locks that explain the same blocks have the same sum of the blocks' labels.
    where = ((blocks.state[:, None] * joints + masters) * STATIONS + stations).ravel()
    tallies = np.array(
        [
            evidence.moves.ravel(),
            np.bincount(where, -blocks.penalty.repeat(joints), size),
            np.bincount(where, blocks.label.repeat(joints), size),
        ]
    ).reshape(3, 2, joints, STATIONS)
    tallies[:, 1] += tallies[:, 0]  # now: for locks that hold only shut, and anywhere
    sums = np.zeros((3, 2, joints, STATIONS + 2))
    np.cumsum(tallies, axis=3, out=sums[..., 1:-1])
    sums[..., -1] = sums[..., -2]

    bounds = _gap_bounds((tallies[1, 1] > tallies[0, 1]) & (odds.scale > 0)[:, None])
    edges = bounds[:, _gap_pairs(bounds.shape[1] - 1)].transpose(1, 0, 2)
    column, kinds = masters[:, None], np.arange(2)[:, None, None]
    mass = odds.mass(column, kinds, edges[:2], edges[2:])
    inside = sums[..., column, edges[2]] - sums[..., column, edges[0]]
    # Each is (only shut or anywhere, window or band, master, pair of gaps).
    moves, explains, labels = np.stack([sums[..., -1:] - inside, inside], axis=2)
    alive = np.nonzero((moves + explains > USELESS) & (moves > -500) & (mass > 1e-13))
    signature = labels[alive] * joints + alive[2]
    order = np.argsort(signature)
    alive = anywhere, band, master, pair = tuple(index[order] for index in alive)
    factor = _HOLD_PRIOR[anywhere] * np.exp(moves[alive])
    return _Locks(
        master, band, anywhere, edges[:, master, pair], mass[alive[1:]], factor, signature[order]
    )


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


def _blur_edges(masters: Array, allows: Array, blocks: Blocks) -> None:
    """Where a window may end within a station, that station is half like the next."""
    if blocks.beyond.any():
        for side in (-1, 1):
            block, master = np.nonzero(blocks.beyond == side)
            contested = np.zeros((blocks.stations.shape[1], STATIONS), dtype=bool)
            contested[master, blocks.stations[block, master]] = True
            halfway = (allows + np.roll(allows, -side, axis=2)) / 2
            np.minimum(allows, halfway, out=allows, where=contested[masters])
