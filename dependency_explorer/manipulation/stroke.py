"""Work a joint whose handle the hand holds, without passing the force limit.

A probe moves the setpoint only as far as takes a held hand to the limit, so it is safe whatever
the controller checks and however late a message comes. Once the joint has moved, a sweep takes it
the rest of the way, under path tolerances that make the controller itself stop at the limit.
"""

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.manipulation.driver import Driver, Touch
from dependency_explorer.manipulation.planner import Planner
from dependency_explorer.manipulation.timing import timed
from dependency_explorer.robot.hold import BLOCKED_SHARE, SLIDING_LENGTH, Hold, has_slipped, may_go
from dependency_explorer.scene.model import Positions

_GUARD_SHARE, _SIDE_SHARE = 1.15, 0.5
_MAX_PROBES, _MAX_SWEEPS = 100, 40
_RAMP = 0.2


class Stroke:
    """`travel` is how far the joint has gone since the hand took hold."""

    def __init__(self, planner: Planner, driver: Driver, name: str, positions: Positions) -> None:
        self._planner, self._driver, self._compliance = planner, driver, planner.compliance
        self._name, self._positions = name, positions
        self._joint = planner.scene.joints[name]
        self._touch = driver.feel()
        self._width = self._touch.width
        self._hold = Hold.of(planner.robot, planner.scene, name, positions, self._touch.pose)
        self._slipped = False
        self.travel = 0.0

    def work(self, travel: float) -> None:
        """Try for `travel`. A joint that will not go that way is tried the other way too."""
        joint, start = self._joint, self._positions[self._name]
        enough = 1.2 * joint.min_travel
        sign = np.sign(travel)
        if self._probe(sign * max(min(abs(travel), enough), 0.9 * joint.min_travel)):
            proof = self._proof_of_grip()
            if abs(travel) < proof and joint.lower <= start + sign * proof <= joint.upper:
                self._sweep(sign * proof)
            self._sweep(travel)
        fell_short = sign * (travel - self.travel) > 0.5 * joint.min_travel
        if fell_short and may_go(self._hold, joint, start, -sign):
            # What stopped it may be an end stop that is not quite where the scene says.
            self.unload()
            if abs(self.travel) < 0.7 * joint.min_travel and self._probe(-sign * enough):
                self.unload()  # Shows perception that it has moved, and has not merely given.
                self._probe(0.0)
        if not self._hold.is_knob:
            self._seat()
        self.unload()

    def unload(self) -> None:
        for _ in range(8):
            self._driver.relax()
            self._note(self._driver.feel())
            if self._load(self._touch) < 0.15:
                break

    def _proof_of_grip(self) -> float:
        """The travel that tells a joint that moves from fingers that slide along its handle."""
        hold = self._hold
        push = hold.unit_wrench(hold.origin)[:3] * hold.lever
        by_friction = not hold.is_knob and abs(push @ hold.origin[:3, 1]) < 0.7
        return SLIDING_LENGTH / hold.lever if by_friction else 0.0

    def _probe(self, goal: float, share: float = 1.0) -> bool:
        """Push towards `goal` in steps that stop at a share of the limit. True if it arrives."""
        hold, compliance, min_travel = self._hold, self._compliance, self._joint.min_travel
        sign, resisted, before = np.sign(goal - self.travel), 0, self.travel
        for _ in range(_MAX_PROBES):
            touch, remaining = self._touch, sign * (goal - self.travel)
            if self._slipped or remaining < 0.1 * min_travel:
                return not self._slipped
            effort = hold.effort(touch.pose, touch.wrench)
            used = sign * effort / hold.effort_limit
            stuck = sign * (self.travel - before) < 0.05 * min_travel
            resisted += stuck and used > (BLOCKED_SHARE + 0.05) * share
            if resisted == 2:
                break
            before, give = self.travel, compliance.give(hold, touch.posture)
            step = min(remaining, (share - max(used, 0.0)) * give)
            side_load = touch.wrench - effort * hold.unit_wrench(touch.pose)
            change = sign * step * compliance.resistance(hold, touch.posture) - 0.7 * side_load
            setpoint = self._driver.setpoint + compliance.lead(touch.posture, change)
            self._push(setpoint, seconds=give / compliance.safe_speed(hold, touch.posture))
        return False

    def _push(self, setpoint: Array, seconds: float) -> None:
        hold, posture = self._hold, self._touch.posture
        # The setpoint itself bounds the force, so these need only be out of the way.
        tolerance = 2 * np.abs(setpoint - posture)
        tolerance += self._compliance.free_tolerance(posture, hold.force_limit, hold.torque_limit)
        path, speed = np.array([posture, setpoint]), self._planner.robot.speed
        self._driver.run(timed(path, seconds, speed, tolerance, _RAMP), self._overloads)
        self._note(self._driver.settle())

    def _seat(self) -> None:
        """Press a joint that is all but shut against its stop, so that errors do not add up."""
        joint = self._joint
        to_shut = joint.shut - self._positions[self._name]
        inward = {joint.lower: -1, joint.upper: 1}.get(joint.shut)
        if inward and abs(to_shut - self.travel) < 0.5 * joint.min_travel:
            has_moved = abs(to_shut) > 0.5 * joint.min_travel
            beyond = (0.25 if has_moved else 0.05) * joint.min_travel
            if inward * (to_shut - self.travel) + beyond > 0:
                self._probe(to_shut + inward * beyond, share=0.7)

    def _sweep(self, goal: float) -> None:
        hold, compliance, min_travel = self._hold, self._compliance, self._joint.min_travel
        sign, pace = np.sign(goal - self.travel), 1.0
        for _ in range(_MAX_SWEEPS):
            if self._slipped or sign * (goal - self.travel) < 0.4 * min_travel:
                self._probe(goal)
                return
            here = {**self._positions, self._name: self._positions[self._name] + self.travel}
            path = self._planner.stroke(
                self._name, here, hold, self._touch.posture, goal - self.travel
            )
            if abs(path.travel) < 0.3 * min_travel:
                return
            # One set of tolerances serves only as long as the arm's leverage stays much the same.
            tolerances = np.array([compliance.stroke_tolerance(hold, q) for q in path.postures])
            speeds = np.array([compliance.safe_speed(hold, q) for q in path.postures])
            terms = np.column_stack([tolerances, speeds])
            alike = (np.abs(np.log(terms / terms[0])) < 0.5).all(axis=1)
            count = max(2, int(np.cumprod(alike).sum()))
            postures = path.postures[:count]
            travel = abs(path.travel) * (count - 1) / (len(path.postures) - 1)
            trajectory = timed(
                postures,
                travel / (pace * speeds[:count].min()),
                self._planner.robot.speed,
                tolerances[:count].min(axis=0),
                _RAMP,
            )
            before = self.travel
            finished = self._driver.run(trajectory, self._strains)
            self._note(self._driver.settle())
            if not finished or abs(self.travel - before) < 0.7 * travel:
                # Held, stiff, pulled sideways or lagging: only a probe can tell which.
                step = sign * min(sign * (goal - self.travel), 0.6 * min_travel)
                if not self._probe(self.travel + step):
                    return
                pace *= 0.7 if abs(self.travel - before) < 3 * min_travel else 1.0

    def _note(self, touch: Touch) -> None:
        self._touch = touch
        self._overloads(touch)

    def _load(self, touch: Touch) -> float:
        hold = self._hold
        effort = abs(float(hold.effort(touch.pose, touch.wrench)))
        return max(effort / hold.effort_limit, touch.force / hold.force_limit)

    def _overloads(self, touch: Touch) -> bool:
        self._slipped |= bool(has_slipped(touch.width, self._width))
        if not self._slipped:
            turn = self._hold.travel(touch.pose[None])[0] - self.travel
            self.travel += (turn + np.pi) % (2 * np.pi) - np.pi
        return self._slipped or self._load(touch) > _GUARD_SHARE

    def _strains(self, touch: Touch) -> bool:
        side = float(self._hold.side_force(touch.pose, touch.wrench)) / self._hold.force_limit
        return self._overloads(touch) or self._load(touch) > 1.0 or side > _SIDE_SHARE
