"""`dependency-explorer bench`: each `bench_*` module adds its experiments."""

import pkgutil
from importlib import import_module

from dependency_explorer import cli
from dependency_explorer.cli.options import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser("bench", help="run an experiment or a speed benchmark")
    experiments = parser.add_subparsers(title="experiments", metavar="NAME", required=True)
    for found in pkgutil.iter_modules(cli.__path__):
        if found.name.startswith("bench_"):
            import_module(f"{cli.__name__}.{found.name}").add_experiments(experiments)
