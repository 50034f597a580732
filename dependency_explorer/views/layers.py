"""Pictures from PyBullet's CPU renderer, in layers that are drawn again only when they move."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from dependency_explorer.arrays import Array
from dependency_explorer.scene.bullet import Body, add_shape, connect
from dependency_explorer.scene.model import Model, Positions, Shape
from dependency_explorer.views.camera import FIELD_OF_VIEW, Camera

_UNSEEN = 3e-4  # m or rad. A joint that moves less moves nothing by a pixel.


class Layer:
    """Some links of a model, and fixed shapes, in a world of their own."""

    def __init__(
        self, model: Model, pose: Array, shown: Collection[str], fixed: Sequence[Shape] = ()
    ) -> None:
        links = {
            name: link if name in shown else replace(link, visuals=(), collisions=())
            for name, link in model.links.items()
        }
        self._client = connect()
        self._body = Body(self._client, replace(model, links=links), pose)
        for shape in fixed:
            add_shape(self._client, shape)
        self._positions: Positions = {}
        self._drawn: tuple[Image.Image, Array] | None = None

    def place(self, positions: Positions) -> None:
        last = self._positions
        if any(abs(at - last.get(name, np.inf)) > _UNSEEN for name, at in positions.items()):
            self._body.set_positions(positions)
            self._positions, self._drawn = dict(positions), None

    def hides(self, eye: Array, point: Array) -> bool:
        return bool(self._client.rayTest(eye, point)[0][0] >= 0)

    def draw(self, camera: Camera, size: tuple[int, int]) -> tuple[Image.Image, Array]:
        """The colours, and each pixel's depth: infinite where empty. The view must not change."""
        if self._drawn is None:
            client, shape = self._client, size[::-1]
            _, _, colors, depths, bodies = client.getCameraImage(
                *size,
                client.computeViewMatrix(camera.eye, camera.eye + camera.pose[:3, 0], (0, 0, 1)),
                client.computeProjectionMatrixFOV(FIELD_OF_VIEW, camera.aspect, 0.05, 200),
                lightDirection=camera.pose[:3, :3] @ (-1.0, 0.5, 0.7),
                lightAmbientCoeff=0.55,
                lightDiffuseCoeff=0.5,
                lightSpecularCoeff=0.0,
                renderer=client.ER_TINY_RENDERER,
            )
            image = Image.fromarray(np.asarray(colors, dtype=np.uint8).reshape(*shape, 4))
            depth = np.where(np.reshape(bodies, shape) >= 0, np.reshape(depths, shape), np.inf)
            self._drawn = image.convert("RGB"), depth
        return self._drawn

    def close(self) -> None:
        self._client.disconnect()


def overlay(backdrop: Image.Image, camera: Camera, layers: Sequence[Layer]) -> Image.Image:
    """Each pixel shows the nearest layer."""
    picture = backdrop.copy()
    nearest = np.full(picture.size[::-1], np.inf, dtype=np.float32)
    for layer in layers:
        image, depth = layer.draw(camera, picture.size)
        picture.paste(image, mask=Image.fromarray(depth < nearest))
        nearest = np.minimum(nearest, depth)
    return picture
