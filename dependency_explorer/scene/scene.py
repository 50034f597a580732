"""What the robot is told about the furniture: everything but what locks what."""

from collections.abc import Mapping
from dataclasses import dataclass

from dependency_explorer.arrays import Array
from dependency_explorer.geometry import Axis
from dependency_explorer.scene.model import Model, Positions, Shape


@dataclass(frozen=True, eq=False)
class Handle:
    """Where to grasp, in the frame of `link`.

    The origin of `grasp` lies between the fingertips, its x axis is the way that the hand comes
    in, and the fingers close along its y axis. `width` is the handle's thickness between them.
    """

    link: str
    grasp: Array
    width: float


@dataclass(frozen=True, eq=False)
class SceneJoint:
    """A joint to explore. `force_limit` (N) and `torque_limit` (Nm) replace the robot's."""

    name: str
    lower: float
    upper: float
    start: float
    shut: float
    min_travel: float
    handle: Handle
    force_limit: float | None = None
    torque_limit: float | None = None

    @property
    def far_limit(self) -> float:
        """The limit further from the start."""
        return max(self.upper, self.lower, key=lambda limit: abs(limit - self.start))

    def has_room(self, position: float, sign: float) -> bool:
        """Whether the limits leave room for a real attempt that way."""
        return (
            self.upper - position if sign > 0 else position - self.lower
        ) > 1.2 * self.min_travel


@dataclass(frozen=True, eq=False)
class Scene:
    """`pose` places the model's root in the robot's world frame, which `obstacles` are in too."""

    name: str
    model: Model
    pose: Array
    joints: Mapping[str, SceneJoint]
    obstacles: tuple[Shape, ...] = ()

    @property
    def start(self) -> dict[str, float]:
        return {name: joint.start for name, joint in self.joints.items()}

    def grasp_pose(self, name: str, positions: Positions) -> Array:
        """The grasp of a joint's handle, in the world frame."""
        handle = self.joints[name].handle
        return self.pose @ self.model.link_pose(handle.link, positions) @ handle.grasp

    def axis(self, name: str, positions: Positions) -> Axis:
        """A joint's axis, in the world frame."""
        joint = self.model.joints[name]
        child = self.pose @ self.model.link_pose(joint.child, positions)
        return Axis(child[:3, 3], child[:3, :3] @ joint.axis, joint.kind == "revolute")

    def unit(self, name: str) -> str:
        return "rad" if self.model.joints[name].kind == "revolute" else "m"
