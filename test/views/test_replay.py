import sqlite3
from contextlib import closing
from typing import NamedTuple

import pytest
import yaml

from dependency_explorer.attempts import Attempt, Ending, Request
from dependency_explorer.cli.main import main
from dependency_explorer.errors import InputError
from dependency_explorer.nodes import topics
from dependency_explorer.paths import find_config
from dependency_explorer.perception.perceiver import Perceiver
from dependency_explorer.runs.folder import RunFolder
from dependency_explorer.runs.replay import replay
from dependency_explorer.scene.urdf_writer import model_to_urdf

rosbag2 = pytest.importorskip("rosbags.rosbag2")


class Recording(NamedTuple):
    live: RunFolder
    types: dict  # Topic: the type's name and hash, as ROS announces them.
    messages: list  # Topic and bytes, in the order of arrival.


def record(system, robot="pr2", max_attempts=0):
    """Do what `ros2 bag record` does, which has no wheel, during a live run."""
    from dependency_explorer_interfaces import msg
    from geometry_msgs.msg import WrenchStamped
    from sensor_msgs.msg import JointState

    from dependency_explorer.nodes.base import latched

    kinds = {topics.RUN: msg.Run, topics.ATTEMPT: msg.Attempt, topics.JOURNAL: msg.Observation}
    kinds[topics.FINDING] = msg.Finding
    recording = Recording(RunFolder(system.out), {}, [])

    def keep(topic, data):
        recording.messages.append((topic, data))
        if topic not in recording.types:
            for info in system.node.get_publishers_info_by_topic(topic):
                recording.types[topic] = info.topic_type, str(info.topic_type_hash)

    for topic, kind in {**kinds, "joint_states": JointState, "wrench": WrenchStamped}.items():
        qos = latched(100) if topic in kinds else 50_000
        system.node.create_subscription(kind, topic, lambda d, t=topic: keep(t, d), qos, raw=True)
    system.start(robot=robot, autostart=False)
    system.until(lambda: {topics.RUN, "joint_states"} <= recording.types.keys())
    system.rest(1.0)  # For the other subscriptions to be matched too.
    system.outcome(system.explore(max_attempts=max_attempts))
    count = len(system.records())
    system.until(lambda: topics.FINDING in recording.types)
    system.until(lambda: sum(topic == topics.JOURNAL for topic, _ in recording.messages) == count)
    system.rest(0.5)
    return recording


def write_bag(path, recording, storage="MCAP", namespace="/", keep=lambda index, topic: True):
    plugin = rosbag2.StoragePlugin[storage]
    with rosbag2.Writer(path, version=9, storage_plugin=plugin) as writer:
        connections = {
            topic: writer.add_connection(namespace + topic, kind, msgdef="", rihs01=digest)
            for topic, (kind, digest) in recording.types.items()
        }
        for index, (topic, data) in enumerate(recording.messages):
            if keep(index, topic):
                writer.write(connections[topic], 10**6 * index, data)
    return path


def replayed(bag, out, *options):
    assert main(["replay", str(bag), "--out", str(out), *map(str, options)]) == 0
    return RunFolder(out)


def assert_same_finding(again, live):
    assert again.settings() == live.settings()
    assert again.records() == live.records()
    assert again.result() == live.result()


@pytest.fixture(scope="module")
def recording(open_system, tmp_path_factory):
    with open_system(tmp_path_factory.mktemp("ros")) as system:
        return record(system, max_attempts=2)


@pytest.fixture(autouse=True)
def without_pictures(monkeypatch):
    monkeypatch.setattr("dependency_explorer.views.report._pictures", lambda *_: {})


def test_readings_alone_give_the_live_result(recording, tmp_path):
    bag = write_bag(tmp_path / "bag", recording, "MCAP", "/lab/", lambda _, t: t != topics.JOURNAL)
    again = replayed(next(bag.glob("*.mcap")), tmp_path / "out")
    assert_same_finding(again, recording.live)
    assert {record.moved for record in again.records()} == {True, False}
    assert (again.path / "report.html").is_file()


def test_an_old_sqlite_bag_without_definitions(recording, tmp_path, capsys):
    bag = write_bag(tmp_path / "bag", recording, "SQLITE3")
    with closing(sqlite3.connect(next(bag.glob("*.db3")))) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version=3")
    metadata = yaml.safe_load((bag / "metadata.yaml").read_text())
    for topic in metadata["rosbag2_bagfile_information"]["topics_with_message_count"]:
        del topic["topic_metadata"]["type_description_hash"]
    (bag / "metadata.yaml").write_text(yaml.safe_dump(metadata))
    assert_same_finding(replayed(bag, tmp_path / "out"), recording.live)
    assert "[" not in capsys.readouterr().out


