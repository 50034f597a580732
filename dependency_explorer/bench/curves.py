"""Learning curves: the mean over runs, with error bars, in one style for every experiment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from dependency_explorer.arrays import Array
from dependency_explorer.bench.statistics import standard_error

# Okabe and Ito's colours, which colour-blind readers can tell apart.
STRATEGY_STYLES: dict[str, dict[str, Any]] = {
    "maxce": {"label": "MaxCE", "color": "#D55E00", "marker": "o"},
    "minh": {"label": "MinH", "color": "#0072B2", "marker": "s"},
    "qbc": {"label": "QBC", "color": "#CC79A7", "marker": "v"},
    "uncertainty": {"label": "uncertainty", "color": "#009E73", "marker": "^"},
    "mix": {"label": "mix", "color": "#E69F00", "marker": "D"},
    "random": {"label": "random", "color": "#666666", "marker": "x"},
}
BARS_PER_CURVE = 8


def panels(rows: int, columns: int) -> tuple[Figure, Array]:
    """A figure that needs no display, and its axes, shape (rows, columns)."""
    figure = Figure(figsize=(4.2 * columns, 3.2 * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False)


def draw_curves(
    axes: Axes, curves: Mapping[str, ArrayLike], xlabel: str, ylabel: str, first: int = 1
) -> None:
    """Draw each strategy's (runs, steps) array as its mean, with bars of one standard error.

    Steps count from `first`. The bars are staggered so that they do not hide each other.
    """
    for order, (name, runs) in enumerate(curves.items()):
        values = np.asarray(runs, dtype=float)
        steps = first + np.arange(values.shape[1])
        stride = max(1, len(steps) // BARS_PER_CURVE)
        marked = (order * stride // len(curves), stride)
        axes.errorbar(
            steps,
            values.mean(axis=0),
            standard_error(values) if len(values) > 1 else None,
            errorevery=marked,
            markevery=marked,
            markersize=3,
            linewidth=1.3,
            capsize=2,
            **STRATEGY_STYLES.get(name, {"label": name}),
        )
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
