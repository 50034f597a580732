"""Choose the labels that best show which Gaussian-process kernel is the right one."""

from dependency_explorer.gp.kernels import GammaExponential, Kernel
from dependency_explorer.gp.selector import KernelSelector, MisfitWarning
from dependency_explorer.gp.strategies import STRATEGIES

__all__ = ["STRATEGIES", "GammaExponential", "Kernel", "KernelSelector", "MisfitWarning"]
