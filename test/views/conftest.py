import os
import subprocess
import sys
import time
from contextlib import closing

import pytest

from dependency_explorer.robot.file import load_robot
from dependency_explorer.scene.file import load_scene


@pytest.fixture(scope="session")
def cabinet():
    return load_scene("cabinet")


@pytest.fixture(scope="session")
def pr2():
    return load_robot("pr2")


class Ros:
    """A node in a domain of its own, and the processes that a test starts there."""

    def __init__(self, rclpy):
        from rclpy.executors import SingleThreadedExecutor

        self.domain = 215 + os.getpid() % 17
        self.context = rclpy.Context()
        self.context.init(domain_id=self.domain)
        self.node = rclpy.create_node("test", context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.processes = []

    def start(self, module, *arguments):
        process = subprocess.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            env={**os.environ, "ROS_DOMAIN_ID": str(self.domain)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.processes.append(process)
        return process

    def spin_until(self, done, timeout=90):
        deadline = time.monotonic() + timeout
        while not done():
            assert time.monotonic() < deadline, "waited in vain"
            self.executor.spin_once(timeout_sec=0.02)

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait(10)
            process.stdout.close()
        self.executor.shutdown()
        self.node.destroy_node()
        self.context.try_shutdown()


@pytest.fixture(scope="session")
def open_ros():
    rclpy = pytest.importorskip("rclpy")
    pytest.importorskip("dependency_explorer_interfaces")
    return lambda: closing(Ros(rclpy))


@pytest.fixture
def ros(open_ros):
    with open_ros() as session:
        yield session
