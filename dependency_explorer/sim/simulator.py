"""The arm and the furniture in one PyBullet world, seen through noisy sensors."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.hardware import ArmState
from dependency_explorer.scene.bullet import add_shape, connect
from dependency_explorer.scene.model import Positions
from dependency_explorer.scene.scene import Scene
from dependency_explorer.scene.secrets import Secrets
from dependency_explorer.sim.arm import SimArm
from dependency_explorer.sim.controller import TrajectoryController
from dependency_explorer.sim.furniture import Furniture
from dependency_explorer.sim.window import Window
from dependency_explorer.sim.wrist import Wrist

# Standard deviations, in SI units.
POSITION_NOISE = 5e-5
EFFORT_NOISE = 0.02
WRENCH_NOISE = np.array([0.2, 0.2, 0.2, 0.005, 0.005, 0.005])

# PyBullet forgets a contact between boxes as soon as they part, and a squeezing finger then slams
# shut. Resting contacts therefore overlap by more than the solver's error.
_RESTING_DEPTH = 4e-4


@dataclass(frozen=True, eq=False)
class Flaws:
    """Ways in which the world differs from what the robot was told.

    Attributes:
        offset: Misplaces the furniture, in its own root's frame.
        wrench_bias: Added to each reading of the wrist sensor.
        friction: Replaces that of some furniture joints, in N or Nm.
        grip_friction: The fingers' coefficient of friction.
        ignores_tolerances: The controller reports success whatever happens.
        lag: Seconds by which the arm trails its setpoints.
    """

    offset: Array = field(default_factory=lambda: np.eye(4))
    wrench_bias: Array = field(default_factory=lambda: np.zeros(6))
    friction: Mapping[str, float] = field(default_factory=dict)
    grip_friction: float = 2.0
    ignores_tolerances: bool = False
    lag: float = 0.0


class Simulator:
    """`force` is the true push on the arm; `peak_force` and `peak_torque` the most so far."""

    def __init__(
        self,
        robot: Robot,
        scene: Scene,
        secrets: Secrets,
        seed: int = 0,
        gui: bool = False,
        positions: Positions | None = None,
        flaws: Flaws | None = None,
    ) -> None:
        self.robot, self._flaws = robot, flaws or Flaws()
        self._period = 1 / robot.control_rate
        self._steps = 0
        self._noise = np.random.default_rng(seed)
        self._client = client = connect()
        client.setGravity(0, 0, -9.81)
        client.setPhysicsEngineParameter(
            fixedTimeStep=self._period,
            numSolverIterations=50,
            deterministicOverlappingPairs=1,
            contactSlop=_RESTING_DEPTH,
        )
        for obstacle in scene.obstacles:
            add_shape(client, obstacle)
        placed = replace(scene, pose=scene.pose @ self._flaws.offset)
        start = {**scene.start, **(positions or {})}
        self._furniture = Furniture(
            client, placed, secrets, start, self._flaws.friction, self._period
        )
        self._arm = SimArm(client, robot, self._flaws.grip_friction)
        self._wrist = Wrist(self._arm.body, robot)
        self.controller = TrajectoryController(self._arm.position, self._flaws.ignores_tolerances)
        self._setpoints: deque[tuple[Array, Array]] = deque(
            maxlen=1 + round(self._flaws.lag * robot.control_rate)
        )
        self.force = self.peak_force = self.peak_torque = 0.0
        self._window = Window(robot, placed) if gui else None
        self.step()

    @property
    def time(self) -> float:
        return self._steps * self._period

    def step(self) -> None:
        self.controller.update(self._arm.position, self._period)
        self._setpoints.append((self.controller.desired, self.controller.desired_velocity))
        self._arm.drive(*self._setpoints[0])
        self._furniture.apply_forces()
        self._client.stepSimulation()
        self._arm.measure()
        self._steps += 1
        self.force, torque = self._wrist.contact_load()
        self.peak_force = max(self.peak_force, self.force)
        self.peak_torque = max(self.peak_torque, torque)

    def read(self) -> ArmState:
        arm, noise = self._arm, self._noise
        if self.robot.sensor:
            error = self._flaws.wrench_bias + WRENCH_NOISE * noise.standard_normal(6)
            load = self._wrist.reading(self.time) + error
        else:
            load = self.efforts()
        position = arm.position + POSITION_NOISE * noise.standard_normal(len(arm.position))
        state = ArmState(self.time, position, arm.width + noise.normal(0, POSITION_NOISE), load)
        if self._window:
            self._window.show(state, self._furniture.positions)
        return state

    def efforts(self) -> Array:
        return self._arm.effort + EFFORT_NOISE * self._noise.normal(size=len(self._arm.effort))

    def furniture_positions(self) -> dict[str, float]:
        return dict(self._furniture.positions)

    def grip(self, width: float, force: float) -> None:
        self._arm.gripper.grip(width, force)

    def disturb(self, joint: str, position: float) -> None:
        """Someone other than the robot moves a joint."""
        self._furniture.disturb(joint, position)

    def close(self) -> None:
        self._client.disconnect()
        if self._window:
            self._window.close()
