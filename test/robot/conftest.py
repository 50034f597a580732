import pytest
import yaml

from dependency_explorer.paths import find_config, share_folder


@pytest.fixture
def stiffer_robot(tmp_path):
    """Writes the PR2-like arm's file with its gains multiplied, under a 1 kHz controller."""

    def write(factor):
        robot = yaml.safe_load(find_config("robot", "pr2").read_text())
        robot["urdf"] = str(share_folder() / "urdf" / "pr2_arm.urdf")
        robot["controller"]["rate"] = 1000
        for joint in robot["joints"].values():
            joint["stiffness"] *= factor
        file = tmp_path / "stiff.yaml"
        file.write_text(yaml.safe_dump(robot, sort_keys=False))
        return file

    return write
