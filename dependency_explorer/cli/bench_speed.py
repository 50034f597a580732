"""`dependency-explorer bench speed`."""

import argparse

from dependency_explorer.cli.experiment_options import add_out
from dependency_explorer.cli.options import Commands


def add_experiments(experiments: Commands) -> None:
    summary = "time each feature, with its peak memory and the ratio to a peer"
    parser = experiments.add_parser("speed", help=summary, description=summary)
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="AREA",
        help="time this area alone, such as locks or kernels; may be repeated",
    )
    add_out(parser, "speed")
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    from dependency_explorer.bench.speed.survey import area_modules, survey

    survey(area_modules(args.only), args.out)
