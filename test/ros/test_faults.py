"""The arm stops, says why, and never pulls too hard, whatever fails around it."""

import os
import signal

import pytest

pytest.importorskip("dependency_explorer_interfaces", reason="needs ROS 2: use ./run test")

from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory
from dependency_explorer_interfaces.action import ActuateJoint

from dependency_explorer.attempts import Request
from dependency_explorer.nodes import encode, topics
from dependency_explorer.nodes.actions import serve_action


def pull(system, number=1, run=1, **changes):
    """Ask the arm itself to open the locked drawer."""
    fields = {"joint": "drawer", "target": 0.25, "positions": {"key": 0.0, "drawer": 0.0}}
    request = encode.request(run, Request(number, **fields | changes))
    return system.send(ActuateJoint, topics.ACTUATE_JOINT, ActuateJoint.Goal(request=request))


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("flaw", "reason"),
    [
        ("no_wrench", "nothing new of the wrench on wrench"),
        slow("no_joint_states", "nothing new of joint states on joint_states"),
        slow("no_gripper", "(r_gripper_l_finger_joint)"),
        slow("frozen_stamps", "clock has stopped"),
        slow("paused", "clock has stopped"),
        slow("vanished_controller", "follow_joint_trajectory has vanished"),
        slow("inactive_controller", "rejected"),
    ],
)
def test_a_fault_in_mid_pull_stops_the_arm_and_is_named(system, flaw, reason):
    system.start("simulator", "arm", flaw=flaw)
    status, result = system.outcome(pull(system))
    assert (status, result.attempt.ending) == (GoalStatus.STATUS_ABORTED, "interrupted")
    assert reason in result.attempt.fault
    system.until(lambda: system.status("arm") == result.attempt.fault)
    system.recover()
    system.let_pass(1.5)
    force, running = system.truth()[1:3]
    assert not running[-1]
    system.assert_force_stayed_safe()
    # Left alone, the probe would end at the limit. A controller that takes no goal cannot ease off.
    assert force[-1] < 20 or "controller" in flaw


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flaw", "changes", "reason"),
    [
        ("no_clock", {}, "is the clock missing?"),
        ("none", {"controller": {"action": "nobody", "rate": 240}}, "the action server /nobody"),
    ],
)
def test_without_a_clock_or_a_controller_nothing_moves(system, flaw, changes, reason):
    system.start("simulator", flaw=flaw)
    system.start("arm", robot=system.robot_file(**changes), timeout=1)
    system.until(lambda: system.status("arm").endswith(reason))
    status, result = system.outcome(pull(system))
    assert (status, result.attempt.ending) == (GoalStatus.STATUS_ABORTED, "")
    assert reason in result.attempt.fault
    assert not system.truth()[2].any()


def test_a_simulation_refuses_to_start_beside_a_robot_with_the_same_names(system):
    system.start("simulator")
    system.let_pass(0.1)
    system.explore_command()
    assert system.exit_code("explore") == 1
    assert "already serves /r_arm_controller/follow_joint_trajectory" in system.log("explore")
    assert not system.truth()[2].any() and not system.out.exists()


@pytest.mark.slow
def test_no_goal_goes_to_a_name_that_two_robots_share(system, request):
    name, goals = "r_arm_controller/follow_joint_trajectory", []
    server = serve_action(system.node, FollowJointTrajectory, name, lambda _: "", goals.append)
    request.addfinalizer(server.destroy)  # Or it would outlive its node, and meet the next test.
    system.start("simulator", "arm")
    assert "two robots answer" in system.outcome(pull(system))[1].attempt.fault
    assert not goals and not system.truth()[2].any()


@pytest.mark.slow
def test_the_force_limit_holds_when_readings_come_late(system):
    system.start("simulator", "arm", flaw="late")
    system.outcome(pull(system))
    assert system.truth()[3][-1] > 30, "the arm never pulled"
    system.assert_force_stayed_safe()


@pytest.mark.slow
def test_the_force_limit_holds_when_the_arm_node_dies_in_mid_pull(system):
    system.start("simulator", "arm", flaw="slow_motion")
    pull(system)
    system.await_pull()
    system.kill("arm")
    system.recover()
    system.let_pass(3.0)
    assert not system.truth()[2][-1]
    system.assert_force_stayed_safe()


@pytest.mark.slow
def test_the_arm_refuses_bad_requests_and_does_not_repeat_one(system):
    system.start("simulator", "arm")
    bad = [{"joint": "lid"}, {"target": 3.0}, {"target": float("nan")}, {"positions": {}}]
    assert not any(pull(system, **changes).accepted for changes in bad)
    goal = pull(system)
    assert not pull(system, number=2).accepted
    first = system.outcome(goal)
    assert first[0] == GoalStatus.STATUS_SUCCEEDED
    assert system.outcome(pull(system)) == first


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "names"),
    [
        (signal.SIGINT, "simulator arm perception belief action_selection"),
        (signal.SIGTERM, "simulator arm perception belief action_selection"),
        (signal.SIGTERM, "arm"),
        (signal.SIGTERM, "perception"),
    ],
)
def test_a_signal_in_mid_pull_stops_and_relaxes_the_arm(system, number, names):
    system.start(flaw="slow_motion", autostart=True, exit_when_done=True)
    system.await_pull()
    for name in names.split():
        os.kill(system.processes[name].pid, number)
    system.assert_pull_ends_within(0.2, system.truth()[0][-1])
    assert {system.exit_code(name) for name in (*names.split(), "action_selection")} == {0}
    assert system.result()["stop_reason"] == "cancelled"
    assert [(r.ending, r.moved) for r in system.records()] == [("interrupted", None)]


@pytest.mark.slow
def test_a_fault_reaches_the_result_and_the_exit_code(system):
    system.start(flaw="no_wrench", autostart=True, exit_when_done=True)
    assert system.exit_code("action_selection") == 1
    result = system.result()
    assert (result["stop_reason"], result["locks"]) == ("fault", [])
    assert "the wrench" in result["fault"]
