"""PyBullet's window, as a mirror of the simulation.

Physics does not run in it, since every call to a client with a window waits for the drawing.
"""

from contextlib import suppress
from time import monotonic

from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.hardware import ArmState
from dependency_explorer.scene.bullet import Body, add_shape, connect, quiet
from dependency_explorer.scene.model import Positions
from dependency_explorer.scene.scene import Scene

_PAUSE = 0.03  # s between frames


class Window:
    """The run goes on if the user closes it."""

    def __init__(self, robot: Robot, scene: Scene) -> None:
        self._robot, self._due = robot, 0.0
        self._client = client = connect(gui=True)
        for feature in (client.COV_ENABLE_GUI, client.COV_ENABLE_MOUSE_PICKING):
            client.configureDebugVisualizer(feature, 0)
        target = scene.grasp_pose(next(iter(scene.joints)), scene.start)[:3, 3]
        client.resetDebugVisualizerCamera(1.3, -35, -25, target.tolist())
        self._arm = Body(client, robot.model, robot.base)
        self._furniture = Body(client, scene.model, scene.pose)
        for obstacle in scene.obstacles:
            add_shape(client, obstacle)

    def show(self, state: ArmState, furniture: Positions) -> None:
        if monotonic() < self._due:
            return
        with suppress(self._client.error):
            self._arm.set_positions(self._robot.positions(state.position, state.width))
            self._furniture.set_positions(furniture)
        self._due = monotonic() + _PAUSE

    def close(self) -> None:
        with quiet(), suppress(self._client.error):
            self._client.disconnect()
