"""Read a run from a rosbag2 recording, with no ROS installed."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from dependency_explorer.errors import InputError, require
from dependency_explorer.nodes import decode, topics
from dependency_explorer.paths import share_folder
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.readings import Readings
from dependency_explorer.runs.replay import Event

_PACKAGE = "dependency_explorer_interfaces"
_HOW_TO_RECORD = "record with `ros2 bag record --all` while the nodes run"


class Bag:
    """The last run in a recording in which the arm made an attempt.

    Attributes:
        runs: How many such runs the recording holds.
        journal: What the live run observed, by number.
        stop_reasons: Why its goals ended, by the number of attempts made until then.
    """

    def __init__(self, reader: Any, path: Path) -> None:
        self._reader, self._path, self._types = reader, path, _known_types()
        names = {c.topic for c in reader.connections if c.topic.endswith(f"/{topics.RUN}")}
        if not names:
            raise InputError(f"{path} has no {topics.RUN} topic; {_HOW_TO_RECORD}")
        if len(names) > 1:
            raise InputError(f"{path} mixes namespaces ({', '.join(sorted(names))}); keep only one")
        self._namespace = names.pop().removesuffix(topics.RUN)
        attempted = {attempt.request.run for _, attempt in self._messages(topics.ATTEMPT)}
        runs = [run for _, run in self._messages(topics.RUN) if run.id in attempted]
        if not runs:
            topic = topics.RUN if attempted else topics.ATTEMPT
            raise InputError(f"{path} has no message on {topic}; {_HOW_TO_RECORD}")
        self._run_id, self.runs = runs[-1].id, len({run.id for run in runs})
        self.settings = decode.settings(runs[-1])
        self.journal = {
            observation.request.number: decode.record(observation)
            for _, observation in self._messages(topics.JOURNAL)
            if observation.request.run == self._run_id
        }
        self.stop_reasons: dict[int, str] = {}
        current = self._run_id if self.runs == 1 else None
        for topic, message in self._messages(topics.RUN, topics.FINDING):
            if topic == topics.RUN:  # A finding does not name its run.
                current = message.id
            elif current == self._run_id:
                self.stop_reasons[message.attempts] = message.stop_reason

    def robot_description(self) -> str:
        for _, description in self._messages(topics.ROBOT_DESCRIPTION):
            return description.data
        raise InputError(
            f"{self._path} has no {topics.ROBOT_DESCRIPTION}; give --robot a file that names a URDF"
        )

    def events(self, robot: Robot) -> Iterator[Event]:
        """What the perception node received, in the order in which it was recorded."""
        readings = Readings(robot)
        sensors = {robot.joint_states_topic: decode.add_joint_state}
        if robot.sensor:
            sensors[robot.sensor.topic] = decode.add_wrench
        for topic in sensors:
            if next(self._messages(topic), None) is None:
                raise InputError(
                    f"{self._path} has no message on {self._resolve(topic)}; {_HOW_TO_RECORD}"
                )
        for topic, message in self._messages(*sensors, topics.TRACKER, topics.ATTEMPT):
            if topic in sensors:
                if state := sensors[topic](readings, message):
                    yield state
            elif topic == topics.TRACKER:
                yield from decode.sightings(message)
            elif message.request.run == self._run_id:
                yield decode.attempt(message)

    def _messages(self, *wanted: str) -> Iterator[tuple[str, Any]]:
        names = {self._resolve(topic): topic for topic in wanted}
        connections = [c for c in self._reader.connections if c.topic in names]
        for connection in connections:
            kind = connection.msgtype
            if kind not in self._types.types or connection.digest not in (
                "",
                self._types.hash_rihs01(kind),
            ):
                raise InputError(
                    f"{self._path}: {connection.topic} holds a {kind} that this release "
                    "cannot read; replay it with the release that recorded it"
                )
        # Given no connections, the reader would read them all.
        with _as_input_error(self._path):
            for connection, _, data in self._reader.messages(connections) if connections else ():
                yield names[connection.topic], self._types.deserialize_cdr(data, connection.msgtype)

    def _resolve(self, topic: str) -> str:
        return topic if topic.startswith("/") else self._namespace + topic


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    """`path` is the recording's folder, or one .mcap or .db3 file."""
    rosbag2 = require("rosbags.rosbag2", "bags")
    if not path.exists():
        raise InputError(f"{path}: no such recording")
    if path.is_dir() and not (path / "metadata.yaml").is_file():
        raise InputError(
            f"{path} has no metadata.yaml; name its .mcap or .db3 file, or run `ros2 bag reindex`"
        )
    with _as_input_error(path):
        reader = rosbag2.Reader(path)
        reader.open()
    with closing(reader):
        yield Bag(reader, path)


@contextmanager
def _as_input_error(path: Path) -> Iterator[None]:
    """A damaged file fails in the storage, compression or CDR library, each in its own way."""
    try:
        yield
    except Exception as error:
        raise InputError(f"{path} cannot be read as a rosbag2 recording: {error}") from error


def _known_types() -> Any:
    """Our own definitions, since older recordings hold none."""
    typesys = require("rosbags.typesys", "bags")
    store = typesys.get_typestore(typesys.Stores.ROS2_JAZZY)
    definitions: dict[str, Any] = {}
    for file in (share_folder() / "interfaces" / "msg").glob("*.msg"):
        text = file.read_text(encoding="utf-8")
        definitions |= typesys.get_types_from_msg(text, f"{_PACKAGE}/msg/{file.stem}")
    store.register(definitions)
    return store
