import numpy as np
import pytest

from dependency_explorer.errors import InputError
from dependency_explorer.geometry import pose
from dependency_explorer.manipulation.reach import workable_ranges
from dependency_explorer.robot.file import load_robot
from dependency_explorer.scene.bounds import bounding_box
from dependency_explorer.scene.bullet import Body, add_shape, connect
from dependency_explorer.scene.file import load_scene
from dependency_explorer.scene.model import Link, Model, ModelJoint, Shape

HAND = "approach: [1, 0, 0], closing: [0, 1, 0], width: 0.016"
DOOR = "type: revolute, axis: [0, 0, -1], origin: [0.74, 0.2, 0], lower: 0, upper: 1.5"
FLAP = "type: revolute, axis: [0, -1, 0], origin: [0.74, 0, 0.4], lower: 0, upper: 1.5"
DRAWER = "type: prismatic, axis: [-1, 0, 0], lower: 0, upper: 0.3"
SLIDER = "type: prismatic, axis: [0, 1, 0], lower: 0, upper: 0.1"
KNOB = "type: revolute, axis: [1, 0, 0], origin: [0.7, -0.2, 0.8], lower: 0, upper: 1.5"


@pytest.fixture
def scene_of(write):
    def scene_of(joint, more=""):
        text = f"joints:\n  it: {{{joint}, handle: {{point: [0.7, -0.2, 0.8], {HAND}}}}}\n{more}"
        return load_scene(write("scene.yaml", text))

    return scene_of


def panels(scene, position=0.0):
    """The lowest and highest corner of each."""
    poses = scene.model.link_poses({"it": position})
    corners = [
        bounding_box(shape).moved(scene.pose @ poses[name]).corners()
        for name, link in scene.model.links.items()
        for shape in link.collisions
        if shape.stand_in
    ]
    return np.array([(some.min(axis=0), some.max(axis=0)) for some in corners])


@pytest.mark.parametrize(
    ("joint", "low", "high"),
    [
        (DOOR, (0.74, -0.26, 0.1), (0.76, 0.2, 1.5)),
        (DOOR + ", panel: {above: 0.05}", (0.74, -0.26, 0.1), (0.76, 0.2, 0.85)),
        (FLAP + ", panel: {width: 0.6}", (0.74, -0.5, 0.4), (0.76, 0.1, 0.86)),
        (DRAWER + ", panel: {below: 0.1}", (0.74, -0.6, 0.7), (1.06, 0.2, 0.95)),
    ],
)
def test_a_joint_with_no_shape_gets_a_panel_behind_its_handle(scene_of, joint, low, high):
    assert panels(scene_of(joint)) == pytest.approx(np.array([(low, high)]))


@pytest.mark.parametrize("joint", [SLIDER, KNOB, KNOB + ", panel: ", DOOR + ", panel: None"])
def test_what_sweeps_nothing_gets_none(scene_of, joint):
    assert not panels(scene_of(joint)).size


@pytest.mark.parametrize(
    ("joint", "message"),
    [
        (KNOB + ", panel: {above: 1}", "only a door, a flap or a drawer"),
        (DOOR + ", panel: {width: 1}", "choose from: above, below"),
        (DOOR + ", panel: {below: 600}", "give it in metres"),
    ],
)
def test_a_faulty_panel_is_named(scene_of, joint, message):
    with pytest.raises(InputError, match=f"line 2 .joints.it.panel.*{message}"):
        scene_of(joint)


def test_a_panel_leaves_a_key_on_it_free(scene_of):
    key = KNOB.replace("0.8]", "0.88]") + f", handle: {{point: [0.735, -0.2, 0.88], {HAND}}}"
    scene = scene_of(DRAWER, f"  key: {{{key}, rides_on: it}}")
    assert panels(scene)[0, 0, 0] == pytest.approx(0.775)


def test_a_fitted_door_is_not_pulled_into_what_stands_below_its_handle(scene_of):
    stool = "obstacles: [{box: [0.1, 0.1, 0.4], xyz: [0.5, -0.1, 0.2]}]"
    scene = scene_of(DOOR.replace("upper: 1.5", "upper: 0.8"), stool)
    _, upper = workable_ranges(load_robot("pr2"), scene)["it"]
    assert 0.3 < upper < np.arctan2(0.74 - 0.55, 0.2 + 0.15)  # The stool's nearest edge.


def test_a_simulated_panel_passes_through_obstacles_but_not_through_an_arm(scene_of):
    scene = scene_of(DRAWER, "obstacles: [{box: [0.5, 1, 1], xyz: [1, -0.2, 0.5]}]")
    ball = (Shape("sphere", (0.05,)),)
    joint = ModelJoint("j", "prismatic", "a", "b", np.eye(4), np.eye(3)[0], -1, 1)
    arm = Model("arm", "a", {"a": Link("a"), "b": Link("b", ball, ball)}, {"j": joint})
    client = connect()
    drawer = Body(client, scene.model, scene.pose)
    add_shape(client, scene.obstacles[0])
    hand = Body(client, arm, pose((0.7, 0, 0.8)))
    client.performCollisionDetection()
    touching = {point[2] for point in client.getContactPoints(drawer.id)}
    client.disconnect()
    assert touching == {hand.id}


@pytest.mark.parametrize(
    ("leaf", "stand_ins"),
    [
        ('<visual><geometry><box size="0.02 0.4 0.5"/></geometry></visual>', 0),
        ('<collision><geometry><mesh filename="lost.stl"/></geometry></collision>', 1),
        ("", 1),
    ],
)
def test_a_urdfs_door_is_solid_whatever_it_lacks(write, leaf, stand_ins):
    write(
        "door.urdf",
        f'<robot name="r"><link name="frame"/><link name="leaf">{leaf}</link>'
        '<joint name="it" type="revolute"><parent link="frame"/><child link="leaf"/>'
        '<axis xyz="0 0 1"/><limit upper="1"/></joint></robot>',
    )
    text = f"urdf: door.urdf\njoints: {{it: {{handle: {{point: [-0.05, 0.3, 0], {HAND}}}}}}}"
    scene = load_scene(write("scene.yaml", text))
    assert len(panels(scene)) == stand_ins
    assert len(scene.model.links["leaf"].collisions) == 2  # With the bar.
