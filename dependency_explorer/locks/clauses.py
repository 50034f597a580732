"""Every possible lock on one joint, summed into the few classes that the evidence tells apart.

All locks of one master that explain the same blocks form one *clause*. Nothing is sampled.
"""

from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.evidence import OPEN, SHUT, Blocks, Evidence
from dependency_explorer.locks.prior import LockOdds, corners
from dependency_explorer.locks.rectangles import (
    EDGE_AFTER,
    Rectangles,
    Views,
    find_views,
    plausible_rectangles,
    promise,
)
from dependency_explorer.locks.space import STATIONS

CLAUSES_PER_MASTER = 24

# These cut a rectangle down to the shapes that cover each station. The last leaves it whole.
_FIRST_BELOW, _STOP_FROM = np.append(EDGE_AFTER, STATIONS + 1), np.append(EDGE_AFTER, 0)


class Weighed(NamedTuple):
    log_weight: Array  # (clauses,) prior odds times the likelihood of the moves
    allows: Array  # (SHUT or OPEN, clauses, stations) chance that it lets the joint move
    only_shut: Array  # (clauses,) chance that it holds only a shut joint


class Clauses:
    """The clauses that are worth weighing, sorted by master. They outlast changes in the prior.

    Attributes:
        master: (clauses,)
        tight: The indices of those whose view is tight; see `Views`.
        signature: (clauses,) stands for the master and the blocks that it explains.
        misses: (clauses, blocks) 1 where it would have let the joint move.
        penalty: (blocks,) as in `Blocks`.
    """

    def __init__(self, evidence: Evidence, odds: LockOdds) -> None:
        blocks = evidence.blocks()
        views = find_views(evidence, blocks)
        locks = plausible_rectangles(evidence, blocks, views, odds)
        self._starts = run_starts(locks.signature)
        if np.bincount(locks.view[self._starts]).max(initial=0) > CLAUSES_PER_MASTER:
            locks = _best_of_each(locks, self._starts, views, blocks)
            self._starts = run_starts(locks.signature)
        view = locks.view[self._starts]
        self.master, self.signature = views.master[view], locks.signature[self._starts]
        self.tight = (view != self.master).nonzero()[0]
        self.misses, self.penalty = _misses(locks, self._starts, views, blocks), blocks.penalty

        self._masters, self._band = views.master[locks.view, None], locks.band[:, None]
        self._factors = np.array([locks.factor, locks.factor * locks.anywhere])[:, :, None]
        edges = locks.edges[:, :, None].repeat(STATIONS + 1, axis=2)
        edges[1] = np.minimum(np.maximum(_FIRST_BELOW, edges[0]), edges[1])
        edges[2] = np.minimum(np.maximum(_STOP_FROM, edges[2]), edges[3])
        self._corners = corners(self._band, edges[:2], edges[2:]).astype(np.int16)

    def weigh(self, odds: LockOdds) -> Weighed:
        # (rectangles, stations + 1); the last column is carried along for the totals.
        covering = odds.mass(self._masters, self._corners)
        whole = np.maximum(covering[:, -1:], 1e-16)  # rounding must not make it vanish
        holding = np.where(self._band, covering, whole - covering)
        holding[:, -1:] = whole
        held = np.add.reduceat(self._factors * holding, self._starts, axis=1)
        total = held[SHUT, :, -1]
        spared = np.minimum(np.maximum(1 - held / total[:, None], 0), 1)
        return Weighed(np.log(total), spared[:, :, :-1], spared[OPEN, :, -1])


def run_starts(values: Array) -> Array:
    """The index at which each run of equal values begins."""
    new = np.ones(len(values), dtype=bool)
    new[1:] = values[1:] != values[:-1]
    return new.nonzero()[0]


def _misses(locks: Rectangles, chosen: Array, views: Views, blocks: Blocks) -> Array:
    (first, stop), stood = locks.edges[::2, chosen, None], views.stations.T[locks.view[chosen]]
    holds = ((first <= stood) & (stood < stop)) == locks.band[chosen, None]
    return 1.0 - (holds & (locks.anywhere[chosen, None] | (blocks.state == SHUT)))


def _best_of_each(locks: Rectangles, starts: Array, views: Views, blocks: Blocks) -> Rectangles:
    """The locks of each view's most promising clauses."""
    view, total = locks.view[starts], np.add.reduceat(locks.mass * locks.factor, starts)
    merit = promise(np.log(total), _misses(locks, starts, views, blocks) @ blocks.penalty)
    order = np.lexsort((-merit, view))
    rank = np.arange(len(order)) - np.searchsorted(view[order], view[order])
    kept = np.isin(locks.signature, locks.signature[starts[order[rank < CLAUSES_PER_MASTER]]])
    return Rectangles(*(field[..., kept] for field in locks))
