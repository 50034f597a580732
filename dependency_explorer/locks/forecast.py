"""How moving one master would change the chance that a joint is free, for many joints at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.clauses import run_starts
from dependency_explorer.locks.evidence import OPEN
from dependency_explorer.locks.posterior import FLOOR, RIVALS, Posterior
from dependency_explorer.locks.space import MAX_JOINTS, STATIONS, station

ROUGH = np.float32  # Forecasts only rank plans, and at half the size they take half the time.

_ONES = np.ones(RIVALS, ROUGH)  # a product with these is faster than a sum over so short an axis


class Forecast(NamedTuple):
    """The chance that each joint is free, under each of its rivals.

    The first cases are each joint as things stand: all as if SHUT, and then all as if OPEN.
    The others each follow one move.
    """

    joint: Array  # (cases,) an index into the posteriors
    weight: Array  # (rivals, cases)
    free: Array  # (rivals, cases)
    moves: Array  # (later cases,) flat indices into (SHUT or OPEN, joints, masters, stations)


class _Pool(NamedTuple):
    """The clauses of several joints, in one list."""

    joint: Array  # (clauses,)
    master: Array
    allowed: Array  # (SHUT or OPEN, clauses)
    slopes: Array  # (SHUT or OPEN, clauses, rivals)
    on_arrival: Array  # (SHUT or OPEN, clauses, stations)


def forecast(
    posteriors: Sequence[Posterior], is_open: Array, pose: Array, negligible: float
) -> Forecast:
    """Leaves out moves of `negligible` effect, and those for OPEN unless the joint is open."""
    stations = station(pose)
    allowed = [np.maximum(posterior.allowed(pose, stations), FLOOR) for posterior in posteriors]
    now, slopes = zip(*map(Posterior.by_rival, posteriors, allowed), strict=True)
    joints = np.arange(len(posteriors))
    pool = _Pool(
        joints.repeat([len(posterior.master) for posterior in posteriors]),
        np.concatenate([posterior.master for posterior in posteriors]),
        np.concatenate(allowed, axis=1, dtype=ROUGH),
        np.concatenate(slopes, axis=1, dtype=ROUGH),
        np.concatenate([posterior.on_arrival for posterior in posteriors], axis=1, dtype=ROUGH),
    )
    pair, master, change = _changes(pool, is_open, negligible)
    kept = (_ONES @ np.abs(change) > negligible).nonzero()[0]
    row = kept // STATIONS

    pairs = np.concatenate([np.arange(2 * len(joints)), pair[row]])
    weights = np.array([posterior.rivals.weight for posterior in posteriors] * 2, ROUGH)
    weight = weights.T.take(pairs, axis=1)
    free = np.array(now, ROUGH).T.reshape(RIVALS, -1).take(pairs, axis=1)
    free[:, 2 * len(joints) :] += change.take(kept, axis=1)
    moves = kept + ((pair * len(pose) + master)[row] - row) * STATIONS
    return Forecast(np.concatenate([joints, joints])[pairs], weight, free / weight, moves)


def _changes(pool: _Pool, is_open: Array, negligible: float) -> tuple[Array, Array, Array]:
    """A row for each state, joint and master that may matter.

    Returns:
        Its state and joint as a flat index; its master; and (rivals, rows * stations): the change
        in each rival's share of the chance of being free when the master goes to that station.
    """
    starts = run_starts(pool.joint * MAX_JOINTS + pool.master)
    stops = np.concatenate([starts[1:], [len(pool.master)]])
    matters = np.add.reduceat(pool.slopes @ _ONES, starts, axis=1) > negligible
    matters[OPEN] &= is_open[pool.joint[starts]]
    state, run = matters.nonzero()
    starts, stops = starts[run], stops[run, None]
    # A row with fewer clauses than others repeats its last, with no slope.
    padded = starts[:, None] + np.arange((stops[:, 0] - starts).max(initial=0))
    clauses = state[:, None] * len(pool.master) + np.minimum(padded, stops - 1)
    slopes = pool.slopes.reshape(-1, RIVALS).take(clauses, axis=0) * (padded < stops)[:, :, None]
    shifts = pool.on_arrival.reshape(-1, STATIONS).take(clauses, axis=0)
    shifts -= pool.allowed.take(clauses)[:, :, None]
    # The chance is linear in each clause's own, so the slopes give the change exactly.
    change = np.empty((RIVALS, len(run), STATIONS), ROUGH)
    np.matmul(slopes.transpose(0, 2, 1), shifts, out=change.transpose(1, 0, 2))
    return (
        state * len(is_open) + pool.joint[starts],
        pool.master[starts],
        change.reshape(RIVALS, -1),
    )
