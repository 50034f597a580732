"""One attempt, from wherever the arm is: let go, reach, grasp, and work the joint."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.attempts import Attempt, Ending, Request
from dependency_explorer.errors import Cancelled, RobotFault
from dependency_explorer.manipulation.driver import Driver
from dependency_explorer.manipulation.hand import Hand
from dependency_explorer.manipulation.planner import Planner
from dependency_explorer.manipulation.stroke import Stroke
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.hardware import Hardware
from dependency_explorer.robot.hold import Offset, grasps, handle_offset
from dependency_explorer.scene.model import Positions
from dependency_explorer.scene.scene import Scene


class Arm:
    """Keeps nothing between attempts, and ends each with the handle still in its hand.

    It lets go only when asked for the next one, by when the last is in the journal. So after a
    crash the hand itself shows where a half-moved joint stands.
    """

    def __init__(self, robot: Robot, scene: Scene, hardware: Hardware, seed: int = 0) -> None:
        self._robot, self._scene, self._hardware = robot, scene, hardware
        self._planner = Planner(robot, scene, seed)

    def actuate(self, request: Request) -> Attempt:
        """A cancel or a fault stops and relaxes the arm, and ends the attempt as interrupted."""
        name, positions = request.joint, {**self._scene.start, **request.positions}
        attempt = Attempt(request, Ending.INTERRUPTED, positions[name], 0.0, 0.0)
        driver = stroke = None
        try:
            with self._driving() as driver:
                attempt = replace(attempt, started=driver.state.time)
                hand = Hand(self._planner, driver)
                held, offset = self._held_joint(driver, positions)
                if held and offset.is_displaced:
                    there, now = positions[held] + offset.travel, driver.state.time
                    found = replace(request, joint=held, target=there, reason="")
                    return Attempt(found, Ending.FOUND, there, now, now)
                attempt = replace(attempt, tare=hand.let_go(held, positions))
                ending, tare = self._take_hold(hand, driver, name, request.target, positions)
                attempt = replace(attempt, tare=tare or attempt.tare)
                if ending is Ending.FINISHED:
                    attempt = replace(attempt, hold=(driver.state.time, driver.state.time))
                    if grasped := self._offset(driver, name, positions):
                        positions[name] += grasped.travel
                    stroke = Stroke(self._planner, driver, name, positions)
                    stroke.work(request.target - positions[name])
                attempt = replace(attempt, ending=ending)
        except Cancelled:
            pass
        except RobotFault as fault:
            attempt = replace(attempt, fault=str(fault))
        now = driver.state.time if driver else 0.0
        return replace(
            attempt,
            ended=now,
            hold=attempt.hold and (attempt.hold[0], now),
            position=positions[name] + (float(stroke.travel) if stroke else 0.0),
        )

    def park(self, positions: Positions) -> None:
        """Let go, back away and, if there is a way, go home."""
        positions = {**self._scene.start, **positions}
        with self._driving() as driver:
            hand = Hand(self._planner, driver)
            hand.let_go(self._held_joint(driver, positions)[0], positions)
            route = self._planner.route(driver.state.position, self._robot.home)
            if route is not None and not self._travel(hand, route):
                raise RobotFault("the arm touched something on its way home, and has stopped")

    def close(self) -> None:
        self._planner.collisions.close()

    @contextmanager
    def _driving(self) -> Iterator[Driver]:
        driver = Driver(self._robot, self._planner.kinematics, self._hardware)
        try:
            yield driver
        except Cancelled:
            self._hardware.halt()
            with suppress(Cancelled, RobotFault):
                for _ in range(3):
                    driver.feel()
                    driver.relax()
            raise
        except BaseException:
            with suppress(RobotFault):
                driver.abandon()
            raise

    def _held_joint(self, driver: Driver, positions: Positions) -> tuple[str | None, Offset]:
        """The joint whose handle is in the hand, and how far it stands from `positions`."""
        held = [
            (name, offset)
            for name, joint in self._scene.joints.items()
            if grasps(joint.handle, driver.state.width)
            and (offset := self._offset(driver, name, positions))
        ]
        return min(held, key=lambda pair: abs(pair[1].travel), default=(None, Offset()))

    def _offset(self, driver: Driver, name: str, positions: Positions) -> Offset | None:
        hand = self._planner.kinematics.tool_pose(driver.state.position)
        return handle_offset(self._robot, self._scene, name, positions, hand)

    def _take_hold(
        self, hand: Hand, driver: Driver, name: str, target: float, positions: Positions
    ) -> tuple[Ending, tuple[float, float] | None]:
        planner, travel, posture = self._planner, target - positions[name], driver.state.position
        least = min(abs(travel), self._scene.joints[name].min_travel)
        for grasp in islice(planner.grasps(name, positions, travel, posture), 4):
            planner.collisions.place(positions, max(planner.opening(name), driver.state.width))
            route = planner.route(posture, grasp.approach[0])
            if route is not None and abs(grasp.travel) >= least:
                break
        else:
            return Ending.UNREACHABLE, None
        driver.grip(planner.opening(name), self._robot.gripper.force)
        if not self._travel(hand, route):
            return Ending.OBSTRUCTED, None
        hand.open(planner.opening(name))
        tare = driver.tare()
        if not hand.creep(grasp.approach):
            return Ending.OBSTRUCTED, tare
        return Ending.FINISHED if hand.close_on(name) else Ending.MISSED, tare

    @staticmethod
    def _travel(hand: Hand, route: Array) -> bool:
        return all(hand.fly(np.array(leg)) for leg in pairwise(route))
