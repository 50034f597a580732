"""The colours and lettering that all views share."""

from functools import cache
from pathlib import Path
from typing import TypeAlias

import matplotlib
import numpy as np
from PIL import ImageFont

Color: TypeAlias = tuple[int, int, int]

INK: Color = (31, 41, 55)
MUTED: Color = (107, 114, 128)
RULE: Color = (205, 213, 224)
BACKDROP: Color = (229, 235, 243)
WHITE: Color = (255, 255, 255)
# Teal and vermilion stay apart for colour-blind eyes, which green and red do not.
FREE: Color = (13, 158, 135)
LOCKED: Color = (221, 76, 38)
UNSURE: Color = (165, 160, 155)
LINK: Color = (67, 86, 214)
NEXT: Color = (255, 184, 28)


def blend(share: float, *stops: Color) -> Color:
    """The colour `share` of the way along evenly spaced `stops`."""
    places = np.linspace(0, 1, len(stops))
    red, green, blue = (round(np.interp(share, places, part)) for part in zip(*stops, strict=True))
    return red, green, blue


def shorten(name: str, length: int) -> str:
    """One line of at most `length` characters. Names tend to differ at the ends, which stay."""
    name = " ".join(name.split())
    if len(name) <= length:
        return name
    head = (length - 1) // 2
    return f"{name[:head]}…{name[head + 1 - length :]}"


@cache
def font(size: int, bold: bool = False) -> ImageFont.FreeTypeFont:
    """The typeface that comes with matplotlib, since Pillow's own has no accents."""
    file = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(str(Path(matplotlib.get_data_path(), "fonts", "ttf", file)), size)
