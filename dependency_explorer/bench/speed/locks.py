"""`ask` plus `tell`, as the joints and the observations grow in number."""

import numpy as np

from dependency_explorer.bench.locks.families import furniture
from dependency_explorer.bench.locks.protocol2015 import Protocol2015
from dependency_explorer.bench.locks.world import World
from dependency_explorer.bench.speed.harness import Case, Peer, Timed
from dependency_explorer.locks import Action, Explorer

STEPS = 20  # a call is this many attempts, or queries: cheap and dear ones both count
WORLDS = 5
FIRST_SEED = 7000


def explore(joints: int) -> Timed:
    """Larger scenes are timed once each joint has been tried."""
    runs = []
    for world in _worlds(joints):
        runs.append((world, Explorer(world.joints, seed=0)))
        _attempts(*runs[-1], joints if joints > STEPS else 0)
    return lambda: _attempts(*runs.pop(), STEPS)


def explore_2015(joints: int) -> Timed:
    """MaxCE on 4,000 candidates a query, in vectorised NumPy, from 5 observations a joint."""
    rng = np.random.default_rng(0)
    protocols = [Protocol2015(world, "maxce", rng) for world in _worlds(joints)]
    for model in (model for protocol in protocols for model in protocol.models):
        for _ in range(4):
            model.observe(rng.integers(121, size=joints), rng.random() < 0.5)

    def queries() -> None:
        protocol = protocols.pop()
        for _ in range(STEPS):
            protocol.query()

    return queries


def explore_after(observations: int) -> Timed:
    """Random attempts on six joints, since the planner would have stopped long before."""
    world = _worlds(6)[0]
    explorer = Explorer(world.joints, seed=0)

    def tell() -> None:
        joint = world.joints[int(world.rng.integers(len(world.joints)))]
        explorer.tell(world.attempt(Action(joint.name, world.rng.uniform(0, joint.upper))))

    def steps() -> None:
        for _ in range(STEPS):
            explorer.ask(world.positions)
            tell()

    for _ in range(observations):
        tell()
    return steps


def _worlds(joints: int) -> list[World]:
    seeds = range(FIRST_SEED, FIRST_SEED + (1 if joints > STEPS else WORLDS))
    return [furniture(np.random.default_rng(seed), joints // 2) for seed in seeds]


def _attempts(world: World, explorer: Explorer, count: int) -> None:
    for _ in range(count):
        if action := explorer.ask(world.positions):
            explorer.tell(world.attempt(action))


_FEATURE, _PEER = f"{STEPS} x ask and tell", Peer("2015 model", explore_2015)
CASES = [
    Case(_FEATURE, "Python", explore, (6,), "joints", peer=_PEER, calls=WORLDS),
    Case(_FEATURE, "Python", explore, (60,), "joints", peer=_PEER, calls=1),
    Case(_FEATURE, "Python", explore_after, (100, 1000), "observations", calls=3),
]
