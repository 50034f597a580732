"""The simulator as the arm's hardware, in the same process."""

from collections.abc import Callable

from dependency_explorer.robot.hardware import ArmState, Outcome, Trajectory
from dependency_explorer.sim.simulator import Simulator

READING_RATE = 60.0


class SimHardware:
    """Time passes only in `read`. `on_state` sees each reading, and may raise to interrupt."""

    def __init__(
        self, simulator: Simulator, on_state: Callable[[ArmState], None] | None = None
    ) -> None:
        self._simulator, self._on_state = simulator, on_state
        self._steps = max(1, round(simulator.robot.control_rate / READING_RATE))

    def read(self) -> ArmState:
        for _ in range(self._steps):
            self._simulator.step()
        state = self._simulator.read()
        if self._on_state:
            self._on_state(state)
        return state

    def follow(self, trajectory: Trajectory) -> None:
        self._simulator.controller.follow(trajectory)

    def outcome(self) -> Outcome:
        return self._simulator.controller.outcome

    def halt(self) -> None:
        self._simulator.controller.cancel()

    def grip(self, width: float, force: float) -> None:
        self._simulator.grip(width, force)
