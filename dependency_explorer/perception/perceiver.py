"""Keep the recent readings, and turn those of one attempt into its record."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from operator import attrgetter
from typing import Protocol

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.attempts import Attempt, Ending, Record
from dependency_explorer.errors import unknown_name
from dependency_explorer.perception.tracker import Tracker
from dependency_explorer.perception.verdict import (
    FEATURES,
    Trace,
    contact_features,
    effort_profile,
    rule_verdict,
)
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.hardware import ArmState
from dependency_explorer.robot.hold import (
    SLIDING_LENGTH,
    Hold,
    grasps,
    half_turn,
    handle_offset,
    has_slipped,
    may_go,
)
from dependency_explorer.robot.kinematics import Kinematics
from dependency_explorer.robot.wrench import WrenchEstimator
from dependency_explorer.scene.scene import Scene, SceneJoint

_KEPT_READINGS = 120_000  # Two minutes at 1 kHz.
_KEPT_SECONDS = 300.0
_NOT_HELD = {
    Ending.UNREACHABLE: "the arm found no way to its handle",
    Ending.OBSTRUCTED: "the hand touched something on the way to its handle",
    Ending.MISSED: "the fingers missed its handle",
    Ending.INTERRUPTED: "the attempt was interrupted",
    Ending.FOUND: "the hand was found holding it, after an interruption",
}


class Classifier(Protocol):
    @property
    def feature_names(self) -> tuple[str, ...]: ...

    def verdict(self, features: Mapping[str, float]) -> bool | None: ...


class Perceiver:
    """With a `classifier`, that decides in place of the rules whenever the grasp held."""

    def __init__(self, robot: Robot, scene: Scene, classifier: Classifier | None = None) -> None:
        for name in classifier.feature_names if classifier else ():
            if name not in FEATURES:
                raise unknown_name("classifier feature", name, FEATURES)
        self._robot, self._scene, self._classifier = robot, scene, classifier
        self._estimator = WrenchEstimator(robot, Kinematics(robot))
        self._states: deque[ArmState] = deque(maxlen=_KEPT_READINGS)
        self._tracker = Tracker(scene)
        self.track = self._tracker.add

    @property
    def time(self) -> float:
        return self._states[-1].time if self._states else -np.inf

    def add(self, state: ArmState) -> None:
        if state.time < self.time - self._robot.stale_after:  # The clock was reset.
            self._states.clear()
        if state.time > self.time:
            self._states.append(state)
        while self._states[0].time < self.time - _KEPT_SECONDS:
            self._states.popleft()

    def observe(self, attempt: Attempt) -> Record:
        request = attempt.request
        record = Record(
            *(request.number, request.joint, request.target, request.reason),
            positions={**self._scene.start, **request.positions},
            position=attempt.position,
            moved=None,
            note=_NOT_HELD.get(attempt.ending, "the readings of the attempt were incomplete"),
            ending=attempt.ending,
            time=attempt.ended,
        )
        states = list(self._states)
        if tare := self._between(states, attempt.tare):
            self._estimator.tare(tare)
            if near := self._between(states, (tare[0].time, attempt.ended)):
                poses, wrenches = self._estimator.poses_and_wrenches(near)
                flight = self._between(states, (attempt.started, tare[-1].time)) or tare
                felt = np.vstack([self._estimator.poses_and_wrenches(flight)[1], wrenches])
                record = replace(
                    record,
                    peak_force=float(np.linalg.norm(felt[:, :3], axis=1).max()),
                    peak_torque=float(np.abs((wrenches[:, 3:] * poses[:, :3, 0]).sum(1)).max()),
                )
                if held := self._between(near, attempt.hold):
                    record = self._judge(record, near, near.index(held[0]), poses, wrenches)
        return self._tracker.correct(record, attempt)

    def _between(self, states: list[ArmState], span: tuple[float, float] | None) -> list[ArmState]:
        """The readings of an interval; none if they leave a gap in it."""
        if span is None:
            return []
        stamp = attrgetter("time")
        inside = states[
            bisect_left(states, span[0], key=stamp) : bisect_right(states, span[1], key=stamp)
        ]
        gap = np.diff([span[0], *map(stamp, inside), span[1]]).max()
        return inside if len(inside) >= 3 and gap <= self._robot.stale_after else []

    def _judge(
        self, record: Record, states: list[ArmState], first: int, poses: Array, wrenches: Array
    ) -> Record:
        """Decide on the readings from `first` on; the earlier ones show the fingers closing."""
        robot, scene, name = self._robot, self._scene, record.joint
        joint, start = scene.joints[name], record.positions[name]
        hold = Hold.of(robot, scene, name, record.positions, poses[first])
        widths = np.array([state.width for state in states])
        effort, side = hold.effort(poses, wrenches), hold.side_force(poses, wrenches)
        offset = handle_offset(robot, scene, name, record.positions, poses[first])
        start += offset.travel if offset else 0.0
        times = np.array([state.time for state in states[first:]])
        trace = Trace(times, hold.travel(poses[first:]), effort[first:], side[first:])
        furthest = max(trace.travel, key=abs)
        flip = half_turn(hold, joint, start, np.sign(furthest)) * (abs(furthest) > joint.min_travel)
        start = _clip(start + flip, joint) if flip else start
        was_turned = hold.is_knob and _was_turned(hold, effort[:first], side[:first], widths)
        if flip or was_turned or (offset and offset.is_displaced):
            record = replace(record, positions={**record.positions, name: start}, displaced=[name])

        features = contact_features(trace, joint.min_travel, hold.effort_limit, hold.force_limit)
        record = replace(record, features=features)
        slipped = has_slipped(trace.smoothed(widths[first:]), widths[first])
        if slipped.any():
            travel = trace.travel[-1 if grasps(joint.handle, widths[-1]) else slipped.argmax()]
            if not hold.is_knob and abs(travel) * hold.lever < SLIDING_LENGTH:
                travel = 0.0
            return replace(record, position=_clip(start + travel, joint), note="the grasp slipped")

        moved, note = rule_verdict(features)
        if self._classifier:
            moved, note = self._classifier.verdict(features), "the contact classifier's verdict"
        if record.ending is Ending.INTERRUPTED and not moved:
            moved, note = None, record.note
        push = trace.smoothed(trace.effort) / hold.effort_limit
        untried = (may_go(hold, joint, start, way) and max(way * push) < 0.5 for way in (-1, 1))
        if moved is False and any(untried):
            moved, note = None, "it resisted one way, but was not tried the other"
        if moved is False:
            return replace(record, position=record.positions[name], moved=False, note=note)
        end = _clip(start + trace.smoothed(trace.travel)[-1], joint)
        record = replace(record, position=end, moved=moved, note=note)
        if not moved or abs(end - start) < 0.6 * joint.min_travel:  # Or it went there and back.
            return record
        travel, profile = effort_profile(trace)
        path = np.clip(start + travel, joint.lower, joint.upper)
        return replace(record, path=path.round(5).tolist(), effort=profile.round(4).tolist())


def _was_turned(hold: Hold, effort: Array, side_force: Array, widths: Array) -> bool:
    """Whether the closing fingers twisted a knob into line, so that it stood at another angle.

    Both fingers then touch early and together, where a misplaced knob meets one alone.
    """
    early = widths[: len(effort)] > widths[len(effort)] + 0.005
    twisted = np.abs(effort) > max(0.03 * hold.effort_limit, 5 * effort[:8].std())
    pushed_before = np.cumsum(side_force > 0.05 * hold.force_limit) > 2
    return bool((early & twisted & ~pushed_before).sum() >= 5)


def _clip(position: float, joint: SceneJoint) -> float:
    return float(min(max(position, joint.lower), joint.upper))