@pytest.mark.parametrize("missed", [0, 1])
def test_a_recording_that_began_late_falls_back_on_the_journal(recording, tmp_path, capsys, missed):
    start = [topic for topic, _ in recording.messages].index(topics.ATTEMPT) - 20 + 21 * missed
    kept = (topics.RUN, topics.JOURNAL)
    bag = write_bag(tmp_path / "bag", recording, keep=lambda i, topic: i >= start or topic in kept)
    assert_same_finding(replayed(bag, tmp_path / "out"), recording.live)
    assert capsys.readouterr().out.count("as observed live") == 1


def test_the_model_and_a_tracker_come_from_the_bag(recording, pr2, tmp_path, capsys):
    from rclpy.serialization import serialize_message
    from rosbags.typesys import Stores, get_typestore
    from sensor_msgs.msg import JointState
    from std_msgs.msg import String

    from dependency_explorer.nodes import encode

    robot = yaml.safe_load(find_config("robot", "pr2").read_text())
    del robot["urdf"]
    (tmp_path / "arm.yaml").write_text(yaml.safe_dump(robot, sort_keys=False))
    # No empty arrays: serialize_message pads them as the wire does not, and rosbags objects.
    seen = JointState(name=["drawer"], position=[0.2], velocity=[0.0], effort=[0.0])
    seen.header.stamp = encode.stamp(recording.live.records()[1].time - 0.1)
    types, messages = dict(recording.types), list(recording.messages)
    for topic, kind, message in [
        (topics.TRACKER, "sensor_msgs/msg/JointState", seen),
        (topics.ROBOT_DESCRIPTION, "std_msgs/msg/String", String(data=model_to_urdf(pr2.model))),
    ]:
        types[topic] = kind, get_typestore(Stores.ROS2_JAZZY).hash_rihs01(kind)
        messages.insert(0, (topic, serialize_message(message)))
    bag = write_bag(tmp_path / "bag", recording._replace(types=types, messages=messages))
    again = replayed(bag, tmp_path / "out", "--robot", tmp_path / "arm.yaml")
    assert [(r.moved, r.displaced) for r in again.records()] == [(False, []), (None, ["drawer"])]
    assert capsys.readouterr().out.count("[live: moved]") == 1


def test_attempts_count_once_and_as_the_journal_has_them(cabinet, pr2):
    def attempt(number, ended):
        return Attempt(Request(number, "key", 1.0, {}), Ending.MISSED, 0.0, 0.0, ended)

    def times(attempts, journal):
        return [step.record.time for step in replay(attempts, Perceiver(pr2, cabinet), journal)]

    lost, again, second = attempt(1, 5.0), attempt(1, 9.0), attempt(2, 12.0)
    journal = {1: Perceiver(pr2, cabinet).observe(again)}
    assert times([lost, again, again, second], journal) == [9.0, 12.0]
    with pytest.raises(InputError, match="lacks attempt 1"):
        times([second], {})


@pytest.mark.parametrize("topic", [topics.RUN, topics.ATTEMPT, "joint_states", "wrench"])
def test_a_missing_topic_is_named_and_nothing_is_written(recording, tmp_path, capsys, topic):
    bag = write_bag(tmp_path / "bag", recording, keep=lambda _, name: name != topic)
    assert main(["replay", str(bag), "--out", str(tmp_path / "out")]) == 2
    assert topic in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_wrong_messages_scenes_and_folders_are_refused(recording, tmp_path, capsys):
    def refusal(bag, *options):
        assert main(["replay", str(bag), "--out", str(tmp_path / "out"), *map(str, options)]) == 2
        return capsys.readouterr().err

    kind, _ = recording.types[topics.ATTEMPT]
    other = recording._replace(
        types={**recording.types, topics.ATTEMPT: (kind, "RIHS01_" + "1" * 64)}
    )
    assert "the release that recorded it" in refusal(write_bag(tmp_path / "other", other))
    bag = write_bag(tmp_path / "bag", recording)
    assert "lacks joints of this run: key" in refusal(bag, "--scene", "bolt")
    assert "already holds a run" in refusal(bag, "--out", recording.live.path)
    file = next(bag.glob("*.mcap"))
    file.write_bytes(file.read_bytes()[:5000])
    assert "cannot be read" in refusal(bag)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gone", "no such recording"),
        (".", "no metadata.yaml"),
        ("a.db3", "cannot be read"),
        ("a.txt", "cannot be read"),
    ],
)
def test_what_is_no_bag_is_named(tmp_path, capsys, name, cause):
    for file in ("a.db3", "a.txt"):
        (tmp_path / file).write_text("not a bag" * 100)
    assert main(["replay", str(tmp_path / name), "--out", str(tmp_path / "out")]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("robot", ["pr2", "panda"])
def test_a_whole_run_replays_to_the_same_result(system, tmp_path, robot):
    recording = record(system, robot)
    bag = write_bag(tmp_path / "bag", recording, keep=lambda _, topic: topic != topics.JOURNAL)
    again = replayed(bag, tmp_path / "out")
    assert_same_finding(again, recording.live)
    assert again.result()["stop_reason"] == "sure"
