"""The belief over what locks what, and the choice of the next attempt."""

from dependency_explorer.locks.belief import Belief
from dependency_explorer.locks.explorer import STRATEGIES, Explorer
from dependency_explorer.locks.joints import Action, Joint, Observation

__all__ = ["STRATEGIES", "Action", "Belief", "Explorer", "Joint", "Observation"]
