import json
import re

import numpy as np
import pytest
from PIL import Image

from dependency_explorer.authoring.handles import propose_handles
from dependency_explorer.authoring.scene_text import quoted
from dependency_explorer.bench.speed.scene import kitchen
from dependency_explorer.manipulation.reach import can_reach, workable_ranges
from dependency_explorer.robot.file import load_robot
from dependency_explorer.scene.file import load_scene, load_secrets
from dependency_explorer.scene.urdf import parse_model, read_model
from dependency_explorer.yaml_file import read_document

BARE_DOOR = """<robot name="door">
  <link name="frame"/>
  <link name="panel">
    <collision><origin xyz="0.2 0 0.8"/><geometry><box size="0.4 0.02 0.5"/></geometry></collision>
    <visual><geometry><mesh filename="package://shop/panel.stl"/></geometry></visual>
  </link>
  <link name="latch"/><link name="trim"/>
  <joint name="Tür: links" type="revolute">
    <parent link="frame"/><child link="panel"/><axis xyz="0 0 1"/><limit lower="-0.6" upper="0"/>
  </joint>
  <joint name="latch" type="prismatic">
    <parent link="panel"/><child link="latch"/><limit upper="0.1"/><mimic joint="Tür: links"/>
  </joint>
  <joint name="trim" type="prismatic"><parent link="frame"/><child link="trim"/></joint>
</robot>"""
WEDGE = [
    (x, y, z * (1 + 20 * (0.06 - x)))
    for x in (0, 0.06)
    for y in (-0.07, 0.07)
    for z in (-0.01, 0.01)
]
WEDGE_FACES = "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n"


def test_each_kind_of_handle_is_grasped_from_the_front_across_its_thickness(chest):
    opening = {"door": 1.4, "lid": -1.0, "lever": 1.0, "slider": -0.06, "knob": 3.0}
    proposals, front = propose_handles(read_model(chest), {}, opening)
    found = {
        name: (p.handle.link, p.handle.grasp[:3, 3].round(3).tolist(), p.handle.width)
        for name, p in proposals.items()
    }
    assert found == {
        "door": ("door_handle", [0, 0, 0], 0.014),
        "lid": ("lid_panel", [0.35, 0, 0], 0.014),
        "lever": ("lever_arm", [0.055, 0.085, 0], 0.018),
        "slider": ("slider_bar", [0.035, 0, 0], 0.012),
        "knob": ("dial", [0.025, 0, 0], 0.036),
    }
    assert np.allclose(front, [1, 0, 0])
    for proposal in proposals.values():
        assert np.allclose(proposal.handle.grasp[:3, 0], -front, atol=1e-4)
        assert not proposal.guessed


def test_a_mesh_handle_is_measured_where_the_fingers_close(write):
    mesh = write("pull.obj", "".join("v {} {} {}\n".format(*v) for v in WEDGE) + WEDGE_FACES)
    shape = f'<collision><geometry><mesh filename="{mesh}"/></geometry></collision>'
    model = parse_model(
        f'<robot name="r"><link name="box"/><link name="pull">{shape}</link>'
        '<joint name="drawer" type="prismatic"><parent link="box"/><child link="pull"/></joint>'
        "</robot>"
    )
    handle = propose_handles(model, {}, {"drawer": 0.3})[0]["drawer"].handle
    assert handle.grasp[:3, 3] == pytest.approx([0.045, 0, 0], abs=1e-3)
    assert handle.width == pytest.approx(0.026, abs=1e-3)


def test_a_bare_door_gets_a_scene_that_the_arm_can_work_and_warnings(cli, write, tmp_path):
    urdf, out = write("door.urdf", BARE_DOOR), tmp_path / "scenes" / "door.yaml"
    code, _, warnings = cli("scene", "init", urdf, "-o", out)
    assert code == 0
    for part in ("package://shop/panel.stl", "latch is left out", "no travel", "found no handle"):
        assert part in warnings
    assert "urdf: ../door.urdf" in out.read_text("utf-8")
    handle = load_scene(out).joints["Tür: links"].handle
    assert np.allclose(handle.grasp[:3, [0, 3]].T, [(0, 1, 0), (0.3, -0.06, 0.8)])
    code, printed, _ = cli("scene", "check", out)
    assert code == 0
    assert "whole range, -34° to 0°" in printed
    assert len(Image.open(out.with_suffix(".check.png")).getcolors(10**6)) > 100

    out.write_text(out.read_text("utf-8").replace("pose: {xyz: [", "pose: {xyz: [2"), "utf-8")
    code, printed, _ = cli("scene", "check", out)
    assert code == 1
    assert "out of the arm's reach" in printed
    assert "exists" in cli("scene", "init", urdf, "-o", out)[2]


