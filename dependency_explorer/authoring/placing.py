"""Propose where furniture should stand for the arm to work as much of it as possible."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice, product

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.geometry import pose
from dependency_explorer.manipulation import inverse
from dependency_explorer.manipulation.collisions import Collisions
from dependency_explorer.manipulation.planner import Planner
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.hold import HALF_ROLL
from dependency_explorer.robot.kinematics import Kinematics
from dependency_explorer.scene.bounds import bounding_box
from dependency_explorer.scene.scene import Scene

# Where to try the handles, from the shoulder and in arm lengths; the most comfortable first.
_AHEAD, _ASIDE, _ABOVE = (0.78, 0.88, 0.68), (0.0, 0.17, -0.17, 0.34, -0.34), (0.1, -0.1, -0.3)
_SEEDS, _STEPS = 10, 8
_CLUSTER = 0.6  # m from the middle handle. Those further off are seldom within reach.
_MOST_SAMPLED, _MOST_PLANNED, _PLANS = 6, 4, 3
# The planner stops at the first grasp that makes a stroke, but tries all for one that none makes.
_FAIR_STROKE, _GOOD_ENOUGH = 0.7, 0.93


def propose_pose(scene: Scene, robot: Robot, front: Array) -> Array:
    """A pose with the level direction `front`, of the furniture's frame, towards the robot.

    Inverse kinematics ranks a few dozen poses. For small furniture the motion planner then
    decides among the best.
    """
    facing = replace(scene, pose=pose(rpy=(0, 0, np.pi - np.arctan2(front[1], front[0]))))
    names = _cluster(facing)
    offsets, bonus = _offsets(facing, robot, names)
    shares = np.mean([_reachable_shares(facing, robot, name, offsets) for name in names], axis=0)
    ranked = offsets[np.argsort(-(shares + bonus), kind="stable")]
    clear = list(islice(_clear_of_arm(facing, robot, ranked), _PLANS)) or [ranked[0]]
    best, best_share = pose(clear[0]) @ facing.pose, 0.0
    for offset in clear if len(scene.joints) <= _MOST_PLANNED else ():
        placed = replace(facing, pose=pose(offset) @ facing.pose)
        if (share := _workable_share(placed, robot)) > best_share + 0.02:
            best, best_share = placed.pose, share
        if best_share > _GOOD_ENOUGH:
            break
    return best


def _cluster(scene: Scene) -> list[str]:
    """Joints across the densest group of handles that face the robot at a fair height."""
    names, start = list(scene.joints), scene.start
    grasps = np.array([scene.grasp_pose(name, start) for name in names])
    points = grasps[:, :3, 3]
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    weights = np.where(grasps[:, 0, 0] > -0.5, 1.0, 0.01)
    weights *= np.where(np.abs(points[:, 2] - _bottom(scene) - 0.85) < 0.35, 1.0, 0.3)
    middle = distances[np.argmax(np.maximum(1 - (distances / _CLUSTER) ** 4, 0) @ weights)]
    near = np.flatnonzero(middle < _CLUSTER)
    near = near[np.argsort(points[near, 1])]
    return [
        names[near[i]] for i in np.unique(np.linspace(0, len(near) - 1, _MOST_SAMPLED).astype(int))
    ]


def _offsets(scene: Scene, robot: Robot, names: list[str]) -> tuple[Array, Array]:
    """Translations (K, 3) to try, and a small preference for each."""
    kinematics = Kinematics(robot)
    joints = kinematics.frames(robot.home)[int(kinematics.revolute.argmax()) :, :3, 3]
    arm = np.vstack([joints, kinematics.tool_pose(robot.home)[:3, 3]])
    length = np.linalg.norm(np.diff(arm, axis=0), axis=1).sum()
    handles = np.array([scene.grasp_pose(name, scene.start)[:3, 3] for name in names])
    middle = (handles.min(axis=0) + handles.max(axis=0)) / 2
    on_floor = -_bottom(scene)
    heights = [on_floor, *(arm[0, 2] + length * above - middle[2] for above in _ABOVE)]
    # Furniture may stand on a table, but sinks into the floor only if it has to.
    liking = [0.03, *(0.0 if height > on_floor else -0.4 for height in heights[1:])]
    offsets, bonus = [], []
    for level, aside, ahead in product(range(len(heights)), _ASIDE, _AHEAD):
        x, y = arm[0, :2] + length * np.array([ahead, aside]) - middle[:2]
        offsets.append((x, y, heights[level]))
        bonus.append(liking[level] - 0.1 * abs(aside))
    return np.round(offsets, 3), np.array(bonus)


def _bottom(scene: Scene) -> float:
    """The floor in the furniture's frame: under its lowest shape, and not above its origin."""
    poses = scene.model.link_poses(scene.start)
    boxes = [
        bounding_box(shape).moved(poses[name])
        for name, link in scene.model.links.items()
        for shape in link.collisions
        if not shape.stand_in
    ]
    return min([0.0, *(box.corners()[:, 2].min() for box in boxes)])


def _reachable_shares(scene: Scene, robot: Robot, name: str, offsets: Array) -> Array:
    """For each offset, the share of a joint's travel that the hand can follow from the start."""
    kinematics, start = Kinematics(robot), scene.start
    tries = np.repeat(np.arange(len(offsets)), _SEEDS)
    rolls = np.array([np.eye(4), HALF_ROLL] * (len(tries) // 2))
    postures = inverse.random_postures(kinematics, robot.home, len(tries), np.random.default_rng(0))
    shares = np.zeros(len(offsets))
    for step, position in enumerate(np.linspace(start[name], scene.joints[name].far_limit, _STEPS)):
        targets = scene.grasp_pose(name, start | {name: position}) @ rolls
        targets[:, :3, 3] += offsets[tries]
        postures, reached = inverse.converge(kinematics, targets, postures, 8 if step else 25)
        postures, rolls, tries = postures[reached], rolls[reached], tries[reached]
        if not len(tries):
            break
        # A place that many postures can work leaves some that collide with nothing.
        counts = np.bincount(tries, minlength=len(offsets))
        shares += (0.85 * (counts > 0) + 0.15 * counts / _SEEDS) / _STEPS
    return shares


def _clear_of_arm(scene: Scene, robot: Robot, offsets: Array) -> Iterator[Array]:
    with closing(Collisions(robot, scene)) as collisions:
        collisions.place(scene.start, robot.gripper.opening)
        for offset in offsets:
            collisions.shift(offset)
            if collisions.is_clear(robot.home, scale=2.0):
                yield offset


def _workable_share(scene: Scene, robot: Robot) -> float:
    """Half for being able to work a joint at all, and half for how much of a fair stroke."""
    planner, shares = Planner(robot, scene), []
    with closing(planner.collisions):
        for name, joint in scene.joints.items():
            wanted = _FAIR_STROKE * (joint.far_limit - joint.start)
            grasp = next(planner.grasps(name, scene.start, wanted, robot.home), None)
            shares.append(0.5 + 0.5 * grasp.travel / wanted if grasp else 0.0)
    return float(np.mean(shares))
