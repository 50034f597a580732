"""Kernel selection, beside the plain way to do it with scikit-learn; and reading tables."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import softmax

from dependency_explorer.arrays import Array
from dependency_explorer.bench.kernels.problems import SUBSETS, TableTask
from dependency_explorer.bench.speed.harness import Case, Peer, Timed, command
from dependency_explorer.errors import require
from dependency_explorer.gp import KernelSelector
from dependency_explorer.tables import read_table

OBSERVATIONS = 50
NOISE_VARIANCE = 0.25
CT_FEATURES = 384


def _cube(candidates: int) -> tuple[list[Any], Array, Array]:
    """Seven scikit-learn kernels, for both sides, with a pool and its labels.

    The signal is weak, so that several kernels are still likely: the dearer case for us.
    """
    rbf = require("sklearn.gaussian_process.kernels", "bench").RBF
    kernels = [rbf([0.3 if axis in subset else 1e6 for axis in range(3)]) for subset in SUBSETS]
    rng = np.random.default_rng(2024)
    pool = rng.random((candidates, 3))
    noise = np.sqrt(NOISE_VARIANCE) * rng.standard_normal(candidates)
    return kernels, pool, 0.4 * np.sin(5 * pool).sum(axis=1) + noise


def _step(selector: KernelSelector, labels: Array) -> Timed:
    """Label the first points, and return the call that labels the next one asked for."""
    for index in range(OBSERVATIONS - 1):
        selector.tell(index, labels[index])
    asked = OBSERVATIONS - 1

    def tell_and_ask() -> None:
        nonlocal asked
        selector.tell(asked, labels[asked])
        asked = selector.ask()

    return tell_and_ask


def our_step(candidates: int) -> Timed:
    kernels, pool, labels = _cube(candidates)
    return _step(KernelSelector(kernels, pool, NOISE_VARIANCE, seed=0), labels)


def refit_step(candidates: int) -> Timed:
    """Refit each kernel, predict in one batch, and integrate every candidate on 16 nodes."""
    regressor = require("sklearn.gaussian_process", "bench").GaussianProcessRegressor
    kernels, pool, labels = _cube(candidates)
    nodes, node_weights = hermegauss(16)

    def refit_and_choose() -> int:
        models = [regressor(kernel, alpha=NOISE_VARIANCE, optimizer=None) for kernel in kernels]
        fits = [model.fit(pool[:OBSERVATIONS], labels[:OBSERVATIONS]) for model in models]
        weights = softmax([fit.log_marginal_likelihood_value_ for fit in fits])
        predictions = np.array([fit.predict(pool[OBSERVATIONS:], return_std=True) for fit in fits])
        mean = predictions[:, 0, :, None]
        deviation = np.sqrt(predictions[:, 1, :, None] ** 2 + NOISE_VARIANCE)
        scores = np.zeros(mean.shape[1])
        for weight, outcomes in zip(weights, mean + deviation * nodes, strict=True):
            log_p = -0.5 * ((outcomes - mean) / deviation) ** 2 - np.log(deviation)
            gain = np.log(np.tensordot(weights, np.exp(log_p), 1)) - np.tensordot(weights, log_p, 1)
            scores += weight * gain @ node_weights
        return int(scores.argmax())

    return refit_and_choose


def _wide_rows(rows: int) -> Array:
    return np.random.default_rng(2024).random((rows, CT_FEATURES + 1)).round(6)


def wide_step(rows: int) -> Timed:
    values = _wide_rows(rows)
    problem = TableTask(values[:, 1:], values[:, 1:9].sum(axis=1)).draw(0)
    selector = KernelSelector(problem.kernels, problem.points, problem.noise_variance, seed=0)
    return _step(selector, problem.labels)


def _wide_file(rows: int) -> Path:
    header = ",".join(["reference", *(f"value{index}" for index in range(CT_FEATURES))])
    np.savetxt("wide.csv", _wide_rows(rows), "%g", ",", header=header, comments="")
    return Path("wide.csv")


def our_reading(rows: int) -> Timed:
    path = _wide_file(rows)
    return lambda: read_table(path).numbers()


def numpy_reading(rows: int) -> Timed:
    path = _wide_file(rows)
    return lambda: np.loadtxt(path, delimiter=",", skiprows=1)


def table_command(rows: int) -> Timed:
    return command("bench", "ct-slices", "--data", _wide_file(rows), "--runs", 1, "--jobs", 1)


def synthetic_command(runs: int) -> Timed:
    return command("bench", "gp-regression", "--runs", runs, "--jobs", 1)


_POOLS, _TABLES = (1_000, 10_000), (5_350, 53_500)
_REFIT, _LOADTXT = Peer("scikit-learn", refit_step), Peer("numpy.loadtxt", numpy_reading)
CASES = [
    Case("tell + ask, 3D", "Python", our_step, _POOLS, "candidates", _REFIT, calls=11),
    Case("tell + ask, 384D", "Python", wide_step, _TABLES, "candidates", calls=11),
    Case("read a table", "Python", our_reading, _TABLES, "rows", _LOADTXT),
    Case("bench gp-regression", "command", synthetic_command, (2, 20), "runs", calls=1),
    Case("bench ct-slices, 1 run", "command", table_command, _TABLES, "rows", calls=1),
]
