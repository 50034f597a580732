"""`dependency-explorer bench classifiers`."""

import argparse

from dependency_explorer.cli.experiment_options import add_experiment
from dependency_explorer.cli.options import Commands
from dependency_explorer.errors import require


def add_experiments(experiments: Commands) -> None:
    summary = "compare the belief-entropy classifier with logistic regression"
    parser = add_experiment(experiments, "classifiers", summary, runs=20)
    parser.add_argument(
        "--epsilon",
        type=float,
        default=0.01,
        help="the mean ignorance allowed, from 0 to 1 (default: %(default)s)",
    )
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    require("sklearn", "bench")
    from dependency_explorer.bench.classifiers import run
    from dependency_explorer.bench.runner import RunPlan

    run(RunPlan.from_args(args), args.epsilon)
