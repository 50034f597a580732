"""The simulator's action servers answer as ros2_control's do."""

import pytest

pytest.importorskip("dependency_explorer_interfaces", reason="needs ROS 2: use ./run test")

from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from control_msgs.msg import JointTolerance
from trajectory_msgs.msg import JointTrajectoryPoint

from dependency_explorer.nodes import encode
from dependency_explorer.robot.file import load_robot

PR2, PANDA = load_robot("pr2"), load_robot("panda")
HOME = PR2.home.tolist()
TOO_HIGH = [1.0, *HOME[1:]]  # The torso ends at 0.31 m.
TORSO = [JointTolerance(name="torso_lift_joint", position=0.01)]


def point(seconds, positions=HOME, **fields):
    return JointTrajectoryPoint(
        time_from_start=encode.duration(seconds), positions=positions, **fields
    )


def test_trajectories_are_rejected_preempted_cancelled_and_aborted(system):
    def send(*points, names=PR2.joints, stamp=0.0, **fields):
        goal = FollowJointTrajectory.Goal(**fields)
        goal.trajectory.header.stamp = encode.stamp(stamp)
        goal.trajectory.joint_names, goal.trajectory.points = list(names), points
        return system.send(FollowJointTrajectory, PR2.trajectory_action, goal)

    def ending(handle):
        status, result = system.outcome(handle)
        return status, result.error_code

    system.start("simulator")
    rejected = [
        send(),
        send(point(1, HOME[1:]), names=PR2.joints[1:]),
        send(point(1), names=["stranger", *PR2.joints[1:]]),
        send(point(1, HOME[1:])),
        send(point(1), point(1)),
        send(point(1, effort=HOME)),
        send(point(1, velocities=[0.1] * 8)),
        send(point(0.001), stamp=0.001),
    ]
    assert not any(handle.accepted for handle in rejected)

    first = send(point(600))
    replaced = first.get_result_async()
    second = send(point(600))
    assert system.wait(replaced).status == GoalStatus.STATUS_ABORTED
    assert replaced.result().result.error_code == -1
    system.wait(second.cancel_goal_async())
    assert ending(second) == (GoalStatus.STATUS_CANCELED, 0)

    assert ending(send(point(0, HOME[::-1]), names=PR2.joints[::-1])) == (
        GoalStatus.STATUS_SUCCEEDED,
        0,
    )
    assert ending(send(point(1, TOO_HIGH), path_tolerance=TORSO)) == (GoalStatus.STATUS_ABORTED, -4)
    late = send(
        point(0.5, TOO_HIGH), goal_tolerance=TORSO, goal_time_tolerance=encode.duration(0.1)
    )
    assert ending(late) == (GoalStatus.STATUS_ABORTED, -5)
    # Without tolerances, a blocked arm succeeds.
    assert ending(send(point(0.2, TOO_HIGH))) == (GoalStatus.STATUS_SUCCEEDED, 0)


@pytest.mark.slow
@pytest.mark.parametrize("robot", [PR2, PANDA], ids=lambda robot: robot.name)
def test_a_gripper_that_stalls_aborts(system, robot):
    def grip(*positions):
        kind = GripperCommand if robot is PR2 else ParallelGripperCommand
        goal = kind.Goal()
        goal.command.position = positions[0] if robot is PR2 else positions
        return system.send(kind, robot.gripper.action, goal)

    system.start("simulator", robot=robot.name)
    status, result = system.outcome(grip(0.02))
    assert (status, result.reached_goal, result.stalled) == (
        GoalStatus.STATUS_SUCCEEDED,
        True,
        False,
    )
    status, result = system.outcome(grip(0.1))
    assert (status, result.reached_goal, result.stalled) == (GoalStatus.STATUS_ABORTED, False, True)
    assert robot is PR2 or not grip(0.02, 0.02).accepted
