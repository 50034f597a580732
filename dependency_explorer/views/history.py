"""How the belief changed over a run, worked out again from its journal."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.attempts import Record
from dependency_explorer.runs.folder import Settings
from dependency_explorer.runs.knowledge import Knowledge

# A sample may cost an inference for each joint. A long run is sampled most densely at its start.
INFERENCES = 400
FEWEST_SAMPLES = 10


@dataclass(frozen=True, eq=False)
class History:
    """The belief after each of `counts` attempts. `p_locks` is (count, joint, master)."""

    counts: list[int]
    entropies: list[float]
    p_locks: Array
    knowledge: Knowledge


def retrace(settings: Settings, records: Sequence[Record]) -> History:
    samples = max(INFERENCES // len(settings.joints), FEWEST_SAMPLES)
    counts = list(range(len(records) + 1))
    if len(records) > samples:
        counts = sorted(
            {round(len(records) * share**1.5) for share in np.linspace(0, 1, samples + 1)}
        )
    knowledge, entropies, p_locks = Knowledge(settings), [], []
    for taken, count in zip([0, *counts], counts, strict=False):
        for record in records[taken:count]:
            knowledge.take(record)
        entropies.append(knowledge.explorer.belief.entropy())
        p_locks.append(knowledge.explorer.belief.lock_matrix())
    return History(counts, entropies, np.array(p_locks), knowledge)
