"""`dependency-explorer bench scenes`: whole explorations by the simulated arm."""

import argparse

from dependency_explorer.cli.experiment_options import add_experiment
from dependency_explorer.cli.options import Commands

_SHIPPED = ["cabinet", "bolt", "office", "lockbox", "filing-cabinet"]


def add_experiments(experiments: Commands) -> None:
    summary = "let the simulated arm explore scenes, and check what it finds"
    parser = add_experiment(experiments, "scenes", summary, runs=10)
    parser.add_argument(
        "--scene", nargs="+", default=_SHIPPED, metavar="NAME|FILE", help="default: all shipped"
    )
    parser.add_argument("--robot", default="pr2", metavar="NAME|FILE", help="default: pr2")
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    from dependency_explorer.bench.runner import RunPlan
    from dependency_explorer.bench.scenes import run

    run(RunPlan.from_args(args), args.scene, args.robot)
