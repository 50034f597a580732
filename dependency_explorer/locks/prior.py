"""What is believed before any attempt: who may lock whom, and over which positions.

A lock's *shape* is the set of its master's stations at which it holds: all but one window, as
with a key or a handle, or one band in mid-travel, as with a latch.
"""

from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.space import STATIONS, JointSpace

SEIZED = 0.04
ERRATIC = 0.002  # the joint follows a rule that no hypothesis expresses
HOLDS_ONLY_SHUT = 0.5
FURTHER_MASTER = 0.7  # scales the odds of each master after the first
NEAREST = 0.05  # m; joints closer than this count as this close

END_WINDOW, INNER_WINDOW, BAND = 0.38, 0.42, 0.2
INTERLOCK_WIDTH = 4  # stations; an interlock frees a joint only while its master is about shut

# Shares of a master's odds. Doors and drawers, which have locks, seldom work as keys themselves.
FELT = 0.5  # locks whose edges show in the effort
SMOOTH, SMOOTH_IF_LOCKED = 0.4, 0.12
INTERLOCK, INTERLOCK_IF_LOCKED = 0.1, 0.17

MOST_FELT = 2.5  # cues raise the share of felt locks no further
SAME_WINDOW = 0.8  # the chance that two joints of one master are freed together
INTRICATE = 4.0  # scales the odds of known masters once some joint is known to have several
HOPELESS = 0.3  # scales the odds of a master that itself seems never to move

_SIDE = STATIONS + 2
_RUNNING_SUM = np.tri(_SIDE)


def _shapes() -> tuple[Array, Array, Array, Array]:
    first, stop = np.triu_indices(STATIONS + 1, 1)
    width = stop - first
    inner = (first > 0) & (stop < STATIONS)
    kinds = [
        (END_WINDOW, ~inner & (width < STATIONS), False, (width + 4.0) ** -1.5),
        (INNER_WINDOW, inner, False, np.minimum(width / 4, 4 / width) ** 2),
        (BAND, inner & (width <= 0.75 * STATIONS), True, np.minimum(width / 8, 8 / width)),
    ]
    parts = [
        (first[some], stop[some], np.full(some.sum(), band), share * odds[some] / odds[some].sum())
        for share, some, band, odds in kinds
    ]
    firsts, stops, bands, chances = map(np.concatenate, zip(*parts, strict=True))
    return firsts, stops, bands, chances


# A shape's window or band covers the stations FIRST <= station < STOP.
FIRST, STOP, IS_BAND, _PLAIN = _shapes()
_INSIDE = (FIRST[:, None] <= np.arange(STATIONS)) & (np.arange(STATIONS) < STOP[:, None])
_AROUND_ONE_STATION = (STOP - FIRST == 1) & (FIRST > 0) & (STOP < STATIONS)
_CELL = np.ravel_multi_index((IS_BAND, FIRST + 1, STOP + 1), (2, _SIDE, _SIDE))
_NARROW = ~IS_BAND & (STOP - FIRST <= INTERLOCK_WIDTH)
HOLDS = np.equal(_INSIDE, IS_BAND[:, None]).astype(float)  # (shapes, stations)


def shape_weights(shut_station: int, edge_odds: Array, locked: bool) -> Array:
    """The prior of each shape, tilted towards edges at which the master's effort changes.

    The sum is 1 while nothing is known, and more for a joint that feels like part of a lock.
    """
    smooth, interlock = (SMOOTH_IF_LOCKED, INTERLOCK_IF_LOCKED) if locked else (SMOOTH, INTERLOCK)
    interlocks = _INSIDE[:, shut_station] & _NARROW
    odds = np.concatenate([[1], edge_odds, [1]])
    both = odds[FIRST] * odds[STOP]
    # One change that falls on a station shows on both sides of it, and must not count twice.
    felt = _PLAIN * np.where(_AROUND_ONE_STATION, np.sqrt(both), both)
    return (
        smooth * _PLAIN
        + interlock / np.count_nonzero(interlocks) * interlocks
        + FELT / max(1, felt.sum() * FELT / MOST_FELT) * felt
    )


def shared_weights(weights: Array, window: Array) -> Array:
    """A master's shapes, given that it frees another joint with chance `window` at each station."""
    known = np.where(window > 0.97, 1, np.where(window < 0.03, -1, 0))
    disagreements = HOLDS @ known
    same = weights * np.exp(-5 * (disagreements - disagreements.min()))
    return (1 - SAME_WINDOW) * weights + SAME_WINDOW * min(weights.sum(), 1) * same / same.sum()


def summed_area(weights: Array) -> Array:
    """(window or band, a, b): the total weight of shapes with FIRST < a and STOP < b."""
    table = np.zeros(2 * _SIDE**2)
    table[_CELL] = weights
    return _RUNNING_SUM @ table.reshape(2, _SIDE, _SIDE) @ _RUNNING_SUM.T


def corners(band: Array, first: Array, stop: Array) -> Array:
    """(2, 2, ...): where a `summed_area` has the corners of two half-open ranges of edges."""
    return ((band * _SIDE + first) * _SIDE)[:, None] + stop


class LockOdds(NamedTuple):
    """The odds of each lock on one joint against none: a scale and a `summed_area` per master."""

    scale: Array  # (masters,)
    tables: Array
    table_of: Array  # (masters,) indices into `tables`

    def mass(self, master: Array, corners: Array) -> Array:
        """The total odds of the shapes within `corners`."""
        sums = self.tables.take(corners + self.table_of[master] * self.tables[0].size)
        strips = sums[1] - sums[0]
        return (strips[1] - strips[0]) * self.scale[master]


def master_odds(space: JointSpace, independent: float) -> Array:
    """(joint, master): the odds of that one lock against none."""
    places = np.array([joint.location or (np.nan,) * 3 for joint in space.joints])
    distance = np.maximum(np.linalg.norm(places[:, None] - places, axis=2), NEAREST)
    others = ~np.eye(len(space), dtype=bool)
    known = distance[others & ~np.isnan(distance)]
    closeness = others / np.nan_to_num(distance, nan=np.median(known) if len(known) else 1.0)
    # With many weak candidates, all sets of masters together get (exp(f t) - 1) / f.
    total = np.log1p(FURTHER_MASTER * (1 / independent - 1)) / FURTHER_MASTER
    return total * closeness / np.maximum(closeness.sum(axis=1, keepdims=True), 1e-300)
