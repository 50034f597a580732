import numpy as np
import pytest

from dependency_explorer.bench.locks.families import FAMILIES
from dependency_explorer.locks import Explorer, Joint


@pytest.fixture
def cabinet():
    return Explorer([Joint("key", 0.0, 3.0), Joint("drawer", 0.0, 0.3)], seed=0)


@pytest.fixture
def draw():
    """A world of a family, and a fresh Explorer for it."""

    def drawn(family, seed=1000, **options):
        world = FAMILIES[family].draw(np.random.default_rng(seed))
        return world, Explorer(world.joints, seed=seed, **options)

    return drawn


@pytest.fixture
def drive():
    """Attempt what `ask` chooses until it stops, and return the observations."""

    def driven(world, explorer, ask=None, attempt=None, limit=150):
        observations = []
        while action := (ask or explorer.ask)(world.positions):
            observations.append((attempt or world.attempt)(action))
            explorer.tell(observations[-1])
            assert len(observations) <= limit, "it does not stop"
        return observations

    return driven
