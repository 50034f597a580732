"""Kernel selection, beside the plain way to do it with scikit-learn; and reading tables."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import log_softmax, softmax

from dependency_explorer.arrays import Array
from dependency_explorer.bench.kernels.experiment import run_strategies
from dependency_explorer.bench.kernels.problems import SUBSETS, SyntheticTask, TableTask
from dependency_explorer.bench.speed.harness import Case, Peer, Timed, command
from dependency_explorer.criteria import max_ce
from dependency_explorer.errors import require
from dependency_explorer.gp import GammaExponential, KernelSelector
from dependency_explorer.tables import read_table

OBSERVATIONS = 50
NOISE_VARIANCE = 0.25
CT_FEATURES = 384


class Data(NamedTuple):
    """A pool, its labels, and the same kernels in the form that each side takes."""

    pool: Array
    labels: Array
    ours: list[Any]
    theirs: Callable[[], list[Any]]
    task: str = "regression"


def _scikit_learn() -> Any:
    return require("sklearn.gaussian_process", "bench")


def cube(candidates: int) -> Data:
    """Seven scikit-learn kernels. The signal is weak, so several stay likely: our dearer case."""
    rbf = _scikit_learn().kernels.RBF
    kernels = [rbf([0.3 if axis in subset else 1e6 for axis in range(3)]) for subset in SUBSETS]
    rng = np.random.default_rng(2024)
    pool = rng.random((candidates, 3))
    noise = np.sqrt(NOISE_VARIANCE) * rng.standard_normal(candidates)
    return Data(pool, 0.4 * np.sin(5 * pool).sum(axis=1) + noise, kernels, lambda: kernels)


def classes(candidates: int) -> Data:
    data = cube(candidates)
    return data._replace(labels=data.labels > 0, task="classification")


def wide(candidates: int) -> Data:
    """Rows as wide as the CT slices, an exponential kernel, and two squared exponential ones."""
    pool = np.random.default_rng(2024).random((candidates, CT_FEATURES))

    def theirs() -> list[Any]:
        kernels = _scikit_learn().kernels
        return [kernels.Matern(8.0, nu=0.5), kernels.RBF(8 / 2**0.5), kernels.RBF(16 / 2**0.5)]

    ours = [GammaExponential(8.0, gamma=1), GammaExponential(8.0), GammaExponential(16.0)]
    return Data(pool, pool[:, :8].sum(axis=1) - 4, ours, theirs)


def taught(data: Data, labelled: int = OBSERVATIONS) -> KernelSelector:
    selector = KernelSelector(data.ours, data.pool, NOISE_VARIANCE, seed=0, task=data.task)
    for index in range(labelled):
        selector.tell(index, data.labels[index])
    return selector


def our_step(make: Callable[[int], Data], candidates: int) -> Timed:
    data, asked = make(candidates), OBSERVATIONS - 1
    selector = taught(data, asked)

    def tell_and_ask() -> None:
        nonlocal asked
        selector.tell(asked, data.labels[asked])
        asked = selector.ask()

    return tell_and_ask


def _fitter(data: Data) -> Callable[[], tuple[list[Any], Array]]:
    """The call that fits a scikit-learn model for each kernel, and gives their log evidences."""
    module, kernels = _scikit_learn(), data.theirs()
    model = module.GaussianProcessClassifier
    if data.task == "regression":
        model = partial(module.GaussianProcessRegressor, alpha=NOISE_VARIANCE)
    known = data.pool[:OBSERVATIONS], data.labels[:OBSERVATIONS]

    def fit() -> tuple[list[Any], Array]:
        fits = [model(kernel, optimizer=None).fit(*known) for kernel in kernels]
        return fits, np.array([fit.log_marginal_likelihood_value_ for fit in fits])

    return fit


def refit_step(make: Callable[[int], Data], candidates: int) -> Timed:
    """Refit each kernel, predict in one batch, and score every candidate: on 16 nodes, if real."""
    data = make(candidates)
    refit, unlabelled = _fitter(data), data.pool[OBSERVATIONS:]
    nodes, node_weights = hermegauss(16)

    def choose_for_a_class() -> int:
        fits, evidence = refit()
        chances = np.stack([fit.predict_proba(unlabelled) for fit in fits], axis=1)
        return int(max_ce(log_softmax(evidence), np.log(chances)).argmax())

    def choose_for_a_value() -> int:
        fits, evidence = refit()
        weights = softmax(evidence)
        predictions = np.array([fit.predict(unlabelled, return_std=True) for fit in fits])
        mean = predictions[:, 0, :, None]
        deviation = np.sqrt(predictions[:, 1, :, None] ** 2 + NOISE_VARIANCE)
        scores = np.zeros(mean.shape[1])
        for weight, outcomes in zip(weights, mean + deviation * nodes, strict=True):
            log_p = -0.5 * ((outcomes - mean) / deviation) ** 2 - np.log(deviation)
            gain = np.log(np.tensordot(weights, np.exp(log_p), 1)) - np.tensordot(weights, log_p, 1)
            scores += weight * gain @ node_weights
        return int(scores.argmax())

    return choose_for_a_value if data.task == "regression" else choose_for_a_class


def our_scores(candidates: int) -> Timed:
    return taught(cube(candidates)).scores


def our_prediction(points: int) -> Timed:
    data = cube(points)
    return partial(taught(data).predict, 1 - data.pool)


def their_prediction(points: int) -> Timed:
    data = cube(points)
    (fits, evidence), others = _fitter(data)(), 1 - data.pool
    return lambda: softmax(evidence) @ [fit.predict(others) for fit in fits]


def _wide_rows(rows: int) -> Array:
    return np.random.default_rng(2024).random((rows, CT_FEATURES + 1)).round(6)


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


def table_run(rows: int) -> Timed:
    values = _wide_rows(rows)
    return lambda: run_strategies(TableTask(values[:, 1:], values[:, 0]), seed=0)


def synthetic_command(runs: int) -> Timed:
    return command("bench", "gp-regression", "--runs", runs, "--jobs", 1)


def synthetic_runs(runs: int) -> Timed:
    return lambda: [run_strategies(SyntheticTask("regression"), seed) for seed in range(runs)]


def _step_case(feature: str, make: Callable[[int], Data], sizes: tuple[int, int]) -> Case:
    peer = Peer("scikit-learn", partial(refit_step, make))
    return Case(feature, "Python", partial(our_step, make), sizes, "candidates", peer, calls=11)


_POOLS, _TABLES = (1_000, 10_000), (5_350, 53_500)
_REFIT = Peer("scikit-learn", partial(refit_step, cube))
_PREDICT, _LOADTXT = Peer("scikit-learn", their_prediction), Peer("numpy.loadtxt", numpy_reading)
_RUNS, _RUN = Peer("its runs alone", synthetic_runs), Peer("its run alone", table_run)
CASES = [
    _step_case("tell + ask, 3D", cube, _POOLS),
    _step_case("tell + ask, 3D classes", classes, _POOLS),
    _step_case("tell + ask, 384D", wide, _TABLES),
    Case("scores", "Python", our_scores, _POOLS, "candidates", _REFIT),
    Case("predict", "Python", our_prediction, _POOLS, "points", _PREDICT),
    Case("read a table", "Python", our_reading, _TABLES, "rows", _LOADTXT),
    Case("bench gp-regression", "command", synthetic_command, (2, 20), "runs", _RUNS, calls=1),
    Case("bench ct-slices, 1 run", "command", table_command, _TABLES, "rows", _RUN, calls=1),
]
