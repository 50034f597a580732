"""Names, handles, axes and travel, drawn over a picture of the scene."""

import numpy as np
from PIL import Image, ImageDraw

from dependency_explorer.arrays import Array
from dependency_explorer.scene.model import Positions
from dependency_explorer.scene.scene import Scene
from dependency_explorer.views.camera import Camera
from dependency_explorer.views.style import (
    FREE,
    INK,
    LINK,
    NEXT,
    WHITE,
    Color,
    font,
    shorten,
)
from dependency_explorer.views.travel import travel_points

SMOOTHING = 2  # Pillow draws jagged lines, so draw larger and shrink.
LEGEND = (("handle and approach", NEXT), ("axis", LINK), ("travel", FREE))


def annotate_joints(
    image: Image.Image, camera: Camera, scene: Scene, positions: Positions
) -> Image.Image:
    layer = Image.new("RGBA", (SMOOTHING * image.width, SMOOTHING * image.height))
    pen = ImageDraw.Draw(layer)
    handles = {}
    for name, joint in scene.joints.items():
        grasp, axis = scene.grasp_pose(name, positions), scene.axis(name, positions)
        handle = grasp[:3, 3]
        travel = travel_points(scene, name, positions, np.linspace(joint.lower, joint.upper, 40))
        _arrow(pen, camera.project(travel, layer.height), FREE)
        if axis.revolute:
            hub = axis.point + (handle - axis.point) @ axis.direction * axis.direction
            _arrow(
                pen,
                camera.project(hub + np.outer([-0.12, 0.12], axis.direction), layer.height),
                LINK,
            )
        approach = camera.project(handle - np.outer([0.09, 0.0], grasp[:3, 0]), layer.height)
        _arrow(pen, approach, NEXT)
        handles[name] = approach[-1]
    _name_handles(pen, handles, layer.size)
    left = 28.0
    for words, color in LEGEND:
        _arrow(pen, np.array([(left, layer.height - 36), (left + 48, layer.height - 36)]), color)
        pen.text((left + 60, layer.height - 36), words, INK, font(26), "lm")
        left += 100 + pen.textlength(words, font(26))
    return Image.alpha_composite(image.convert("RGBA"), layer.reduce(SMOOTHING)).convert("RGB")


def _arrow(pen: ImageDraw.ImageDraw, pixels: Array, color: Color) -> None:
    pen.line(pixels.ravel().tolist(), color, width=5, joint="curve")
    heading = np.arctan2(*(pixels[-1] - pixels[-2])[::-1])
    barbs = [
        pixels[-1] - 20 * np.array([np.cos(a), np.sin(a)]) for a in (heading - 0.45, heading + 0.45)
    ]
    pen.polygon(np.ravel([pixels[-1], *barbs]).tolist(), color)


def _name_handles(
    pen: ImageDraw.ImageDraw, handles: dict[str, Array], size: tuple[int, int]
) -> None:
    """Put each name at the nearest spot that covers no handle and no other name."""
    letters = font(30 if len(handles) <= 12 else 22, bold=True)
    spots = np.array(
        [
            radius * np.array([np.cos(angle), np.sin(angle)])
            for radius in np.arange(150, size[0] / 2, 40)
            for angle in np.radians(np.arange(-60, 300, 15))
        ]
    )
    taken = [np.array([*pixel, 30, 30]) for pixel in handles.values()]  # Centre and half size.
    labels = []
    for name, pixel in handles.items():
        words = shorten(name, 28)
        half = np.array([pen.textlength(words, letters) / 2 + 12, 0.8 * letters.size])
        centres, boxes = np.clip(pixel + spots, half, size - half - (0, 60)), np.array(taken)
        overlaps = (np.abs(centres[:, None] - boxes[:, :2]) < boxes[:, 2:] + half + 3).all(axis=2)
        centre = centres[overlaps.sum(axis=1).argmin()]
        taken.append(np.array([*centre, *half]))
        pen.line([*pixel, *centre], INK, width=2)
        labels.append((words, centre, half))
    for words, centre, half in labels:
        pen.rounded_rectangle([*(centre - half), *(centre + half)], 10, INK)
        pen.text(tuple(centre), words, WHITE, letters, "mm")
