"""`dependency-explorer bench contact` and `bench paper-drawer`, which run the simulated arm."""

import argparse

from dependency_explorer.cli.experiment_options import add_experiment
from dependency_explorer.cli.options import Commands


def add_experiments(experiments: Commands) -> None:
    summary = "compare a calibrated contact classifier with the rule-based verdict"
    parser = add_experiment(experiments, "contact", summary, runs=10)
    parser.add_argument("--scene", default="cabinet", metavar="NAME|FILE", help="default: cabinet")
    parser.add_argument("--robot", default="pr2", metavar="NAME|FILE", help="default: pr2")
    parser.set_defaults(run=_contact)

    summary = "draw the paper's Figure 5 from the simulated cabinet"
    add_experiment(experiments, "paper-drawer", summary, runs=3).set_defaults(run=_paper_drawer)


def _contact(args: argparse.Namespace) -> None:
    from dependency_explorer.bench.contact import run
    from dependency_explorer.bench.runner import RunPlan

    run(RunPlan.from_args(args), args.scene, args.robot)


def _paper_drawer(args: argparse.Namespace) -> None:
    from dependency_explorer.bench.paper_drawer import run
    from dependency_explorer.bench.runner import RunPlan

    run(RunPlan.from_args(args))
