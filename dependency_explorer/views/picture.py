"""One picture of the furniture and the arm."""

from contextlib import closing

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.robot.description import Robot
from dependency_explorer.scene.model import Positions
from dependency_explorer.scene.scene import Scene
from dependency_explorer.views.annotation import annotate_joints
from dependency_explorer.views.stage import Stage

SIZE = (1024, 768)


def draw_scene(
    scene: Scene,
    robot: Robot | None,
    positions: Positions | None = None,
    arm: Array | None = None,
    annotate: bool = False,
) -> Array:
    """An RGB picture (rows, columns, 3). Joints that `positions` omits stand at their start.

    With `annotate`, each joint shows its name, its handle, its axis and its handle's travel.
    """
    positions = {**scene.start, **(positions or {})}
    with closing(Stage(scene, robot, SIZE)) as stage:
        image = stage.draw(positions, arm)
    if annotate:
        image = annotate_joints(image, stage.camera, scene, positions)
    return np.array(image)
