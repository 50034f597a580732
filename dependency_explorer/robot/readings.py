"""Merge joint states and wrenches, however they arrive, into complete readings."""

from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import count
from math import inf, isfinite

import numpy as np

from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.hardware import ArmState
from dependency_explorer.robot.wrench import wrench_transforms

CLOCK_JUMP = 2.0  # A stamp this many seconds before its predecessor means a restarted clock.
_MOST_WAITING = 20_000


class Readings:
    """Joint states may be shuffled, partial, from several publishers, and hold NaN or no values.

    A reading is made for each moment that all the arm's positions and loads have reached, from
    the last values at or before it. The gripper may report more slowly, and is not waited for.

    Attributes:
        newest: The latest stamp of any usable value.
        clock_jumps: How often time has gone back, after which everything earlier is forgotten.
    """

    def __init__(self, robot: Robot) -> None:
        joints = robot.joints
        loads = ["wrench"] * 6 if robot.sensor else [f"effort of {name}" for name in joints]
        # Every value has a slot: the arm's positions, its loads, and last the gripper's position.
        self._labels = [*joints, *loads, robot.gripper.joint]
        self._position_slots = {name: slot for slot, name in enumerate(joints)}
        self._position_slots[robot.gripper.joint] = len(self._labels) - 1
        self._load_slots = range(len(joints), len(joints) + len(loads))
        self._effort_slots = (
            {} if robot.sensor else dict(zip(joints, self._load_slots, strict=True))
        )
        self._robot = robot
        self._arrivals = count()
        self._to_sensor = wrench_transforms(robot.model, robot.sensor.link) if robot.sensor else {}
        self._hint = ""  # Why messages that do come are of no use.
        self.clock_jumps = 0
        self._forget()

    def add_joints(
        self,
        time: float,
        names: Sequence[str],
        positions: Sequence[float],
        efforts: Sequence[float] = (),
    ) -> ArmState | None:
        """Take a JointState's fields. Returns the reading that they complete, if any."""
        values = [
            (slots[name], value)
            for slots, array in ((self._position_slots, positions), (self._effort_slots, efforts))
            if slots and len(array) == len(names)
            for name, value in zip(names, array, strict=True)
            if name in slots and isfinite(value)
        ]
        return self._add(time, values)

    def add_wrench(self, time: float, wrench: Sequence[float], frame: str = "") -> ArmState | None:
        """Take the wrist sensor's force and torque. Returns the reading that they complete."""
        sensor, frame = self._robot.sensor, frame.removeprefix("/")
        if not (sensor and all(map(isfinite, wrench))):
            return None
        if frame not in ("", sensor.link):
            if frame not in self._to_sensor:
                self._hint = f", in a frame that is fixed to {sensor.link}, which {frame} is not"
                return None
            wrench = (self._to_sensor[frame] @ wrench).tolist()
        return self._add(time, list(zip(self._load_slots, wrench, strict=True)))

    def stale(self) -> str:
        """What has never come, or lags by more than the robot file allows; empty if nothing."""
        oldest = self.newest - self._robot.stale_after
        if min(self._stamps) > oldest:
            return ""
        robot = self._robot
        late = [name for name, at in zip(self._labels, self._stamps, strict=True) if at <= oldest]
        joints = [name for name in late if name != "wrench"]
        parts = []
        if joints:
            which = "" if set(robot.joints) <= set(joints) else f" ({', '.join(joints)})"
            parts.append(f"joint states on {robot.joint_states_topic}{which}")
        if robot.sensor and "wrench" in late:
            parts.append(f"the wrench on {robot.sensor.topic}")
        return " and ".join(parts) + self._hint

    def _forget(self) -> None:
        self.newest = self._time = -inf
        self._stamps = [-inf] * len(self._labels)
        self._values = [0.0] * len(self._labels)
        self._value_stamps = [-inf] * len(self._labels)
        self._waiting: list[tuple[float, int, list[tuple[int, float]]]] = []

    def _add(self, time: float, values: list[tuple[int, float]]) -> ArmState | None:
        if not values:
            return None
        if time <= 0:
            self._hint = ", with a stamp other than zero: is the clock missing?"
            return None
        if time < self._stamps[values[0][0]] - CLOCK_JUMP:
            self._forget()
            self.clock_jumps += 1
        for slot, _ in values:
            self._stamps[slot] = max(self._stamps[slot], time)
        self.newest = max(self.newest, time)
        heappush(self._waiting, (time, next(self._arrivals), values))
        reached = min(self._stamps[:-1])
        while self._waiting and (
            self._waiting[0][0] <= reached or len(self._waiting) > _MOST_WAITING
        ):
            stamp, _, settled = heappop(self._waiting)
            for slot, value in settled:
                if stamp >= self._value_stamps[slot]:
                    self._values[slot], self._value_stamps[slot] = value, stamp
        if reached <= self._time or min(self._value_stamps) < reached - self._robot.stale_after:
            return None
        self._time, self._hint = reached, ""
        reading, loads = np.array(self._values), self._load_slots
        width = self._values[-1] * self._robot.gripper.width_per_unit
        return ArmState(reached, reading[: loads.start], width, reading[loads.start : loads.stop])
