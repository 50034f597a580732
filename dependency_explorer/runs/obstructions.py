"""Joints that get in one another's way, as a thrown bolt and an open drawer do.

The belief knows only whether a joint moves. That one fell short of its target, or hides another's
handle, shows in the journal, and is dealt with here.
"""

from collections.abc import Collection, Mapping, Sequence
from math import dist

from dependency_explorer.attempts import Ending, Record
from dependency_explorer.locks import Action
from dependency_explorer.runs.folder import WorkableJoint

Joints = Mapping[str, WorkableJoint]
_LONGEST_DETOUR = 5


def detour(records: Sequence[Record], joints: Joints) -> Action | None:
    """The next step back, if a joint has just failed to get to where it once stood.

    Undoing the moves since then takes away whatever stands in its way. It is tried once for each
    joint and direction.
    """
    first_shortfalls: dict[tuple[str, int], int] = {}
    for index, record in enumerate(records):
        if way := _shortfall(record, joints):
            first_shortfalls.setdefault((record.joint, way), index)
    for (_, way), index in first_shortfalls.items():
        steps, done = _steps_back(records[: index + 1], way, joints), records[index + 1 :]
        if len(done) < len(steps) and all(
            record.joint == step.joint and record.moved and not _shortfall(record, joints)
            for record, step in zip(done, steps, strict=False)
        ):
            return steps[len(done)]
    return None


def uncover(records: Sequence[Record], hidden: Collection[str], joints: Joints) -> Action | None:
    """A move back to where things stood when the arm could last get to a `hidden` handle.

    The nearest joint goes first, and each is tried once for each handle.
    """
    now = {**records[-1].positions, records[-1].joint: records[-1].position} if hidden else {}
    for name in sorted(hidden):
        held = (r.positions for r in reversed(records) if r.joint == name and r.features)
        then = next(held, {joint.name: joint.start for joint in joints.values()})
        others = [joint for joint in joints.values() if joint.name not in hidden]
        for joint in sorted(others, key=lambda joint: dist(joint.location, joints[name].location)):
            reason = f"Move {joint.name} back, as it may hide the handle of {name}."
            has_moved = abs(now[joint.name] - then[joint.name]) >= joint.min_travel
            if has_moved and all(record.reason != reason for record in records):
                return Action(joint.name, then[joint.name], reason)
    return None


def is_futile(action: Action, records: Sequence[Record], joints: Joints) -> bool:
    """Whether the joint has just got nowhere that way, and nothing has moved since.

    One that got part of the way may have met only the arm's limits, which a new grasp can mend.
    """
    last = next((record for record in reversed(records) if record.moved), None)
    if last is None or last.joint != action.joint:
        return False
    stayed = abs(last.position - last.positions[last.joint]) < joints[last.joint].min_travel
    return stayed and _shortfall(last, joints) * (action.target - last.position) > 0


def _shortfall(record: Record, joints: Joints) -> int:
    """The direction in which a joint that moved failed to get to its target, or 0."""
    missing = record.target - record.position
    completed = record.moved and record.ending is Ending.FINISHED and not record.displaced
    way = 1 if record.target > record.positions[record.joint] else -1
    return way if completed and way * missing >= joints[record.joint].min_travel else 0


def _steps_back(records: Sequence[Record], way: int, joints: Joints) -> list[Action]:
    name, wanted = records[-1].joint, records[-1].target
    reason = f"Undo a move, as something stands in the way of {name}."
    steps = []
    for record in reversed(records):
        start = record.positions[record.joint]
        if abs(record.position - start) < joints[record.joint].min_travel:
            continue
        steps.append(Action(record.joint, start, reason))
        if record.joint == name and way * (wanted - start) < joints[name].min_travel:
            others_moved = any(step.joint != name for step in steps)
            return steps if others_moved and len(steps) <= _LONGEST_DETOUR else []
    return []
