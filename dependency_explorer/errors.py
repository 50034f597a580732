"""Errors whose message alone tells the user what went wrong."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType


class ExplorerError(Exception):
    """Base of every error that the command line shows as one line."""


class InputError(ExplorerError, ValueError):
    """An argument or a file is wrong."""


class MissingExtraError(ExplorerError, ImportError):
    """An optional dependency is not installed."""


class RobotFault(ExplorerError):
    """The robot cannot go on safely: stale sensors, a stopped clock, a lost controller."""


class Cancelled(ExplorerError):
    """The user stopped the work."""


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a failed lookup, with the likely fix or the valid names."""
    names = list(valid)
    close = get_close_matches(str(name), names, n=1)
    listed = ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
    hint = f"did you mean {close[0]!r}?" if close else f"choose from: {listed}"
    return InputError(f"unknown {kind} {name!r}; {hint}")


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the extra that brings it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs {module}, from the '{extra}' extra: "
            f"run pip install '.[{extra}]' in the dependency_explorer checkout"
        ) from error
