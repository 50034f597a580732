import pickle
import re

import numpy as np
import pytest

from dependency_explorer.errors import InputError
from dependency_explorer.paths import find_config
from dependency_explorer.robot.file import load_robot, needs_description
from dependency_explorer.scene.file import load_scene, load_secrets
from dependency_explorer.scene.secrets import Lock, Secrets
from dependency_explorer.scene.stand_ins import has_shape

SCENE = """\
version: 1
urdf: chest.urdf
pose: {xyz: [0.8, 0, 0], rpy: [0, 0, 3.14159]}
joints:
  door:
    upper: 1.2
    start: 0.1
    force_limit: 25
    handle: {link: door_handle, point: [0, 0, 0], approach: [-1, 0, 0], closing: [0, 1, 0], width: 0.014}
  slider:
    handle: {point: [0.035, 0, 0], approach: [-2, 0, 0], closing: [0, 1, 0], width: 0.012}
obstacles:
  - {box: [1, 0.1, 2], xyz: [0, 1, 1]}
"""  # noqa: E501
LOCKS = """\
locks:
  - {"joint": "door", "master": "slider", "probability": 0.99, "free_between": [[-0.06, -0.04]]}
"""
FITTED = """\
joints:
  drawer:
    type: prismatic
    axis: [-1, 0, 0]
    lower: 0
    upper: 0.3
    handle: {point: [0.8, 0, 0.7], approach: [1, 0, 0], closing: [0, 0, 1], width: 0.016}
  on:
    type: revolute
    rides_on: drawer
    axis: [1, 0, 0]
    origin: [0.8, 0, 0.9]
    lower: 0
    upper: 1.5708
    handle: {point: [0.8, 0.1, 0.9], approach: [1, 0, 0], closing: [0, 0, 1], width: 0.01}
"""


@pytest.fixture
def scene_file(chest, write):
    return lambda text: write("scene.yaml", text)


def test_a_scene_takes_its_defaults_from_the_urdf(scene_file):
    scene = load_scene(scene_file(SCENE))
    door, slider = scene.joints.values()
    assert (door.lower, door.upper, door.start, door.shut) == (0, 1.2, 0.1, 0)
    assert (door.force_limit, door.torque_limit) == (25, None)
    assert (door.min_travel, slider.min_travel) == (pytest.approx(np.radians(5)), 0.01)
    assert (slider.lower, slider.upper, slider.start) == (-0.06, 0, 0)
    assert scene.model.joints["door"].upper == 1.4
    assert np.allclose(scene.grasp_pose("slider", {})[:3, 3], [0.785, 0.08, 0.8], atol=1e-5)
    assert scene.obstacles[0].size == (1, 0.1, 2)


def test_a_scene_keeps_no_trace_of_its_locks(scene_file):
    plain = pickle.dumps(load_scene(scene_file(SCENE)))
    assert pickle.dumps(load_scene(scene_file(SCENE + LOCKS + "contacts: [[a, b]]"))) == plain


def test_a_lock_can_be_pasted_from_a_result(scene_file):
    secrets = load_secrets(scene_file(SCENE + LOCKS + "contacts: [[dial, body]]"), 0)
    assert secrets == Secrets((Lock("door", "slider", ((-0.06, -0.04),)),), (("dial", "body"),))


def test_the_seed_draws_a_window_of_the_given_width_within_its_bounds():
    windows = [load_secrets("cabinet", seed).locks[0].free_between[0] for seed in (0, 1, 2, 0)]
    assert len(set(windows)) == 3
    for low, high in windows:
        assert 0.175 <= low < high <= 2.967
        assert high - low == pytest.approx(0.349)


def test_joints_without_a_urdf_move_as_described_and_have_something_to_hold(write):
    scene = load_scene(write("scene.yaml", FITTED))
    moved = scene.grasp_pose("on", {"drawer": 0.2, "on": np.pi / 2})
    assert np.allclose(moved[:3, 3], [0.6, 0, 1.0])
    assert all(has_shape(scene.model, joint.handle) for joint in scene.joints.values())


def test_only_a_handle_without_a_shape_gets_a_bar(scene_file):
    def shapes(text):
        return len(load_scene(scene_file(text)).model.links["slider_bar"].collisions)

    assert (shapes(SCENE), shapes(SCENE.replace("0.035", "0.1"))) == (2, 3)


