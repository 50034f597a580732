"""The options that every seeded experiment takes; `bench.runner.RunPlan.from_args` reads them."""

import argparse
from pathlib import Path

from dependency_explorer.cli.options import Commands, at_least


def add_experiment(
    experiments: Commands, name: str, summary: str, runs: int
) -> argparse.ArgumentParser:
    """Add `bench NAME`, which makes `runs` runs by default. The caller sets `run=`."""
    parser = experiments.add_parser(name, help=summary, description=summary)
    option = parser.add_argument
    option("--runs", type=at_least(1), default=runs, metavar="N", help=f"default: {runs}")
    option("--seed", type=at_least(0), default=0, metavar="N", help="default: 0")
    option("--jobs", type=at_least(1), metavar="N", help="processes (default: one per core)")
    option("--scheduler", metavar="ADDRESS", help="spread the runs over this Dask cluster")
    add_out(parser, name)
    return parser


def add_out(parser: argparse.ArgumentParser, name: str) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("runs", name),
        metavar="DIR",
        help="folder for the results (default: %(default)s)",
    )
