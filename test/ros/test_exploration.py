"""Whole explorations, with each node in a process of its own unless it says otherwise."""

import signal

import numpy as np
import pytest
import yaml

pytest.importorskip("dependency_explorer_interfaces", reason="needs ROS 2: use ./run test")

from action_msgs.msg import GoalStatus
from dependency_explorer_interfaces import msg
from dependency_explorer_interfaces.action import OpenJoint
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter
from std_msgs.msg import String
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from dependency_explorer.nodes import decode, topics
from dependency_explorer.nodes.base import latched
from dependency_explorer.nodes.wiring import NODES
from dependency_explorer.paths import find_config, share_folder
from dependency_explorer.runs.folder import RunFolder


def test_the_nodes_find_the_lock_after_a_cancel_in_mid_pull(system):
    system.start(flaw="slow_motion")
    system.until(lambda: system.status("action_selection") == "ready for a goal")
    assert not system.truth()[2].any(), "the arm moved without a goal"

    first = system.explore()
    system.await_pull()
    cancelling, cancelled_at = first.cancel_goal_async(), system.truth()[0][-1]
    assert not system.explore().accepted
    system.assert_pull_ends_within(0.2, cancelled_at)
    assert system.wait(cancelling).goals_canceling
    status, result = system.outcome(first)
    assert (status, result.finding.stop_reason) == (GoalStatus.STATUS_CANCELED, "cancelled")

    progress = []
    status, result = system.outcome(system.explore(lambda m: progress.append(m.feedback.progress)))
    assert status == GoalStatus.STATUS_SUCCEEDED
    system.assert_found_the_lock()
    system.assert_force_stayed_safe()
    assert (system.out / "report.html").is_file()
    finding, records = result.finding, system.records()
    assert (finding.locks[0].master, finding.attempts) == ("key", len(records))
    assert progress[-1].next.number == len(records)
    assert progress[-1].entropy < progress[0].entropy

    # Whoever comes late still gets everything.
    journal = system.listen(msg.Observation, topics.JOURNAL)
    beliefs = system.listen(msg.Belief, topics.BELIEF)
    system.until(lambda: beliefs and len(journal) == len(records))
    assert list(map(decode.record, journal)) == records
    key, drawer = map(beliefs[-1].joints.index, ("key", "drawer"))
    assert beliefs[-1].p_locks[2 * key + drawer] == pytest.approx(finding.locks[0].probability)
    assert set(system.diagnostics) == set(system.processes)

    for process in system.processes.values():
        process.terminate()
    assert [system.exit_code(name) for name in system.processes] == [0] * 5


def test_ctrl_c_ends_the_single_process_run_with_a_result(system):
    requests = system.listen(msg.Request, topics.NEXT_ATTEMPT)
    process = system.explore_command()
    system.until(lambda: requests)
    process.send_signal(signal.SIGINT)
    assert system.exit_code("explore") == 130
    assert system.result()["stop_reason"] == "cancelled"
    assert "because it was cancelled" in system.log("explore")


def test_a_node_says_what_it_waits_for_and_checks_its_parameters(system):
    system.start("action_selection")
    waiting = "waiting for the belief node, the perception node, the arm node"
    system.until(lambda: system.status("action_selection") == waiting)

    def set_timeout(value):
        change = Parameter("timeout", value=value).to_parameter_msg()
        answer = system.call(SetParameters, "action_selection/set_parameters", parameters=[change])
        return answer.results[0].successful

    assert [set_timeout(value) for value in ("soon", 0.5, 1)] == [False, False, True]
    (timeout,) = system.call(
        DescribeParameters, "action_selection/describe_parameters", names=["timeout"]
    ).descriptors
    assert timeout.description
    assert timeout.floating_point_range[0].to_value == 3600

    status, result = system.outcome(system.explore())
    assert status == GoalStatus.STATUS_ABORTED
    assert result.finding.fault.startswith("waited 1 s in vain for the belief node")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 6))
def test_the_single_process_run_finds_the_lock(system, seed):
    system.explore_command("--seed", seed)
    assert system.exit_code("explore") == 0
    system.assert_found_the_lock()
    assert RunFolder(system.out).settings().seed == seed
    assert system.result()["peak_force"] <= 60
    assert "key locks drawer (9" in system.log("explore")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("robot", "flaw"), [("panda", "none"), ("pr2", "messy"), ("pr2", "always_succeeds")]
)
def test_another_robot_or_a_flawed_one_gives_the_same_finding(system, robot, flaw):
    system.start(robot=robot, flaw=flaw, autostart=True, exit_when_done=True)
    assert system.exit_code("action_selection") == 0
    system.assert_found_the_lock()
    system.assert_force_stayed_safe()


@pytest.mark.slow
def test_open_joint_ends_with_the_joint_open(system):
    system.start()
    system.until(lambda: system.status("action_selection") == "ready for a goal")
    assert not system.send(OpenJoint, topics.OPEN_JOINT, OpenJoint.Goal(joint="lid")).accepted
    assert "unknown joint 'lid'" in system.log("action_selection")
    goal = system.send(OpenJoint, topics.OPEN_JOINT, OpenJoint.Goal(joint="drawer"))
    status, result = system.outcome(goal)
    assert (status, result.finding.stop_reason) == (GoalStatus.STATUS_SUCCEEDED, "opened")
    assert system.result()["positions"]["drawer"] > 0.2


@pytest.mark.slow
def test_a_robot_in_real_time_with_its_model_on_a_topic_moves_only_when_confirmed(system):
    model = String(data=(share_folder() / "urdf" / "pr2_arm.urdf").read_text())
    system.node.create_publisher(String, topics.ROBOT_DESCRIPTION, latched()).publish(model)
    system.start("simulator", lockstep=False, flaw="biased_wrench")
    robot = system.robot_file(urdf=None, limits={"stale_after": 5})
    system.start("arm", "perception", "belief", "action_selection", robot=robot, step=True)
    progress = []
    goal = system.explore(lambda m: progress.append(m.feedback.progress))
    system.until(lambda: progress)
    system.let_pass(1.0)
    assert progress[0].awaiting_confirmation
    assert not system.truth()[2].any()

    assert system.call(Trigger, topics.CONFIRM).success
    system.until(lambda: len(progress) == 2)
    system.wait(goal.cancel_goal_async())
    assert system.outcome(goal)[0] == GoalStatus.STATUS_CANCELED
    assert [(record.joint, record.moved) for record in system.records()] == [("drawer", False)]
    assert not system.call(Trigger, topics.CONFIRM).success
    system.assert_force_stayed_safe()


@pytest.mark.slow
def test_rviz_sees_the_drawer_follow_the_hand(system, tmp_path):
    scene = tmp_path / "unlocked.yaml"
    sections = yaml.safe_load(find_config("scene", "cabinet").read_text())
    urdf = str(share_folder() / "urdf" / "cabinet.urdf")
    joints = {"drawer": sections["joints"]["drawer"]}
    scene.write_text(yaml.safe_dump({**sections, "urdf": urdf, "joints": joints, "locks": []}))
    arrays = system.listen(MarkerArray, topics.MARKERS)
    system.start(*NODES, scene=scene, speed=3, autostart=True)
    system.until(system.records)
    names = [m for array in arrays for m in array.markers if m.ns == "names"]
    drawn_out = np.array([names[0].pose.position.x - m.pose.position.x for m in names])
    assert ((drawn_out > 0.03) & (drawn_out < 0.22)).sum() >= 2
    assert (np.diff(drawn_out) > -0.005).all() and drawn_out.max() < 0.26
