"""`bench locks`, `bench wrong-prior` and `bench paper-furniture`."""

import argparse

from dependency_explorer.cli.experiment_options import add_experiment
from dependency_explorer.cli.options import Commands


def add_experiments(experiments: Commands) -> None:
    summary = "count the attempts of each strategy on each family of mechanisms"
    parser = add_experiment(experiments, "locks", summary, runs=20)
    parser.add_argument("--families", nargs="+", metavar="NAME", help="default: all")
    parser.add_argument("--strategies", nargs="+", metavar="NAME", help="default: all")
    parser.set_defaults(run=_locks)

    summary = "compare MaxCE with MinH when the prior all but rules out locks"
    add_experiment(experiments, "wrong-prior", summary, runs=40).set_defaults(run=_wrong_prior)

    summary = "reproduce Figure 4 of the MaxCE paper with the 2015 model"
    add_experiment(experiments, "paper-furniture", summary, runs=50).set_defaults(run=_paper)


def _locks(args: argparse.Namespace) -> None:
    from dependency_explorer.bench.locks.comparison import run_locks
    from dependency_explorer.bench.runner import RunPlan

    _show(run_locks(RunPlan.from_args(args), args.families, args.strategies), args)


def _wrong_prior(args: argparse.Namespace) -> None:
    from dependency_explorer.bench.locks.comparison import run_wrong_prior
    from dependency_explorer.bench.runner import RunPlan

    _show(run_wrong_prior(RunPlan.from_args(args)), args)


def _paper(args: argparse.Namespace) -> None:
    from dependency_explorer.bench.locks.paper_furniture import run
    from dependency_explorer.bench.runner import RunPlan

    _show(run(RunPlan.from_args(args)), args)


def _show(table: str, args: argparse.Namespace) -> None:
    print(f"{table}\n\nResults are in {args.out}")
