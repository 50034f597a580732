"""Whether, and how far, the arm can work each joint of a scene."""

from contextlib import closing
from itertools import islice

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.errors import InputError
from dependency_explorer.manipulation import inverse
from dependency_explorer.manipulation.planner import Planner
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.hold import HALF_ROLL, Hold
from dependency_explorer.robot.kinematics import Kinematics
from dependency_explorer.scene.scene import Scene

Range = tuple[float, float]


def can_reach(robot: Robot, grasp_pose: Array) -> bool:
    """Whether some posture puts the hand there, collisions aside."""
    kinematics = Kinematics(robot)
    seeds = inverse.random_postures(kinematics, robot.home, 16, np.random.default_rng(0))
    targets = np.tile([grasp_pose, grasp_pose @ HALF_ROLL], (8, 1, 1))
    return len(inverse.solve(kinematics, targets, seeds)) > 0


def workable_ranges(robot: Robot, scene: Scene) -> dict[str, Range | str]:
    """For each joint the range that the arm can work, or why there is none.

    Raises:
        InputError: The arm is too stiff to probe safely.
    """
    planner = Planner(robot, scene)
    with closing(planner.collisions):
        return {name: _workable_range(planner, name) for name in scene.joints}


def _workable_range(planner: Planner, name: str) -> Range | str:
    robot, scene = planner.robot, planner.scene
    joint, hold = scene.joints[name], Hold.of(robot, scene, name, scene.start)
    if joint.handle.width > robot.gripper.opening - 0.01:
        return f"its handle, {joint.handle.width:.3f} m thick, is too thick for the gripper"
    postures = planner.postures_at(hold, robot.home)
    if not len(postures):
        return "its handle is out of the arm's reach"
    if all(planner.compliance.is_too_stiff(hold, posture) for posture in postures):
        raise InputError(
            f"robot {robot.name!r} is too stiff to probe {name!r} safely: it would pass the force "
            "limit before it had visibly moved; lower its gains and declare the new stiffness"
        )
    ends = []
    for end in (joint.lower, joint.upper):
        grasps = planner.grasps(name, scene.start, end - joint.start, robot.home)
        grasp = next((g for g in islice(grasps, 4) if _has_route(planner, name, g.approach)), None)
        if grasp is None:
            return "the arm cannot get to its handle without a collision"
        ends.append(min(max(joint.start + grasp.travel, joint.lower), joint.upper))
    if ends[1] - ends[0] < 2.5 * joint.min_travel:
        return "the arm can grasp it, but cannot move it far enough to tell"
    return ends[0], ends[1]


def _has_route(planner: Planner, name: str, approach: Array) -> bool:
    planner.collisions.place(planner.scene.start, planner.opening(name))
    return planner.route(planner.robot.home, approach[0]) is not None
