import pytest

from dependency_explorer.robot.file import load_robot
from dependency_explorer.scene.file import load_scene


@pytest.fixture(scope="session")
def cabinet():
    return load_scene("cabinet")


@pytest.fixture(scope="session")
def pr2():
    return load_robot("pr2")
