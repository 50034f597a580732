"""All that a run knows, which follows from its settings and its journal alone."""

from collections.abc import Iterable, Sequence
from typing import Any

from dependency_explorer.attempts import Ending, Record, Request
from dependency_explorer.errors import ExplorerError, InputError
from dependency_explorer.locks import Action, Explorer, Joint, Observation
from dependency_explorer.runs.folder import Settings
from dependency_explorer.runs.inheritance import contradicts, next_check
from dependency_explorer.runs.obstructions import detour, is_futile, uncover

ATTEMPTS_PER_JOINT = 50  # The default budget.
_SURE = 0.8
_NOT_THERE = (Ending.MISSED, Ending.OBSTRUCTED)


def trusted(records: Sequence[Record]) -> list[Record]:
    """The records, less those made while a joint may have stood elsewhere than they say.

    A joint that was displaced, or whose handle was not where the arm had left it, casts doubt on
    every attempt since the arm last held it.
    """
    doubted: set[int] = set()
    last_held: dict[str, int] = {}
    for index, record in enumerate(records):
        gone = [record.joint] if record.ending in _NOT_THERE and record.joint in last_held else []
        for name in {*record.displaced, *gone}:
            since = range(last_held.get(name, -1) + 1, index)
            doubted.update(i for i in since if records[i].moved is not None)
            last_held[name] = index
        if record.features:
            last_held[record.joint] = index
    return [record for index, record in enumerate(records) if index not in doubted]


