"""A whole exploration in one process, with the simulator as the robot and no ROS."""

from collections.abc import Callable, Iterator

from dependency_explorer.attempts import Ending, Record, Request
from dependency_explorer.errors import Cancelled, RobotFault
from dependency_explorer.manipulation.arm import Arm
from dependency_explorer.perception.perceiver import Classifier, Perceiver
from dependency_explorer.robot.file import load_robot
from dependency_explorer.robot.hardware import ArmState
from dependency_explorer.runs.knowledge import Knowledge
from dependency_explorer.scene.file import load_scene, load_secrets
from dependency_explorer.sim.hardware import SimHardware
from dependency_explorer.sim.simulator import Flaws, Simulator


class LocalRun:
    """The parts that the nodes hold, wired by plain calls.

    `watchers` see each reading; one that raises `Cancelled` stops the arm.
    """

    def __init__(
        self,
        knowledge: Knowledge,
        gui: bool = False,
        classifier: Classifier | None = None,
        flaws: Flaws | None = None,
    ) -> None:
        settings = knowledge.settings
        self.knowledge = knowledge
        self.robot, self.scene = load_robot(settings.robot), load_scene(settings.scene)
        secrets = load_secrets(settings.scene, settings.seed)
        self.simulator = Simulator(
            self.robot, self.scene, secrets, settings.seed, gui, knowledge.positions, flaws
        )
        self.perceiver = Perceiver(self.robot, self.scene, classifier)
        self.watchers: list[Callable[[ArmState], None]] = [self.perceiver.add]
        hardware = SimHardware(self.simulator, self._notify)
        self.arm = Arm(self.robot, self.scene, hardware, settings.seed)
        self.request: Request | None = None

    def explore(
        self,
        store: Callable[[Record], None] | None = None,
        open_joint: str | None = None,
        max_attempts: int | None = None,
    ) -> Iterator[Record]:
        """Make attempts until done, and yield each once it is stored and the belief has it."""
        since = len(self.knowledge.records)
        while request := self.knowledge.next_request(open_joint, max_attempts, since):
            self.request = request
            attempt = self.arm.actuate(request)
            record = self.perceiver.observe(attempt)
            if store:
                store(record)
            self.knowledge.take(record)
            yield record
            if attempt.ending is Ending.INTERRUPTED:
                raise RobotFault(attempt.fault) if attempt.fault else Cancelled
        self.request = None
        if self.knowledge.may_park:
            self.arm.park(self.knowledge.positions)

    def close(self) -> None:
        self.arm.close()
        self.simulator.close()

    def _notify(self, state: ArmState) -> None:
        for watcher in self.watchers:
            watcher(state)
