"""What needs no running node."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import MISSING, fields, replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

import dependency_explorer
from dependency_explorer.attempts import Attempt, Ending, Record, Request
from dependency_explorer.errors import InputError
from dependency_explorer.nodes import decode, main, topics
from dependency_explorer.nodes.parameters import PARAMETERS
from dependency_explorer.nodes.wiring import NODES, plan_nodes, stay_on_loopback
from dependency_explorer.runs.folder import RunFolder, Settings, WorkableJoint
from dependency_explorer.scene.file import load_scene

ROOT = Path(__file__).parents[2]
REQUEST = Request(3, "schlüssel", 0.5, {"schlüssel": 0.25, "drawer": 0.0}, "to see")
ATTEMPT = Attempt(REQUEST, Ending.MISSED, 0.3, 1.0, 9.0, (2.0, 3.0), (4.0, 8.0), "why")
RECORD = Record(
    *(3, "key", 0.5, "to see", {"key": 0.25}, 0.4, False, "held", Ending.FOUND, 9.0),
    *([0.1, 0.2], [1.0, 2.0], 30.0, 0.5, {"travel": 0.1}, ["drawer"]),
)
JOINT = WorkableJoint("key", "rad", 0.0, 3.0, 0.1, 0.2, 0.05, [1.0, 2.0, 3.0])
SETTINGS = Settings("office", "panda", "minh", 7, [JOINT], {"lid": "too high"}, [RECORD])


@pytest.fixture
def over_the_wire():
    pytest.importorskip("dependency_explorer_interfaces", reason="needs ROS 2: use ./run test")
    from rclpy.serialization import deserialize_message, serialize_message

    from dependency_explorer.nodes import encode

    def send(kind, *arguments):
        message = getattr(encode, kind)(1, *arguments)
        return deserialize_message(serialize_message(message), type(message))

    return send


def test_every_field_survives_the_wire(over_the_wire):
    for sample in (REQUEST, ATTEMPT, RECORD, SETTINGS):
        for field in fields(sample):
            default = field.default if field.default_factory is MISSING else field.default_factory()
            assert getattr(sample, field.name) != default, f"give the sample a {field.name}"
    assert decode.attempt(over_the_wire("attempt", ATTEMPT)) == ATTEMPT
    assert decode.record(over_the_wire("observation", RECORD)) == RECORD
    assert decode.settings(over_the_wire("run", Path(), SETTINGS)) == SETTINGS


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        ("speed", 1, 1.0),
        ("speed", "2.5", 2.5),
        ("seed", 1.0, 1),
        ("gui", "True", True),
        ("out", 1, "1"),
    ],
)
def test_a_parameter_takes_any_spelling_of_its_value(name, given, value):
    read = PARAMETERS[name].read(given)
    assert (read, type(read)) == (value, type(value))


@pytest.mark.parametrize(
    ("name", "given"), [("seed", 1.5), ("seed", -1), ("speed", "nan"), ("timeout", "x"), ("gui", 2)]
)
def test_a_wrong_parameter_is_named(name, given):
    with pytest.raises(InputError, match=f"^{name} must be"):
        PARAMETERS[name].read(given)


def test_a_robot_gets_every_node_but_the_simulator_and_does_not_start_by_itself():
    plan = plan_nodes({}, simulated=False)
    assert set(NODES) - set(plan) == {"simulator"}
    assert plan["action_selection"]["autostart"] is False


def test_the_nodes_get_the_settings_of_the_run_that_they_go_on_from(tmp_path):
    RunFolder(tmp_path).create(SETTINGS)
    resumed = plan_nodes({"resume": "true", "out": tmp_path}, simulated=True)["simulator"]
    informed = plan_nodes({"knowledge": tmp_path, "seed": 1}, simulated=True)["simulator"]
    assert (resumed["scene"], resumed["robot"], resumed["seed"]) == ("office", "panda", 7)
    assert (informed["scene"], informed["seed"]) == ("office", 1)


@pytest.mark.parametrize(
    ("ran_on", "arguments", "cause"),
    [
        ("robot", {"resume": True, "robot": "my_arm.yaml"}, "keeps its own robot"),
        ("simulator", {"resume": True}, "made on a simulator"),
        ("simulator", {"knowledge": ".", "put_back": True}, "made on a simulator"),
        ("robot", {"knowledge": "."}, "left key at 23°"),
    ],
)
def test_a_robot_goes_on_only_from_a_run_that_fits(tmp_path, monkeypatch, ran_on, arguments, cause):
    monkeypatch.chdir(tmp_path)
    folder = RunFolder(tmp_path)
    folder.create(replace(SETTINGS, earlier=[]), ran_on)
    folder.append(replace(RECORD, number=1))
    with pytest.raises(InputError, match=cause):
        plan_nodes({"out": ".", **arguments}, simulated=False)
    plan = plan_nodes({"knowledge": ".", "put_back": True}, simulated=ran_on == "simulator")
    assert plan["belief"]["ran_on"] == ran_on


def test_a_simulation_drops_the_settings_that_would_reach_other_machines(monkeypatch):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    monkeypatch.setenv("ROS_STATIC_PEERS", "127.0.0.1")
    stay_on_loopback()
    assert os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    assert "ROS_STATIC_PEERS" not in os.environ


@pytest.mark.parametrize(
    ("hidden", "module", "arguments", "advice"),
    [
        ("rclpy", "cli.main", ["explore", "--ros"], "./run"),
        ("dependency_explorer_interfaces", "nodes.main", ["arm"], "interfaces/"),
    ],
)
def test_a_missing_part_of_ros_gets_one_line_of_advice(tmp_path, hidden, module, arguments, advice):
    if hidden != "rclpy":
        pytest.importorskip("rclpy")
    code = (
        f"import sys; sys.modules[{hidden!r}] = None; "
        f"from dependency_explorer.{module} import main; sys.exit(main({arguments}))"
    )
    ran = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    (line,) = ran.stderr.splitlines()
    assert (ran.returncode, advice in line, list(tmp_path.iterdir())) == (1, True, [])


def test_the_node_command_lists_the_nodes(capsys):
    assert main.main(["--help"]) == 0
    assert ",".join(NODES) in capsys.readouterr().out


def test_the_versions_agree():
    manifests = [ROOT / "package.xml", ROOT / "interfaces" / "package.xml"]
    versions = {ElementTree.parse(file).findtext("version") for file in manifests}
    assert versions == {dependency_explorer.__version__}


def test_the_manual_lists_every_node_name_and_parameter():
    page = (ROOT / "docs" / "nodes.md").read_text()
    names = [name for key, name in vars(topics).items() if key.isupper()]
    assert [name for name in (*NODES, *PARAMETERS, *names) if f"`{name}`" not in page] == []


def test_nodes_in_threads_can_load_one_xacro_scene_at_once():
    with ThreadPoolExecutor(4) as threads:
        scenes = list(threads.map(load_scene, ["office"] * 8))
    assert [len(scene.joints) for scene in scenes] == [6] * 8
