import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from dependency_explorer.authoring.fit import fit_joint
from dependency_explorer.authoring.track import Track, read_track
from dependency_explorer.errors import InputError
from dependency_explorer.scene.file import load_scene

UP = np.array([0.0, 0.0, 1.0])


def arc(radius, angle, count=200):
    """A door with its hinge at (0.8, radius - 0.3), which opens towards the robot."""
    angles = np.linspace(0, angle, count)
    x, y = 0.8 - radius * np.sin(angles), radius * (1 - np.cos(angles)) - 0.3
    return np.column_stack([x, y, np.full(count, 0.8)])


def line(length, bend=0.0, count=200):
    share = np.linspace(0, 1, count)
    return np.column_stack([0.8 - length * share, 4 * bend * share * (1 - share), 0 * share + 0.6])


def spoiled(points, seed):
    """With a long pause at each end, 2 mm of noise, 8% outliers and a lost tracker's zeros."""
    random = np.random.default_rng(seed)
    points = np.pad(points, ((300, 100), (0, 0)), mode="edge")
    points = random.normal(points, 0.002)
    stray = random.random(len(points)) < 0.08
    points[stray] += random.normal(0, 0.15, (stray.sum(), 3))
    points[400:415] = 0
    return points


def table(points, header=""):
    return header + "".join(",".join(map(str, row)) + "\n" for row in points)


@settings(max_examples=12)
@given(st.floats(0.15, 1.0), st.floats(0.7, 3.5), st.integers(0, 999))
def test_a_hinge_is_found_through_pauses_noise_and_outliers(radius, angle, seed):
    turn = Rotation.from_rotvec(np.random.default_rng(seed).normal(size=3))
    fit = fit_joint(Track(turn.apply(spoiled(arc(radius, angle), seed))))
    assert fit.kind == "revolute"
    assert fit.axis.direction @ turn.apply(-UP) > 0.995
    assert fit.radius == pytest.approx(radius, rel=0.1)
    assert np.linalg.norm(fit.start - turn.apply([0.8, -0.3, 0.8])) < 0.008
    assert fit.lower == 0
    assert fit.upper * fit.radius == pytest.approx(angle * radius, abs=0.012)


@settings(max_examples=12)
@given(st.floats(0.08, 0.6), st.floats(0, 0.02), st.integers(0, 999))
def test_a_slide_stays_a_slide_when_it_bends_slightly(length, bend, seed):
    fit = fit_joint(Track(spoiled(line(length, bend * length), seed)))
    assert fit.kind == "prismatic"
    assert fit.axis.direction[0] < -0.995
    assert (fit.lower, fit.upper) == (0, pytest.approx(length, abs=0.012))


def test_a_track_may_go_both_ways_from_the_middle():
    points = line(0.4)
    fit = fit_joint(Track(np.vstack([points[50::-1], points, points[::-1]])))
    assert (fit.lower, fit.upper) == pytest.approx((-0.1, 0.3), abs=0.008)


def test_a_barely_opened_door_is_not_guessed_at():
    track = Track(arc(0.8, np.radians(16)))
    with pytest.raises(InputError, match="give --type"):
        fit_joint(track)
    assert fit_joint(track, "revolute").radius == pytest.approx(0.8, rel=1e-3)


def test_a_knob_is_found_from_the_hands_turning():
    turns = Rotation.from_rotvec(np.outer(np.linspace(0, 4.0, 80), [-1, 0, 0]))
    points = turns.apply([0, 0.003, 0]) + np.array([0.7, 0, 0.9])
    fit = fit_joint(Track(points, turns.as_quat()))
    assert np.allclose([fit.axis.direction, fit.axis.point], [(-1, 0, 0), (0.7, 0, 0.9)])
    assert fit.upper == pytest.approx(4.0)
    assert np.allclose(fit.hand, np.eye(3))


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("\ufeffDrawer, second try\r\n\r\nTime,X,Y,Z\r\n", lambda t, p: [t, p]),
        ("t,ee_x,ee_y,ee_z,f_x,f_y,f_z\n", lambda t, p: [t, p, 50 * p]),
        ("z [mm],y [mm],x [mm]\n", lambda t, p: [1000 * p[:, ::-1]]),
        ("", lambda t, p: [p, t]),
    ],
)
def test_the_position_is_found_among_the_columns(write, header, columns):
    points = arc(0.4, 1.5, 20)
    file = write("door.csv", table(np.column_stack(columns(np.arange(20) / 10, points)), header))
    assert np.allclose(read_track(file).points, points)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        (line(0.3, count=4), "4 points are too short a track"),
        (line(0.005), "moves only 5 mm"),
        (1000 * line(0.3), "too far for metres"),
        (np.column_stack([np.arange(200) / 100, line(0.3)]), "column 1 looks like a time"),
        (np.random.default_rng(0).random((200, 3)), "record one joint alone"),
    ],
)
def test_a_track_that_shows_no_joint_is_refused(cli, write, points, message):
    code, _, error = cli("scene", "fit", write("track.csv", table(points)))
    assert code == 2
    assert "track.csv" in error
    assert message in error


def test_fitted_joints_add_up_to_a_scene_in_the_robots_frame(cli, write, tmp_path):
    out, drawer = tmp_path / "scene.yaml", write("drawer.csv", table(line(0.3)))
    assert cli("scene", "fit", drawer, "-o", out)[0] == 0
    mine = "# Mine.\nlocks: [{joint: drawer, master: Tür 1, free_between: [1, 2]}]\n"
    out.write_text(out.read_text().replace("xyz: [0, 0, 0]", "xyz: [0, 0.1, 0]") + mine, "utf-8")
    door = write("door.csv", table(arc(0.4, 1.2)))
    printed = cli("scene", "fit", door, "-o", out, "--name", "Tür 1", "--json")[1]
    assert json.loads(printed)["radius"] == 0.4
    scene = load_scene(out)
    assert out.read_text("utf-8").endswith(mine)
    assert np.allclose(
        scene.grasp_pose("Tür 1", {"Tür 1": 1.2})[:3, 3], arc(0.4, 1.2)[-1], atol=1e-3
    )
    assert np.allclose(scene.grasp_pose("drawer", {})[:3, 0], [1, 0, 0])
    assert "already has a joint 'drawer'" in cli("scene", "fit", drawer, "-o", out)[2]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("pr2_ikea_cabinet_2_track.csv", "revolute"),
        ("sturm_cabinet_one_001.log", "revolute"),
        ("sturm_drawer_one_001.log", "prismatic"),
        ("sturm_kitchen_M2U00416.log", "revolute"),
        ("sturm_mechanisms_iros_2010_drawer_001.log", "prismatic"),
        ("sturm_mechanisms_iros_2010_left_door_001.log", "revolute"),
    ],
)
def test_real_tracks_come_out_as_what_they_are(shared, name, kind):
    fit = fit_joint(read_track(shared / "tracks" / name))
    assert fit.kind == kind
    assert 0.3 < (fit.radius or fit.upper) < 0.5
