"""Pictures of the furniture and the arm, from PyBullet's CPU renderer."""

from collections.abc import Iterable
from contextlib import closing

import numpy as np
from PIL import Image, ImageDraw

from dependency_explorer.arrays import Array
from dependency_explorer.robot.description import Robot
from dependency_explorer.scene.bounds import bounding_box
from dependency_explorer.scene.bullet import Body, add_shape, connect
from dependency_explorer.scene.model import Model, Positions
from dependency_explorer.scene.scene import Scene
from dependency_explorer.views.annotation import annotate_joints
from dependency_explorer.views.camera import Camera
from dependency_explorer.views.style import BACKDROP, RULE

SIZE = (1024, 768)
ELEVATION = np.radians(20)
# Turns away from facing the handles squarely, best first: depth shows, and the arm hides little.
TURNS = np.radians([55, -55, 70, -70, 35, -35, 15, -15, 90, -90, 135, -135, 180])
GRID = 0.25


class Stage:
    """A copy of the scene that is only ever posed, and the camera that looks at it.

    The camera frames the forearm and the furniture or, in a `close_up`, only its moving parts.
    """

    def __init__(
        self, scene: Scene, robot: Robot, size: tuple[int, int] = SIZE, close_up: bool = False
    ) -> None:
        self.size = size
        self._scene, self._robot = scene, robot
        self._client = connect()
        self._furniture = Body(self._client, scene.model, scene.pose)
        self._arm = Body(self._client, robot.model, robot.base)
        for shape in scene.obstacles:
            add_shape(self._client, shape)
        self._pose({})
        subject = self._subject(close_up)
        self.camera = self._best_camera(subject)
        self._backdrop = self._floor(subject)

    def draw(
        self, positions: Positions, arm: Array | None = None, width: float | None = None
    ) -> Image.Image:
        """The arm is at home with its hand open unless `arm` and `width` say otherwise."""
        self._pose(positions, arm, width)
        camera, client = self.camera, self._client
        _, _, colors, _, bodies = client.getCameraImage(
            *self.size,
            client.computeViewMatrix(camera.eye, camera.eye + camera.pose[:3, 0], (0, 0, 1)),
            client.computeProjectionMatrixFOV(
                np.degrees(camera.field_of_view), camera.aspect, 0.05, 200
            ),
            lightDirection=camera.pose[:3, :3] @ (-1.0, 0.5, 0.7),
            lightAmbientCoeff=0.55,
            lightDiffuseCoeff=0.5,
            lightSpecularCoeff=0.0,
            renderer=client.ER_TINY_RENDERER,
        )
        shape = self.size[::-1]
        solids = Image.fromarray(np.asarray(colors, dtype=np.uint8).reshape(*shape, 4)).convert(
            "RGB"
        )
        return Image.composite(
            solids, self._backdrop, Image.fromarray(np.reshape(bodies, shape) >= 0)
        )

    def close(self) -> None:
        self._client.disconnect()

    def _pose(
        self, positions: Positions, arm: Array | None = None, width: float | None = None
    ) -> None:
        robot, gripper = self._robot, self._robot.gripper
        self._furniture.set_positions({**self._scene.start, **positions})
        joints = dict(zip(robot.joints, robot.home if arm is None else arm, strict=True))
        joints[gripper.joint] = (
            gripper.opening if width is None else width
        ) / gripper.width_per_unit
        self._arm.set_positions(joints)

    def _subject(self, close_up: bool) -> Array:
        """Points (N, 3) around what must be in the picture, over the furniture's whole travel."""
        scene, robot = self._scene, self._robot
        tops = (
            [scene.model.joints[name].child for name in scene.joints]
            if close_up
            else [scene.model.root]
        )
        links = {link for top in tops for link in scene.model.subtree(top)}
        points = []
        for share in (0.0, 0.5, 1.0):
            positions = {
                j.name: j.lower + share * (j.upper - j.lower) for j in scene.joints.values()
            }
            points += _corners(scene.model, scene.pose, links, positions)
            points += [scene.grasp_pose(name, positions)[:3, 3] for name in scene.joints]
        forearm = robot.model.subtree(robot.model.joints[robot.joints[-4:][0]].child)
        home = dict(zip(robot.joints, robot.home, strict=True))
        return np.array(points + _corners(robot.model, robot.base, forearm, home))

    def _best_camera(self, subject: Array) -> Camera:
        scene, aspect = self._scene, self.size[0] / self.size[1]
        grasps = np.array([scene.grasp_pose(name, scene.start) for name in scene.joints])
        # Where the handles face up, or all ways, the side that the robot stands on decides.
        to_robot = self._robot.base[:2, 3] - grasps[:, :2, 3].mean(axis=0)
        front = -grasps[:, :2, 0].sum(axis=0) + 0.1 * to_robot
        azimuths = np.arctan2(front[1], front[0]) + TURNS
        cameras = (Camera.framing(subject, azimuth, ELEVATION, aspect) for azimuth in azimuths)
        return max(cameras, key=lambda camera: self._handles_seen(camera, grasps))

    def _handles_seen(self, camera: Camera, grasps: Array) -> int:
        in_front = grasps[:, :3, 3] - 0.03 * grasps[:, :3, 0]
        return sum(self._client.rayTest(camera.eye, point)[0][0] < 0 for point in in_front)

    def _floor(self, points: Array) -> Image.Image:
        """A grid under the scene. Drawn flat, it costs the renderer nothing."""
        low, high = points.min(axis=0), points.max(axis=0)
        step = GRID * np.ceil((high - low).max() / (20 * GRID))
        xs, ys = (step * np.arange(low[i] // step - 2, high[i] // step + 4) for i in (0, 1))
        level = low[2] if low[2] < -0.02 else 0.0
        lines = [[(x, ys[0], level), (x, ys[-1], level)] for x in xs]
        lines += [[(xs[0], y, level), (xs[-1], y, level)] for y in ys]
        image = Image.new("RGB", (2 * self.size[0], 2 * self.size[1]), BACKDROP)
        for ends in self.camera.project(np.array(lines), image.height):
            ImageDraw.Draw(image).line(ends.ravel().tolist(), RULE, width=3)
        return image.reduce(2)


def _corners(model: Model, base: Array, links: Iterable[str], positions: Positions) -> list[Array]:
    poses = model.link_poses(positions)
    return [
        corner
        for link in links
        for shape in model.links[link].visuals or model.links[link].collisions
        for corner in bounding_box(shape).moved(base @ poses[link]).corners()
    ]


def draw_scene(
    scene: Scene,
    robot: Robot,
    positions: Positions | None = None,
    arm: Array | None = None,
    annotate: bool = False,
) -> Array:
    """An RGB picture (rows, columns, 3). Joints that `positions` omits stand at their start.

    With `annotate`, each joint shows its name, its handle, its axis and its handle's travel.
    """
    positions = {**scene.start, **(positions or {})}
    with closing(Stage(scene, robot)) as stage:
        image = stage.draw(positions, arm)
    if annotate:
        image = annotate_joints(image, stage.camera, scene, positions)
    return np.array(image)
