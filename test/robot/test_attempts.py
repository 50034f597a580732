"""Single attempts in real physics, also when the world is not as the robot was told."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from workbench import Workbench

from dependency_explorer.attempts import Ending
from dependency_explorer.errors import Cancelled, InputError, RobotFault
from dependency_explorer.geometry import pose
from dependency_explorer.locks import Action
from dependency_explorer.manipulation.driver import Driver
from dependency_explorer.manipulation.planner import Planner
from dependency_explorer.manipulation.reach import workable_ranges
from dependency_explorer.paths import find_config
from dependency_explorer.robot.file import load_robot
from dependency_explorer.robot.kinematics import Kinematics
from dependency_explorer.runs.knowledge import trusted
from dependency_explorer.runs.obstructions import is_futile
from dependency_explorer.scene.bullet import add_shape
from dependency_explorer.scene.file import load_scene
from dependency_explorer.scene.model import Shape
from dependency_explorer.sim.simulator import Flaws, Simulator

FLAWS = {
    "none": Flaws(),
    "misplaced": Flaws(offset=pose((0.006, 0.006, -0.006), (0, 0, np.radians(3)))),
    "lagging controller that always succeeds": Flaws(ignores_tolerances=True, lag=0.1),
    "stiff joints and a biased sensor": Flaws(
        friction={"drawer": 30.0, "key": 0.25}, wrench_bias=np.array([15, -10, 20, 0.5, 0.5, -0.5])
    ),
}


def unlock_and_open(bench):
    assert bench.attempt("drawer", 0.1).moved is False
    assert bench.attempt("key", bench.window).moved is True
    assert bench.truth("key") == pytest.approx(bench.window, abs=0.06)
    opened = bench.attempt("drawer", 0.1)
    assert opened.moved is True
    assert opened.position == pytest.approx(bench.truth("drawer"), abs=0.003)
    assert opened.position == pytest.approx(0.1, abs=0.003)
    assert not any(record.displaced for record in bench.knowledge.records)
    bench.assert_within_limits()


@pytest.mark.parametrize("flaw", FLAWS)
def test_verdicts_and_positions_are_true(flaw):
    with Workbench(flaws=FLAWS[flaw]) as bench:
        unlock_and_open(bench)


@pytest.mark.parametrize("flaw", ["none", "misplaced"])
def test_an_arm_without_a_wrist_sensor_does_the_same(flaw):
    with Workbench(robot="panda", flaws=FLAWS[flaw]) as bench:
        unlock_and_open(bench)


@pytest.mark.slow
def test_a_stiff_position_controller_does_the_same(stiffer_robot):
    with Workbench(robot=stiffer_robot(5)) as bench:
        unlock_and_open(bench)


def test_an_arm_too_stiff_to_probe_is_refused(stiffer_robot):
    with pytest.raises(InputError, match="too stiff"):
        Workbench(robot=stiffer_robot(100))


def test_the_effort_profile_shows_the_window():
    with Workbench() as bench:
        record = bench.attempt("key", 3.1)
        low, high = bench.secrets.locks[0].free_between[0]
    path, effort = np.array(record.path), np.array(record.effort)
    assert effort[(path > low + 0.05) & (path < high - 0.05)].mean() == pytest.approx(
        0.18, abs=0.02
    )
    assert effort[(path < low - 0.05) | (path > high + 0.05)].mean() == pytest.approx(
        0.06, abs=0.02
    )


@pytest.mark.parametrize("joint", ["upper_slider", "lower_dial"])
def test_locked_sliders_and_knobs_are_blocked(joint):
    with Workbench("lockbox") as bench:
        assert bench.attempt(joint, bench.scene.joints[joint].upper).moved is False
        bench.assert_within_limits()


@pytest.mark.parametrize("target", [0.011, 0.1])
def test_a_slipped_grasp_is_undecided(target):
    with Workbench(flaws=Flaws(grip_friction=0.1)) as bench:
        record = bench.attempt("drawer", target)
    assert (record.moved, record.note, record.position) == (None, "the grasp slipped", 0.0)


def test_a_missed_grasp_is_undecided():
    with Workbench(flaws=Flaws(offset=pose((-0.06, 0, 0)))) as bench:
        record = bench.attempt("drawer", 0.1)
    assert (record.moved, record.ending) == (None, Ending.MISSED)


@pytest.mark.parametrize("robot", ["pr2", "panda"])
def test_furniture_in_the_way_stops_the_hand(robot):
    with Workbench(robot=robot, flaws=Flaws(offset=pose((0.04, 0, 0)))) as bench:
        record = bench.attempt("key", 1.0)
        bench.assert_within_limits()
    assert (record.moved, record.ending) == (None, Ending.OBSTRUCTED)


def test_an_arm_without_a_wrist_sensor_does_not_take_its_inertia_for_a_touch():
    with Workbench(robot="panda", seed=574372308) as bench:  # It comes in near a singular posture.
        assert bench.attempt("key", 3.14).moved is True


def test_a_joint_against_an_early_stop_is_not_locked():
    with Workbench("bolt") as bench:
        bench.attempt("bolt", 0.1)
        bench.attempt("drawer", 0.1)
        assert bench.attempt("bolt", 0.0).position > 0.01  # It met the open drawer's side.
        assert bench.attempt("bolt", 0.0).moved is True
        bench.assert_within_limits()


@pytest.mark.parametrize(("joint", "target"), [("key", 3.1), ("drawer", 0.25)])
def test_the_goal_bounds_the_force_when_nobody_watches(monkeypatch, joint, target):
    run = Driver.run
    monkeypatch.setattr(Driver, "run", lambda self, goal, _: run(self, goal, lambda _: False))
    with Workbench() as bench:
        assert bench.attempt("drawer", 0.1).moved is False
        bench.attempt("key", bench.window)
        jammed = next(j for j in bench.simulator._furniture._joints if j.spec.name == joint)
        jammed.limits = (0.0, target - 0.1)
        assert bench.attempt(joint, target).position == pytest.approx(target - 0.1, abs=0.03)
        bench.assert_within_limits()


@pytest.mark.parametrize("error", [Cancelled(), RobotFault("the wrench is stale")])
def test_an_interruption_in_mid_pull_stops_and_relaxes_the_arm(error):
    with Workbench() as bench:
        bench.attempt("key", bench.window)
        stopped_at = []

        def interrupt(_):
            if bench.truth("drawer") > 0.05 and not stopped_at:
                stopped_at.append(bench.truth("drawer"))
                raise error

        bench.watchers.append(interrupt)
        attempt = bench.act("drawer", 0.25)
        for _ in range(120):
            bench.simulator.step()
        assert (attempt.ending, attempt.fault) == (Ending.INTERRUPTED, str(error))
        assert bench.truth("drawer") == pytest.approx(stopped_at[0], abs=0.005)
        assert bench.simulator._wrist.contact_load()[0] < 5
        assert attempt.position == pytest.approx(bench.truth("drawer"), abs=0.005)

        # Had that attempt been lost in a crash, the next one finds the drawer in the hand.
        found = bench.attempt("key", 0.0)
        assert (found.joint, found.ending, found.moved) == ("drawer", Ending.FOUND, None)
        assert found.position == pytest.approx(bench.truth("drawer"), abs=0.005)
        assert bench.attempt("key", 0.0).moved is True


@pytest.mark.parametrize("turn", [0.3, 1.2])
def test_the_next_grasp_shows_that_someone_turned_the_key(turn):
    with Workbench() as bench:
        bench.attempt("key", bench.window)
        bench.arm.park(bench.knowledge.positions)
        bench.simulator.disturb("key", bench.window + turn)
        misleading = bench.attempt("drawer", 0.1)
        bench.attempt("key", 0.0)
        assert misleading.moved is False
        assert misleading not in trusted(bench.knowledge.records)


@pytest.mark.parametrize("robot", ["pr2", "panda"])
def test_a_key_that_was_left_half_a_turn_round_is_not_taken_for_locked(robot):
    with Workbench(robot=robot) as bench:
        bench.simulator.disturb("key", np.pi)
        misleading = bench.attempt("drawer", 0.1)
        record = bench.attempt("key", 1.0)
        assert (record.moved, record.displaced) == (True, ["key"])
        assert record.position == pytest.approx(bench.truth("key"), abs=0.05)
        assert misleading not in trusted(bench.knowledge.records)
        joints = {joint.name: joint for joint in bench.knowledge.settings.joints}
        assert not is_futile(Action("key", 1.0), bench.knowledge.records, joints)
        bench.assert_within_limits()


def test_a_drawer_that_someone_left_open_is_met_gently():
    with Workbench(robot="panda", seed=3) as bench:
        bench.simulator.disturb("drawer", 0.12)
        bench.attempt("key", 0.5)
        assert bench.simulator.peak_force > 10
        bench.assert_within_limits()


def test_the_arm_stops_at_what_its_elbow_meets():
    with Workbench(seed=3) as bench:
        arm, way = bench.simulator._arm.body, []
        elbow = arm.link_index["r_elbow_flex_link"]
        bench.watchers.append(lambda _: way.append(arm.client.getLinkState(arm.id, elbow)[4]))
        bench.attempt("key", 0.5)
    gone = np.linalg.norm(np.subtract(way, way[0]), axis=1)
    with Workbench(seed=3) as bench:
        ball = Shape("sphere", (0.04,), pose(way[np.argmax(gone > 0.8 * gone.max())]))
        add_shape(bench.simulator._client, ball)
        pushes = []
        bench.watchers.append(lambda _: pushes.append(bench.simulator.force > 10))
        assert bench.attempt("key", 0.5).ending is Ending.OBSTRUCTED
    assert 0 < (np.diff(np.array(pushes, int)) > 0).sum() <= 2


def test_a_touch_on_the_way_home_is_a_fault():
    with Workbench() as bench:
        home = Kinematics(bench.robot).tool_pose(bench.robot.home)[:3, 3]
        bench.attempt("key", 0.5)
        add_shape(bench.simulator._client, Shape("sphere", (0.05,), pose(home)))
        with pytest.raises(RobotFault, match="on its way home"):
            bench.arm.park(bench.knowledge.positions)


@pytest.mark.parametrize("line", ["limits: {stale_after: 500}", "speeds: {slide: 60}"])
def test_a_limit_in_another_unit_is_refused(tmp_path, line):
    shipped = find_config("robot", "panda").read_text()
    (tmp_path / "arm.yaml").write_text(shipped[: shipped.index("limits:")] + line)
    with pytest.raises(InputError, match="give it in"):
        load_robot(tmp_path / "arm.yaml")


def test_a_run_goes_on_once_a_lost_joint_is_put_back():
    with Workbench() as bench:
        bench.attempt("key", bench.window)
        bench.attempt("drawer", 0.15)
        bench.arm.park(bench.knowledge.positions)
        bench.simulator.disturb("drawer", 0.05)
        for _ in range(2):
            assert bench.attempt("drawer", 0.0).ending is Ending.MISSED
        assert bench.knowledge.next_request() is None
        assert bench.finish()["stop_reason"] == "lost_joint"
        assert len(bench.knowledge.records) == 5, "one more try, and no other"
        bench.simulator.disturb("drawer", 0.15)
        assert next(bench.explore()).moved is True
        assert bench.knowledge.next_request()


def test_a_tracker_shows_that_someone_turned_the_key():
    with Workbench() as bench:
        bench.watchers.append(lambda s: bench.perceiver.track("key", bench.truth("key"), s.time))
        bench.attempt("key", bench.window)
        bench.arm.park(bench.knowledge.positions)
        bench.simulator.disturb("key", 3.0)
        record = bench.attempt("drawer", 0.1)
        assert (record.moved, record.displaced) == (None, ["key"])
        assert bench.knowledge.positions["key"] == pytest.approx(3.0, abs=0.01)
        assert bench.attempt("key", bench.window).moved is True


def test_a_gap_in_the_readings_leaves_the_verdict_undecided():
    with Workbench() as bench:
        attempt = bench.act("key", 1.0)
        record = bench.perceiver.observe(replace(attempt, hold=(attempt.hold[0], 1e3), ended=1e3))
    assert record.moved is None
    assert record.position == pytest.approx(1.0, abs=0.02)


def test_a_drawer_stops_short_of_an_obstacle():
    post = Shape("box", (0.02, 0.02, 1.0), pose((0.68, 0.01, 0.5)))
    scene = replace(load_scene("cabinet"), obstacles=(post,))
    lower, upper = workable_ranges(load_robot("pr2"), scene)["drawer"]
    assert (lower, upper) == (0.0, pytest.approx(0.135, abs=0.01))


def test_a_sighting_from_mid_stroke_does_not_overrule_the_hand():
    with Workbench() as bench:

        def until_covered(state):
            if bench.truth("key") < 0.5:
                bench.perceiver.track("key", bench.truth("key"), state.time)

        bench.watchers.append(until_covered)
        record = bench.attempt("key", 1.0)
    assert (record.moved, record.displaced) == (True, [])
    assert record.position == pytest.approx(1.0, abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_a_folded_arm_finds_its_way_from_the_key_to_the_open_drawer(seed):
    at_key = np.array([0.192, 0.4294, -0.4977, -3.8802, -2.2904, -3.1281, -1.6444, 4.1212])
    at_drawer = np.array([0.207, 0.1535, -0.2419, -3.3695, -2.301, -3.035, -2.0291, 4.9819])
    planner = Planner(load_robot("pr2"), load_scene("cabinet"), seed)
    with closing(planner.collisions):
        planner.collisions.place({"key": 2.796, "drawer": 0.2494}, planner.opening("drawer"))
        route = planner.route(at_key, at_drawer)
        assert route[[0, -1]] == pytest.approx(np.array([at_key, at_drawer]))
        way = np.linspace(route[:-1], route[1:], 50).reshape(-1, len(at_key))
        assert all(planner.collisions.is_clear(posture, scale=0.5) for posture in way)


def test_a_gripper_that_reports_slowly_is_waited_for(monkeypatch):
    read, widths = Simulator.read, {}

    def four_times_a_second(simulator):
        state = read(simulator)
        return replace(state, width=widths.setdefault(int(4 * state.time), state.width))

    monkeypatch.setattr(Simulator, "read", four_times_a_second)
    with Workbench() as bench:
        unlock_and_open(bench)


def test_the_fingers_stay_well_in_contact_with_a_square_handle():
    with Workbench("bolt") as bench:
        client, depths = bench.simulator._client, []

        def note_depths(_):
            points = client.getContactPoints(bench.simulator._arm.body.id)
            if sum(point[9] for point in points) > 140:
                depths.extend(-point[8] for point in points if point[9] > 20)

        bench.watchers.append(note_depths)
        bench.attempt("drawer", 0.1)
    assert min(depths) > 2e-4


def test_a_knob_that_turns_as_the_fingers_close_is_not_lost_track_of():
    with Workbench(seed=3) as bench:
        for target in (1.0, 2.0, 1.2, 0.5):
            assert bench.attempt("key", target).position == pytest.approx(
                bench.truth("key"), abs=0.015
            )
    assert not any(record.displaced for record in bench.knowledge.records)


def test_a_collision_in_flight_counts_in_the_peak_force():
    with Workbench() as bench:
        halfway = (bench.scene.grasp_pose("key", bench.scene.start)[:3, 3] - (0.14, 0, 0)).tolist()
        add_shape(bench.simulator._client, Shape("box", (0.05, 0.1, 0.1), pose(halfway)))
        record = bench.attempt("key", 1.0)
        bench.assert_within_limits()
    assert (record.moved, record.ending) == (None, Ending.OBSTRUCTED)
    assert record.peak_force == pytest.approx(bench.simulator.peak_force, rel=0.5)
