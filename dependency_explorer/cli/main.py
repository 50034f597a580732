"""Parse the command line, run a command, and show errors as one line."""

import argparse
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from dependency_explorer import __version__, cli
from dependency_explorer.errors import Cancelled, ExplorerError, InputError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def build_parser() -> argparse.ArgumentParser:
    """Each module here with a `register` adds its command. Private ones are heavy, and skipped."""
    parser = _Parser(
        prog="dependency-explorer", description="Find out which joints of furniture lock which."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(cli.__path__):
        if not found.name.startswith("_"):
            module = import_module(f"{cli.__name__}.{found.name}")
            if hasattr(module, "register"):
                module.register(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    try:
        args = build_parser().parse_args(argv)
        return args.run(args) or 0
    except (KeyboardInterrupt, Cancelled):
        print("dependency-explorer: interrupted", file=sys.stderr)
        return 130
    except (ExplorerError, OSError) as error:
        print(f"dependency-explorer: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
