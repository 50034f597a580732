"""The part of a scene file that only the simulator may read."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Lock:
    """`joint` is held unless `master` stands in one of the ranges `free_between`.

    Inside those ranges the master's friction is `stiffer` times its usual value.
    """

    joint: str
    master: str
    free_between: tuple[tuple[float, float], ...]
    holds: Literal["shut", "anywhere"] = "shut"
    stiffer: float = 1.0

    def frees(self, master_position: float) -> bool:
        return any(low <= master_position <= high for low, high in self.free_between)


@dataclass(frozen=True)
class Secrets:
    """`contacts` are pairs of furniture links that collide, such as a bolt and its keeper."""

    locks: tuple[Lock, ...] = ()
    contacts: tuple[tuple[str, str], ...] = ()
