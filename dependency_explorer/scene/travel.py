"""Joint positions as a file gives them: their plausible sizes and their defaults."""

import math

import numpy as np

from dependency_explorer.geometry import Axis
from dependency_explorer.scene.model import Model, ModelJoint
from dependency_explorer.scene.scene import Handle
from dependency_explorer.yaml_file import Entry

MIN_TRAVEL = {"prismatic": 0.01, "revolute": math.radians(5)}
_ENOUGH_AT_HANDLE = 0.03  # m. On a wide door, 5 degrees would be a long way to probe.
_LARGEST = {"prismatic": 3.0, "revolute": 4 * math.pi + 0.01}


def wrong_unit(value: float, kind: str) -> str:
    """Why a position cannot be in metres or radians; empty if it can."""
    if abs(value) <= _LARGEST[kind]:
        return ""
    if kind == "revolute":
        return f"{value:g} looks like degrees; in radians it is {math.radians(value):.4g}"
    return f"{value:g} looks like millimetres; in metres it is {value / 1000:g}"


def default_min_travel(model: Model, name: str, handle: Handle, travel: float) -> float:
    """Enough to exceed a joint's play, yet little beside a short joint's travel."""
    joint = model.joints[name]
    grasp = np.linalg.solve(model.link_pose(joint.child, {}), model.link_pose(handle.link, {}))
    axis = Axis(np.zeros(3), joint.axis, joint.kind == "revolute")
    lever = max(axis.lever((grasp @ handle.grasp)[:3, 3]), 1e-6)
    return min(MIN_TRAVEL[joint.kind], _ENOUGH_AT_HANDLE / lever, travel / 4)


def is_endless(joint: ModelJoint) -> bool:
    """Exporters also write "no limit" as a huge one."""
    return joint.lower < -900 and joint.upper > 900


def unusable_limits(joint: ModelJoint) -> str:
    """Why the URDF's limits give no range to explore; empty if they do."""
    if is_endless(joint):
        return "the URDF gives it no limits"
    if joint.upper - joint.lower < 1e-6:
        return f"the URDF gives it no travel (both limits are {joint.lower:g})"
    problem = wrong_unit(joint.upper, joint.kind) or wrong_unit(joint.lower, joint.kind)
    return problem and f"the URDF's limit {problem}"


def read_position(entry: Entry, kind: str) -> float:
    if problem := wrong_unit(entry.number(), kind):
        raise entry.error(problem)
    return entry.number()


def read_within(entry: Entry, kind: str, lower: float, upper: float, whose: str) -> float:
    """A position in a range. A value that rounding has put just outside moves onto the limit."""
    value, slack = read_position(entry, kind), 0.05 * MIN_TRAVEL[kind]
    if not lower - slack <= value <= upper + slack:
        degrees = kind == "revolute" and abs(value) >= 5 and lower <= math.radians(value) <= upper
        hint = f"; if it is degrees, write {math.radians(value):.4g}" if degrees else ""
        raise entry.error(f"{value:g} is outside {whose}, {lower:g} to {upper:g}{hint}")
    return min(max(value, lower), upper)
