from contextlib import closing, contextmanager

import pytest

from dependency_explorer.robot.file import load_robot
from dependency_explorer.scene.file import load_scene


@pytest.fixture(scope="session")
def cabinet():
    return load_scene("cabinet")


@pytest.fixture(scope="session")
def pr2():
    return load_robot("pr2")


@pytest.fixture(scope="session")
def open_ros(tmp_path_factory):
    pytest.importorskip("rclpy")
    pytest.importorskip("dependency_explorer_interfaces")
    from ros_system import System, free_domain

    @contextmanager
    def open_ros():
        folder = tmp_path_factory.mktemp("ros")
        with free_domain() as domain, closing(System(folder, domain)) as system:
            yield system

    return open_ros


@pytest.fixture
def ros(open_ros):
    with open_ros() as system:
        yield system