def test_a_kitchen_stands_on_the_floor_with_several_handles_in_reach(cli, write, tmp_path):
    assert cli("scene", "init", write("k.urdf", kitchen(40)), "-o", tmp_path / "k.yaml")[0] == 0
    scene, robot = load_scene(tmp_path / "k.yaml"), load_robot("pr2")
    example = re.sub(r"# (locks:|  - \{joint)", r"\1", (tmp_path / "k.yaml").read_text())
    assert load_secrets(write("k.yaml", example), 0).locks[0].free_between == ((0.2, 0.3),)
    assert len(scene.joints) == 40
    assert all(joint.handle.link == f"{name}_handle" for name, joint in scene.joints.items())
    assert scene.pose[2, 3] == 0
    assert sum(can_reach(robot, scene.grasp_pose(name, {})) for name in scene.joints) >= 8


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("-90", "'Tür: links': the URDF's limit -90 looks like degrees"),
        ("0", "set lower and upper"),
    ],
)
def test_limits_that_give_nothing_to_explore_are_named(cli, write, tmp_path, limit, message):
    urdf = write("door.urdf", BARE_DOOR.replace("-0.6", limit))
    code, _, error = cli("scene", "init", urdf, "-o", tmp_path / "scene.yaml")
    assert code == 2
    assert message in error
    assert list(tmp_path.iterdir()) == [urdf]


@pytest.mark.parametrize(
    "name", ["on", "1e3", "null", "a: b #c", 'x"\ny', "Tür", "-", "2020-13-45"]
)
def test_any_name_survives_being_written(write, name):
    file = write("names.yaml", f"{quoted(name)}: 1")
    assert list(read_document(file, 1).mapping()) == [name]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("check scene.yaml --picture scene.yaml", "name a file that ends in .png"),
        ("init chest.urdf -o chest.urdf --force", "name a file that ends in .yaml"),
        ("fit door.csv -o door.csv", "name a file that ends in .yaml"),
        ("fit door.csv --rides-on drawer", "give -o SCENE too"),
        ("check chest.urdf", "`scene init` writes such a scene"),
        ("check door.csv", "makes a scene of a track"),
        ("init scene.yaml -o new.yaml", "scene.yaml is not a URDF"),
    ],
)
def test_a_file_in_the_wrong_place_is_named_and_kept(
    cli, chest, write, monkeypatch, words, message
):
    files = [chest, write("scene.yaml", "joints:"), write("door.csv", "1,2,3")]
    before = [file.read_bytes() for file in files]
    monkeypatch.chdir(chest.parent)
    code, _, error = cli("scene", *words.split())
    assert code == 2
    assert message in error
    assert [file.read_bytes() for file in files] == before


def explored(cli, scene, *options):
    run = scene.with_name("run")
    assert cli("explore", "--scene", scene, "--out", run, *options)[0] == 0
    return json.loads((run / "result.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "ethz_drawer.urdf",
        "ethz_door.urdf",
        "ethz_shelf.urdf.xacro",
        "caelan_door.urdf",
        "koki_handle_door.urdf",
        "sektion_cabinet_2.urdf",
    ],
)
def test_the_arm_opens_real_furniture_from_its_generated_scene(cli, shared, tmp_path, name):
    out = tmp_path / "scene.yaml"
    assert cli("scene", "init", shared / "furniture" / name, "-o", out)[0] == 0
    joint = next(iter(load_scene(out).joints.values()))
    result = explored(cli, out, "--open", joint.name)
    assert result["stop_reason"] == "opened"
    assert abs(result["positions"][joint.name]) > 0.4 * (joint.upper - joint.lower)


def test_a_valve_without_travel_says_what_to_supply(cli, shared, tmp_path):
    valve = shared / "furniture" / "ethz_valve.urdf"
    code, _, error = cli("scene", "init", valve, "-o", tmp_path / "scene.yaml")
    assert code == 2
    assert "handle_joint: the URDF gives it no travel" in error
    assert "valve_visual.dae" in error


@pytest.mark.slow
def test_the_arm_works_a_door_a_lid_a_lever_a_slider_and_a_knob(cli, chest):
    out = chest.with_name("scene.yaml")
    assert cli("scene", "init", chest, "-o", out)[0] == 0
    result = explored(cli, out, "--max-attempts", 5)
    opened = {"door": 1.4, "lid": -1.0, "lever": 1.0, "slider": -0.06, "knob": np.pi}
    assert result["positions"] == pytest.approx(opened, rel=0.2)


@pytest.mark.slow
def test_a_lock_added_to_a_generated_scene_is_found(cli, shared, tmp_path):
    out = tmp_path / "scene.yaml"
    assert cli("scene", "init", shared / "furniture" / "koki_handle_door.urdf", "-o", out)[0] == 0
    with out.open("a") as file:
        file.write("locks: [{joint: hinge_joint, master: handle_joint, free_between: [0.7, 1.2]}]")
    (lock,) = explored(cli, out)["locks"]
    assert (lock["joint"], lock["master"]) == ("hinge_joint", "handle_joint")
    ((low, high),) = lock["free_between"]
    assert 0.65 < low <= high <= 1.15


def test_a_door_is_not_pulled_into_the_robots_base(write):
    write(
        "door.urdf",
        BARE_DOOR.replace("0.2 0 0.8", "0.3 0 0.5")
        .replace("0.4 0.02 0.5", "0.6 0.02 0.9")
        .replace("-0.6", "-1.4"),
    )
    grasp = "{point: [0.2, -0.06, 0.8], approach: [0, 1, 0], closing: [1, 0, 0], width: 0.016}"
    text = f"""
        urdf: door.urdf
        pose: {{xyz: [0.7, 0, 0], rpy: [0, 0, -1.5708]}}
        joints: {{"Tür: links": {{handle: {grasp}}}}}"""
    lower, _ = workable_ranges(load_robot("pr2"), load_scene(write("s.yaml", text)))["Tür: links"]
    assert 0.7 - 0.6 * np.sin(-lower) > 0.2  # The front of the base.
    assert lower < -0.4
