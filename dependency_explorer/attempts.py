"""What passes from action selection to the arm, on to perception, and on to the belief."""

from dataclasses import dataclass, field
from enum import Enum


@dataclass(frozen=True)
class Request:
    """Attempt `number`, counted from 1: move `joint` to `target`, starting from `positions`."""

    number: int
    joint: str
    target: float
    positions: dict[str, float]
    reason: str = ""


class Ending(str, Enum):
    """Why the arm ended an attempt. The verdict is perception's, from the sensors."""

    FINISHED = "finished"  # It held the handle and did what it could.
    UNREACHABLE = "unreachable"  # No collision-free way was found; nothing was touched.
    OBSTRUCTED = "obstructed"  # It touched something on the way to the handle.
    MISSED = "missed"  # The fingers did not close on the handle.
    INTERRUPTED = "interrupted"  # A cancel or a fault.
    FOUND = "found"  # The hand still held a joint that an unrecorded attempt had moved.


@dataclass(frozen=True)
class Attempt:
    """The arm's account of a request. Times are those of the arm's readings.

    Attributes:
        started: When the arm began.
        tare: An interval in which the hand stood still and touched nothing.
        hold: The interval in which it held the handle.
        position: Where the arm reckons that it left the joint.
        fault: Why the robot cannot go on; empty if it can.
    """

    request: Request
    ending: Ending
    position: float
    started: float
    ended: float
    tare: tuple[float, float] | None = None
    hold: tuple[float, float] | None = None
    fault: str = ""


@dataclass(frozen=True)
class Record:
    """Perception's observation of one attempt: one line of the journal.

    Attributes:
        positions: Where the joints stood before it.
        position: Where `joint` stood after it.
        moved: True, False, or None for undecided; `note` says why, in words.
        features: What a contact classifier decides on; empty if the handle was never held.
        displaced: Joints that something else has moved since the arm last held them.
    """

    number: int
    joint: str
    target: float
    reason: str
    positions: dict[str, float]
    position: float
    moved: bool | None
    note: str
    ending: Ending = Ending.FINISHED
    time: float = 0.0
    path: list[float] = field(default_factory=list)
    effort: list[float] = field(default_factory=list)
    peak_force: float = 0.0
    peak_torque: float = 0.0
    features: dict[str, float] = field(default_factory=dict)
    displaced: list[str] = field(default_factory=list)
