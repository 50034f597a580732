"""Run trajectories while watching the wrench. Every wait ends, in robot time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.errors import RobotFault
from dependency_explorer.manipulation.timing import timed
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.hardware import ArmState, Hardware, Outcome, Trajectory
from dependency_explorer.robot.kinematics import Kinematics
from dependency_explorer.robot.wrench import WrenchEstimator

_ANSWER_WITHIN = 3.0
_STILL = 4e-4  # m or rad between averages 0.05 s apart.


@dataclass(frozen=True, eq=False)
class Touch:
    """Where the hand is and what it exerts."""

    posture: Array
    pose: Array
    wrench: Array
    width: float

    @property
    def force(self) -> float:
        return float(np.linalg.norm(self.wrench[:3]))


Guard = Callable[[Touch], bool]


class Driver:
    """`state` is the newest reading, and `setpoint` where the arm was last sent."""

    def __init__(self, robot: Robot, kinematics: Kinematics, hardware: Hardware) -> None:
        self._robot, self._hardware = robot, hardware
        self._estimator = WrenchEstimator(robot, kinematics)
        self.state = hardware.read()
        self.setpoint = self.state.position

    def watch(self, seconds: float) -> list[ArmState]:
        until, states = self.state.time + seconds, [self._read()]
        while self.state.time < until:
            states.append(self._read())
        return states

    def feel(self, seconds: float = 0.05) -> Touch:
        """The average over a short wait."""
        return self._touch(self.watch(seconds))

    def settle(self) -> Touch:
        """Wait, for a second at most, until the arm has come to rest."""
        until, last = self.state.time + 1.0, self.feel()
        while True:
            touch = self.feel()
            if np.abs(touch.posture - last.posture).max() < _STILL or self.state.time > until:
                return touch
            last = touch

    def tare(self) -> tuple[float, float]:
        """Zero the wrench while the hand touches nothing. Returns the interval used."""
        self.settle()
        states = self.watch(0.15)
        self._estimator.tare(states)
        return states[0].time, states[-1].time

    def run(self, trajectory: Trajectory, stops: Guard) -> bool:
        """Whether the trajectory ran to its end. If not, the arm holds where it is."""
        self._hardware.follow(trajectory)
        stopped, deadline = False, None
        while True:
            state, outcome = self._read(), self._hardware.outcome()
            if deadline is None:  # Not from the reading before: a robot's time passes as we plan.
                deadline = state.time + trajectory.times[-1] + trajectory.goal_time + _ANSWER_WITHIN
            if outcome is not Outcome.RUNNING:
                break
            if not stopped and stops(self._touch([state])):
                self._hardware.halt()
                stopped, deadline = True, state.time + _ANSWER_WITHIN
            if state.time > deadline:
                raise RobotFault("the arm's controller did not finish its trajectory in time")
        if outcome in (Outcome.REJECTED, Outcome.PREEMPTED, Outcome.FAILED) or (
            outcome is Outcome.CANCELLED and not stopped
        ):
            raise RobotFault(f"the arm's trajectory was {outcome.value}")
        finished = outcome is Outcome.SUCCEEDED
        self.setpoint = trajectory.positions[-1] if finished else state.position
        return finished and not stopped

    def relax(self) -> None:
        """Move the setpoint to where the arm is, which takes the load off."""
        self.run(self._standstill(), lambda touch: False)

    def grip(self, width: float, force: float) -> None:
        self._hardware.grip(width, force)

    def abandon(self) -> None:
        """Stop without waiting for readings, which may no longer come.

        A cancelled controller holds the measured posture, and so relaxes. The last goal may have
        ended just before our cancel, so it gets another to cancel.
        """
        was_ours = self._hardware.outcome() in (Outcome.RUNNING, Outcome.SUCCEEDED)
        self._hardware.halt()
        if was_ours:
            self._hardware.follow(self._standstill(seconds=1.0))
            self._hardware.halt()

    def _standstill(self, seconds: float = 0.0) -> Trajectory:
        posture = self.state.position
        slack = np.maximum(2 * np.abs(self.setpoint - posture), 0.02)
        return timed(np.array([posture, posture]), seconds, self._robot.speed, slack, ramp=0.05)

    def _read(self) -> ArmState:
        self.state = self._hardware.read()
        return self.state

    def _touch(self, states: list[ArmState]) -> Touch:
        poses, wrenches = self._estimator.poses_and_wrenches(states)
        posture = sum(state.position for state in states) / len(states)
        return Touch(np.asarray(posture), poses[-1], wrenches.mean(axis=0), states[-1].width)
