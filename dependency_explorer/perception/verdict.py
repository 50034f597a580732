"""What a held joint did, from its travel and the effort on it."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from dependency_explorer.arrays import Array
from dependency_explorer.robot.hold import BLOCKED_SHARE

FEATURES = ("travel", "final_travel", "effort", "side_force")  # what `contact_features` gives
# Shares of min_travel. A lock has some play, so in between nothing is certain.
_MOVED, _STAYED = 0.6, 0.45
_SMOOTHING = 0.05  # s
_PROFILE_POINTS = 200


@dataclass(frozen=True, eq=False)
class Trace:
    """Series over the time for which the handle was held."""

    time: Array
    travel: Array
    effort: Array
    side_force: Array

    def smoothed(self, series: Array) -> Array:
        size = round(_SMOOTHING / np.median(np.diff(self.time)))
        return uniform_filter1d(series, max(size, 1), mode="nearest")


def contact_features(
    trace: Trace, min_travel: float, effort_limit: float, force_limit: float
) -> dict[str, float]:
    """Numbers without units, so that one classifier serves keys and drawers alike."""
    travel, effort = np.abs(trace.smoothed(trace.travel)), np.abs(trace.smoothed(trace.effort))
    early = np.cumprod(travel < min_travel).astype(bool)
    # Under load the lock and the fingers give, so travel then counts for less.
    travel = travel / (1 + 2 * effort / effort_limit)
    return {
        "travel": float(min(travel.max() / min_travel, 1.5)),
        "final_travel": float(min(travel[-1] / min_travel, 1.5)),
        "effort": float(effort.max(where=early, initial=0.0) / effort_limit),
        "side_force": float(trace.smoothed(trace.side_force).max() / force_limit),
    }


def rule_verdict(features: dict[str, float]) -> tuple[bool | None, str]:
    """Moved, blocked or undecided, and why."""
    if features["travel"] >= _MOVED:
        return True, "it moved"
    if features["travel"] >= _STAYED:
        return None, "it gave more than a lock does, but less than a free joint"
    if features["effort"] >= BLOCKED_SHARE:
        return False, "it resisted up to the limit"
    return None, "the push was too weak to tell"


def effort_profile(trace: Trace) -> tuple[Array, Array]:
    """Travel and effort while the joint was under way, without the effort of speeding it up."""
    velocity = np.gradient(trace.smoothed(trace.travel), trace.time)
    speed = trace.smoothed(velocity) * np.sign(trace.travel[-1])
    under_way = np.flatnonzero(speed > 0.5 * np.quantile(speed, 0.95))
    if len(under_way) < 4:
        return np.empty(0), np.empty(0)
    acceleration, effort = np.gradient(velocity, trace.time), trace.smoothed(trace.effort)
    inertia = max(np.polyfit(acceleration[under_way], effort[under_way], 1)[0], 0.0)
    resistance = trace.effort - inertia * acceleration
    groups = np.array_split(under_way, min(len(under_way), _PROFILE_POINTS))
    return (
        np.array([trace.travel[group].mean() for group in groups]),
        np.array([resistance[group].mean() for group in groups]),
    )
