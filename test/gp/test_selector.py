"""Asking and telling, and what bad input gets."""

import numpy as np
import pytest
from named_columns import Frame

from dependency_explorer.errors import InputError
from dependency_explorer.gp import STRATEGIES, GammaExponential, KernelSelector, MisfitWarning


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
        ({"kernels": [GammaExponential]}, "such as"),
        ({"kernels": [GammaExponential(1, dimensions=(1, 2))]}, "count from 0"),
        ({"kernels": [lambda a, b: a @ a.T]}, "kernel 0 returned shape"),
        ({"kernels": [lambda a, b: 1.0]}, "must return a matrix"),
        ({"kernels": [lambda a, b: a @ b.T * np.nan]}, "kernel 0 gave NaN"),
        ({"kernels": [lambda a, b: -a @ b.T]}, "negative variance"),
        ({"pool": [[0, 1], [2, np.nan]]}, r"pool must be finite.* at index \[1, 1\]"),
        ({"pool": [["a", 1]]}, "pool must be numeric"),
        ({"pool": []}, "pool needs shape"),
        ({"noise_variance": np.nan}, "noise_variance"),
        ({"noise_variance": "maxce"}, "noise_variance"),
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
        ("regression", 4, np.nan, "label of point 4 must be finite"),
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


def test_columns_in_another_order_are_refused(kernels):
    pool = Frame(a=[0.1, 0.9], b=[0.5, 0.2])
    selector = KernelSelector(kernels, pool)
    selector.tell(0, 1.0)
    for same in (pool, np.asarray(pool)):
        assert selector.predict(same) == pytest.approx(selector.predict())
    with pytest.raises(InputError, match=r"columns \['b', 'a'\]"):
        selector.predict(Frame(b=[0.5], a=[0.1]))


@pytest.mark.parametrize("dimensions", [1, [1], np.array([1]), range(1, 2)])
def test_dimensions_may_be_any_column_numbers(dimensions):
    assert GammaExponential(1, dimensions=dimensions) == GammaExponential(1, dimensions=(1,))


@pytest.mark.parametrize(
    "arguments", [([1, 2],), (0,), (1, 3), (1, 2, ()), (1, 2, ["x"]), (1, 2, [True, False])]
)
def test_bad_kernel_settings_are_named(arguments):
    with pytest.raises(InputError, match="needs"):
        GammaExponential(*arguments)


@pytest.mark.parametrize(("offset", "scale", "noise"), [(20, 1, 0), (0, 1000, 0), (0, 1, 1)])
def test_labels_that_no_kernel_fits_are_flagged_once(kernels, offset, scale, noise):
    rng = np.random.default_rng(0)
    pool = rng.random((50, 2))
    labels = offset + scale * np.sin(5 * pool[:, 0]) + rng.normal(0, noise, len(pool))
    selector = KernelSelector(kernels, pool, 0.01)
    with pytest.warns(MisfitWarning, match="Centre and scale") as caught:
        for index, label in enumerate(labels):
            selector.tell(index, label)
    assert (len(caught), selector.misfit) == (1, True)


@pytest.mark.parametrize("true", range(3))
def test_labels_from_one_of_the_kernels_are_not_flagged(kernels, true):
    rng = np.random.default_rng(true)
    pool = rng.random((50, 2))
    labels = rng.multivariate_normal(np.zeros(50), kernels[true](pool, pool) + 0.01 * np.eye(50))
    selector = KernelSelector(kernels, pool, 0.01)
    for index, label in enumerate(labels):
        selector.tell(index, label)
    assert (selector.misfit, selector.posterior.argmax()) == (False, true)
