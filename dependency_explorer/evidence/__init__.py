"""Belief functions, their entropies, and classifiers that can say "I don't know".

Importing this package needs only NumPy. Fitting uses SciPy, and the two estimators scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dependency_explorer.errors import require
from dependency_explorer.evidence.contact import ContactClassifier
from dependency_explorer.evidence.entropies import MEASURES, entropy
from dependency_explorer.evidence.joint import (
    InfeasibleError,
    JointSolution,
    NotConvexError,
    maximise_entropy,
)
from dependency_explorer.evidence.mass import MassFunction

if TYPE_CHECKING:
    from dependency_explorer.evidence.estimators import (  # noqa: F401
        MaxBeliefEntropyClassifier,
        MaxEntropyClassifier,
    )

# The estimators are left out so that `import *` works without scikit-learn.
__all__ = [
    "MEASURES",
    "ContactClassifier",
    "InfeasibleError",
    "JointSolution",
    "MassFunction",
    "NotConvexError",
    "entropy",
    "maximise_entropy",
]


def __getattr__(name: str) -> Any:
    if name in ("MaxBeliefEntropyClassifier", "MaxEntropyClassifier"):
        require("sklearn", "learn")
        return getattr(import_module(f"{__name__}.estimators"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
