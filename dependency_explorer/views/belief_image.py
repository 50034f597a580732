"""The belief matrix and the entropy so far, as one picture for RViz.

Pillow draws it in a tenth of matplotlib's time, which matters when all nodes share a process.
"""

from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw

from dependency_explorer.arrays import Array
from dependency_explorer.runs.words import percent
from dependency_explorer.views.scale import Scale
from dependency_explorer.views.snapshot import Snapshot
from dependency_explorer.views.style import (
    BACKDROP,
    INK,
    LINK,
    MUTED,
    RULE,
    WHITE,
    blend,
    font,
    shorten,
)

SIZE = (420, 560)  # The size of its dock in rviz/explorer.rviz: RViz scales text badly.
LEFT, RIGHT = 120, 408
MATRIX_TOP, PLOT_TOP, PLOT_BOTTOM = 58, 400, 510
MOST_ROWS = 12


def draw_belief(belief: Snapshot, entropies: Mapping[int, float]) -> Array:
    """An RGB picture. `entropies` gives the entropy in nats by the number of attempts."""
    image = Image.new("RGB", SIZE, WHITE)
    pen = ImageDraw.Draw(image)
    _draw_matrix(pen, belief)
    _draw_entropy(pen, entropies)
    return np.asarray(image)


def _draw_matrix(pen: ImageDraw.ImageDraw, belief: Snapshot) -> None:
    """Of many joints, only those most involved in locks are shown, so that names stay legible."""
    involvement = np.maximum(belief.p_locks.max(axis=0), belief.p_locks.max(axis=1))
    shown = np.sort(np.argsort(-involvement, kind="stable")[:MOST_ROWS])
    some = (
        f" ({len(shown)} of {len(belief.joints)} joints)" if len(shown) < len(belief.joints) else ""
    )
    pen.text((14, 12), f"Chance that row locks column{some}", INK, font(15, bold=True))
    cell = (RIGHT - LEFT) / len(shown)
    letters, digits = font(15 if cell > 90 else 12), font(int(min(cell / 4, 26)))
    names = [shorten(belief.joints[index], 14) for index in shown]
    named = all(pen.textlength(name, letters) < cell - 4 for name in names)
    for row, master in enumerate(shown):
        top, middle = MATRIX_TOP + row * cell, (row + 0.5) * cell
        label = names[row] if named else f"{names[row]} {row + 1}"
        pen.text((LEFT - 8, MATRIX_TOP + middle), label, INK, letters, "rm")
        pen.text(
            (LEFT + middle, MATRIX_TOP - 8),
            names[row] if named else str(row + 1),
            INK,
            letters,
            "ms",
        )
        for column, joint in enumerate(shown):
            if joint == master:
                continue
            left, chance = LEFT + column * cell, belief.p_locks[master, joint]
            pen.rectangle(
                (left + 1, top + 1, left + cell - 2, top + cell - 2), blend(chance, BACKDROP, LINK)
            )
            if cell > 40:
                ink = WHITE if chance > 0.6 else INK
                pen.text((left + cell / 2, top + cell / 2), percent(chance), ink, digits, "mm")


def _draw_entropy(pen: ImageDraw.ImageDraw, entropies: Mapping[int, float]) -> None:
    attempts = sorted(entropies)
    pen.text(
        (14, PLOT_TOP - 42),
        f"Entropy: {entropies[attempts[-1]]:.2f} nats",
        INK,
        font(15, bold=True),
    )
    x = Scale(0, max(attempts[-1], 5), 56, RIGHT)
    y = Scale(0, max(*entropies.values(), 0.1), PLOT_BOTTOM, PLOT_TOP)
    for tick in y.ticks(3):
        pen.line((x.start, y(tick), x.end, y(tick)), RULE)
        pen.text((x.start - 8, y(tick)), f"{tick:g}", MUTED, font(13), "rm")
    for tick in x.ticks(6, whole=True):
        pen.text((x(tick), PLOT_BOTTOM + 8), f"{tick:g}", MUTED, font(13), "ma")
    pen.text(((x.start + x.end) / 2, PLOT_BOTTOM + 26), "attempts", MUTED, font(13), "ma")
    points = [(x(count), y(entropies[count])) for count in attempts]
    pen.line(points, LINK, width=3, joint="curve")
    column, row = points[-1]
    pen.ellipse((column - 5, row - 5, column + 5, row + 5), LINK)
