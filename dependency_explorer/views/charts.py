"""The numbers behind the report's charts, which templates/charts.html draws as SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dependency_explorer.attempts import Record
from dependency_explorer.runs.folder import WorkableJoint
from dependency_explorer.runs.knowledge import Knowledge, trusted
from dependency_explorer.views.history import History
from dependency_explorer.views.scale import Scale

LEFT, RIGHT, TOP, BOTTOM = 46, 468, 26, 196
MOST_NAMED_LINES, MOST_LINES = 6, 40
MOST_SWEEPS, MOST_POINTS = 6, 240


class Line(NamedTuple):
    """`points` is SVG's list of pixels, and `style` a class of the style sheet."""

    points: str
    style: str
    label: str = ""


class Window(NamedTuple):
    """Where a master frees `joint`, and where it stood when that joint moved or was blocked."""

    joint: str
    ranges: list[tuple[float, float]]
    moved: list[float]
    blocked: list[float]


@dataclass
class Chart:
    x: Scale
    y: Scale
    x_label: str
    y_label: str
    lines: list[Line] = field(default_factory=list)
    change_points: list[float] = field(default_factory=list)
    windows: list[Window] = field(default_factory=list)

    def plot(self, xs: ArrayLike, ys: ArrayLike, style: str, label: str = "") -> None:
        pairs = zip(np.ravel(xs).tolist(), np.ravel(ys).tolist(), strict=True)
        self.lines.append(
            Line(" ".join(f"{self.x(x)},{self.y(y)}" for x, y in pairs), style, label)
        )


def entropy_chart(history: History) -> Chart:
    chart = _by_attempt(history, max(*history.entropies, 0.1), "nats")
    chart.plot(history.counts, history.entropies, "series-0")
    return chart


def belief_chart(history: History) -> Chart:
    """The locks that were likeliest, at the end or at any time. The first few are named."""
    chart, names = (
        _by_attempt(history, 100, "%"),
        [j.name for j in history.knowledge.explorer.joints],
    )
    interest = 2 * history.p_locks[-1] + history.p_locks.max(axis=0)
    ranked = np.argsort(-interest, axis=None, kind="stable")[
        : min(MOST_LINES, np.count_nonzero(interest))
    ]
    for rank, (joint, master) in enumerate(
        zip(*np.unravel_index(ranked, interest.shape), strict=True)
    ):
        style = f"series-{rank}" if rank < MOST_NAMED_LINES else "other"
        chart.plot(
            history.counts,
            100 * history.p_locks[:, joint, master],
            style,
            f"{names[master]} locks {names[joint]}",
        )
    return chart


def effort_chart(
    joint: WorkableJoint, knowledge: Knowledge, locks: Sequence[Mapping[str, Any]]
) -> Chart | None:
    """A joint's longest sweeps and the windows in which it frees others; None if it has neither."""
    records = [*knowledge.settings.earlier, *trusted(knowledge.records)]
    sweeps = [r for r in records if r.joint == joint.name and r.moved and len(r.effort) > 1]
    sweeps = sorted(sweeps, key=lambda sweep: -np.ptp(sweep.path))[:MOST_SWEEPS]
    factor, x_label, y_label = (
        (math.degrees(1), "degrees", "Nm") if joint.unit == "rad" else (1000, "mm", "N")
    )
    windows = [
        _window(lock, knowledge, records, factor) for lock in locks if lock["master"] == joint.name
    ]
    if not sweeps and not windows:
        return None
    efforts = np.concatenate([[0.0], *(sweep.effort for sweep in sweeps)])
    margin = 0.06 * np.ptp(efforts) or 1.0
    x = Scale(factor * joint.lower, factor * joint.upper, LEFT, RIGHT)
    chart = Chart(
        x,
        Scale(efforts.min() - margin, efforts.max() + margin, BOTTOM, TOP),
        x_label,
        y_label,
        windows=windows,
    )
    chart.change_points = [
        factor * at for at in knowledge.explorer.belief.change_points(joint.name)
    ]
    for sweep in sweeps:
        every = math.ceil(len(sweep.path) / MOST_POINTS)
        path = factor * np.clip(sweep.path[::every], joint.lower, joint.upper)
        style = "rising" if sweep.path[-1] > sweep.path[0] else "falling"
        chart.plot(path, sweep.effort[::every], style, f"attempt {sweep.number}")
    return chart


def _window(
    lock: Mapping[str, Any], knowledge: Knowledge, records: Sequence[Record], factor: float
) -> Window:
    joint = knowledge.settings.joint(lock["joint"])
    tries = [record for record in records if record.joint == joint.name]
    if knowledge.explorer.belief.p_holds_only_shut(joint.name) > 0.5:
        # Once open it moves wherever the master stands, which says nothing about the window.
        tries = [
            r
            for r in tries
            if not r.moved or abs(r.positions[joint.name] - joint.shut) < joint.min_travel
        ]
    moved, blocked = (
        [factor * r.positions[lock["master"]] for r in tries if r.moved is verdict]
        for verdict in (True, False)
    )
    ranges = [(factor * lower, factor * upper) for lower, upper in lock["free_between"]]
    return Window(joint.name, ranges, moved, blocked)


def _by_attempt(history: History, top: float, y_label: str) -> Chart:
    x = Scale(0, max(history.counts[-1], 1), LEFT, RIGHT)
    return Chart(x, Scale(0, top, BOTTOM, TOP), "attempts", y_label)
