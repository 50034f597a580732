"""A copy of the scene that is only ever posed and photographed."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from dependency_explorer.arrays import Array
from dependency_explorer.robot.description import Robot
from dependency_explorer.scene.bounds import bounding_box
from dependency_explorer.scene.bullet import connect
from dependency_explorer.scene.model import Model, Positions, Shape
from dependency_explorer.scene.scene import Scene
from dependency_explorer.views.camera import Camera
from dependency_explorer.views.layers import Layer, overlay
from dependency_explorer.views.style import BACKDROP, RULE
from dependency_explorer.views.travel import hinge_points

ELEVATION = np.radians(20)
# Turns away from facing the handles squarely, best first: depth shows, and the arm hides little.
TURNS = np.radians([55, -55, 70, -70, 35, -35, 15, -15, 90, -90, 135, -135, 180])
TURN_WITHOUT_ARM = np.radians(35)
GRID = 0.25
_PANEL_TINT, _HANDLE_TINT = (0.6, 0.7, 0.82, 1.0), (0.3, 0.36, 0.45, 1.0)


class Stage:
    """The camera frames the forearm and the furniture or, in a `close_up`, its moving parts."""

    def __init__(
        self, scene: Scene, robot: Robot | None, size: tuple[int, int], close_up: bool = False
    ) -> None:
        self._scene, self._robot, self._size = scene, robot, size
        self._client = client = connect()
        moving = _moving_links(scene)
        model = _tinted(scene.model, moving)
        self._furniture = Layer(client, model, scene.pose, moving)
        self._furniture.place(scene.start)
        carcass = Layer(client, model, scene.pose, model.links.keys() - moving, scene.obstacles)
        self._layers = [carcass, self._furniture]
        subject = _furniture_points(scene, moving if close_up else model.links)
        if robot:
            self._arm = Layer(client, robot.model, robot.base, robot.model.links)
            self._layers.append(self._arm)
            home = robot.positions()
            self._arm.place(home)
            forearm = robot.model.subtree(robot.model.joints[robot.joints[-4:][0]].child)
            subject += _corners(robot.model, robot.base, forearm, home)
        self.camera = self._best_camera(np.array(subject))
        self._backdrop = _floor(np.array(subject), self.camera, size)

    def draw(
        self, positions: Positions, arm: Array | None = None, width: float | None = None
    ) -> Image.Image:
        """The arm is at home with its hand open unless `arm` and `width` say otherwise."""
        self._furniture.place({**self._scene.start, **positions})
        if self._robot:
            self._arm.place(self._robot.positions(arm, width))
        return overlay(self._client, self._layers, self.camera, self._backdrop)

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


def _moving_links(scene: Scene) -> set[str]:
    model = scene.model
    movers = [
        joint
        for joint in model.joints.values()
        if (joint.mimic.joint if joint.mimic else joint.name) in scene.joints
    ]
    return {link for joint in movers for link in model.subtree(joint.child)}


def _tinted(model: Model, moving: Iterable[str]) -> Model:
    """Where a model has no colours, a drawer would vanish against its carcass."""

    def tint(shape: Shape) -> Shape:
        if shape.color != Shape.color:
            return shape
        slender = np.median(bounding_box(shape).half) < 0.03
        return replace(shape, color=_HANDLE_TINT if slender else _PANEL_TINT)

    links = dict(model.links)
    for name in moving:
        shapes = links[name].visuals or links[name].collisions
        links[name] = replace(links[name], visuals=tuple(map(tint, shapes)))
    return replace(model, links=links)


def _furniture_points(scene: Scene, links: Iterable[str]) -> list[Array]:
    """Points around these links and every handle, over their whole travel."""
    model, points = scene.model, []
    for share in (0.0, 0.5, 1.0):
        positions = {j.name: j.lower + share * (j.upper - j.lower) for j in scene.joints.values()}
        points += _corners(model, scene.pose, links, positions)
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
