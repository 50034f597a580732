"""What an earlier run learned counts only while this run's furniture behaves the same."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from dependency_explorer.attempts import Record
from dependency_explorer.errors import ExplorerError
from dependency_explorer.locks import Action, Explorer
from dependency_explorer.locks.belief import Belief

_UNLIKELY = 0.1
_MOST_CHECKS = 8  # Attempts for each joint, those that free it included.


def contradicts(inherited: Belief, record: Record, positions: Mapping[str, float]) -> bool:
    if record.moved is None:
        return False
    p_free = inherited.p_free(record.joint, positions)
    return (p_free if record.moved else 1 - p_free) < _UNLIKELY


def next_check(
    explorer: Explorer, records: Sequence[Record], positions: Mapping[str, float]
) -> Action | None:
    """A step towards seeing each joint move in this run, and be blocked if it should be now."""
    # Locked joints go first, since freeing them checks their masters too.
    for joint in sorted(explorer.joints, key=lambda j: explorer.belief.p_independent(j.name)):
        name, reason = (
            joint.name,
            f"Check that {joint.name} still does what it did in the earlier run.",
        )
        if sum(record.reason == reason for record in records) >= _MOST_CHECKS:
            continue
        seen = {record.moved for record in records if record.joint == name}
        target = max(joint.lower, joint.upper, key=lambda end: abs(end - positions[name]))
        if False not in seen and explorer.belief.p_free(name, positions) < _UNLIKELY:
            return Action(name, target, reason)
        if True not in seen:
            with suppress(ExplorerError):  # Nothing is known to free it.
                step = next(iter(explorer.plan_to_free(name, positions)), Action(name, target))
                return Action(step.joint, step.target, reason)
    return None
