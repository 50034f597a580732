"""The locks on one joint that its evidence leaves plausible, in groups of one likelihood.

A lock is a master, a shape, and whether it holds anywhere or only a shut joint. The stations at
which a master has stood cut its range into gaps. Shapes whose edges lie in the same two gaps have
one likelihood, a difference of prefix sums, and their prior is a rectangle of a summed-area table.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.evidence import Blocks, Evidence
from dependency_explorer.locks.prior import HOLDS_ONLY_SHUT, LockOdds, corners
from dependency_explorer.locks.space import STATIONS, STEP, station

USELESS = -6.0  # log-likelihood ratio below which any hypothesis is far better without the lock
HOPELESS = -16.0  # of `promise`
EDGE_AFTER = np.arange(1, STATIONS + 1)  # each station

_HOLD_PRIOR = np.array([HOLDS_ONLY_SHUT, 1 - HOLDS_ONLY_SHUT])
_WINDOW_OR_BAND = np.arange(2)[:, None, None]
_SIGNATURES_PER_VIEW = 2.0**40


class Views(NamedTuple):
    """Each master as a column, and some of them again as a *tight* one.

    A window can end within a station, between a position where the joint moved and one where it was
    blocked. A tight column counts such a block to the next station, and its share of the prior is
    the distance between the two positions, in steps.
    """

    master: Array
    share: Array
    stations: Array  # (blocks, columns)


class Rectangles(NamedTuple):
    """Sorted by `signature`, which stands for the master, the view and the blocks explained."""

    view: Array
    band: Array
    anywhere: Array
    edges: Array  # (4, locks): the half-open ranges of FIRST and of STOP
    mass: Array  # prior odds of the shapes
    factor: Array  # the rest of the prior, times the likelihood of the moves
    signature: Array


def promise(log_prior: Array, log_likelihood: Array) -> Array:
    """How far each candidate is behind the best, as it stands or with more masters to help it.

    One more master can explain any number of blocks, at the price of its prior.
    """
    outlooks = log_prior + np.array([log_likelihood, log_likelihood / 2, log_likelihood / 50])
    outlooks -= outlooks.max(axis=1, keepdims=True, initial=-np.inf)
    return outlooks.max(axis=0)


def find_views(evidence: Evidence, blocks: Blocks) -> Views:
    stations = station(blocks.pose)
    joints = stations.shape[1]
    if not (evidence.moved and evidence.blocked):
        return Views(np.arange(joints), np.ones(joints), stations)
    overshoot = evidence.proven.overshoot(blocks.pose)
    tight = np.flatnonzero(overshoot.any(axis=0))
    overshoot = overshoot[:, tight]
    return Views(
        np.concatenate([np.arange(joints), tight]),
        np.concatenate([np.ones(joints), np.abs(overshoot).max(axis=0, initial=0) / STEP]),
        np.concatenate([stations, stations[:, tight] + np.sign(overshoot).astype(int)], axis=1),
    )


def plausible_rectangles(
    evidence: Evidence, blocks: Blocks, views: Views, odds: LockOdds
) -> Rectangles:
    tallies = _tallies(evidence, blocks, views)
    sums = np.zeros((*tallies.shape[:-1], STATIONS + 2))
    tallies.cumsum(axis=3, out=sums[..., 1:-1])
    sums[..., -1] = sums[..., -2]

    columns = np.arange(len(views.master))
    bounds = _gap_bounds((tallies[1, 1] > tallies[0, 1]) & (odds.scale[views.master, None] > 0))
    edges = bounds[:, _gap_pairs(bounds.shape[1] - 1)].transpose(1, 0, 2)
    mass = odds.mass(
        views.master[:, None], corners(_WINDOW_OR_BAND, edges[:2, None], edges[2:, None])
    )
    flat, rows = sums.reshape(4, 2, 1, -1), columns[:, None] * (STATIONS + 2)
    inside = flat.take(rows + edges[2], axis=3) - flat.take(rows + edges[0], axis=3)
    outside = sums[:, :, None, :, -1:] - inside
    # Each is (only shut or anywhere, window or band, column, pair of gaps).
    moves, explains, labels, gained = np.concatenate([outside, inside], axis=2)

    tight = views.master != columns
    plausible = (moves + explains > USELESS) & (moves > -500) & (mass > 1e-13)
    alive = (plausible & ((gained > 0) | ~tight[:, None])).ravel().nonzero()[0]
    behind = promise(np.log(mass.take(alive % mass.size)) + moves.take(alive), explains.take(alive))
    alive = alive[behind > HOPELESS]
    first_signature = (2 * views.master + tight)[:, None] * _SIGNATURES_PER_VIEW
    signature = first_signature.take(alive // mass.shape[2] % len(columns))
    signature += labels.take(alive) % _SIGNATURES_PER_VIEW
    order = signature.argsort()
    alive = alive[order]
    anywhere, band, view, pair = np.unravel_index(alive, moves.shape)
    factor = _HOLD_PRIOR[anywhere] * views.share[view] * np.exp(moves.take(alive))
    return Rectangles(
        view, band, anywhere, edges[:, view, pair], mass[band, view, pair], factor, signature[order]
    )


def _tallies(evidence: Evidence, blocks: Blocks, views: Views) -> Array:
    """(4, only shut or anywhere, columns, stations): what a lock gets for holding at a station.

    The four are its log-likelihood ratios from the moves and from the blocks, the blocks' labels,
    and the blocks that it explains only by being tight.
    """
    count = len(views.master)
    tallies = np.zeros((4, 2, count, STATIONS))
    tallies[0] = evidence.moves.take(views.master, axis=1)
    if evidence.blocked:
        where = (
            (blocks.state[:, None] * count + np.arange(count)) * STATIONS + views.stations
        ).ravel()
        shift = (views.stations - views.stations[:, views.master]).ravel()
        _, explains, labels, gained = flat = tallies.reshape(4, -1)
        size = flat.shape[1]
        explains[:] = np.bincount(where, -blocks.penalty.repeat(count), size)
        # Locks that explain the same blocks have the same sum of the blocks' labels.
        labels[:] = np.bincount(where, blocks.label.repeat(count), size)
        gained[:] = np.bincount(where, None, size) - np.bincount(where - shift, None, size)
    tallies[:, 1] += tallies[:, 0]  # from SHUT and OPEN
    return tallies


def _gap_bounds(visited: Array) -> Array:
    """(masters, gaps + 1): gap g has the edges from bounds[g] to below bounds[g + 1]."""
    bounds = np.zeros((len(visited), STATIONS + 2), dtype=int)
    bounds[:, 1:] = STATIONS + 1
    np.copyto(bounds[:, 1:-1], EDGE_AFTER, where=visited)
    return np.sort(bounds)[:, : visited.sum(axis=1).max() + 2]


@cache
def _gap_pairs(gaps: int) -> Array:
    first, last = np.triu_indices(gaps)
    return np.array([first, first + 1, last, last + 1])