@pytest.mark.parametrize(
    "saved",
    [
        ("\ufeff" + SCENE.replace("\n", "\r\n\r\n")).encode(),
        SCENE.encode("utf-16"),
        SCENE.replace("0.014", "14e-3").replace("start: 0.1", "start: '1E-1'").encode(),
        ("# Küche\n---\n" + SCENE + "locks:\n").encode(),
        SCENE.replace("handle: {link", "handle: &bar {link")
        .replace("closing: [0, 1, 0], width: 0.012", "<<: *bar, link: slider_bar, width: 0.012")
        .encode(),
    ],
)
def test_a_scene_reads_the_same_however_it_was_saved(scene_file, saved):
    assert repr(load_scene(scene_file(saved))) == repr(load_scene(scene_file(SCENE)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("force_limit", "force_limt", "line 8 (joints.door.force_limt): unknown key"),
        ("start: 0.1", "upper: 1", "line 7 (joints.door.upper): repeated key; join it with line 6"),
        ("  slider:", "  slidr:", "line 10 (joints.slidr): unknown joint 'slidr'; did you mean"),
        ("upper: 1.2", "upper: 90", "line 6 (joints.door.upper): 90 looks like degrees"),
        ("upper: 1.2", "upper: 10", "if it is degrees, write 0.1745"),
        ("3.14159", "180", "line 3 (pose.rpy): this looks like degrees"),
        ("upper: 1.2", "upper: 1,2", "'1,2' is not a number"),
        ("upper: 1.2", "upper: .nan", "is not a number"),
        ("start: 0.1", "start: 1.3", "outside the joint's range, 0 to 1.2"),
        ("upper: 1.2", "upper: 0", "`lower` (0) must be below `upper` (0)"),
        ("  slider:", "  knob:", "needs `lower` and `upper`: the URDF gives it no limits"),
        ("  slider:", "  door_screws:", "the URDF makes this joint fixed"),
        ("link: door_handle", "link: dial", "'dial' does not move with this joint"),
        ("width: 0.014", "width: 14", "give the width in metres"),
        ("[0, 1, 0], width: 0.014", "[1, 0, 0], width: 0.014", "must close across `approach`"),
        ("[0.8, 0, 0]", "[0.8 0 0]", "expected 3 numbers with commas between, found 1"),
        ("    start", "\tstart", "line 7: found character '\\t'"),
        ("urdf: ", "urdf:\xa0", "retype the no-break space on line 2"),
        ("version: 1", "version: 2", "this release reads version 1"),
        ("chest.urdf", "chst.urdf", "line 2 (urdf): cannot find chst.urdf"),
        ('"master": "slider"', '"master": "door"', "'door' cannot lock itself"),
        ('"master": "slider"', '"master": "slide"', "did you mean 'slider'?"),
        ("-0.06, -0.04", "0.04, 0.06", "'slider' never gets there"),
        ("-0.06, -0.04", "-60, -40", "-60 looks like millimetres"),
        ("-0.06, -0.04", "-0.04, -0.06", "put the lower end first"),
        ("version: 1", "#" * 500_000, "limit of 500 kB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_faulty_scene_is_refused_with_its_place_and_the_fix(scene_file, old, new, message):
    with pytest.raises(InputError, match=rf"scene\.yaml.*{re.escape(message)}"):
        load_secrets(scene_file((SCENE + LOCKS).replace(old, new)), 0)


@pytest.fixture
def panda():
    return find_config("robot", "panda").read_text()


def test_a_robot_file_lists_its_joints_in_any_order(panda, write):
    first = next(line for line in panda.splitlines(True) if "panda_joint1" in line)
    shuffled = panda.replace(first, "").replace("  panda_joint7", first + "  panda_joint7")
    robot, shipped = load_robot(write("arm.yaml", shuffled)), load_robot("panda")
    assert robot.joints == shipped.joints == tuple(f"panda_joint{i}" for i in range(1, 8))
    assert np.array_equal(robot.home, shipped.home)
    assert np.array_equal(robot.tool[:3, 0], [0, 0, 1])
    assert robot.sensor is None


def test_a_robot_file_may_leave_its_model_to_the_description(write):
    shipped = find_config("robot", "pr2")
    file = write("arm.yaml", re.sub(r"(?m)^urdf:.*", "", shipped.read_text()))
    assert needs_description(file)
    assert not needs_description("pr2")
    description = (shipped.parents[2] / "urdf" / "pr2_arm.urdf").read_text()
    assert load_robot(file, description).joints == load_robot("pr2").joints
    with pytest.raises(InputError, match="needs `urdf`"):
        load_robot(file)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (r"  panda_joint3.*\n", "", "also list panda_joint3"),
        (r"panda_joint3", "panda_jont3", "did you mean 'panda_joint3'"),
        (r"home: \S+", "home: 45,", "45 looks like degrees"),
        (r"speed: \S+", "speed: 30,", "above the URDF's limit"),
        (r"opening: \S+", "opening: 80", "80 looks like millimetres"),
        (r"\{force: \S+", "{force: -1,", "must be above zero"),
        (r"type: Parallel", "type: Paralel", "did you mean 'ParallelGripperCommand'"),
    ],
)
def test_a_faulty_robot_file_is_refused(panda, write, old, new, message):
    with pytest.raises(InputError, match=rf"arm\.yaml, line \d+.*{message}"):
        load_robot(write("arm.yaml", re.sub(old, new, panda, count=1)))


def test_a_wide_door_need_move_only_a_few_centimetres(write):
    wide = FITTED.replace("[0.8, 0.1, 0.9]", "[0.8, 0.75, 0.9]")
    assert load_scene(write("scene.yaml", wide)).joints["on"].min_travel == pytest.approx(0.04)


def test_a_choice_may_be_in_any_letter_case(scene_file):
    text = FITTED.replace("revolute", "Revolute").replace("rides_on: drawer", "rides_on: DRAWER")
    joint = load_scene(scene_file(text)).model.joints["on"]
    assert (joint.kind, joint.parent) == ("revolute", "drawer")
