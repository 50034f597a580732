"""An optional second opinion on where the furniture's joints stand, such as a camera's."""

from collections import deque
from dataclasses import replace
from math import isfinite

from dependency_explorer.attempts import Attempt, Record
from dependency_explorer.scene.scene import Scene

_FRESH = 2.0  # s
_AT_REST = 0.25  # s: a joint that the hand has moved stands still this long before an attempt ends.
_KEPT = 20_000


class Tracker:
    """Believed only where it differs clearly: the hand measures more finely."""

    def __init__(self, scene: Scene) -> None:
        self._joints = scene.joints
        self._seen: dict[str, deque[tuple[float, float]]] = {
            name: deque(maxlen=_KEPT) for name in scene.joints
        }

    def add(self, name: str, position: float, time: float) -> None:
        if name in self._seen and isfinite(position):
            self._seen[name].append((time, position))

    def correct(self, record: Record, attempt: Attempt) -> Record:
        """The record, with any joint that someone else has moved put where it was seen."""
        seen = {
            name: self._differing(name, believed, attempt.ended, _FRESH)
            for name, believed in record.positions.items()
            if name != record.joint
        }
        # A slow or covered camera last saw the joint on its way, not where it came to rest.
        fresh = _FRESH if record.position == record.positions[record.joint] else _AT_REST
        own = self._differing(record.joint, record.position, attempt.ended, fresh)
        others = {name: position for name, position in seen.items() if position is not None}
        record = replace(
            record,
            positions={**record.positions, **others},
            displaced=[*record.displaced, *others],
        )
        if own is not None:
            record = replace(record, position=own, displaced=[*record.displaced, record.joint])
        if others or own is not None:
            # Nothing says whether that was before the attempt or in the middle of it.
            note = f"someone moved {', '.join(dict.fromkeys(record.displaced))}"
            record = replace(record, moved=None, note=note, path=[], effort=[])
        return record

    def _differing(self, name: str, believed: float, time: float, fresh: float) -> float | None:
        joint = self._joints[name]
        stamp, seen = next((s for s in reversed(self._seen[name]) if s[0] <= time), (None, 0.0))
        if stamp is None or stamp < time - fresh or abs(seen - believed) < 1.5 * joint.min_travel:
            return None
        return min(max(seen, joint.lower), joint.upper)
