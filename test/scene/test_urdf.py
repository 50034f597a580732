import math
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from dependency_explorer.bench.speed.scene import kitchen
from dependency_explorer.errors import InputError
from dependency_explorer.geometry import pose
from dependency_explorer.scene.bounds import bounding_box
from dependency_explorer.scene.bullet import Body, add_shape, connect
from dependency_explorer.scene.model import Mimic, Shape
from dependency_explorer.scene.resources import find_resource
from dependency_explorer.scene.urdf import parse_model, read_model
from dependency_explorer.scene.urdf_writer import model_to_urdf

DOOR = """<?xml version="1.0"?>
<robot name="cupboard">
  <link name="frame"/>
  <link name="Tür links">
    <inertial>
      <origin xyz="0.1 0.2 0.3" rpy="0.3 0.2 0.1"/><mass value="2"/>
      <inertia ixx="0.1" iyy="0.2" izz="0.25" ixy="0.01" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><box size="0.02 0.4 0.6"/></geometry></collision>
  </link>
  <link name="latch"/>
  <link name="pin"/>
  <joint name="pin" type="prismatic">
    <parent link="latch"/><child link="pin"/><mimic joint="latch" multiplier="3" offset="0.1"/>
  </joint>
  <joint name="latch" type="prismatic">
    <parent link="Tür links"/><child link="latch"/><origin xyz="0 0.3 0" rpy="0 1 0"/>
    <mimic joint="Gelenk ä" multiplier="0.01" offset="0.002"/>
  </joint>
  <joint name="Gelenk ä" type="revolute">
    <parent link="frame"/><child link="Tür links"/><origin xyz="0.1 0 0.5" rpy="0.2 0 1"/>
    <axis xyz="0 0 2"/><limit lower="-1.5" upper="0" effort="1" velocity="1"/>
  </joint>
</robot>
"""
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def with_mesh(reference):
    return DOOR.replace('box size="0.02 0.4 0.6"', f'mesh filename="{reference}" scale=".1 .1 .1"')


@pytest.fixture(scope="module")
def client():
    client = connect()
    yield client
    client.disconnect()


def test_joints_come_after_their_carriers_and_mimics_trace_to_the_leader():
    model = parse_model(DOOR)
    assert list(model.joints) == ["Gelenk ä", "latch", "pin"]
    assert model.joints["Gelenk ä"].axis.tolist() == [0, 0, 1]
    assert model.joints["pin"].mimic == Mimic("Gelenk ä", 0.03, pytest.approx(0.106))


def test_a_written_model_reads_back_the_same(chest):
    for model in (parse_model(DOOR), read_model(chest)):
        again = parse_model(model_to_urdf(model))
        positions = dict.fromkeys(model.joints, -0.3)
        for name, link in model.links.items():
            assert np.allclose(again.link_pose(name, positions), model.link_pose(name, positions))
            assert np.allclose(again.links[name].inertia, link.inertia)
            assert [s.size for s in again.links[name].collisions] == [
                s.size for s in link.collisions
            ]
    assert again.joints["knob"].upper == math.inf


def test_pybullet_frames_have_our_axes_at_the_centre_of_mass(client):
    model, placed, positions = parse_model(DOOR), pose((1, 2, 3), (0.1, 0.2, 2)), {"Gelenk ä": -0.7}
    body = Body(client, model, placed)
    body.set_positions(positions)
    for name in ("Tür links", "latch", "pin"):
        center, turn, *_ = client.getLinkState(body.id, body.link_index[name], 0, 1)
        expected = (
            placed @ model.link_pose(name, positions) @ pose(model.links[name].center_of_mass)
        )
        assert np.allclose(center, expected[:3, 3], atol=1e-6)
        assert np.allclose(Rotation.from_quat(turn).as_matrix(), expected[:3, :3], atol=1e-6)
    mass, _, moments, *_ = client.getDynamicsInfo(body.id, body.link_index["Tür links"])
    assert mass == 2
    assert np.allclose(moments, np.diag(model.links["Tür links"].inertia))
    assert min(client.getDynamicsInfo(body.id, body.link_index["pin"])[2]) >= 2e-3


def test_a_model_with_more_links_than_pybullet_takes_is_fused(client):
    model = parse_model(kitchen(60))
    body = Body(client, model, np.eye(4))
    body.set_positions({"drawer_14_3": 0.2})
    assert client.getJointState(body.id, body.joint_index["drawer_14_3"])[0] == 0.2
    handle = model.link_pose("drawer_14_3_handle", {"drawer_14_3": 0.2})[:3, 3]
    hit = client.rayTest(handle + np.array([1, 0, 0]), handle)[0]
    assert hit[:2] == (body.id, body.link_index["drawer_14_3_handle"])
    assert hit[3][0] == pytest.approx(handle[0] + 0.006, abs=2e-3)


