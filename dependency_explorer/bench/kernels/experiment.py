"""Let every strategy query the same problems, and report the curves and their differences."""

import warnings
from collections.abc import Iterator
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from matplotlib.figure import Figure
from scipy.special import entr

from dependency_explorer.arrays import Array
from dependency_explorer.bench.curves import draw_curves, panels
from dependency_explorer.bench.kernels.problems import Problem, Task
from dependency_explorer.bench.output import format_table, write_csv
from dependency_explorer.bench.runner import RunPlan, run_cases
from dependency_explorer.bench.statistics import paired_difference
from dependency_explorer.gp import STRATEGIES, KernelSelector, MisfitWarning

Curves: TypeAlias = dict[str, dict[str, Array]]  # [measure][strategy], each (runs, queries)

QUERIES = 50
MEASURES = ("entropy", "p_true", "error")
_CHECKPOINTS = (5, 10, 20)  # and the last query
_SHOWN = {"entropy": "maxce", "p_true": "maxce", "error": "mix"}  # what the paper says should win


def run_experiment(task: Task, title: str, plan: RunPlan) -> None:
    """Write curves.csv, differences.csv and figure.png, and print the main differences."""
    (runs,) = run_cases(run_strategies, [task], plan, title)
    rows = (
        (strategy, number, query, *measures)
        for strategy in STRATEGIES
        for number, run in enumerate(runs)
        for query, measures in enumerate(run[strategy], start=1)
    )
    write_csv(plan.out / "curves.csv", ("strategy", "run", "query", *MEASURES), rows)
    curves = _curves(runs)
    columns = ("measure", "query", "strategy", "minus", "difference", "low", "high")
    write_csv(plan.out / "differences.csv", columns, _differences(curves))
    title += f", {plan.runs} run{'s' * (plan.runs > 1)}"
    _figure(curves, title, task.task).savefig(plan.out / "figure.png")
    print(f"{title}: means, and paired differences with 95% intervals")
    for measure, by_strategy in curves.items():
        print(f"\n{_summary(measure, by_strategy)}")
    if misfits := sum(run["misfit"] for run in runs):
        print(
            f"\nIn {misfits} of the runs no kernel fitted the labels that some strategy asked for."
            "\nThere a low entropy shows only which kernel is the least bad."
        )
    print(f"\nWrote curves.csv, differences.csv and figure.png to {plan.out}")


def run_strategies(task: Task, seed: int) -> dict[str, Any]:
    """For each strategy, the `MEASURES` after each query; and whether any met a "misfit"."""
    problem = task.draw(seed)
    # The summary counts them. `catch_warnings` would not be safe in a Dask worker's threads.
    warnings.filterwarnings("ignore", category=MisfitWarning, module=__name__)
    curves, misfits = zip(*(_query(problem, name, seed + 1) for name in STRATEGIES), strict=True)
    return {**dict(zip(STRATEGIES, curves, strict=True)), "misfit": any(misfits)}


def _query(problem: Problem, strategy: str, seed: int) -> tuple[list[tuple], bool]:
    selector = KernelSelector(
        problem.kernels,
        problem.points,
        problem.noise_variance,
        strategy,
        problem.prior,
        seed,
        task=problem.task,
        alpha=problem.alpha,
    )
    selector.skip(*range(len(problem.targets)))
    curve = []
    for _ in range(min(QUERIES, len(problem.points) - len(problem.targets))):
        index = selector.ask()
        selector.tell(index, problem.labels[index])
        posterior = selector.posterior
        p_true = None if problem.true_kernel is None else posterior[problem.true_kernel]
        curve.append((entr(posterior).sum(), p_true, problem.error(selector.predict())))
    return curve, selector.misfit


def _curves(runs: list[dict[str, Any]]) -> Curves:
    values = np.array([[run[strategy] for run in runs] for strategy in STRATEGIES], dtype=float)
    return {
        measure: dict(zip(STRATEGIES, values[..., place], strict=True))
        for place, measure in enumerate(MEASURES)
        if not np.isnan(values[..., place]).all()  # real data have no true kernel
    }


def _checkpoints(by_strategy: dict[str, Array]) -> dict[int, dict[str, Array]]:
    last = by_strategy[STRATEGIES[0]].shape[1]
    return {
        query: {strategy: runs[:, query - 1] for strategy, runs in by_strategy.items()}
        for query in (*_CHECKPOINTS, last)
        if query <= last
    }


def _differences(curves: Curves) -> Iterator[tuple]:
    for measure, by_strategy in curves.items():
        for query, values in _checkpoints(by_strategy).items():
            for one, other in combinations(STRATEGIES, 2):
                yield measure, query, one, other, *paired_difference(values[one], values[other])


def _summary(measure: str, by_strategy: dict[str, Array]) -> str:
    checkpoints, shown = _checkpoints(by_strategy), _SHOWN[measure]
    means = [[name, *(at[name].mean() for at in checkpoints.values())] for name in STRATEGIES]
    differences = [
        [
            f"{shown} - {name}",
            *(paired_difference(at[shown], at[name]) for at in checkpoints.values()),
        ]
        for name in STRATEGIES
        if name != shown
    ]
    return format_table([f"{measure} at query", *map(str, checkpoints)], means + differences)


def _figure(curves: Curves, title: str, task: str) -> Figure:
    labels = {"entropy": "posterior entropy (nats)", "p_true": "probability of the true kernel"}
    figure, axes = panels(1, len(curves))
    for panel, (measure, by_strategy) in zip(axes[0], curves.items(), strict=True):
        if measure == "error" and task == "classification":
            accuracy = {strategy: 1 - errors for strategy, errors in by_strategy.items()}
            draw_curves(panel, accuracy, "queries", "accuracy")
        else:
            draw_curves(panel, by_strategy, "queries", labels.get(measure, "mean squared error"))
    axes[0, -1].legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    figure.suptitle(title, parse_math=False)
    return figure
