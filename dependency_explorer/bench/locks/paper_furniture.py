"""Figure 4 of the MaxCE paper: three pieces of furniture, under the 2015 model and protocol."""

import numpy as np
from scipy.special import entr

from dependency_explorer.bench.curves import draw_curves, panels
from dependency_explorer.bench.locks.families import furniture
from dependency_explorer.bench.locks.protocol2015 import Protocol2015
from dependency_explorer.bench.output import format_table, write_csv
from dependency_explorer.bench.runner import RunPlan, run_cases
from dependency_explorer.bench.statistics import standard_error

STRATEGIES = ("maxce", "minh", "random")
QUERIES = 30


def run(plan: RunPlan) -> str:
    results = run_cases(learn, STRATEGIES, plan, "paper-furniture")
    curves = dict(zip(STRATEGIES, map(np.array, results), strict=True))  # (runs, queries, 2)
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
        [strategy] + [_with_error(runs[:, query, column]) for query, column in moments.values()]
        for strategy, runs in curves.items()
    ]
    return format_table(["strategy", *moments], rows)


def learn(strategy: str, seed: int) -> list[tuple[float, int]]:
    """The summed entropy and the number of correct joints after each query."""
    world_rng, rng = np.random.default_rng(seed), np.random.default_rng([seed, 1])
    protocol = Protocol2015(furniture(world_rng), strategy, rng)
    curve = []
    for _ in range(QUERIES):
        protocol.query()
        curve.append((float(entr(protocol.posteriors()).sum()), protocol.correct()))
    return curve


def _with_error(values: np.ndarray) -> str:
    return f"{values.mean():.2f} ± {standard_error(values):.2f}"
