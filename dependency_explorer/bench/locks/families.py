"""Families of mechanisms, each drawn from a seed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dependency_explorer.bench.locks.world import Lock, Profile, World
from dependency_explorer.locks import Joint

Window = tuple[float, float]

DEGREE = np.pi / 180
TURN, PULL = np.pi, 0.3  # the ranges of a key or handle, and of a drawer


def furniture(rng: Generator, pieces: int = 3, only_shut: bool = False) -> World:
    """Pieces in a row, joints 1 m apart: a key or a handle, then the drawer that it locks."""
    joints = _row([TURN, PULL] * pieces)
    locks = [
        _lock(joints[2 * piece + 1], joints[2 * piece], _key_or_handle(rng), only_shut)
        for piece in range(pieces)
    ]
    return _cued(joints, locks, rng)


def no_cues(rng: Generator) -> World:
    return replace(furniture(rng), friction={})


def wrong_verdicts(rng: Generator) -> World:
    return replace(furniture(rng), wrong_verdicts=0.05)


def lockbox(rng: Generator, only_shut: bool = False, spacing: float = 1.0) -> World:
    """Five joints in a row, each freed by the one before."""
    joints = _row([TURN] * 5, spacing)
    starts = rng.uniform(0, 160, 4) * DEGREE
    locks = [
        _lock(joints[link + 1], joints[link], (start, min(start + 51 * DEGREE, TURN)), only_shut)
        for link, start in enumerate(starts)
    ]
    return _cued(joints, locks, rng)


def clicks(rng: Generator) -> World:
    """Furniture whose masters have a spring, and a click 4 degrees wide at each window edge."""
    world = furniture(rng)
    for lock in world.locks:
        edges = [edge for edge in lock.free_between[0] if 0 < edge < TURN]
        world.friction[lock.master] = _stiff([(at - 2 * DEGREE, at + 2 * DEGREE) for at in edges])
        world.springs[lock.master] = partial(np.multiply, rng.uniform(1, 4) / TURN)
    return world


def false_cues(rng: Generator) -> World:
    """Furniture with shuffled locations, and on every joint a stiff stretch that means nothing."""
    world = furniture(rng)
    places = rng.permutation(len(world.joints))
    joints = [replace(j, location=(x, 0, 0)) for j, x in zip(world.joints, places, strict=True)]
    friction = {}
    for joint in joints:
        rust = rng.uniform(0, 8 / 9) * joint.upper
        true = [lock.free_between[0] for lock in world.locks if lock.master == joint.name]
        friction[joint.name] = _stiff([*true, (rust, rust + joint.upper / 9)])
    return replace(world, joints=joints, friction=friction)


def two_leaves(rng: Generator) -> World:
    """One handle that frees two doors, beside a drawer that nothing locks."""
    left, handle, right, _ = joints = _row([TURN / 2, TURN, TURN / 2, PULL])
    window = _key_or_handle(rng)
    return _cued(joints, [_lock(left, handle, window), _lock(right, handle, window)], rng)


def latch(rng: Generator, cued: bool = True) -> World:
    """A lever that blocks a drawer only in mid-travel, beside a piece of furniture."""
    lever, drawer, key, other = joints = _row([TURN, PULL] * 2)
    width = rng.uniform(40, 80) * DEGREE
    start = rng.uniform(20 * DEGREE, 160 * DEGREE - width)
    band = Lock(drawer.name, lever.name, ((0, start), (start + width, TURN)))
    world = _cued(joints, [band, _lock(other, key, _key_or_handle(rng))], rng)
    world.friction[lever.name] = _stiff([(start, start + width)] if cued else [])
    return world


def seized(rng: Generator) -> World:
    """Two pieces of furniture and a joint that never moves."""
    world = furniture(rng, pieces=2)
    stuck = Joint("stuck", 0, PULL, (rng.uniform(-1, 4), 1, 0))
    return replace(world, joints=[*world.joints, stuck], seized=frozenset({stuck.name}))


def no_locks(rng: Generator) -> World:
    return World(_row([TURN, PULL] * 3), [], rng)


def deadbolt(rng: Generator) -> World:
    """A door that needs its handle and its key, beside a piece of furniture."""
    handle, door, key, master, drawer = joints = _row([TURN, TURN / 2, TURN, TURN, PULL])
    locks = [
        _lock(door, handle, (160 * DEGREE, TURN)),
        _lock(door, key, _key(rng)),
        _lock(drawer, master, _key_or_handle(rng)),
    ]
    return _cued(joints, locks, rng)


def filing_cabinet(rng: Generator, only_shut: bool = True) -> World:
    """A central key and three drawers, each of which opens only while the others are shut."""
    key, *drawers = joints = _row([TURN, PULL, PULL, PULL], 0.25)
    window = _key(rng)
    world = _cued(joints, [_lock(drawer, key, window, only_shut) for drawer in drawers], rng)
    interlocks = [
        _lock(drawer, other, (0, 0.05 * PULL), only_shut)
        for drawer in drawers
        for other in drawers
        if other != drawer
    ]
    return replace(world, locks=[*world.locks, *interlocks])


def key_and_drawer(rng: Generator) -> World:
    """One cabinet, sensed as the arm senses it."""
    key = Joint("key", 0, TURN, (0.7, 0, 0.9), min_travel=5 * DEGREE)
    drawer = Joint("drawer", 0, 0.25, (0.7, 0, 0.8), min_travel=0.01)
    start = rng.uniform(5, 160) * DEGREE
    lock = _lock(drawer, key, (start, start + 20 * DEGREE), only_shut=True)
    return replace(_cued([key, drawer], [lock], rng), rough=True)


def rough_lockbox(rng: Generator) -> World:
    """A compact lockbox of bolts, sensed as the arm senses it."""
    return replace(lockbox(rng, only_shut=True, spacing=0.15), rough=True)


class Family(NamedTuple):
    draw: Callable[[Generator], World]
    budget: int  # attempts


FAMILIES = {
    "furniture": Family(furniture, 150),
    "no-cues": Family(no_cues, 200),
    "lockbox": Family(lockbox, 150),
    "wrong-verdicts": Family(wrong_verdicts, 150),
    "bolts": Family(partial(furniture, only_shut=True), 150),
    "ten-pieces": Family(partial(furniture, pieces=10), 400),
    "clicks": Family(clicks, 250),
    "false-cues": Family(false_cues, 250),
    "two-leaves": Family(two_leaves, 250),
    "latch": Family(latch, 250),
    "smooth-latch": Family(partial(latch, cued=False), 250),
    "seized": Family(seized, 250),
    "no-locks": Family(no_locks, 250),
    "deadbolt": Family(deadbolt, 150),
    "filing-cabinet": Family(filing_cabinet, 150),
    "key-and-drawer": Family(key_and_drawer, 150),
    "rough-lockbox": Family(rough_lockbox, 150),
}


def _row(ranges: Sequence[float], spacing: float = 1.0) -> list[Joint]:
    return [Joint(f"j{i}", 0, upper, (i * spacing, 0, 0)) for i, upper in enumerate(ranges)]


def _lock(joint: Joint, master: Joint, window: Window, only_shut: bool = False) -> Lock:
    return Lock(joint.name, master.name, (window,), only_shut)


def _key(rng: Generator) -> Window:
    centre = rng.uniform(20, 160)
    return (centre - 10) * DEGREE, (centre + 10) * DEGREE


def _key_or_handle(rng: Generator) -> Window:
    if rng.random() < 0.5:
        return _key(rng)
    return (0, 20 * DEGREE) if rng.random() < 0.5 else (160 * DEGREE, TURN)


def _stiff(stretches: Sequence[Window]) -> Profile:
    """Three times the effort within any of the stretches."""
    low, high = np.reshape(stretches, (-1, 2)).T[:, :, None]
    return lambda path: 1 + 2 * ((low <= path) & (path <= high)).any(axis=0)


def _cued(joints: Sequence[Joint], locks: Sequence[Lock], rng: Generator) -> World:
    return World(joints, locks, rng, {lock.master: _stiff(lock.free_between) for lock in locks})
