"""`dependency-explorer report`: write a run's report again."""

import argparse
from pathlib import Path

from dependency_explorer.cli.options import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser("report", help="write a run's report.html again")
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="the folder of a run, ended or not"
    )
    parser.set_defaults(run=_report)


def _report(args: argparse.Namespace) -> None:
    from dependency_explorer.views.report import write_report

    path = args.folder.expanduser()
    print(write_report(path.parent if path.is_file() else path))
