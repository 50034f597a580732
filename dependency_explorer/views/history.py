"""How the belief changed over a run, worked out again from its journal."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.attempts import Record
from dependency_explorer.runs.folder import Settings
from dependency_explorer.runs.knowledge import Knowledge

# Inference is what a report costs, so a long run is sampled, most densely where it starts.
INFERENCES = 400
FEWEST_SAMPLES = 12


@dataclass(frozen=True, eq=False)
class History:
    """The belief after each of `counts` attempts. `p_locks` is (count, joint, master)."""

    counts: list[int]
    entropies: list[float]
    p_locks: Array
    knowledge: Knowledge


def retrace(settings: Settings, records: Sequence[Record]) -> History:
    samples = len(records)
    if samples > INFERENCES / 4:
        samples = max(INFERENCES // max(len(settings.joints), 4), FEWEST_SAMPLES)
    growth = 1 if samples == len(records) else 2
    counts = sorted(
        set(np.rint(np.linspace(0, 1, samples + 1) ** growth * len(records)).astype(int).tolist())
    )
    knowledge, entropies, p_locks = Knowledge(settings), [], []
    for taken, count in zip([0, *counts], counts, strict=False):
        for record in records[taken:count]:
            knowledge.take(record)
        entropies.append(knowledge.explorer.belief.entropy())
        p_locks.append(knowledge.explorer.belief.lock_matrix())
    return History(counts, entropies, np.array(p_locks), knowledge)
