"""Collision-free routes between postures, by RRT-Connect (Kuffner and LaValle, 2000)."""

from collections.abc import Callable, Iterable

import numpy as np

from dependency_explorer.arrays import Array

IsClear = Callable[[Array], bool]
_CHECK_EVERY, _STRIDE = 0.03, 0.5


def find_route(
    start: Array, goal: Array, is_clear: IsClear, samples: Iterable[Array]
) -> Array | None:
    """Postures from `start` to `goal` joined by clear straight lines, or None if none was found."""
    if _sees(start, goal, is_clear):
        return np.array([start, goal])
    # Each tree holds, for every node, the whole way from its root.
    from_start, from_goal = [[start]], [[goal]]
    growing, other = from_start, from_goal
    for sample in samples:
        way = _nearest(growing, sample)
        reach = sample - way[-1]
        node = way[-1] + reach * min(1.0, _STRIDE / np.abs(reach).max())
        if _sees(way[-1], node, is_clear):
            growing.append([*way, node])
            if _sees(node, (rest := _nearest(other, node))[-1], is_clear):
                route = [*way, node, *rest[::-1]]
                return _shortened(route if growing is from_start else route[::-1], is_clear)
        growing, other = other, growing
    return None


def _nearest(tree: list[list[Array]], posture: Array) -> list[Array]:
    return tree[np.linalg.norm([way[-1] for way in tree] - posture, axis=1).argmin()]


def _sees(start: Array, end: Array, is_clear: IsClear) -> bool:
    count = 1 + int(np.linalg.norm(end - start) / _CHECK_EVERY)
    steps = np.arange(1, count + 1)
    coarse_first = steps[np.argsort(-(steps & -steps), kind="stable")]
    return all(is_clear(start + (end - start) * step / count) for step in coarse_first)


def _shortened(route: list[Array], is_clear: IsClear) -> Array:
    kept = [0]
    while (here := kept[-1]) < len(route) - 1:
        further = range(len(route) - 1, here + 1, -1)
        kept.append(next((i for i in further if _sees(route[here], route[i], is_clear)), here + 1))
    return np.array(route)[kept]
