"""`scene fit` and `scene locate` on what the simulated arm's own joint sensors report."""

import json
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from dependency_explorer.attempts import Request
from dependency_explorer.geometry import pose
from dependency_explorer.manipulation.arm import Arm
from dependency_explorer.robot.file import load_robot
from dependency_explorer.robot.kinematics import Kinematics
from dependency_explorer.scene.file import load_scene
from dependency_explorer.scene.secrets import Secrets
from dependency_explorer.sim.hardware import SimHardware
from dependency_explorer.sim.simulator import Simulator

pytestmark = pytest.mark.slow

SCENE = """\
urdf: chest.urdf
pose: {xyz: [0.75, -0.2, 0], rpy: [0, 0, 3.14159]}
joints:
  door:
    handle: {point: [0.05, -0.23, 0], approach: [-1, 0, 0], closing: [0, 1, 0], width: 0.014}
  lever:
    handle: {point: [0.055, 0.085, 0], approach: [-1, 0, 0], closing: [0, 0, 1], width: 0.018}
"""


def guided(scene, targets):
    """The hand's poses on each handle. An arm that knows the truth stands in for the person."""
    robot, states, positions, tracks = load_robot("pr2"), [], scene.start, {}
    with closing(Simulator(robot, scene, Secrets())) as simulator:
        arm = Arm(robot, scene, SimHardware(simulator, states.append))
        for name, target in targets.items():
            attempt = arm.actuate(Request(1, name, target, dict(positions)))
            positions[name] = attempt.position
            held = [state.position for state in states if state.time >= attempt.hold[0]]
            tracks[name] = Kinematics(robot).tool_pose(np.array(held))
        arm.close()
    return tracks


def saved(file, poses):
    rows = np.hstack([poses[:, :3, 3], Rotation.from_matrix(poses[:, :3, :3]).as_quat()])
    np.savetxt(file, rows, header="x y z qx qy qz qw")
    return file


def test_touched_handles_locate_misplaced_furniture(cli, chest, write):
    file = write("scene.yaml", SCENE)
    true = replace(load_scene(file), pose=pose((0.8, -0.26, 0.02), (0, 0, 3.0)))
    tracks = guided(true, {"lever": 0.2, "door": 0.8})
    files = [saved(file.with_name(f"{name}.csv"), poses) for name, poses in tracks.items()]
    assert cli("scene", "locate", file, *files)[0] == 0
    assert np.allclose(load_scene(file).pose, true.pose, atol=0.005)


def test_a_recorded_door_is_fitted_and_then_opened(cli, chest, write, tmp_path):
    true, out = load_scene(write("true.yaml", SCENE)), tmp_path / "fitted.yaml"
    poses = guided(true, {"door": 1.0})["door"]
    assert cli("scene", "fit", saved(tmp_path / "door.csv", poses), "-o", out)[0] == 0
    fitted = load_scene(out)
    for angle in (0, 0.5, 1.0):
        found, real = (scene.grasp_pose("door", {"door": angle}) for scene in (fitted, true))
        assert np.allclose(found[:3, 3], real[:3, 3], atol=0.004)
        assert found[:3, 0] @ real[:3, 0] > 0.99
    assert cli("explore", "--scene", out, "--open", "door", "--out", tmp_path / "run")[0] == 0
    assert json.loads((tmp_path / "run" / "result.json").read_text())["positions"]["door"] > 0.95
