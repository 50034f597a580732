import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from dependency_explorer.authoring.locate import locate
from dependency_explorer.errors import InputError
from dependency_explorer.geometry import pose
from dependency_explorer.scene.file import load_scene

CORNERS = np.array([(0, -0.3, 0.9), (0, 0.3, 0.9), (0, 0.3, 0.5)])
SCENE = """\
urdf: chest.urdf
pose:
  xyz: [0.8, 0, 0]
  rpy: [0, 0, 3]

# Mine.
joints:
  door:
    handle: {point: [0.05, -0.23, 0], approach: [-1, 0, 0], closing: [0, 1, 0], width: 0.014}
  slider:
    handle: {point: [0.035, 0, 0], approach: [-1, 0, 0], closing: [0, 1, 0], width: 0.012}
"""
angles = st.floats(-3.1, 3.1)


def moved(points, motion):
    return points @ motion[:3, :3].T + motion[:3, 3]


@given(angles, angles, angles)
def test_three_points_give_any_pose_and_two_an_upright_one(roll, pitch, yaw):
    true, upright = pose((0.8, -0.2, 0.1), (roll, pitch, yaw)), pose((0.8, -0.2, 0.1), (0, 0, yaw))
    assert np.allclose(locate(CORNERS, moved(CORNERS, true)).pose, true)
    assert np.allclose(locate(CORNERS[:2], moved(CORNERS[:2], upright), np.eye(3)).pose, upright)


def test_points_that_leave_a_turn_open_are_refused():
    for points, upright in (
        (CORNERS[1:], np.eye(3)),
        (CORNERS[:2], None),
        (CORNERS[:1], np.eye(3)),
    ):
        with pytest.raises(InputError, match="leave a turn open"):
            locate(points, points, upright)


def test_touched_handles_replace_the_pose_and_nothing_else(cli, chest, write):
    file, true = write("scene.yaml", SCENE.replace("\n", "\r\n")), pose((0.7, 0.1, 0), (0, 0, -3))
    scene, rows = load_scene(file), ["joint;position;x;y;z"]
    for name, position in (("slider", 0), ("door", 0), ("door", 1.2)):
        point = true @ np.linalg.inv(scene.pose) @ scene.grasp_pose(name, {name: position})[:, 3]
        rows.append(";".join(map(str, [name, position, *point[:3]])))
    assert cli("scene", "locate", file, write("points.csv", "\n".join(rows)))[0] == 0
    expected = SCENE.replace("\n  xyz: [0.8, 0, 0]\n  rpy: [0, 0, 3]", " POSE")
    expected = expected.replace("POSE", "{xyz: [0.7, 0.1, 0], rpy: [0, 0, -3]}")
    assert file.read_bytes() == expected.replace("\n", "\r\n").encode()


def test_a_point_touched_wrongly_is_named_and_changes_nothing(cli, chest, write):
    file, touched = write("scene.yaml", SCENE), CORNERS.copy()
    touched[2, 2] += 0.04
    rows = "\n".join(" ".join(map(str, row)) for row in np.hstack([CORNERS, touched]))
    points = write("points.txt", f"model_x model_y model_z x y z\n{rows}")
    code, _, error = cli("scene", "locate", file, points)
    assert code == 2
    assert "points.txt, line 4" in error
    assert file.read_text() == SCENE


TRUE = pose((0.7, 0.1, 0.02), (0, 0, -3))


def record(file, name, positions, stem=None):
    """What `scene record` would write at furniture that stands at TRUE."""
    scene = load_scene(file)
    poses = np.array([scene.grasp_pose(name, {name: at}) for at in np.pad(positions, 30, "edge")])
    poses = TRUE @ np.linalg.inv(scene.pose) @ poses
    points = np.random.default_rng(0).normal(poses[:, :3, 3], 0.0003)
    rows = np.hstack([points, Rotation.from_matrix(poses[:, :3, :3]).as_quat()])
    track = file.with_name(f"{stem or name}.csv")
    np.savetxt(track, rows, delimiter=",", header="x,y,z,qx,qy,qz,qw", comments="")
    return track


@pytest.mark.parametrize(
    "moves",
    [
        {"door": np.linspace(0, 1.2, 90)},
        {"door": [0.0], "slider": [0.0]},
        {"door": [0.0], "slider": np.linspace(0, -0.06, 40)},
    ],
)
def test_recordings_give_the_pose(cli, chest, write, moves):
    file = write("scene.yaml", SCENE)
    tracks = [record(file, name, positions) for name, positions in moves.items()]
    assert cli("scene", "locate", file, *tracks)[0] == 0
    assert load_scene(file).pose == pytest.approx(TRUE, abs=0.005)


@pytest.mark.parametrize(
    ("positions", "stem", "message"),
    [
        ((0.3, 0), "Drawer", "begin with the joint at its `start`"),
        ((0, 0.4), "drawer", "mm, but the scene gives 'drawer' only 300 mm"),
        ((0, 0.3), "drawr", "name a recording after its joint: unknown joint 'drawr'; did you"),
    ],
)
def test_a_recording_that_does_not_suit_its_joint_changes_nothing(
    cli, write, positions, stem, message
):
    text = """joints: {drawer: {type: prismatic, axis: [1, 0, 0], lower: 0, upper: 0.3,
        handle: {point: [0, 0, 0.8], approach: [-1, 0, 0], closing: [0, 0, 1], width: 0.01}}}"""
    file = write("scene.yaml", text)
    track = record(file, "drawer", np.linspace(*positions, 400), stem)
    code, _, error = cli("scene", "locate", file, track)
    assert (code, file.read_text()) == (2, text)
    assert message in error


@pytest.mark.parametrize(
    ("header", "position", "message"),
    [
        ("position", "70", "line 3, column 'position': '70' is not a number from 0 to 1.4 rad"),
        ("postion", "1", "unknown column 'postion'; did you mean 'position'?"),
    ],
)
def test_a_faulty_position_is_named(cli, chest, write, header, position, message):
    points = write("p.csv", f"joint,{header},x,y,z\ndoor,,1,0,0.5\ndoor,{position},1,0.2,0.5")
    assert message in cli("scene", "locate", write("scene.yaml", SCENE), points)[2]
