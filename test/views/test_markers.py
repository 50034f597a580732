import sys
from dataclasses import replace

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from dependency_explorer.attempts import Request
from dependency_explorer.geometry import pose
from dependency_explorer.nodes import topics
from dependency_explorer.paths import share_folder
from dependency_explorer.robot.file import load_robot
from dependency_explorer.scene.file import load_scene
from dependency_explorer.scene.model import Shape
from dependency_explorer.views.belief_image import SIZE, draw_belief
from dependency_explorer.views.markers import attempt_markers, belief_markers
from dependency_explorer.views.snapshot import Snapshot
from dependency_explorer.views.style import FREE, LINK, LOCKED

OFFICE = load_scene("office")
KEY_LOCKS_DRAWER = Snapshot(
    ["key", "drawer"],
    {"key": 0.0, "drawer": 0.0},
    np.array([1.0, 0.0]),
    np.array([[0, 0.98], [0.02, 0]]),
    {("key", "drawer"): [(1.0, 1.4)]},
)


def of(markers, group, kind=None):
    return [m for m in markers if m.group == group and kind in (None, m.kind)]


def assert_rviz_shows(marker):
    assert np.isfinite([*marker.scale, *marker.color, *marker.pose.flat, *marker.points.flat]).all()
    assert marker.group and marker.color[3] > 0 and all(0 <= part <= 1 for part in marker.color)
    used = {"LINE_STRIP": [0], "TEXT_VIEW_FACING": [2]}.get(marker.kind, [0, 1, 2])
    assert all(marker.scale[index] > 0 for index in used)
    if marker.kind == "ARROW":
        assert len(marker.points) == 2 and np.ptp(marker.points, axis=0).any()
    if marker.kind == "LINE_STRIP":
        assert len(marker.points) >= 2
    if marker.kind == "TEXT_VIEW_FACING":
        assert marker.text and marker.text.isascii() and " " not in marker.text


@given(st.integers(0, 1000), st.sampled_from(list(OFFICE.joints)), st.floats(0, 1))
def test_any_belief_gives_markers_that_rviz_shows(seed, name, share):
    rng, count, joint = np.random.default_rng(seed), len(OFFICE.joints), OFFICE.joints[name]
    target = joint.lower + share * (joint.upper - joint.lower)
    chances = rng.choice([0, 0.2, 1], (count, count), p=[0.8, 0.1, 0.1]) * (1 - np.eye(count))
    windows = {(name, "any"): [(joint.lower, target)]}
    belief = Snapshot(list(OFFICE.joints), {name: target}, rng.random(count), chances, windows)
    request = Request(1, name, target, {})
    for marker in [*belief_markers(OFFICE, belief), *attempt_markers(OFFICE, request)]:
        assert_rviz_shows(marker)


def test_the_markers_say_what_the_belief_says(cabinet):
    markers = belief_markers(cabinet, KEY_LOCKS_DRAWER)
    key, drawer = (cabinet.grasp_pose(name, cabinet.start)[:3, 3] for name in ("key", "drawer"))
    for handle, color in ((key, FREE), (drawer, LOCKED)):
        nearest = min(
            of(markers, "furniture"), key=lambda m: np.linalg.norm(m.pose[:3, 3] - handle)
        )
        assert nearest.color[:3] == pytest.approx(0.3 + 0.7 * np.array(color) / 255, abs=0.01)
    (shaft,), (head,) = of(markers, "locks", "LINE_STRIP"), of(markers, "locks", "ARROW")
    assert shaft.points[0] == pytest.approx(key, abs=0.04)
    assert head.points[-1] == pytest.approx(drawer, abs=0.04)
    assert [m.text for m in of(markers, "locks", "TEXT_VIEW_FACING")] == ["98.0%"]
    travel, window = of(markers, "free windows")
    spokes = [
        (point - key)[1:] / np.linalg.norm((point - key)[1:])
        for point in (travel.points[0], *window.points[[0, -1]])
    ]
    assert np.arccos(np.dot(spokes[1:], spokes[0])) == pytest.approx([1.0, 1.4], abs=1e-3)


def test_the_next_attempt_points_at_its_target(cabinet):
    (head,) = of(attempt_markers(cabinet, Request(3, "drawer", 0.2, {})), "next attempt", "ARROW")
    goal = cabinet.grasp_pose("drawer", {"drawer": 0.2})[:3, 3]
    assert head.points[-1] == pytest.approx(goal, abs=0.04)


