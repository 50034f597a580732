"""The launch files and the ros2 command, from a sourced colcon workspace."""

import os
import shutil
import signal
import subprocess

import pytest
from manual import ROOT, blocks

pytest.importorskip("launch_ros", reason="needs a ROS 2 install with launch_ros")

from ament_index_python import get_packages_with_prefixes

from dependency_explorer.runs.folder import RunFolder
from dependency_explorer.runs.settings import plan_settings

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


def follow(system, page, *changes):
    script = "\n".join(blocks(ROOT / "docs" / page, "sh", "run by: test/ros/test_launch.py"))
    system.spawn("manual", "bash", "-ec", script.replace(*changes) if changes else script)
    assert system.exit_code("manual") == 0


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("build", ["colcon build", "colcon build --symlink-install"])
def test_the_manual_builds_a_workspace(system, build):
    shutil.copytree(
        ROOT, system.folder / "src" / "dependency_explorer", ignore=shutil.ignore_patterns(".*")
    )
    follow(system, "on-your-robot.md", "colcon build", build)
    (system.out,) = (system.folder / "runs").iterdir()
    system.assert_found_the_lock()
    assert (system.folder / "install" / "dependency_explorer_interfaces").is_dir()


def test_the_manual_launches_a_simulation(system):
    follow(system, "nodes.md")
    system.out = system.folder / "first-run"
    system.assert_found_the_lock()
    assert RunFolder(system.out).settings().seed == 3


@pytest.mark.parametrize(
    ("file", "running"), [("sim.launch.py", "simulator"), ("robot.launch.py", "arm")]
)
def test_a_launch_refuses_names_that_are_taken(system, file, running):
    system.start(running)
    system.until(lambda: system.status(running))
    launch(system, file, scene="cabinet", robot="pr2", exit_when_done="true")
    assert system.exit_code("launch") != 0
    assert "already serves" in system.log("launch")


def test_the_simulation_runs_to_the_end_and_exits(system):
    launch(system, "sim.launch.py", exit_when_done="true", seed=2, namespace="lab", timeout=200)
    assert system.exit_code("launch") == 0
    system.assert_found_the_lock()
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

    stepping = system.spawn(
        "goal", "ros2", "action", "send_goal", "/explore", kind, "{step: true, max_attempts: 3}"
    )
    system.until(lambda: "Attempt 2" in system.log("launch"))
    assert "success=True" in ros2(
        system, "service", "call", "/explorer/confirm", "std_srvs/srv/Trigger"
    )
    system.until(lambda: "Attempt 3" in system.log("launch"))
    ros2(system, "topic", "pub", "--once", "-w", "2", "/explorer/stop", "std_msgs/msg/String")
    system.until(lambda: stepping.poll() is not None)
    assert (system.result()["stop_reason"], len(system.records())) == ("cancelled", 2)

    os.killpg(process.pid, signal.SIGINT)
    assert system.exit_code("launch") == 0
    assert system.log("launch").count("process has finished cleanly") == 5


def test_an_argument_that_equals_its_default_still_counts_as_given(system):
    RunFolder(system.out).create(plan_settings("cabinet", "pr2", "maxce", 4))
    launch(system, "sim.launch.py", resume="true", seed=0)
    assert system.exit_code("launch") != 0
    assert "keeps its own seed" in system.log("launch")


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
