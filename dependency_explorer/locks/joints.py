"""What users hand to the Explorer and get back from it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

from numpy.typing import ArrayLike

from dependency_explorer.errors import InputError

DEFAULT_MIN_TRAVEL = 0.01  # of the range


@dataclass(frozen=True)
class Joint:
    """One degree of freedom, in metres or radians.

    Attributes:
        location: Where it is, in metres. Near joints are likelier to lock each other.
        shut: Its position when closed; by default the lower limit.
        min_travel: The shortest move that shows it to be free; by default 1% of the range.
    """

    name: str
    lower: float
    upper: float
    location: Sequence[float] | None = None
    shut: float | None = None
    min_travel: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise InputError(f"a joint's name must be a non-empty string, not {self.name!r}")
        lower, upper = self._number("lower", self.lower), self._number("upper", self.upper)
        if lower >= upper:
            raise InputError(f"joint {self.name!r}: lower ({lower}) must be below upper ({upper})")
        shut = self._number("shut", lower if self.shut is None else self.shut)
        if not lower <= shut <= upper:
            raise InputError(f"joint {self.name!r}: shut ({shut}) is outside {lower}..{upper}")
        travel = (
            DEFAULT_MIN_TRAVEL * (upper - lower) if self.min_travel is None else self.min_travel
        )
        travel = self._number("min_travel", travel)
        if not 0 < travel <= upper - lower:
            raise InputError(
                f"joint {self.name!r}: min_travel ({travel}) must be above 0 "
                f"and within its range ({upper - lower})"
            )
        filled = {"lower": lower, "upper": upper, "shut": shut, "min_travel": travel}
        for field, value in {**filled, "location": self._checked_location()}.items():
            object.__setattr__(self, field, value)

    def _number(self, field: str, value: object) -> float:
        return finite(value, f"joint {self.name!r}: {field}")

    def _checked_location(self) -> tuple[float, ...] | None:
        if self.location is None:
            return None
        if not hasattr(self.location, "__len__") or len(self.location) != 3:
            raise InputError(
                f"joint {self.name!r}: location must be x, y, z, not {self.location!r}"
            )
        return tuple(self._number("location", value) for value in self.location)


@dataclass(frozen=True)
class Observation:
    """How an attempt on `joint` went.

    Attributes:
        positions: Where every joint stood before it.
        moved: True, False (blocked) or None (undecided). Moving up to an end stop is moving.
        path: The joint's positions during the attempt.
        effort: The force or torque along its axis, signed, at each point of `path`.
    """

    joint: str
    positions: Mapping[str, float]
    moved: bool | None
    path: ArrayLike | None = None
    effort: ArrayLike | None = None


@dataclass(frozen=True)
class Action:
    """Try to move `joint` to `target`. `reason` says why, in a sentence."""

    joint: str
    target: float
    reason: str = ""


def finite(value: object, what: str) -> float:
    if not isinstance(value, (float, Real)) or not math.isfinite(value):
        raise InputError(f"{what} must be a finite number, not {value!r}")
    return float(value)
