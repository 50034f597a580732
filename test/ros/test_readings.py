import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dependency_explorer.robot.file import load_robot
from dependency_explorer.robot.readings import Readings

PR2, PANDA = load_robot("pr2"), load_robot("panda")
WRENCH = [1.0, 2.0, 3.0, 0.1, 0.2, 0.3]


def names(robot):
    return [*robot.joints, robot.gripper.joint]


def values(robot, time):
    return {name: index + time for index, name in enumerate(names(robot))}


def add_all(readings, robot, time, wrench=True):
    positions = list(values(robot, time).values())
    state = readings.add_joints(time, names(robot), positions, [-p for p in positions])
    return (readings.add_wrench(time, WRENCH) if wrench else None) or state


def test_a_reading_needs_the_joints_and_the_wrench_of_one_moment():
    readings = Readings(PR2)
    assert add_all(readings, PR2, 1.0, wrench=False) is None
    state = readings.add_wrench(1.0, WRENCH)
    assert (state.time, state.width, state.load.tolist()) == (1.0, 18.0, WRENCH)
    assert state.position.tolist() == [1, 2, 3, 4, 5, 6, 7, 8]
    assert readings.stale() == ""


def test_an_arm_without_a_sensor_reads_its_efforts():
    state = add_all(Readings(PANDA), PANDA, 1.0, wrench=False)
    assert state.load.tolist() == [-1, -2, -3, -4, -5, -6, -7]


@given(st.randoms(), st.sampled_from([PR2, PANDA]))
def test_messy_joint_states_give_the_readings_that_clean_ones_do(random, robot):
    clean, messy = Readings(robot), Readings(robot)
    for time in (1.0, 1.02, 1.04):
        true, arm = values(robot, time), list(robot.joints)
        random.shuffle(arm)
        cut = random.randrange(1, len(arm))
        messages = [(names(robot), [], []), (names(robot), [0.0], [0.0]), (["head"], [9.0], [9.0])]
        for part, rest in ((arm[:cut], arm[cut:]), (arm[cut:], arm[:cut])):
            positions = [*(true[name] for name in part), math.nan]
            messages.append(([*part, rest[0]], positions, [-p for p in positions]))
        random.shuffle(messages)
        states = [messy.add_joints(time, [robot.gripper.joint], [true[robot.gripper.joint]])]
        states += [messy.add_wrench(time, [math.nan] * 6), messy.add_wrench(time, WRENCH)]
        states += [messy.add_joints(time, *message) for message in messages]
        (state,), expected = filter(None, states), add_all(clean, robot, time)
        for field in ("time", "position", "width", "load"):
            assert np.array_equal(getattr(state, field), getattr(expected, field))


def test_a_source_that_runs_ahead_is_paired_by_stamp():
    readings = Readings(PR2)
    for time in (1.0, 1.1, 1.2):
        readings.add_wrench(time, [time] * 6)
    assert [add_all(readings, PR2, time, wrench=False).load[0] for time in (1.0, 1.1)] == [1.0, 1.1]


def test_a_slow_gripper_holds_nothing_up_until_it_is_stale():
    readings = Readings(PR2)
    add_all(readings, PR2, 1.0)
    for time, fresh in ((1.4, True), (1.6, False)):
        readings.add_joints(time, PR2.joints, [0.0] * 8)
        assert (readings.add_wrench(time, WRENCH) is not None) == fresh
    assert readings.stale() == "joint states on joint_states (r_gripper_l_finger_joint)"


def test_what_is_stale_or_has_never_come_is_named():
    readings = Readings(PR2)
    assert readings.stale() == "joint states on joint_states and the wrench on wrench"
    add_all(readings, PR2, 1.0)
    assert add_all(readings, PR2, 1.6, wrench=False) is None
    assert readings.stale() == "the wrench on wrench"


def test_missing_efforts_are_named():
    readings = Readings(PANDA)
    readings.add_joints(1.0, names(PANDA), [0.0] * 8)
    assert "effort of panda_joint1" in readings.stale()


@pytest.mark.parametrize("late", [1.0, 0.9])
def test_a_repeated_or_late_message_makes_no_reading(late):
    readings = Readings(PR2)
    add_all(readings, PR2, 1.0)
    assert add_all(readings, PR2, late) is None


def test_a_wrench_in_another_frame_of_the_hand_is_moved_to_the_sensor():
    readings = Readings(PR2)
    add_all(readings, PR2, 1.0, wrench=False)
    state = readings.add_wrench(1.0, WRENCH, "/r_gripper_tool_frame")  # 0.13 m further along x
    assert state.load == pytest.approx([1.0, 2.0, 3.0, 0.1, 0.2 - 0.13 * 3, 0.3 + 0.13 * 2])


@pytest.mark.parametrize("frame", ["base_link", "r_gripper_l_finger_link", "ft_frame"])
def test_a_wrench_in_any_other_frame_is_not_used(frame):
    readings = Readings(PR2)
    add_all(readings, PR2, 1.0, wrench=False)
    assert readings.add_wrench(1.0, WRENCH, frame) is None
    assert f"fixed to r_wrist_sensor_link, which {frame} is not" in readings.stale()


def test_stamps_of_zero_point_to_the_clock():
    readings = Readings(PR2)
    assert add_all(readings, PR2, 0.0) is None
    assert "clock" in readings.stale()


def test_readings_go_on_after_the_clock_restarts():
    readings = Readings(PR2)
    add_all(readings, PR2, 100.0)
    assert add_all(readings, PR2, 0.5).time == 0.5
    assert readings.clock_jumps == 1
