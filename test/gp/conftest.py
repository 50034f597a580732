import numpy as np
import pytest

from dependency_explorer.gp import GammaExponential, KernelSelector


@pytest.fixture(scope="session")
def kernels():
    return [
        GammaExponential(0.4),
        GammaExponential(0.4, dimensions=(0,)),
        GammaExponential(0.7, gamma=1),
    ]


@pytest.fixture(scope="session")
def taught(kernels):
    """Make a selector that has the first labels of a random pool; returns it, pool and labels."""

    def teach(labelled, points=30, seed=0, kernels=kernels, **options):
        rng = np.random.default_rng(seed)
        pool = rng.random((points, 2))
        labels = np.sin(5 * pool[:, 0]) + 0.5 * pool[:, 1] + 0.1 * rng.standard_normal(points)
        if options.get("task") == "classification":
            labels = labels > 0
        selector = KernelSelector(kernels, pool, seed=seed, **options)
        for index in range(labelled):
            selector.tell(index, labels[index])
        return selector, pool, labels

    return teach
