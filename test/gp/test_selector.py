"""Asking and telling, and what bad input gets."""

import numpy as np
import pytest

from dependency_explorer.errors import InputError
from dependency_explorer.gp import STRATEGIES, GammaExponential, KernelSelector


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_point_is_asked_once_until_the_pool_is_exhausted(taught, strategy):
    selector, _, labels = taught(0, points=9, strategy=strategy)
    selector.skip(2, 5)
    asked = []
    for _ in range(7):
        asked.append(selector.ask())
        assert selector.ask() == asked[-1]
        selector.tell(asked[-1], labels[asked[-1]])
    assert sorted(asked) == [0, 1, 3, 4, 6, 7, 8]
    with pytest.raises(InputError, match="pool is exhausted"):
        selector.ask()


def test_the_seed_breaks_ties(taught):
    assert len({taught(0, seed=seed)[0].ask() for seed in range(6)}) > 3
    assert len({taught(0, strategy=strategy)[0].ask() for strategy in STRATEGIES}) == 1


def test_max_ce_finds_the_dimension_that_matters(kernels):
    pool = np.random.default_rng(0).random((200, 2))
    selector = KernelSelector(kernels, pool, 0.01, prior=[0.98, 0.01, 0.01], seed=0)
    for _ in range(8):
        index = selector.ask()
        selector.tell(index, np.sin(5 * pool[index, 0]))
    assert selector.posterior[1] > 0.99


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernels": []}, "callables"),
        ({"kernels": GammaExponential(1)}, "a list"),
        ({"kernels": [lambda a, b: 1.0]}, "must return a matrix"),
        ({"kernels": [lambda a, b: a @ b.T * np.nan]}, "kernel 0 gave NaN"),
        ({"kernels": [lambda a, b: -a @ b.T]}, "negative variance"),
        ({"pool": [[0, 1], [2, np.nan]]}, r"pool holds NaN or infinity at \[1, 1\]"),
        ({"pool": [["a", 1]]}, "pool must be numeric"),
        ({"pool": []}, "pool needs shape"),
        ({"noise_variance": np.nan}, "noise_variance"),
        ({"strategy": "MaxCe"}, "unknown strategy"),
        ({"task": "ranking"}, "unknown task"),
        ({"alpha": 2}, "alpha"),
        ({"prior": [1, 1]}, "prior needs 3 weights"),
        ({"prior": [1, -1, 1]}, "none negative"),
    ],
)
def test_bad_settings_are_named(kernels, options, message):
    with pytest.raises(InputError, match=message):
        KernelSelector(**{"kernels": kernels, "pool": np.eye(2), **options})


@pytest.mark.parametrize(
    ("task", "index", "y", "message"),
    [
        ("regression", 0, 1.0, "point 0 is already labelled"),
        ("regression", -1, 1.0, r"0\.\.29"),
        ("regression", 4.5, 1.0, "whole number"),
        ("regression", 4, np.nan, "label of point 4 holds NaN"),
        ("regression", 4, "high", "numeric"),
        ("regression", 4, [1, 2], "one number"),
        ("regression", 4, 1e300, "within"),
        ("classification", 4, 2, "must be a class"),
    ],
)
def test_a_bad_label_is_named_and_changes_nothing(taught, task, index, y, message):
    selector = taught(3, task=task)[0]
    before = selector.scores()
    with pytest.raises(InputError, match=message):
        selector.tell(index, y)
    np.testing.assert_array_equal(selector.scores(), before)


def test_a_function_that_is_no_kernel_is_named(kernels):
    selector = KernelSelector([kernels[0], lambda a, b: 1 + abs(a - b.T)], [0, 1, 2])
    with pytest.raises(InputError, match="kernel 1 is not positive semi-definite"):
        selector.tell(0, 1.0)
    assert selector.posterior.tolist() == [0.5, 0.5]


def test_points_of_another_width_are_named(taught):
    with pytest.raises(InputError, match="X has 3 columns, the pool 2"):
        taught(1)[0].predict(np.eye(3))
