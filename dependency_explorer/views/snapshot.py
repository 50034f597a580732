"""The belief at one moment, as plain numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dependency_explorer.arrays import Array


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Arrays follow `joints`.

    Attributes:
        p_free: The chance that each joint can move, with the joints at `positions`.
        p_locks: (master, joint).
        windows: For each likely (master, joint), the master's ranges that free the joint.
    """

    joints: Sequence[str]
    positions: Mapping[str, float]
    p_free: Array
    p_locks: Array
    windows: Mapping[tuple[str, str], Sequence[tuple[float, float]]]
