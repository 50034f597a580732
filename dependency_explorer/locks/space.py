"""The joint space: users' names and units in, indices and fractions of each range out."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dependency_explorer.arrays import Array
from dependency_explorer.checks import finite_array
from dependency_explorer.errors import InputError, unknown_name
from dependency_explorer.locks.joints import Joint, Observation, finite

MAX_JOINTS = 200
# Evenly spaced positions, limits included, at which a master is told apart. The number of steps is
# prime, so that no station falls on the round figure where a maker would put a window's edge.
STATIONS = 38
STEP = 1 / (STATIONS - 1)
OVERSHOOT = 0.1  # a reading further past a limit, in ranges, is a mistake

# How far from shut a bolt still holds is not known: surely this near, and perhaps this near,
# where a closing drawer would meet it.
SURELY_SHUT, PERHAPS_SHUT = 0.02, 0.15


# Multiplying by BLUR lets each station's neighbours count a little, since targets are missed and
# edges are not known exactly. It draws targets to the middle of a window.
_NEARNESS = 0.5 ** np.abs(np.arange(STATIONS) - np.arange(STATIONS)[:, None])
BLUR = 0.8 * np.eye(STATIONS) + 0.2 * _NEARNESS / _NEARNESS.sum(axis=0)


class Trial(NamedTuple):
    """An observation, checked, with positions as fractions. Missing arrays are empty."""

    joint: int
    pose: Array
    moved: bool | None
    path: Array
    effort: Array


def station(fractions: Array | float) -> Array:
    """The nearest station of each position."""
    return np.rint(fractions / STEP).astype(int)


class JointSpace:
    """A pose is an array with each joint's position, from 0 (lower limit) to 1 (upper limit)."""

    def __init__(self, joints: Iterable[Joint]) -> None:
        self.joints = tuple(joints)
        if not all(isinstance(joint, Joint) for joint in self.joints):
            raise InputError("joints must be a list of Joint objects")
        if not 0 < len(self.joints) <= MAX_JOINTS:
            raise InputError(f"give 1 to {MAX_JOINTS} joints, not {len(self.joints)}")
        self.names = [joint.name for joint in self.joints]
        name, count = Counter(self.names).most_common(1)[0]
        if count > 1:
            raise InputError(f"joint name {name!r} is repeated")
        self._indices = {name: index for index, name in enumerate(self.names)}
        self.lower = np.array([joint.lower for joint in self.joints])
        self.upper = np.array([joint.upper for joint in self.joints])
        self.span = self.upper - self.lower
        self.shut = (np.array([joint.shut for joint in self.joints]) - self.lower) / self.span
        self.min_travel = np.array([joint.min_travel for joint in self.joints]) / self.span
        self.shut_station = station(self.shut)
        self.targets = np.tile(np.linspace(0, 1, STATIONS), (len(self), 1))
        self.targets[np.arange(len(self)), self.shut_station] = self.shut
        self._furthest = 0.5 + np.maximum(OVERSHOOT, self.min_travel)  # from mid-range
        self._long_enough = np.minimum(self.min_travel * (1 + 1e-9), 1)[:, None]
        self._surely_shut = np.maximum(SURELY_SHUT, self.min_travel / 2)
        self._perhaps_shut = np.maximum(PERHAPS_SHUT, self.min_travel)

    def __len__(self) -> int:
        return len(self.joints)

    def index(self, name: str) -> int:
        if not isinstance(name, str) or name not in self._indices:
            raise unknown_name("joint", name, self.names)
        return self._indices[name]

    def surely_shut(self, pose: Array) -> Array:
        return np.abs(pose - self.shut) <= self._surely_shut

    def perhaps_shut(self, pose: Array) -> Array:
        return np.abs(pose - self.shut) <= self._perhaps_shut

    def far_enough(self, pose: Array) -> Array:
        """(joints, stations): whether a move from `pose` would be long enough to be a test."""
        return np.abs(self.targets - pose[:, None]) >= self._long_enough

    def position(self, joint: int, fraction: float) -> float:
        """Back in the joint's own unit."""
        return float(min(self.lower[joint] + fraction * self.span[joint], self.upper[joint]))

    def fraction(self, joint: int, position: object, what: str = "position") -> float:
        value = finite(position, f"the {what} of {self.names[joint]!r}")
        return float(self._fractions(joint, np.array([value]), what)[0])

    def pose(self, positions: Mapping[str, float]) -> Array:
        if not isinstance(positions, Mapping):
            raise InputError("positions must map each joint's name to its position")
        if positions.keys() != self._indices.keys():
            for name in positions:
                self.index(name)
            missing = [name for name in self.names if name not in positions]
            raise InputError(f"positions lack {', '.join(map(repr, missing))}")
        values = [finite(positions[name], f"the position of {name!r}") for name in self.names]
        return self._fractions(np.arange(len(self)), np.array(values), "position")

    def trial(self, observation: Observation) -> Trial:
        if not isinstance(observation, Observation):
            raise InputError(f"expected an Observation, not {type(observation).__name__}")
        joint, moved = self.index(observation.joint), observation.moved
        if moved is not None and not isinstance(moved, bool | np.bool_):
            raise InputError(f"moved must be True, False or None, not {moved!r}")
        pose = self.pose(observation.positions)
        path, effort = _samples(observation.path, "path"), _samples(observation.effort, "effort")
        if observation.effort is not None and len(effort) != len(path):
            raise InputError(
                f"path and effort must have one length, not {len(path)} and {len(effort)}"
            )
        verdict = None if moved is None else bool(moved)
        return Trial(joint, pose, verdict, self._fractions(joint, path, "path"), effort)

    def _fractions(self, joints: int | Array, values: Array, what: str) -> Array:
        fractions = (values - self.lower[joints]) / self.span[joints]
        far = np.abs(fractions - 0.5) > self._furthest[joints]
        if far.any():
            joint = self.joints[np.broadcast_to(joints, far.shape)[far][0]]
            raise InputError(
                f"the {what} of {joint.name!r} ({values[far][0]:g}) is far outside its limits "
                f"{joint.lower:g}..{joint.upper:g}; is it in metres or radians?"
            )
        return np.minimum(np.maximum(fractions, 0), 1)


def _samples(values: ArrayLike | None, what: str) -> Array:
    return finite_array(what, [] if values is None else values, (None,))
