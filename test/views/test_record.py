import json
import signal
import sys
from contextlib import closing

import numpy as np
import pytest

from dependency_explorer.attempts import Request
from dependency_explorer.cli.main import main
from dependency_explorer.manipulation.arm import Arm
from dependency_explorer.scene.secrets import Secrets
from dependency_explorer.scene.urdf_writer import model_to_urdf
from dependency_explorer.sim.hardware import SimHardware
from dependency_explorer.sim.simulator import Simulator


@pytest.fixture(scope="module")
def pull(cabinet, pr2):
    """The simulated arm's readings while it holds the drawer's handle and draws it out 0.2 m."""
    states = []
    with (
        closing(Simulator(pr2, cabinet, Secrets())) as simulator,
        closing(Arm(pr2, cabinet, SimHardware(simulator, states.append))) as arm,
    ):
        start, end = arm.actuate(Request(1, "drawer", 0.2, cabinet.start)).hold
    return [state for state in states if start <= state.time <= end][::2]


def rows(track):
    return len(track.read_text().splitlines()[1:]) if track.exists() else 0


def start_recorder(system, *arguments):
    command = (sys.executable, "-m", "dependency_explorer", "scene", "record")
    return system.spawn("record", *command, *arguments)


def guide(system, pr2, states, track, *options):
    """Start the recorder, and send it each state as two partial messages with no gripper."""
    from sensor_msgs.msg import JointState

    from dependency_explorer.nodes import encode

    publisher = system.node.create_publisher(JointState, "/lab/joint_states", 5000)
    recorder = start_recorder(system, track, "--namespace", "lab", *options)

    def send(state):
        for part in (slice(0, None, 2), slice(None, None, -2)):
            message = JointState(name=pr2.joints[part], position=state.position[part].tolist())
            message.header.stamp = encode.stamp(state.time)
            publisher.publish(message)

    system.until(lambda: send(states[0]) or rows(track))
    for index, state in enumerate(states[1:], start=1):
        send(state)
        # Stay some way ahead, so that messages are still queued at the end.
        system.until(lambda index=index: rows(track) > index - 20)
    return recorder


def test_a_recorded_pull_fits_the_drawer(system, cabinet, pr2, pull, tmp_path, capsys):
    track = tmp_path / "my drawer.csv"
    recorder = guide(system, pr2, pull, track, "--timeout", 60)
    sent = system.node.get_publisher_names_and_types_by_node("track_recorder", "/lab")
    assert {topic for topic, _ in sent} <= {"/rosout", "/parameter_events"}
    assert not system.node.get_client_names_and_types_by_node("track_recorder", "/lab")
    recorder.send_signal(signal.SIGINT)
    assert system.exit_code("record") == 0
    assert rows(track) == len(pull) and f"Wrote {len(pull)} points" in system.log("record")

    assert main(["scene", "fit", str(track), "--json"]) == 0
    fit, truth = json.loads(capsys.readouterr().out), cabinet.axis("drawer", cabinet.start)
    assert fit["type"] == "prismatic"
    assert np.dot(fit["axis"], truth.direction) > np.cos(np.radians(1))
    assert fit["upper"] == pytest.approx(0.2, abs=0.005)
    handle = cabinet.grasp_pose("drawer", cabinet.start)[:3, 3]
    assert fit["origin"] == pytest.approx(handle, abs=0.005)


@pytest.mark.slow
def test_a_robot_that_falls_silent_is_named_and_the_track_kept(system, pr2, pull, tmp_path):
    from std_msgs.msg import String

    from dependency_explorer.nodes.base import latched

    model = system.node.create_publisher(String, "/lab/robot_description", latched())
    model.publish(String(data=model_to_urdf(pr2.model)))
    options = ("--timeout", 8, "--robot", system.robot_file(urdf=None))
    guide(system, pr2, pull[:5], tmp_path / "track.csv", *options)
    assert system.exit_code("record") == 1
    assert "/lab/joint_states" in system.log("record") and rows(tmp_path / "track.csv") == 5


def test_no_robot_leaves_no_file(system, tmp_path):
    start_recorder(system, tmp_path / "a", "--timeout", 1)
    assert system.exit_code("record") == 1
    assert "in vain" in system.log("record") and not (tmp_path / "a").exists()


def test_an_existing_track_is_never_overwritten(tmp_path, capsys):
    (tmp_path / "track.csv").write_text("precious")
    assert main(["scene", "record", str(tmp_path / "track.csv")]) == 2
    assert "exists" in capsys.readouterr().err
    assert (tmp_path / "track.csv").read_text() == "precious"
