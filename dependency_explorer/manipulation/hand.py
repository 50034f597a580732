"""Moves of the empty hand, and closing it on a handle that may not be quite where expected."""

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.errors import RobotFault
from dependency_explorer.manipulation.driver import Driver, Touch
from dependency_explorer.manipulation.planner import Planner
from dependency_explorer.manipulation.timing import timed
from dependency_explorer.robot.hold import grasps
from dependency_explorer.scene.model import Positions

_TOUCH_SHARE = 0.4  # Of the force limit: more than that on an empty hand is a collision.
_SOFT_GRIP_SHARE = 0.2
_FINGERS_WITHIN, _GLANCE = 8.0, 0.05  # s


class Hand:
    def __init__(self, planner: Planner, driver: Driver) -> None:
        self._planner, self._driver, self._robot = planner, driver, planner.robot

    def fly(self, leg: Array) -> bool:
        """Go along a straight line between two postures. Returns whether the hand got there."""
        path = np.linspace(leg[0], leg[1], 12)
        return self._move(path, self._robot.fly_speed, self._robot.force_limit, ramp=0.4)

    def creep(self, path: Array) -> bool:
        """Go slowly, near the furniture, and stop at a touch."""
        robot, compliance = self._robot, self._planner.compliance
        speed = min(robot.slide_speed, compliance.speed_for(compliance.approach_give(path[-1])))
        return self._move(path, speed, _TOUCH_SHARE * robot.force_limit, ramp=0.2)

    def open(self, width: float) -> None:
        driver = self._driver
        driver.grip(width, self._robot.gripper.force)
        until = driver.state.time + _FINGERS_WITHIN
        while driver.state.width < width - 0.004:
            if driver.state.time > until:
                raise RobotFault("the gripper did not open")
            driver.watch(0.0)

    def close_on(self, name: str) -> bool:
        """Close softly, yielding to the first finger that touches, and only then grip hard."""
        driver, robot, joint = self._driver, self._robot, self._planner.scene.joints[name]
        limit, opened = joint.force_limit or robot.force_limit, driver.state.width
        until = driver.state.time + _FINGERS_WITHIN
        for force in (_SOFT_GRIP_SHARE * limit, robot.gripper.force):
            driver.grip(0.0, force)
            last, still, enough = driver.state.width, 0, 2.0
            while still < enough and driver.state.time < until:
                touch = driver.feel(_GLANCE)
                # The very same width may only mean that the gripper has not reported since.
                enough = robot.stale_after / _GLANCE if touch.width == last else 2.0
                pushed = touch.force > 0.4 * _SOFT_GRIP_SHARE * limit
                stalled = touch.width < opened - 0.002 and abs(touch.width - last) < 3e-4
                last, still = touch.width, still + 1 if stalled and not pushed else 0
                if pushed:
                    driver.relax()
            if not grasps(joint.handle, driver.state.width):
                return False
        driver.relax()
        return True

    def let_go(self, held: str | None, positions: Positions) -> tuple[float, float]:
        """Open, and back away until the arm is clear of the furniture. Returns when it tared."""
        planner, driver = self._planner, self._driver
        planner.collisions.place(positions, driver.state.width)
        if held or not planner.collisions.is_clear(driver.state.position, scale=0.9):
            driver.relax()
            narrowest = min(map(planner.opening, planner.scene.joints))
            self.open(planner.opening(held) if held else max(narrowest, driver.state.width))
        tare = driver.tare()
        planner.collisions.place(positions, driver.state.width)
        way_out = planner.escape(driver.state.position)
        if len(way_out) > 1 and not self.creep(way_out):
            raise RobotFault("the hand is caught on something; free it, then resume")
        return tare

    def _move(self, path: Array, speed: float, force: float, ramp: float) -> bool:
        robot, driver, planner = self._robot, self._driver, self._planner
        tolerance = planner.compliance.free_tolerance(path, robot.force_limit, robot.torque_limit)
        felt: list[float] = []

        def touches(touch: Touch) -> bool:
            felt.append(touch.force)
            return touch.force > force

        gone = [0.0]
        for pace in 0.5 ** np.arange(4):
            seconds = self._longest_step(path) * (len(path) - 1) / speed
            trajectory = timed(path, seconds / pace, robot.speed * pace, tolerance, ramp / pace)
            felt.clear()
            if driver.run(trajectory, touches):
                return np.abs(driver.settle().posture - path[-1]).max() < 2 * tolerance.max()
            posture = driver.settle().posture
            # Without a wrist sensor, the arm's own inertia feels like a light touch. At half the
            # pace a quarter of that is left, while a real touch comes again.
            share = 1.0 if pace == 1 and not robot.sensor else _TOUCH_SHARE
            # No wrist feels what the elbow meets. But if it only lags, a slower try gets further.
            gone.append((np.abs(posture - path[0]) / tolerance).max())
            if gone[-1] < gone[-2] or max(felt, default=0.0) > share * robot.force_limit:
                driver.relax()
                return False
            # It seems to have touched nothing, so it cannot go this fast.
            passed = np.linalg.norm(path - posture, axis=1).argmin()
            path = np.vstack([posture, path[min(passed + 1, len(path) - 1) :]])
        return False

    def _longest_step(self, path: Array) -> float:
        """Of the hand or any joint: an elbow can swing faster than the hand does."""
        kinematics = self._planner.kinematics
        frames = np.concatenate([kinematics.frames(path), kinematics.tool_pose(path)[:, None]], 1)
        return float(np.linalg.norm(np.diff(frames[..., :3, 3], axis=0), axis=-1).max())