def test_shapes_and_names_take_the_forms_that_rviz_wants(cabinet, tmp_path):
    name = "Schlüssel 1 鍵"
    model = cabinet.model
    joints = {
        name if n == "key" else n: replace(j, name=name if n == "key" else n)
        for n, j in model.joints.items()
    }
    obstacles = (
        Shape("cylinder", (0.1, 0.5)),
        Shape("sphere", (0.1,)),
        Shape("mesh", (1, 1, 2), mesh=tmp_path / "a b.stl"),
    )
    scene = replace(
        cabinet,
        model=replace(model, joints=joints),
        joints={name: cabinet.joints["key"]},
        obstacles=obstacles,
    )
    markers = belief_markers(scene, Snapshot([name], {}, np.ones(1), np.zeros((1, 1)), {}))
    assert of(markers, "names")[0].text == "Schlussel_1_?"
    shapes = of(markers, "obstacles")
    assert [m.scale for m in shapes] == [(0.2, 0.2, 0.5), (0.2, 0.2, 0.2), (1, 1, 2)]
    assert shapes[2].mesh == f"file://{tmp_path}/a%20b.stl"


@pytest.mark.parametrize("count", [1, 2, 40])
def test_the_image_shows_a_lock_among_any_number_of_joints(count):
    chances = np.zeros((count, count))
    chances[-1, 0] = count > 1
    names = [rf"$\oops{{ Tür {number}" for number in range(count)]
    image = draw_belief(Snapshot(names, {}, np.ones(count), chances, {}), {0: 0.0})
    assert image.shape == (*SIZE[::-1], 3)
    filled = np.argwhere((image[:350] == LINK).all(axis=2))
    assert len(filled) == 0 if count == 1 else filled[:, 0].min() > 195 and filled[:, 1].max() < 270


def test_the_layout_listens_to_latched_topics_in_its_own_namespace(pr2):
    layout = yaml.safe_load((share_folder() / "rviz" / "explorer.rviz").read_text())
    manager = layout["Visualization Manager"]
    blocks = [d[key] for d in manager["Displays"] for key in d if key.endswith("Topic")]
    names = {topics.MARKERS, topics.BELIEF_IMAGE, topics.ROBOT_DESCRIPTION}
    assert {block["Value"] for block in blocks} == names
    assert {block["Durability Policy"] for block in blocks} == {"Transient Local"}
    assert manager["Global Options"]["Fixed Frame"] == pr2.model.root


def test_a_late_subscriber_in_a_namespace_sees_everything(system, cabinet):
    from dependency_explorer_interfaces import msg
    from sensor_msgs.msg import Image
    from visualization_msgs.msg import Marker, MarkerArray

    from dependency_explorer.nodes.base import latched

    def listen(kind, topic):
        inbox = []
        system.node.create_subscription(kind, f"/lab/{topic}", inbox.append, latched())
        return inbox

    def groups(inbox):
        return {marker.ns for marker in inbox[-1].markers} if inbox else set()

    lock = msg.Lock(joint="drawer", master="key", free_between=[msg.Interval(lower=1.0, upper=1.4)])
    belief = msg.Belief(run=5, observations=2, joints=["key", "drawer"], locks=[lock])
    belief.positions, belief.p_free, belief.p_locks = [0.0, 0.0], [1.0, 0.0], [0.0, 0.98, 0.0, 0.0]
    beliefs = system.node.create_publisher(msg.Belief, f"/lab/{topics.BELIEF}", latched())
    requests = system.node.create_publisher(msg.Request, f"/lab/{topics.NEXT_ATTEMPT}", latched())
    beliefs.publish(belief)
    requests.publish(msg.Request(run=5, number=3, joint="drawer", target=0.2))
    arguments = ("monitor", "--ros-args", "-r", "__ns:=/lab", "-p", "robot:=panda")
    monitor = system.spawn(
        "monitor", sys.executable, "-m", "dependency_explorer.nodes.main", *arguments
    )
    early = listen(MarkerArray, topics.MARKERS)
    system.until(lambda: "next attempt" in groups(early))

    late, images = listen(MarkerArray, topics.MARKERS), listen(Image, topics.BELIEF_IMAGE)
    system.until(lambda: late and images)
    assert groups(late) == {"", "furniture", "names", "locks", "free windows", "next attempt"}
    first, *markers = late[0].markers
    assert first.action == Marker.DELETEALL
    assert len({(m.ns, m.id) for m in late[0].markers}) == len(late[0].markers)
    assert {marker.header.frame_id for marker in markers} == {"panda_link0"}
    (head,) = (m for m in markers if (m.ns, m.type) == ("next attempt", Marker.ARROW))
    place, tip = (np.array([p.x, p.y, p.z]) for p in (head.pose.position, head.points[-1]))
    in_scene = load_robot("panda").base @ pose(place + tip)
    goal = cabinet.grasp_pose("drawer", {"drawer": 0.2})
    assert in_scene[:3, 3] == pytest.approx(goal[:3, 3], abs=0.04)
    image = images[0]
    assert image.encoding == "rgb8" and len(image.data) == image.height * image.step

    belief.observations = 3
    beliefs.publish(belief)
    system.until(lambda: "next attempt" not in groups(late))
    monitor.terminate()
    assert system.exit_code("monitor") == 0
