"""The pictures of `bench locks`."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from dependency_explorer.arrays import Array
from dependency_explorer.bench.curves import STRATEGY_STYLES, panels


def attempts_by_family(
    families: Sequence[str], attempts: Mapping[str, Sequence[Sequence[int]]]
) -> Figure:
    """`attempts[strategy][family]` holds one count per run."""
    figure = Figure(figsize=(7, 1.4 + 0.33 * len(families)), layout="constrained")
    axes = figure.subplots()
    for order, (strategy, runs) in enumerate(attempts.items()):
        low, median, high = np.percentile(runs, [25, 50, 75], axis=1)
        rows = np.arange(len(families)) + 0.7 * ((order + 0.5) / len(attempts) - 0.5)
        bars = [median - low, high - median]
        axes.errorbar(median, rows, xerr=bars, linestyle="", ms=4, **STRATEGY_STYLES[strategy])
    axes.set_xscale("symlog", linthresh=10, linscale=0.5)
    axes.set_xticks([0, 10, 20, 50, 100, 200, 400])
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.set_yticks(range(len(families)), families)
    axes.set(xlabel="attempts until right: median and quartiles", ylim=(len(families) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False)
    return figure


def reliability(forecasts: Array) -> Figure:
    """`forecasts` is as in `Outcome`, summed over runs."""
    count, stated, true = forecasts[:, forecasts[0] > 0]
    figure, [[axes]] = panels(1, 1)
    axes.plot([0, 1], [0, 1], color="0.6", linewidth=1, linestyle="--")
    axes.plot(stated / count, true / count, "o-", color=STRATEGY_STYLES["maxce"]["color"])
    axes.set(xlabel="stated chance of a lock", ylabel="share that were true")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    return figure
