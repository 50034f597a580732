"""The five calls through which the arm is driven, in one process or over ROS."""

from dataclasses import dataclass
from enum import Enum
from typing import Protocol

from dependency_explorer.arrays import Array


@dataclass(frozen=True, eq=False)
class ArmState:
    """One complete, finite reading. Arrays follow `Robot.joints`.

    `load` is the wrist sensor's force and torque or, on an arm without one, the joint efforts.
    """

    time: float
    position: Array
    width: float
    load: Array


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A FollowJointTrajectory goal: `times` (K,) rise from above zero, the last velocity is zero.

    The controller aborts, and holds where the arm is, once a joint lags by its `path_tolerance`.
    """

    times: Array
    positions: Array
    velocities: Array
    path_tolerance: Array
    goal_tolerance: Array
    goal_time: float


class Outcome(Enum):
    """What became of the last trajectory."""

    RUNNING = "running"
    SUCCEEDED = "succeeded"
    LAGGED = "aborted: path or goal tolerance violated"
    CANCELLED = "cancelled"
    PREEMPTED = "aborted: replaced by another goal"
    REJECTED = "rejected"
    FAILED = "aborted by the controller"


class Hardware(Protocol):
    def read(self) -> ArmState:
        """Wait for a reading newer than the last, and return the newest.

        Raises:
            RobotFault: A sensor, the clock or a controller is gone.
            Cancelled: Once per request to stop, so that the arm can then relax.
        """

    def follow(self, trajectory: Trajectory) -> None:
        """Start a trajectory in place of any other."""

    def outcome(self) -> Outcome:
        """The state of the last trajectory, without waiting."""

    def halt(self) -> None:
        """Cancel the last trajectory, if it still runs. Never raises."""

    def grip(self, width: float, force: float) -> None:
        """Start the fingers towards `width`. Stalling on a handle is no fault."""
