"""Where to put the joints in a drawing of what locks what."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components


def grid_places(pairs: Sequence[tuple[str, str]]) -> dict[str, tuple[int, int]]:
    """(column, row) for each joint of the (master, joint) pairs.

    Masters stand left of what they lock, as far as cycles allow. Joints that have nothing to do
    with one another never share a row.
    """
    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    masters = {name: [master for master, joint in pairs if joint == name] for name in names}
    columns: dict[str, int] = {}

    def column(name: str) -> int:
        if name not in columns:
            columns[name] = -1  # What a cycle finds when it comes back here.
            columns[name] = 1 + max(map(column, masters[name]), default=-1)
        return columns[name]

    linked = np.array([[other in masters[name] for other in names] for name in names])
    count, groups = connected_components(linked.reshape(len(names), len(names)), directed=False)
    places: dict[str, tuple[int, int]] = {}
    for group in range(count):
        top = max((row + 1 for _, row in places.values()), default=0)
        for name in sorted((names[i] for i in np.flatnonzero(groups == group)), key=column):
            row = min(
                (places[master][1] for master in masters[name] if master in places), default=top
            )
            while (column(name), row) in places.values():
                row += 1
            places[name] = (column(name), row)
    return places
