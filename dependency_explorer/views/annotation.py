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
from dependency_explorer.views.travel import hinge_points, travel_points

SMOOTHING = 2  # Pillow draws jagged lines, so draw larger and shrink.
LEGEND = (("handle and approach", NEXT), ("axis", LINK), ("travel", FREE))


def annotate_joints(
    image: Image.Image, camera: Camera, scene: Scene, positions: Positions
) -> Image.Image:
    layer = Image.new("RGBA", (SMOOTHING * image.width, SMOOTHING * image.height))
    pen = ImageDraw.Draw(layer)
    handles, drawn = {}, []

    def draw(points: Array, color: Color) -> None:
        drawn.append(camera.project(points, layer.height))
        _arrow(pen, drawn[-1], color)

    for name, joint in scene.joints.items():
        grasp = scene.grasp_pose(name, positions)
        handle = grasp[:3, 3]
        draw(travel_points(scene, name, positions, np.linspace(joint.lower, joint.upper, 24)), FREE)
        if scene.axis(name, positions).revolute:
            draw(hinge_points(scene, name, positions), LINK)
        draw(handle - np.outer([0.06, 0.0], grasp[:3, 0]), NEXT)
        handles[name] = drawn[-1][-1]
    _name_handles(pen, handles, np.vstack(drawn), layer.size)
    _legend(pen, layer.height - 40)
    return Image.alpha_composite(image.convert("RGBA"), layer.reduce(SMOOTHING)).convert("RGB")


def _legend(pen: ImageDraw.ImageDraw, row: int) -> None:
    letters = font(26)
    lefts = np.cumsum([32, *(100 + pen.textlength(words, letters) for words, _ in LEGEND)])
    pen.rounded_rectangle((14, row - 26, lefts[-1] - 20, row + 26), 12, WHITE)
    for left, (words, color) in zip(lefts, LEGEND, strict=False):
        _arrow(pen, np.array([(left, row), (left + 48, row)]), color)
        pen.text((left + 60, row), words, INK, letters, "lm")


def _arrow(pen: ImageDraw.ImageDraw, pixels: Array, color: Color) -> None:
    pen.line(pixels.ravel().tolist(), color, width=5, joint="curve")
    heading = np.arctan2(*(pixels[-1] - pixels[-2])[::-1])
    barbs = [
        pixels[-1] - 20 * np.array([np.cos(a), np.sin(a)]) for a in (heading - 0.45, heading + 0.45)
    ]
    pen.polygon(np.ravel([pixels[-1], *barbs]).tolist(), color)


def _name_handles(
    pen: ImageDraw.ImageDraw, handles: dict[str, Array], drawn: Array, size: tuple[int, int]
) -> None:
    """Put each name at the nearest spot that covers no `drawn` point and no other name."""
    letters = font(30 if len(handles) <= 12 else 22, bold=True)
    spots = np.array(
        [
            radius * np.array([np.cos(angle), np.sin(angle)])
            for radius in np.arange(150, size[0] / 2, 50)
            for angle in np.radians(np.arange(-60, 300, 20))
        ]
    )
    taken = [np.array([*pixel, 16, 16]) for pixel in drawn]  # Centre and half size.
    labels = []
    for name, pixel in handles.items():
        words = shorten(name, 28)
        half = np.array([pen.textlength(words, letters) / 2 + 12, 0.8 * letters.size])
        centres, boxes = np.clip(pixel + spots, half, size - half - (0, 60)), np.array(taken)
        overlaps = (np.abs(centres[:, None] - boxes[:, :2]) < boxes[:, 2:] + half + 3).all(axis=2)
        centre = centres[overlaps.sum(axis=1).argmin()]
        taken.append(np.array([*centre, *half]))
        pen.line([*pixel, *centre], (*WHITE, 150), width=6)
        pen.line([*pixel, *centre], INK, width=2)
        labels.append((words, centre, half))
    for words, centre, half in labels:
        pen.rounded_rectangle([*(centre - half), *(centre + half)], 10, INK)
        pen.text(tuple(centre), words, WHITE, letters, "mm")
