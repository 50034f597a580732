"""A joint trajectory controller that behaves as ros2_control's does."""

from bisect import bisect_right

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from dependency_explorer.arrays import Array
from dependency_explorer.robot.hardware import Outcome, Trajectory

PATH_TOLERANCE_VIOLATED = -4
GOAL_TOLERANCE_VIOLATED = -5


class TrajectoryController:
    """Turns trajectories into setpoints.

    A trajectory starts from the measured posture, a tolerance of zero is not checked, and an
    abort or a cancel holds the measured posture. With `ignores_tolerances` every goal succeeds.
    """

    def __init__(self, posture: Array, ignores_tolerances: bool = False) -> None:
        self.outcome = Outcome.SUCCEEDED
        self.error_code = 0
        self.desired = posture
        self.desired_velocity = np.zeros_like(posture)
        self._measured = posture
        self._ignores_tolerances = ignores_tolerances

    def follow(self, trajectory: Trajectory) -> None:
        times, positions, velocities = trajectory.times, trajectory.positions, trajectory.velocities
        spline = CubicHermiteSpline(
            np.append(0.0, times),
            np.vstack([self._measured, positions]),
            np.vstack([self.desired_velocity, velocities]),
        )
        # Evaluated by hand in `update`: a call to the spline costs as much as a physics step.
        self._knots, self._cubics = spline.x.tolist(), spline.c.swapaxes(0, 1)
        self._path_tolerance = self._checked(trajectory.path_tolerance)
        self._goal_tolerance = self._checked(trajectory.goal_tolerance)
        self._trajectory, self._elapsed = trajectory, 0.0
        self.outcome, self.error_code = Outcome.RUNNING, 0

    def cancel(self) -> None:
        if self.outcome is Outcome.RUNNING:
            self._hold(Outcome.CANCELLED, 0)

    def update(self, measured: Array, period: float) -> None:
        self._measured = measured
        if self.outcome is not Outcome.RUNNING:
            return
        self._elapsed += period
        overtime = self._elapsed - self._knots[-1]
        if overtime < 0:
            piece = bisect_right(self._knots, self._elapsed) - 1
            t = self._elapsed - self._knots[piece]
            basis = np.array([[t**3, t**2, t, 1.0], [3 * t**2, 2 * t, 1.0, 0.0]])
            self.desired, self.desired_velocity = basis @ self._cubics[piece]
            if (np.abs(self.desired - measured) > self._path_tolerance).any():
                self._hold(Outcome.LAGGED, PATH_TOLERANCE_VIOLATED)
            return
        self.desired, self.desired_velocity = self._trajectory.positions[-1], 0 * measured
        if (np.abs(self.desired - measured) <= self._goal_tolerance).all():
            self.outcome = Outcome.SUCCEEDED
        elif 0 < self._trajectory.goal_time < overtime:
            self._hold(Outcome.LAGGED, GOAL_TOLERANCE_VIOLATED)

    def _checked(self, tolerance: Array) -> Array:
        return np.where((tolerance > 0) & (not self._ignores_tolerances), tolerance, np.inf)

    def _hold(self, outcome: Outcome, error_code: int) -> None:
        self.desired, self.desired_velocity = self._measured, 0 * self._measured
        self.outcome, self.error_code = outcome, error_code
