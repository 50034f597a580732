"""Single simulated attempts whose truth is known, to calibrate and to test perception on."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import joblib
import numpy as np
from tqdm import tqdm

from dependency_explorer.attempts import Request
from dependency_explorer.geometry import pose
from dependency_explorer.manipulation.arm import Arm
from dependency_explorer.perception.perceiver import Perceiver
from dependency_explorer.perception.verdict import FEATURES
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.file import load_robot
from dependency_explorer.robot.hold import Hold
from dependency_explorer.runs.calibration import Examples
from dependency_explorer.runs.folder import Settings, WorkableJoint
from dependency_explorer.scene.file import load_scene
from dependency_explorer.scene.scene import Scene
from dependency_explorer.scene.secrets import Lock, Secrets
from dependency_explorer.sim.hardware import SimHardware
from dependency_explorer.sim.simulator import Flaws, Simulator

Judge: TypeAlias = Callable[[dict[str, float]], bool | None]

_MISPLACED, _TURNED = 0.004, 0.01  # at most: m along each axis, and rad about the vertical
_LONGEST_MOVE = 4.0  # times min_travel; a verdict is settled long before


@dataclass(frozen=True)
class Conditions:
    """Each pair is a range to draw from. The defaults are a robot in good order.

    Attributes:
        friction: The joint's, as a share of the effort limit.
        push: The share of that limit with which the arm really pushes.
        grip_friction: The fingers' coefficient of friction.
        bias: The largest error of the wrist sensor, as a share of the limits.
    """

    friction: tuple[float, float] = (0.03, 0.5)
    push: tuple[float, float] = (1.0, 1.0)
    grip_friction: tuple[float, float] = (1.5, 2.5)
    bias: float = 0.0


class Trial(NamedTuple):
    """An attempt, as far as its verdict depends on it.

    Attributes:
        free: The truth.
        features: Empty if the grasp failed, for then nothing is judged.
        conclusive: Whether perception would accept "blocked", the joint having been tried each way.
    """

    joint: str
    free: bool
    features: dict[str, float]
    conclusive: bool = True

    def verdict(self, judge: Judge) -> bool | None:
        """What perception would record, if `judge` decided on the features."""
        moved = judge(self.features) if self.features else None
        return moved if moved or self.conclusive else None


def simulate_trial(settings: Settings, conditions: Conditions, free: bool, seed: int) -> Trial:
    """Try a random joint from a random position. The scene's own locks play no part."""
    rng = np.random.default_rng(seed)
    robot, scene = load_robot(settings.robot), load_scene(settings.scene)
    joint = settings.joints[rng.integers(len(settings.joints))]
    start, target = _draw_move(joint, rng)
    positions = {**scene.start, joint.name: start}
    hold = Hold.of(robot, scene, joint.name, positions)
    flaws = _draw_flaws(conditions, robot, joint.name, hold, rng)
    secrets = Secrets(() if free else (Lock(joint.name, joint.name, (), "anywhere"),))
    as_pushed = _with_limits(scene, joint.name, hold, rng.uniform(*conditions.push))

    witness = _Witness()
    perceiver = Perceiver(robot, scene, witness)
    with (
        closing(Simulator(robot, scene, secrets, seed, False, positions, flaws)) as simulator,
        closing(Arm(robot, as_pushed, SimHardware(simulator, perceiver.add), seed)) as arm,
    ):
        record = perceiver.observe(arm.actuate(Request(1, joint.name, target, positions)))
    return Trial(joint.name, free, witness.features, record.moved is False)


def simulate_examples(settings: Settings, attempts: int, jobs: int | None = None) -> Examples:
    """Attempts of a robot in good order, on joints that are free and locked by turns."""
    seeds = np.random.SeedSequence(settings.seed).generate_state(attempts).tolist()
    calls = (
        joblib.delayed(simulate_trial)(settings, Conditions(), index % 2 == 0, seed)
        for index, seed in enumerate(seeds)
    )
    trials = joblib.Parallel(jobs or joblib.cpu_count(), return_as="generator")(calls)
    return as_examples(list(tqdm(trials, "calibrate", attempts, unit="attempt", mininterval=1)))


def as_examples(trials: Sequence[Trial]) -> Examples:
    held = [trial for trial in trials if trial.features]
    features = np.reshape(
        [[t.features[name] for name in FEATURES] for t in held], (-1, len(FEATURES))
    )
    moved = np.array([trial.free for trial in held], bool)
    return Examples(FEATURES, features, moved, len(trials) - len(held))


class _Witness:
    """Stands in for a classifier: keeps what perception asks about, and answers "blocked"."""

    feature_names = FEATURES

    def __init__(self) -> None:
        self.features: dict[str, float] = {}

    def verdict(self, features: Mapping[str, float]) -> bool | None:
        self.features = dict(features)
        return False


def _draw_move(joint: WorkableJoint, rng: np.random.Generator) -> tuple[float, float]:
    """Half of the moves begin where the scene has the joint, as many do in an exploration."""
    start = joint.start if rng.random() < 0.5 else rng.uniform(joint.lower, joint.upper)
    ends = joint.lower, joint.upper
    roomy = [end for end in ends if abs(end - start) >= joint.min_travel]
    room = rng.choice(roomy or [max(ends, key=lambda end: abs(end - start))]) - start
    length = joint.min_travel * _LONGEST_MOVE ** rng.random()
    return start, float(start + np.clip(room, -length, length))


def _draw_flaws(
    conditions: Conditions, robot: Robot, joint: str, hold: Hold, rng: np.random.Generator
) -> Flaws:
    full_scale = np.repeat([robot.force_limit, robot.torque_limit], 3)
    return Flaws(
        offset=pose(
            rng.uniform(-_MISPLACED, _MISPLACED, 3), (0, 0, rng.uniform(-_TURNED, _TURNED))
        ),
        wrench_bias=conditions.bias * full_scale * rng.uniform(-1, 1, 6),
        friction={joint: hold.effort_limit * rng.uniform(*conditions.friction)},
        grip_friction=rng.uniform(*conditions.grip_friction),
    )


def _with_limits(scene: Scene, name: str, hold: Hold, share: float) -> Scene:
    force, torque = share * hold.force_limit, share * hold.torque_limit
    joint = replace(scene.joints[name], force_limit=force, torque_limit=torque)
    return replace(scene, joints={**scene.joints, name: joint})
