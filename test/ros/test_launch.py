"""The launch files and the ros2 command, from a sourced colcon workspace."""

import os
import shutil
import signal
import subprocess

import pytest

pytest.importorskip("launch_ros", reason="needs a ROS 2 install with launch_ros")

from ament_index_python import get_packages_with_prefixes

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not shutil.which("ros2") or "dependency_explorer" not in get_packages_with_prefixes(),
        reason="needs a sourced colcon workspace with this package",
    ),
]


def launch(system, file, **arguments):
    words = [f"{name}:={value}" for name, value in {"out": system.out, **arguments}.items()]
    return system.spawn("launch", "ros2", "launch", "dependency_explorer", file, *words)


def ros2(system, *words):
    options = {"env": system.environment, "capture_output": True, "text": True, "timeout": 500}
    return subprocess.run(["ros2", *words], check=True, **options).stdout


def test_the_simulation_runs_to_the_end_and_exits(system):
    launch(system, "sim.launch.py", exit_when_done="true", seed=2, namespace="lab", timeout=200)
    assert system.exit_code("launch") == 0
    system.assert_found_the_lock(seed=2)
    assert len(system.diagnostics) == 6
    assert all(": /lab/" in status.name for status in system.diagnostics.values())


def test_a_robot_waits_for_a_goal_from_the_command_line(system):
    system.start("simulator", robot="panda")
    process = launch(system, "robot.launch.py", scene="cabinet", robot="panda", timeout=200)
    system.until(lambda: system.status("action_selection") == "ready for a goal")
    no_daemon = ("--no-daemon", "--spin-time", "5")
    assert "panda" in ros2(system, "param", "get", *no_daemon, "/arm", "robot")
    changed = ros2(system, "param", "set", *no_daemon, "/action_selection", "max_attempts", "1.0")
    assert "successful" in changed
    assert not system.truth()[2].any()

    kind = "dependency_explorer_interfaces/action/Explore"
    output = ros2(system, "action", "send_goal", "--feedback", "/explore", kind, "{}")
    assert all(words in output for words in ("entropy:", "stop_reason: budget", "SUCCEEDED"))
    latched = ("--qos-durability", "transient_local", "--qos-reliability", "reliable")
    belief = ("/explorer/belief", "dependency_explorer_interfaces/msg/Belief")
    assert "observations: 1" in ros2(
        system, "topic", "echo", "--once", *no_daemon, *latched, *belief
    )

    os.killpg(process.pid, signal.SIGINT)
    assert system.exit_code("launch") == 0
    assert system.log("launch").count("process has finished cleanly") == 5


@pytest.mark.parametrize(
    ("file", "arguments", "message"),
    [
        ("sim.launch.py", {"seed": "x"}, "seed must be a whole number"),
        ("sim.launch.py", {"scene": "cabnet"}, "did you mean 'cabinet'?"),
        ("robot.launch.py", {"scene": "cabinet"}, "'robot'"),
    ],
)
def test_a_wrong_argument_fails_the_launch(system, file, arguments, message):
    launch(system, file, **arguments)
    assert system.exit_code("launch") != 0
    assert message in system.log("launch")


def test_ros2_run_finds_the_command(system):
    assert "explore" in ros2(system, "run", "dependency_explorer", "dependency-explorer", "--help")
