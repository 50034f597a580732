"""From a path to a trajectory that starts and ends at rest."""

import numpy as np
from scipy.interpolate import CubicSpline

from dependency_explorer.arrays import Array
from dependency_explorer.robot.hardware import Trajectory

_WAYPOINT_PERIOD = 0.05


def timed(path: Array, seconds: float, speed: Array, tolerance: Array, ramp: float) -> Trajectory:
    """Run evenly through the postures of `path`, easing in and out over `ramp` seconds.

    At full speed the path would take `seconds`, or longer where a joint's `speed` demands it.
    """
    joint_bound = (np.abs(np.diff(path, axis=0)) / speed).max() * (len(path) - 1)
    cruise = max(seconds, joint_bound, 1e-3)
    ramp = min(ramp, np.sqrt(ramp * cruise))  # A short path never gets to full speed.
    ramp = max(ramp, _WAYPOINT_PERIOD)
    cruise = max(cruise, ramp)
    duration = cruise + ramp
    times = np.linspace(0, duration, 2 + int(duration / _WAYPOINT_PERIOD))[1:]

    # The speed is a trapezoid: a rising ramp less the same ramp `cruise` seconds later.
    since = np.maximum([times, times - cruise], 0.0)
    eased = np.minimum(since, ramp)
    progress = -np.diff(eased**2 / (2 * ramp) + since - eased, axis=0)[0] / cruise
    rate = -np.diff(eased / ramp, axis=0)[0] / cruise
    rate[-1] = 0.0

    curve = CubicSpline(np.linspace(0, 1, len(path)), path)
    velocities = curve(progress, 1) * rate[:, None]
    return Trajectory(times, curve(progress), velocities, tolerance, tolerance, goal_time=0.2)