def test_an_obstacle_stands_where_its_origin_says(client):
    body = add_shape(client, Shape("box", (0.2, 0.4, 0.6), pose((9, 9, 9), (0, 0, math.pi / 2))))
    assert np.allclose(client.getAABB(body), [(8.8, 8.9, 8.7), (9.2, 9.1, 9.3)], atol=3e-3)


def test_pybullet_prints_nothing(capfd):
    client = connect()
    Body(client, parse_model(DOOR), np.eye(4))
    client.disconnect()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "reference",
    [
        "package://shop/meshes/a b.obj",
        "package://renamed/meshes/a%20b.obj",
        "../meshes/a b.obj",
        "..\\meshes\\a b.obj",
        "file://{}/shop/meshes/a b.obj",
    ],
)
def test_meshes_are_found(write, tmp_path, reference):
    write("shop/meshes/a b.obj", TETRAHEDRON)
    model = read_model(write("shop/urdf/door.urdf", with_mesh(reference.format(tmp_path))))
    box = bounding_box(model.links["Tür links"].collisions[0])
    assert np.allclose([box.center, box.half], [0.05, 0.1, 0.15], atol=1e-3)


def test_packages_are_found_in_workspaces_and_in_python_without_running_it(write, monkeypatch):
    installed = write("install/share/shop/door.obj", "")
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(installed.parents[2]))
    assert find_resource("package://shop/door.obj", None) == installed
    package = write("site/loud/__init__.py", "raise SystemExit").parent
    monkeypatch.syspath_prepend(package.parent)
    assert find_resource("package://loud/__init__.py", None) == package / "__init__.py"
    assert "loud" not in sys.modules


def test_a_missing_mesh_is_named_and_dropped(client):
    model = parse_model(with_mesh("package://shop/door.stl"))
    assert model.missing_meshes == ("package://shop/door.stl",)
    assert client.getNumJoints(Body(client, model, np.eye(4)).id) == 3


def test_xacro_expands_includes_and_finds_packages_without_ros(write):
    xmlns = 'xmlns:xacro="http://www.ros.org/wiki/xacro"'
    write("shop/sizes.xacro", f'<robot {xmlns}><xacro:property name="w" value="0.2"/></robot>')
    text = with_mesh("file://$(find absent)/door.stl").replace('name="cupboard">', f"{xmlns}>INC")
    text = text.replace("INC", '<xacro:include filename="$(find shop)/sizes.xacro"/>')
    model = read_model(write("shop/urdf/door.xacro", text.replace("0 0.3 0", "0 ${2*w} 0")))
    assert model.joints["latch"].origin[1, 3] == 0.4
    assert len(model.missing_meshes) == 1
    with pytest.raises(InputError, match=r"xacro failed.*'width' is not defined"):
        read_model(write("shop/urdf/door.xacro", text.replace("0 0.3 0", "0 ${width} 0")))


@pytest.mark.parametrize(
    "saved",
    [
        ("\ufeff" + DOOR.replace("\n", "\r\n")).encode(),
        ("\n\n" + DOOR).encode(),
        ("\ufeff\n" + DOOR).encode(),
        DOOR.encode("utf-16"),
        DOOR.replace('"1.0"', '"1.0" encoding="ISO-8859-1"').encode("latin-1"),
        DOOR.replace("</robot>", "<gazebo><sensor:camera/></gazebo></robot>").encode(),
    ],
)
def test_a_urdf_reads_the_same_however_it_was_saved(write, saved):
    assert model_to_urdf(read_model(write("door.urdf", saved))) == model_to_urdf(parse_model(DOOR))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('parent link="frame"', 'parent link="frme"', "line 20, <joint>.*did you mean 'frame'"),
        ('"revolute"', '"revolut"', "line 20.*did you mean 'revolute'"),
        ("0 0.3 0", "0 0,3 0", 'line 17, <origin>: xyz="0 0,3 0" should look like'),
        ('<link name="pin"/>', '<link name="latch"/>', "line 12.*another link has this name"),
        ("</inertial>", "", "line 10: not valid XML"),
        ('xyz="0 0 2"', 'xyz="0 0 0"', "axis is all zeros"),
        ('mimic joint="Gelenk ä"', 'mimic joint="pin"', "mimics itself"),
        ('parent link="frame"', 'parent link="pin"', "form a loop"),
        ('<link name="pin"/>', '<link name="pin"/><link name="x"/>', "found: frame, x"),
        ("robot", "sdf", "starts with <robot>"),
    ],
)
def test_a_faulty_urdf_is_refused_with_its_place(write, old, new, message):
    with pytest.raises(InputError, match=rf"door\.urdf: .*{message}"):
        read_model(write("door.urdf", DOOR.replace(old, new)))


def test_size_and_joint_count_are_limited(write):
    with pytest.raises(InputError, match="limit of 5 MB"):
        read_model(write("door.urdf", DOOR + " " * 5_000_000))
    with pytest.raises(InputError, match="121 movable joints"):
        parse_model(kitchen(121))
