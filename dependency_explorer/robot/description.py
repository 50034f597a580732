"""What a robot file says about an arm."""

from dataclasses import dataclass
from typing import Literal

from dependency_explorer.arrays import Array
from dependency_explorer.scene.model import Model, Positions


@dataclass(frozen=True)
class Gripper:
    """The fingers stand `width_per_unit` times the position of `joint` apart."""

    joint: str
    action: str
    type: Literal["GripperCommand", "ParallelGripperCommand"]
    opening: float
    width_per_unit: float
    force: float


@dataclass(frozen=True)
class WristSensor:
    """Reports what the hand's surroundings and weight exert on it, in the frame of `link`."""

    topic: str
    link: str


@dataclass(frozen=True, eq=False)
class Robot:
    """An arm. Arrays follow `joints`, which run from the base to the hand.

    Attributes:
        base: The model's root in the frame that scenes use.
        tool: The grasp frame in `tool_frame`: x points out of the hand, the fingers close along y.
        stiffness: Effort per position error under the arm's controller, in Nm/rad or N/m.
        control_rate: How often the controller checks a goal's tolerances, in Hz.
        stale_after: Seconds without a reading after which the arm stops.
    """

    name: str
    model: Model
    base: Array
    joints: tuple[str, ...]
    home: Array
    speed: Array
    stiffness: Array
    tool_frame: str
    tool: Array
    gripper: Gripper
    sensor: WristSensor | None
    trajectory_action: str
    joint_states_topic: str
    control_rate: float
    force_limit: float = 40.0
    torque_limit: float = 1.0
    slide_speed: float = 0.06
    turn_speed: float = 0.8
    fly_speed: float = 0.1
    stale_after: float = 0.5

    def positions(self, posture: Array | None = None, width: float | None = None) -> Positions:
        """The arm's and the gripper's joints by name; by default at home, with the hand open."""
        gripper = self.gripper
        fingers = (gripper.opening if width is None else width) / gripper.width_per_unit
        joints = zip(self.joints, self.home if posture is None else posture, strict=True)
        return {**dict(joints), gripper.joint: fingers}
