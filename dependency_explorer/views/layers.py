"""Pictures from PyBullet's CPU renderer, in layers that are drawn again only when they move."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from dependency_explorer.arrays import Array
from dependency_explorer.scene.bullet import Body, Client, add_shape
from dependency_explorer.scene.model import Model, Positions, Shape
from dependency_explorer.views.camera import FIELD_OF_VIEW, Camera

_UNSEEN = 3e-4  # m or rad. A joint that moves less moves nothing by a pixel.
_FURTHEST = 200.0  # m that the camera sees.


class Layer:
    """Some links of a model, and fixed shapes. `drawn` is its last picture, while that holds."""

    def __init__(
        self,
        client: Client,
        model: Model,
        pose: Array,
        shown: Collection[str],
        fixed: Sequence[Shape] = (),
    ) -> None:
        links = {
            name: link if name in shown else replace(link, visuals=(), collisions=())
            for name, link in model.links.items()
        }
        self._client, self._body = client, Body(client, replace(model, links=links), pose)
        bodies = [self._body.id, *(add_shape(client, shape) for shape in fixed)]
        self._bases = {body: client.getBasePositionAndOrientation(body) for body in bodies}
        self._positions: Positions = {}
        self.drawn: tuple[Image.Image, Array] | None = None

    def place(self, positions: Positions) -> None:
        last = self._positions
        if any(abs(at - last.get(name, np.inf)) > _UNSEEN for name, at in positions.items()):
            self._body.set_positions(positions)
            self._positions, self.drawn = dict(positions), None

    def show(self, visible: bool) -> None:
        """PyBullet cannot hide a body, so a hidden one waits out of sight."""
        for body, (position, orientation) in self._bases.items():
            place = position if visible else (0, 0, 10 * _FURTHEST)
            self._client.resetBasePositionAndOrientation(body, place, orientation)


def overlay(
    client: Client, layers: Sequence[Layer], camera: Camera, backdrop: Image.Image
) -> Image.Image:
    """Each pixel shows the nearest layer. The camera must be the same at every call."""
    picture = backdrop.copy()
    nearest = np.full(picture.size[::-1], np.inf, dtype=np.float32)
    for layer in layers:
        if layer.drawn is None:
            for other in layers:
                other.show(other is layer)
            layer.drawn = render(client, camera, picture.size)
        image, depth = layer.drawn
        picture.paste(image, mask=Image.fromarray(depth < nearest))
        nearest = np.minimum(nearest, depth)
    return picture


def render(client: Client, camera: Camera, size: tuple[int, int]) -> tuple[Image.Image, Array]:
    """The colours, and each pixel's depth, which is infinite where there is nothing."""
    _, _, colors, depths, bodies = client.getCameraImage(
        *size,
        client.computeViewMatrix(camera.eye, camera.eye + camera.pose[:3, 0], (0, 0, 1)),
        client.computeProjectionMatrixFOV(FIELD_OF_VIEW, camera.aspect, 0.05, _FURTHEST),
        lightDirection=camera.pose[:3, :3] @ (-1.0, 0.5, 0.7),
        lightAmbientCoeff=0.55,
        lightDiffuseCoeff=0.5,
        lightSpecularCoeff=0.0,
        renderer=client.ER_TINY_RENDERER,
    )
    shape = size[::-1]
    image = Image.fromarray(np.asarray(colors, dtype=np.uint8).reshape(*shape, 4)).convert("RGB")
    return image, np.where(np.reshape(bodies, shape) >= 0, np.reshape(depths, shape), np.inf)
