"""What is believed before any attempt: who may lock whom, and over which positions.

A lock's *shape* is the set of its master's stations at which it holds: all but one window, as
with a key or a handle, or one band in mid-travel, as with a latch.
"""

from dataclasses import dataclass

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.errors import InputError
from dependency_explorer.locks.joints import finite
from dependency_explorer.locks.space import STATIONS, JointSpace

SEIZED = 0.02
ERRATIC = 0.002  # the joint follows a rule that no hypothesis expresses
HOLDS_ONLY_SHUT = 0.5
FURTHER_MASTER = 0.5  # scales the odds of each master after the first
NEAREST = 0.05  # m; joints closer than this count as this close

END_WINDOW, INNER_WINDOW, BAND = 0.4, 0.45, 0.15
UNCUED = 0.1  # the share of locks whose edges cannot be felt
CUE_TILT = (0.7, 3.0)  # how far a joint's profile may scale its odds of being a master


@dataclass(frozen=True)
class Prior:
    """Prior chance that a joint has no lock. The rest goes to masters by 1 / distance."""

    independent: float = 0.7

    def __post_init__(self) -> None:
        if not 0 < finite(self.independent, "independent") < 1:
            raise InputError(f"independent must lie between 0 and 1, not {self.independent}")


def _shapes() -> tuple[Array, Array, Array, Array]:
    first, stop = np.triu_indices(STATIONS + 1, 1)
    width = stop - first
    inner = (first > 0) & (stop < STATIONS)
    kinds = [
        (END_WINDOW, ~inner & (width < STATIONS), False, 1 / (width + 2)),
        (INNER_WINDOW, inner, False, np.minimum(width / 3, 3 / width)),
        (BAND, inner & (width <= 0.75 * STATIONS), True, np.minimum(width / 8, 8 / width)),
    ]
    inside = (first[:, None] <= np.arange(STATIONS)) & (np.arange(STATIONS) < stop[:, None])
    parts = [
        (first[some], stop[some], inside[some] == band, share * odds[some] / odds[some].sum())
        for share, some, band, odds in kinds
    ]
    firsts, stops, holds, chances = map(np.concatenate, zip(*parts, strict=True))
    return firsts, stops, holds.astype(float), chances


# HOLDS is (shapes, stations): 1 where a lock of that shape holds.
_FIRST, _STOP, HOLDS, _PLAIN = _shapes()


def shape_weights(edge_odds: Array | None = None) -> Array:
    """The prior of each shape, tilted towards edges at which the master's effort changes.

    The sum is 1 without cues, and more for a joint that feels like part of a lock.
    """
    if edge_odds is None:
        return _PLAIN
    odds = np.concatenate([[1], edge_odds, [1]])
    cued = _PLAIN * odds[_FIRST] * odds[_STOP]
    felt = (1 - UNCUED) * min(cued.sum(), 1) + 1e-9
    weights = UNCUED * _PLAIN + felt * cued / (cued.sum() + 1e-300)
    return weights / weights.sum() * np.clip(cued.sum(), *CUE_TILT)


def master_odds(space: JointSpace, prior: Prior) -> Array:
    """(joint, master): the odds of that one lock against none."""
    places = np.array([joint.location or (np.nan,) * 3 for joint in space.joints])
    distance = np.maximum(np.linalg.norm(places[:, None] - places, axis=2), NEAREST)
    others = ~np.eye(len(space), dtype=bool)
    known = distance[others & ~np.isnan(distance)]
    closeness = others / np.nan_to_num(distance, nan=np.median(known) if len(known) else 1.0)
    # With many weak candidates, all sets of masters together get (exp(f t) - 1) / f.
    total = np.log1p(FURTHER_MASTER * (1 / prior.independent - 1)) / FURTHER_MASTER
    return total * closeness / np.maximum(closeness.sum(axis=1, keepdims=True), 1e-300)
