"""Figure 4 of the MaxCE paper: three pieces of furniture, under the 2015 model and protocol."""

import numpy as np
from scipy.special import entr

from dependency_explorer.arrays import Array
from dependency_explorer.bench.curves import draw_curves, panels
from dependency_explorer.bench.locks.episode import right_from, true_locks
from dependency_explorer.bench.locks.families import furniture
from dependency_explorer.bench.locks.protocol2015 import Protocol2015
from dependency_explorer.bench.output import format_table, write_csv
from dependency_explorer.bench.runner import RunPlan, run_cases
from dependency_explorer.bench.statistics import standard_error

STRATEGIES = ("maxce", "minh", "random")
QUERIES = 30


def run(plan: RunPlan) -> str:
    results = run_cases(learn, STRATEGIES, plan, "paper-furniture")
    curves, attempts = {}, {}
    for strategy, outcomes in zip(STRATEGIES, results, strict=True):
        curves[strategy] = np.array([curve for curve, _ in outcomes])  # (runs, queries, 2)
        median = np.median([count for _, count in outcomes])
        attempts[strategy] = f"{median:g}" if np.isfinite(median) else "not reached"
    write_csv(
        plan.out / "curves.csv",
        ["strategy", "run", "query", "entropy", "correct"],
        (
            (strategy, number, query, entropy, int(correct))
            for strategy, runs in curves.items()
            for number, curve in enumerate(runs.tolist())
            for query, (entropy, correct) in enumerate(curve, 1)
        ),
    )
    figure, [axes] = panels(1, 2)
    for column, label in enumerate(["summed entropy (nats)", "correct joints, of 6"]):
        shown = {strategy: runs[:, :, column] for strategy, runs in curves.items()}
        draw_curves(axes[column], shown, "query", label)
    axes[1].legend()
    figure.savefig(plan.out / "figure4.png")
    moments = {"correct after 10": (9, 1), "correct after 30": (29, 1), "entropy after 30": (29, 0)}
    rows = [
        [strategy, attempts[strategy]]
        + [_with_error(runs[:, query, column]) for query, column in moments.values()]
        for strategy, runs in curves.items()
    ]
    return format_table(["strategy", "median attempts until right", *moments], rows)


def learn(strategy: str, seed: int) -> tuple[list[tuple[float, int]], float]:
    """The summed entropy and correct joints after each query; and the attempts until right."""
    world = furniture(np.random.default_rng(seed))
    protocol = Protocol2015(world, strategy, np.random.default_rng([seed, 1]))
    curve, chances, attempts = [], [], []
    for _ in range(QUERIES):
        protocol.query()
        posteriors = protocol.posteriors()
        curve.append((float(entr(posteriors).sum()), protocol.correct()))
        chances.append(posteriors[:, :-1])
        attempts.append(protocol.attempts)
    query = right_from(np.array(chances), true_locks(world))
    return curve, np.inf if query is None else attempts[query]


def _with_error(values: Array) -> str:
    return f"{values.mean():.2f} ± {standard_error(values):.2f}"
