"""`dependency-explorer bench gp-*` and `bench ct-slices`."""

import argparse
from pathlib import Path

from dependency_explorer.cli.experiment_options import add_experiment
from dependency_explorer.cli.options import Commands

WRONG_PRIOR = 0.99


def add_experiments(experiments: Commands) -> None:
    for task in ("regression", "classification"):
        summary = f"tell seven kernels apart in 3D {task}"
        parser = add_experiment(experiments, f"gp-{task}", summary, runs=100)
        parser.set_defaults(run=_synthetic, task=task, wrong_prior=None)
        summary = f"gp-{task}, from a prior of {WRONG_PRIOR} on a wrong kernel"
        parser = add_experiment(experiments, f"gp-{task}-wrong-prior", summary, runs=100)
        parser.set_defaults(run=_synthetic, task=task, wrong_prior=WRONG_PRIOR)

    summary = "tell three kernels apart on UCI's CT slices, or on your own table"
    parser = add_experiment(experiments, "ct-slices", summary, runs=40)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--download", action="store_true", help="fetch UCI's file into the cache")
    source.add_argument("--data", type=Path, metavar="FILE", help="a table: csv, gz or zip")
    parser.add_argument("--target", metavar="COLUMN", help="what to predict (default: reference)")
    parser.add_argument(
        "--ignore", nargs="+", action="extend", default=[], metavar="COLUMN", help="not features"
    )
    parser.set_defaults(run=_table)


def _synthetic(args: argparse.Namespace) -> None:
    from dependency_explorer.bench.kernels.experiment import run_experiment
    from dependency_explorer.bench.kernels.problems import SyntheticTask
    from dependency_explorer.bench.runner import RunPlan

    title = f"3D {args.task}" + (" from a wrong prior" if args.wrong_prior else "")
    run_experiment(SyntheticTask(args.task, args.wrong_prior), title, RunPlan.from_args(args))


def _table(args: argparse.Namespace) -> None:
    from dependency_explorer.bench.kernels.ct_slices import cached_file, load_task
    from dependency_explorer.bench.kernels.experiment import run_experiment
    from dependency_explorer.bench.runner import RunPlan

    task, title = load_task(args.data or cached_file(args.download), args.target, args.ignore)
    run_experiment(task, title, RunPlan.from_args(args))
