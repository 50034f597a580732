"""A copy of the scene that is only ever posed and photographed, by PyBullet's CPU renderer."""

from collections.abc import Iterable

import numpy as np
from PIL import Image, ImageDraw

from dependency_explorer.arrays import Array
from dependency_explorer.robot.description import Robot
from dependency_explorer.scene.bounds import bounding_box
from dependency_explorer.scene.bullet import Body, add_shape, connect
from dependency_explorer.scene.model import Model, Positions
from dependency_explorer.scene.scene import Scene
from dependency_explorer.views.camera import FIELD_OF_VIEW, Camera
from dependency_explorer.views.style import BACKDROP, RULE
from dependency_explorer.views.travel import hinge_points

ELEVATION = np.radians(20)
# Turns away from facing the handles squarely, best first: depth shows, and the arm hides little.
TURNS = np.radians([55, -55, 70, -70, 35, -35, 15, -15, 90, -90, 135, -135, 180])
TURN_WITHOUT_ARM = np.radians(35)
GRID = 0.25


class Stage:
    """The camera frames the forearm and the furniture or, in a `close_up`, its moving parts."""

    def __init__(
        self, scene: Scene, robot: Robot | None, size: tuple[int, int], close_up: bool = False
    ) -> None:
        self._scene, self._robot, self._size = scene, robot, size
        self._client = connect()
        self._furniture = Body(self._client, scene.model, scene.pose)
        self._furniture.set_positions(scene.start)
        for shape in scene.obstacles:
            add_shape(self._client, shape)
        subject = _furniture_points(scene, close_up)
        if robot:
            self._arm = Body(self._client, robot.model, robot.base)
            home = _arm_positions(robot)
            self._arm.set_positions(home)
            forearm = robot.model.subtree(robot.model.joints[robot.joints[-4:][0]].child)
            subject += _corners(robot.model, robot.base, forearm, home)
        self.camera = self._best_camera(np.array(subject))
        self._backdrop = _floor(np.array(subject), self.camera, size)

    def draw(
        self, positions: Positions, arm: Array | None = None, width: float | None = None
    ) -> Image.Image:
        """The arm is at home with its hand open unless `arm` and `width` say otherwise."""
        self._furniture.set_positions({**self._scene.start, **positions})
        if self._robot:
            self._arm.set_positions(_arm_positions(self._robot, arm, width))
        camera, client, shape = self.camera, self._client, self._size[::-1]
        _, _, colors, _, bodies = client.getCameraImage(
            *self._size,
            client.computeViewMatrix(camera.eye, camera.eye + camera.pose[:3, 0], (0, 0, 1)),
            client.computeProjectionMatrixFOV(FIELD_OF_VIEW, camera.aspect, 0.05, 200),
            lightDirection=camera.pose[:3, :3] @ (-1.0, 0.5, 0.7),
            lightAmbientCoeff=0.55,
            lightDiffuseCoeff=0.5,
            lightSpecularCoeff=0.0,
            renderer=client.ER_TINY_RENDERER,
        )
        solids = Image.fromarray(np.asarray(colors, dtype=np.uint8).reshape(*shape, 4))
        mask = Image.fromarray(np.reshape(bodies, shape) >= 0)
        return Image.composite(solids.convert("RGB"), self._backdrop, mask)

    def close(self) -> None:
        self._client.disconnect()

    def _best_camera(self, subject: Array) -> Camera:
        """The one that sees the most handles."""
        scene, aspect = self._scene, self._size[0] / self._size[1]
        grasps = np.array([scene.grasp_pose(name, scene.start) for name in scene.joints])
        handles, approaches = grasps[:, :3, 3], grasps[:, :3, 0]
        # Where the handles face up, or all ways, look from the origin, near which robots stand.
        front = -approaches.sum(axis=0) - 0.1 * handles.mean(axis=0)
        turns = TURNS if self._robot else np.append(TURN_WITHOUT_ARM, TURNS)

        def handles_seen(camera: Camera) -> int:
            rays = (self._client.rayTest(camera.eye, end) for end in handles - 0.03 * approaches)
            return sum(ray[0][0] < 0 for ray in rays)

        azimuths = np.arctan2(front[1], front[0]) + turns
        cameras = (Camera.framing(subject, azimuth, ELEVATION, aspect) for azimuth in azimuths)
        return max(cameras, key=handles_seen)


def _arm_positions(robot: Robot, arm: Array | None = None, width: float | None = None) -> Positions:
    gripper = robot.gripper
    fingers = (gripper.opening if width is None else width) / gripper.width_per_unit
    joints = zip(robot.joints, robot.home if arm is None else arm, strict=True)
    return {**dict(joints), gripper.joint: fingers}


def _furniture_points(scene: Scene, only_moving: bool) -> list[Array]:
    """Points around the furniture, over its whole travel."""
    model, points = scene.model, []
    moving = {link for name in scene.joints for link in model.subtree(model.joints[name].child)}
    for share in (0.0, 0.5, 1.0):
        positions = {j.name: j.lower + share * (j.upper - j.lower) for j in scene.joints.values()}
        points += _corners(model, scene.pose, moving if only_moving else model.links, positions)
        points += [scene.grasp_pose(name, positions)[:3, 3] for name in scene.joints]
    hinges = [name for name in scene.joints if model.joints[name].kind == "revolute"]
    return points + [point for name in hinges for point in hinge_points(scene, name, scene.start)]


def _corners(model: Model, base: Array, links: Iterable[str], positions: Positions) -> list[Array]:
    poses = model.link_poses(positions)
    return [
        corner
        for link in links
        for shape in model.links[link].visuals or model.links[link].collisions
        for corner in bounding_box(shape).moved(base @ poses[link]).corners()
    ]


def _floor(subject: Array, camera: Camera, size: tuple[int, int]) -> Image.Image:
    """A grid under the scene. Drawn flat, it costs the renderer nothing."""
    low, high = subject.min(axis=0), subject.max(axis=0)
    step = GRID * np.ceil((high - low).max() / (20 * GRID))
    xs, ys = (step * np.arange(low[i] // step - 2, high[i] // step + 4) for i in (0, 1))
    level = min(low[2], 0.0)
    lines = [[(x, ys[0], level), (x, ys[-1], level)] for x in xs]
    lines += [[(xs[0], y, level), (xs[-1], y, level)] for y in ys]
    image = Image.new("RGB", (2 * size[0], 2 * size[1]), BACKDROP)
    for ends in camera.project(np.array(lines), image.height):
        ImageDraw.Draw(image).line(ends.ravel().tolist(), RULE, width=3)
    return image.reduce(2)
