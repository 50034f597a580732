"""Kinematics, wrenches, timing and routes against slow, independent methods."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from dependency_explorer.geometry import Axis, pose
from dependency_explorer.manipulation import inverse
from dependency_explorer.manipulation.routes import find_route
from dependency_explorer.manipulation.timing import timed
from dependency_explorer.robot.file import load_robot
from dependency_explorer.robot.hardware import ArmState, Outcome
from dependency_explorer.robot.hold import Hold
from dependency_explorer.robot.kinematics import Kinematics
from dependency_explorer.robot.wrench import WrenchEstimator
from dependency_explorer.scene.bullet import Body, connect
from dependency_explorer.scene.file import load_scene
from dependency_explorer.sim.controller import TrajectoryController

seeds = st.integers(0, 2**32 - 1)


@pytest.fixture(scope="module", params=["pr2", "panda"])
def arm(request):
    robot = load_robot(request.param)
    return robot, Kinematics(robot)


def some_posture(arm, seed):
    return inverse.random_postures(arm[1], arm[0].home, 1, np.random.default_rng(seed))[0]


def test_poses_and_gravity_agree_with_pybullet(arm):
    robot, kinematics = arm
    client = connect()
    client.setGravity(0, 0, -9.81)
    body = Body(client, robot.model, robot.base)
    moving = [name for name in body.joint_index if robot.model.joints[name].kind != "fixed"]
    for seed in range(10):
        posture = some_posture(arm, seed)
        positions = dict(zip(robot.joints, posture, strict=True))
        body.set_positions(positions)
        *_, point, turn = client.getLinkState(body.id, body.link_index[robot.tool_frame], 0, 1)
        tool = kinematics.tool_pose(posture) @ np.linalg.inv(robot.tool)
        assert tool[:3, 3] == pytest.approx(point, abs=1e-5)
        assert tool[:3, :3] == pytest.approx(Rotation.from_quat(turn).as_matrix(), abs=1e-5)
        rest = [0.0] * len(moving)
        efforts = client.calculateInverseDynamics(
            body.id, [positions.get(name, 0.0) for name in moving], rest, rest
        )
        expected = [efforts[moving.index(name)] for name in robot.joints]
        assert kinematics.gravity_efforts(posture) == pytest.approx(expected, abs=0.1)
    client.disconnect()


@given(seed=seeds)
def test_the_jacobian_is_the_derivative_of_the_pose(arm, seed):
    posture = some_posture(arm, seed)
    here, jacobian = arm[1].pose_and_jacobian(posture)
    there = arm[1].tool_pose(posture + 1e-6 * np.eye(len(posture)))
    turns = Rotation.from_matrix(there[:, :3, :3] @ here[:3, :3].T).as_rotvec()
    assert (
        pytest.approx(jacobian, abs=1e-4)
        == np.hstack([there[:, :3, 3] - here[:3, 3], turns]).T / 1e-6
    )


@given(seed=seeds)
def test_inverse_kinematics_finds_a_pose_that_exists_within_the_limits(arm, seed):
    robot, kinematics = arm
    target = kinematics.tool_pose(some_posture(arm, seed))
    starts = inverse.random_postures(kinematics, robot.home, 48, np.random.default_rng(0))
    found = inverse.solve(kinematics, np.tile(target, (48, 1, 1)), starts)
    assert len(found) > 0
    assert np.abs(kinematics.tool_pose(found) - target).max() < 1e-3
    assert ((kinematics.lower < found) & (found < kinematics.upper)).all()


def test_joint_efforts_give_the_wrench_that_caused_them():
    robot = load_robot("panda")
    kinematics, wrench = Kinematics(robot), np.array([10, -20, 5, 0.3, 0.5, -1.0])
    estimator, bias = WrenchEstimator(robot, kinematics), np.linspace(-1, 1, 7)
    estimator.tare([ArmState(0, robot.home, 0, kinematics.gravity_efforts(robot.home) + bias)])
    posture = robot.home + 0.3
    load = kinematics.gravity_efforts(posture) + wrench @ kinematics.pose_and_jacobian(posture)[1]
    (found,) = estimator.poses_and_wrenches([ArmState(1, posture, 0, load + bias)])[1]
    assert found == pytest.approx(wrench, rel=0.02, abs=0.03)


@given(seed=seeds, angle=st.floats(-6, 6))
def test_a_turn_about_an_axis_agrees_with_scipy(seed, angle):
    point, direction, carried = np.random.default_rng(seed).normal(size=(3, 3))
    direction /= np.linalg.norm(direction)
    moved = (Axis(point, direction, True).motion(angle) @ pose(carried))[:3, 3]
    assert moved == pytest.approx(
        point + Rotation.from_rotvec(angle * direction).apply(carried - point)
    )


@pytest.mark.parametrize("name", ["key", "slider", "chest_drawer", "door"])
def test_the_hand_shows_a_joints_travel_and_effort(name):
    scene = load_scene("office")
    hold = Hold.of(load_robot("pr2"), scene, name, scene.start)
    travels = np.linspace(0, scene.joints[name].upper, 20)
    poses = np.array([scene.grasp_pose(name, {name: travel}) for travel in travels])
    assert hold.travel(poses) == pytest.approx(travels, abs=1e-9)
    assert hold.effort(poses, 3 * hold.unit_wrench(poses)) == pytest.approx(3)
    assert hold.side_force(poses, 3 * hold.unit_wrench(poses)) == pytest.approx(0, abs=1e-9)


@given(seed=seeds, seconds=st.floats(0, 5), size=st.floats(1e-4, 3))
def test_a_trajectory_keeps_to_its_speeds_and_ends_at_rest_on_its_goal(seed, seconds, size):
    start, end = size * np.random.default_rng(seed).normal(size=(2, 4))
    speed = np.array([0.1, 1, 1, 2])
    trajectory = timed(np.linspace(start, end, 5), seconds, speed, np.ones(4), ramp=0.3)
    assert (np.diff(trajectory.times, prepend=0) > 0).all()
    assert trajectory.times[-1] >= seconds
    assert (np.abs(trajectory.velocities) <= speed * (1 + 1e-6)).all()
    assert not trajectory.velocities[-1].any()
    assert trajectory.positions[-1] == pytest.approx(end)


@given(seed=seeds)
def test_a_route_goes_round_a_wall(seed):
    def is_clear(point):
        return abs(point[0]) > 0.1 or point[1] > 1

    samples = np.random.default_rng(seed).uniform(-2, 2, (600, 2))
    route = find_route(np.array([-1.0, 0]), np.array([1.0, 0]), is_clear, samples)
    assert route[[0, -1]].tolist() == [[-1, 0], [1, 0]]
    points = np.linspace(route[:-1], route[1:], 500).reshape(-1, 2)
    assert ((abs(points[:, 0]) > 0.07) | (points[:, 1] > 0.97)).all()


def test_there_is_no_route_through_a_wall():
    samples = np.random.default_rng(0).uniform(-2, 2, (200, 2))
    ends = np.array([[-1.0, 0], [1.0, 0]])
    assert find_route(*ends, lambda point: abs(point[0]) > 0.1, samples) is None


@pytest.mark.parametrize(
    ("tolerance", "outcome", "held"), [(0.1, Outcome.LAGGED, 0.0), (0.0, Outcome.SUCCEEDED, 1.0)]
)
def test_a_blocked_arm_succeeds_unless_its_goal_has_tolerances(tolerance, outcome, held):
    controller = TrajectoryController(np.zeros(1))
    controller.follow(timed(np.array([[0.0], [1.0]]), 1, np.ones(1), np.array([tolerance]), 0.2))
    for _ in range(200):
        controller.update(np.zeros(1), 0.01)
    assert (controller.outcome, controller.desired[0]) == (outcome, pytest.approx(held))