class Knowledge:
    """The belief and the state of the furniture.

    Attributes:
        positions: Where the joints stand after the last record.
        earlier: What runs before this one observed; nothing once this one has contradicted it.
    """

    def __init__(self, settings: Settings, records: Iterable[Record] = ()) -> None:
        self.settings = settings
        self.records: list[Record] = []
        self.positions = {joint.name: joint.start for joint in settings.joints}
        self.stop_reason: str | None = None
        self._joints = {joint.name: joint for joint in settings.joints}
        self.earlier = settings.earlier
        self._inherited = self._explorer(self.earlier).belief if self.earlier else None
        self.explorer = self._explorer(self.earlier)
        for record in records:
            self.take(record)

    @property
    def may_park(self) -> bool:
        """With a joint lost, no way home is known to be clear."""
        return self.stop_reason != "lost_joint"

    def take(self, record: Record) -> bool:
        """Returns False, and changes nothing, for a record that it already has."""
        if record.number <= len(self.records):
            return False
        if record.number != len(self.records) + 1:
            raise ExplorerError(f"observation {record.number} came after {len(self.records)}")
        if record.joint not in self._joints or not self._joints.keys() <= record.positions.keys():
            raise InputError(f"observation {record.number} names other joints than the run has")
        self.records.append(record)
        self.positions = {**self.positions, **record.positions, record.joint: record.position}
        before = self._within_reach(record.positions)
        if outdated := self._inherited and contradicts(self._inherited, record, before):
            self.earlier, self._inherited = [], None
        if outdated or record.displaced or record.ending in _NOT_THERE:
            self.explorer = self._explorer([*self.earlier, *trusted(self.records)])
        else:
            self._tell(self.explorer, record)
        return True

    def next_request(
        self, open_joint: str | None = None, max_attempts: int | None = None, since: int = 0
    ) -> Request | None:
        """The next attempt; or None, with `stop_reason` set.

        `since` is the number of records when the user last said to go on. A joint that was lost
        by then gets one more try, as they may have put it back.
        """
        lost = self._lost_joint()
        if lost and len(self.records) > since:
            self.stop_reason = "lost_joint"
            return None
        action = (
            Action(lost, self.records[-1].target, f"Look for the handle of {lost} again.")
            if lost
            else self._choose(open_joint)
        )
        self.stop_reason = None if action else self.explorer.stop_reason
        if action is None:
            return None
        if len(self.records) >= (max_attempts or ATTEMPTS_PER_JOINT * len(self._joints)):
            self.stop_reason = "budget"
            return None
        number = len(self.records) + 1
        return Request(number, action.joint, action.target, dict(self.positions), action.reason)

    def result(self, stop_reason: str | None, fault: str = "") -> dict[str, Any]:
        """The contents of result.json."""
        belief = self.explorer.belief
        locks = [
            {
                "joint": joint,
                "master": master,
                "probability": chance,
                "free_between": [list(span) for span in belief.free_between(master, joint)],
            }
            for joint in self._joints
            for master in self._joints
            if master != joint and (chance := belief.p_locks(master, joint)) > 0.5
        ]
        judged = {r.joint for r in (*self.earlier, *self.records) if r.moved is not None}
        untested = dict(self.settings.untested)
        untested |= {r.joint: r.note for r in self.records if r.joint not in judged}
        rest = [n for n in self._joints if n not in {*untested, *(k["joint"] for k in locks)}]
        unexplained = belief.unexplained()
        plain = [name for name in rest if name in judged and name not in unexplained]
        free = [name for name in plain if belief.p_independent(name) > _SURE]
        seized = [name for name in plain if belief.p_seized(name) > _SURE]
        unknown = {
            name: "the evidence does not settle it" if name in judged else "it was not tried"
            for name in rest
            if name not in (*free, *seized)
        }
        unknown |= dict.fromkeys(unexplained, "no known kind of lock explains what it did")
        if lost := self._lost_joint():
            place = "where the arm left it; put it back, clear the way, and resume"
            unknown[lost] = f"its handle is no longer {place}"
        return {
            "locks": locks,
            "attempts": len(self.records),
            "peak_force": max((record.peak_force for record in self.records), default=0.0),
            "peak_torque": max((record.peak_torque for record in self.records), default=0.0),
            "stop_reason": stop_reason,
            **({"fault": fault} if fault else {}),
            "free": free,
            "seized": seized,
            "unknown": unknown,
            "untested": untested,
            "positions": self.positions,
            "change_points": {name: belief.change_points(name) for name in self._joints},
        }

    def _choose(self, open_joint: str | None) -> Action | None:
        exclude = self._unworkable()
        action = detour(self.records, self._joints) or self._ask(open_joint, exclude)
        if action and is_futile(action, self.records, self._joints):
            action = self._ask(open_joint, {*exclude, action.joint})
        if action is None and self.explorer.stop_reason not in ("sure", "opened"):
            action = uncover(self.records, exclude, self._joints)
        if action is None and self._inherited and not open_joint:
            action = next_check(self.explorer, self.records, self._within_reach(self.positions))
        return action

    def _ask(self, open_joint: str | None, exclude: set[str]) -> Action | None:
        positions = self._within_reach(self.positions)
        if not open_joint:
            return self.explorer.ask(positions, exclude)
        joint = self.settings.joint(open_joint)
        target = max(joint.upper, joint.lower, key=lambda end: abs(end - joint.shut))
        return self.explorer.ask_to_open(open_joint, target, positions, exclude)

    def _explorer(self, records: Iterable[Record]) -> Explorer:
        joints = [
            Joint(j.name, j.lower, j.upper, tuple(j.location), j.shut, j.min_travel)
            for j in self.settings.joints
        ]
        explorer = Explorer(joints, self.settings.strategy, self.settings.seed)
        for record in records:
            self._tell(explorer, record)
        return explorer

    def _tell(self, explorer: Explorer, record: Record) -> None:
        # An interruption says nothing about the joint, not even that it is hard to work.
        if record.moved is None and record.ending in (Ending.INTERRUPTED, Ending.FOUND):
            return
        joint = self._joints[record.joint]
        path = [min(max(point, joint.lower), joint.upper) for point in record.path]
        profile = (path, record.effort) if path else (None, None)
        positions = self._within_reach(record.positions)
        explorer.tell(Observation(record.joint, positions, record.moved, *profile))

    def _within_reach(self, positions: dict[str, float]) -> dict[str, float]:
        return {n: min(max(positions[n], j.lower), j.upper) for n, j in self._joints.items()}

    def _unworkable(self) -> set[str]:
        """Joints that the arm failed to get to since anything last moved."""
        names = set()
        for record in reversed(self.records):
            if record.moved:
                break
            if record.ending is Ending.UNREACHABLE:
                names.add(record.joint)
        return names

    def _lost_joint(self) -> str | None:
        """A joint that the arm once held, and has now missed twice running."""
        if not self.records or self.records[-1].ending not in _NOT_THERE:
            return None
        name = self.records[-1].joint
        own = [record for record in self.records if record.joint == name]
        missed = len(own) > 2 and own[-2].ending in _NOT_THERE and name not in own[-1].displaced
        return name if missed and any(record.features for record in own) else None
