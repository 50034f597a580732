"""Real node processes in a DDS domain of their own, and a node from which to watch them."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import rclpy
import yaml
from dependency_explorer_interfaces.action import Explore
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor

from dependency_explorer.nodes.base import latched
from dependency_explorer.nodes.wiring import plan_nodes
from dependency_explorer.paths import find_config
from dependency_explorer.runs.folder import RunFolder
from dependency_explorer.runs.knowledge import Knowledge
from dependency_explorer.runs.settings import plan_settings
from dependency_explorer.scene.file import load_secrets

SUPPORT = Path(__file__).parent
PATIENCE = 300.0  # Seconds. Only a test that fails waits so long.
FORCE_LIMIT, RELAXED = 40.0, 6.0


@cache
def pulling_seed():
    """One whose run begins with the locked drawer. The first choice is a tie."""
    settings = plan_settings("cabinet", "pr2", "maxce", 0)
    runs = (Knowledge(replace(settings, seed=seed)) for seed in range(100))
    return next(run.settings.seed for run in runs if run.next_request().joint == "drawer")


class System:
    def __init__(self, folder, domain):
        self.folder, self.out = folder, folder / "run"
        self.processes, self.diagnostics, self._clients = {}, {}, {}
        self._started = []
        self.environment = {**os.environ, "ROS_DOMAIN_ID": str(domain), "OMP_NUM_THREADS": "1"}
        self._context = rclpy.Context()
        self._context.init(domain_id=domain, initialize_logging=False)
        self.node = rclpy.create_node("test", context=self._context, enable_rosout=False)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 20)

    def close(self):
        for process in self._started:
            if process.poll() is None:
                # Fast DDS leaves its shared memory behind when it is killed outright.
                os.killpg(process.pid, signal.SIGINT)
        deadline = time.monotonic() + 5
        for process in self._started:
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0))
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait(30)
        for name in self.processes:
            print(f"--- {name}\n{self.log(name)}")
        self._executor.shutdown()
        for client in self._clients.values():
            client.destroy()
        self.node.destroy_node()
        self._context.shutdown()

    def spawn(self, name, *command, **options):
        with (self.folder / f"{name}.log").open("a") as log:
            process = subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                env=self.environment,
                cwd=self.folder,
                start_new_session=True,
                **options,
            )
        self.processes[name] = process
        self._started.append(process)
        return process

    def start(self, *names, flaw="none", script=None, **arguments):
        """Start nodes, by default all that do the work, with the launch files' parameters."""
        defaults = {"out": self.out, "timeout": 200, "seed": pulling_seed()}
        plan = plan_nodes(defaults | arguments, simulated=True)
        for name in names or ("simulator", "arm", "perception", "belief", "action_selection"):
            file = self.folder / f"{name}.yaml"
            file.write_text(yaml.safe_dump({"/**": {"ros__parameters": plan[name]}}))
            program = ["-m", "dependency_explorer.nodes.main", name]
            if name == "simulator":
                program = [SUPPORT / "flawed_robot.py", flaw, self.folder / "truth.txt"]
            program = [SUPPORT / script] if script else program
            self.spawn(name, sys.executable, *program, "--ros-args", "--params-file", file)

    def explore_command(self, *options):
        command = [sys.executable, "-m", "dependency_explorer", "explore", "--out", self.out]
        return self.spawn("explore", *command, "--ros", "--seed", pulling_seed(), *options)

    def robot_file(self, name="pr2", **changes):
        """A shipped robot's file with some sections replaced, or left out for None."""
        shipped = find_config("robot", name)
        sections = yaml.safe_load(shipped.read_text())
        if "://" not in sections["urdf"]:
            sections["urdf"] = str(shipped.parent / sections["urdf"])
        sections = {key: value for key, value in (sections | changes).items() if value is not None}
        file = self.folder / f"robot-{len(list(self.folder.glob('robot-*')))}.yaml"
        file.write_text(yaml.safe_dump(sections, sort_keys=False))
        return file

    def until(self, condition, patience=PATIENCE):
        """Spin until the condition holds, and return its value. A crashed node fails at once."""
        deadline, next_look = time.monotonic() + patience, 0.0
        while not (value := condition()):
            assert time.monotonic() < deadline, "timed out"
            if time.monotonic() > next_look:
                next_look = time.monotonic() + 1
                assert not any("Traceback" in self.log(name) for name in self.processes)
            self._executor.spin_once(timeout_sec=0.05)
        return value

    def wait(self, future):
        self.until(future.done)
        return future.result()

    def rest(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def exit_code(self, name):
        self.until(lambda: self.processes[name].poll() is not None)
        assert "Traceback" not in self.log(name)
        return self.processes[name].returncode

    def kill(self, *names):
        for name in names:
            self.processes[name].kill()
        for name in names:
            self.processes[name].wait(30)

    def send(self, action_type, name, goal, on_feedback=None):
        """Returns the goal's handle."""
        if name not in self._clients:
            self._clients[name] = ActionClient(self.node, action_type, name)
            self.until(self._clients[name].server_is_ready)
            self.rest(0.5)  # A server that has not found us yet would drop its answer.
        return self.wait(self._clients[name].send_goal_async(goal, on_feedback))

    def explore(self, on_feedback=None, **fields):
        return self.send(Explore, "explore", Explore.Goal(**fields), on_feedback)

    def outcome(self, handle):
        """The goal's status and result."""
        assert handle.accepted
        response = self.wait(handle.get_result_async())
        return response.status, response.result

    def call(self, service_type, name, **fields):
        client = self.node.create_client(service_type, name)
        self.until(client.service_is_ready)
        self.rest(0.5)
        return self.wait(client.call_async(service_type.Request(**fields)))

    def listen(self, message_type, topic, qos=None):
        """A list that fills with the topic's messages."""
        messages = []
        self.node.create_subscription(
            message_type, topic, lambda message: messages.append(message), qos or latched(1000)
        )
        return messages

    def status(self, name):
        """What the node last said on /diagnostics."""
        return self.diagnostics[name].message if name in self.diagnostics else ""

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def truth(self):
        """The simulator's trace, as columns: time, force, running and peak force."""
        file = self.folder / "truth.txt"
        lines = file.read_text().split("\n")[:-1] if file.exists() else []
        return np.array([line.split() for line in lines], dtype=float).reshape(-1, 4).T

    def await_pull(self):
        """Wait until the hand pulls hard."""
        self.until(lambda: (self.truth()[1:3].prod(axis=0) > 12).any())

    def let_pass(self, seconds):
        """Wait in robot time."""
        self.until(lambda: self.truth().size)
        end = self.truth()[0][-1] + seconds
        self.until(lambda: self.truth()[0][-1] > end)

    def recover(self):
        self.processes["simulator"].send_signal(signal.SIGUSR1)

    def records(self):
        return RunFolder(self.out).records()

    def result(self):
        return json.loads((self.out / "result.json").read_text())

    def assert_found_the_lock(self):
        seed = RunFolder(self.out).settings().seed
        result, (true_lock,) = self.result(), load_secrets("cabinet", seed).locks
        (lock,) = result["locks"]
        assert (lock["master"], lock["joint"], result["stop_reason"]) == ("key", "drawer", "sure")
        assert lock["probability"] >= 0.95
        assert lock["free_between"]
        assert all(true_lock.frees(end) for span in lock["free_between"] for end in span)
        numbers = [record.number for record in self.records()]
        assert numbers == list(range(1, result["attempts"] + 1))

    def assert_pull_ends_within(self, seconds, since):
        """The force rises no further, and then goes. Ends the simulator's slow motion."""
        self.until(lambda: self.truth()[0][-1] > since + seconds or self.truth()[1][-1] < RELAXED)
        self.recover()
        self.until(lambda: self.truth()[1][-1] < RELAXED)
        time, force = self.truth()[:2]
        assert force.max() == force[time <= since + seconds].max() < 0.8 * FORCE_LIMIT

    def assert_force_stayed_safe(self):
        assert 0 < self.truth()[3][-1] <= 1.5 * FORCE_LIMIT

    def _on_diagnostics(self, report):
        for status in report.status:
            self.diagnostics[status.name.rpartition("/")[2]] = status
