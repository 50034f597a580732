"""Explore one world through the public API, and judge the outcome against the truth."""

from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.bench.locks.world import World
from dependency_explorer.errors import ExplorerError
from dependency_explorer.locks import Explorer


class Outcome(NamedTuple):
    """How a run went.

    Attributes:
        right_from: The attempt from which the answer was right and stayed so; None if it ended
            wrong. Right is every true lock above 0.5, and each joint's false ones together below.
        stop_reason: "budget" if it did not stop.
        plans_work: Whether `plan_to_free` freed each locked joint in turn afterwards.
        ranges_true: Whether `free_between` gave, for each lock, ranges that are wholly free.
        forecasts: For each tenth of probability: the number of `p_locks` values in it after any
            attempt, their sum, and how many were true.
    """

    right_from: int | None
    attempts: int
    stop_reason: str
    plans_work: bool
    ranges_true: bool
    forecasts: Array


def explore(world: World, explorer: Explorer, budget: int) -> Outcome:
    truth = true_locks(world)
    history = [explorer.belief.lock_matrix()]
    while (action := explorer.ask(world.positions)) and len(history) <= budget:
        explorer.tell(world.attempt(action))
        history.append(explorer.belief.lock_matrix())
    chances = np.array(history)
    return Outcome(
        right_from(chances, truth),
        len(history) - 1,
        explorer.stop_reason or "budget",
        _plans_work(world, explorer),
        _ranges_true(world, explorer),
        _forecasts(chances, truth),
    )


def right_from(chances: Array, truth: Array) -> int | None:
    """The index from which a series of lock matrices is right and stays so."""
    right = (chances[:, truth] > 0.5).all(axis=1) & ((chances * ~truth).sum(axis=2) < 0.5).all(1)
    return int(np.flatnonzero(~right).max(initial=-1)) + 1 if right[-1] else None


def true_locks(world: World) -> Array:
    """(joint, master), like `Belief.lock_matrix`."""
    pairs = {(lock.joint, lock.master) for lock in world.locks}
    names = [joint.name for joint in world.joints]
    return np.array([[(joint, master) in pairs for master in names] for joint in names])


def _plans_work(world: World, explorer: Explorer) -> bool:
    """From where the run ended, and again with everything shut."""
    world.wrong_verdicts = 0
    ended = dict(world.positions)
    for start in (ended, {joint.name: joint.lower for joint in world.joints}):
        for name in sorted({lock.joint for lock in world.locks}):
            world.positions = dict(start)
            try:
                for action in explorer.plan_to_free(name, start):
                    world.attempt(action)
            except ExplorerError:
                return False
            if not world.is_free(name):
                return False
    return True


def _ranges_true(world: World, explorer: Explorer) -> bool:
    for lock in world.locks:
        ranges = explorer.belief.free_between(lock.master, lock.joint)
        if not ranges or not all(lock.allows(low, high) for low, high in ranges):
            return False
    return True


def _forecasts(chances: Array, truth: Array) -> Array:
    pairs = ~np.eye(len(truth), dtype=bool)
    stated, true = chances[:, pairs].ravel(), np.tile(truth[pairs], len(chances))
    tenth = np.minimum((stated * 10).astype(int), 9)
    return np.array([np.bincount(tenth, weights, 10) for weights in (None, stated, true)])
