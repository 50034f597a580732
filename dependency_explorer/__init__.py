"""Find out which joints of a piece of furniture lock which, in few attempts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dependency_explorer.locks import Action, Explorer, Joint, Observation

__version__ = "0.2.0"
__all__ = ["Action", "Explorer", "Joint", "Observation"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line answers without loading NumPy.
    if name in __all__:
        return getattr(import_module("dependency_explorer.locks"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
