"""Whether a posture keeps clear of the furniture, the obstacles, the floor and the arm itself."""

from collections.abc import Collection

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.geometry import pose
from dependency_explorer.robot.description import Robot
from dependency_explorer.scene.bullet import Body, add_shape, connect
from dependency_explorer.scene.model import Positions, Shape
from dependency_explorer.scene.scene import Scene

# Covers furniture that stands 1 cm and 3 degrees from where the scene says.
CLEARANCE = 0.025
_FLOOR = Shape("box", (10.0, 10.0, 0.1), pose((0, 0, -0.05)))


class Collisions:
    """A PyBullet world of its own, made from what the robot was told and never stepped."""

    def __init__(self, robot: Robot, scene: Scene) -> None:
        self._client = client = connect()
        self._robot, model = robot, robot.model
        self._arm = Body(client, model, robot.base)
        self._furniture = Body(client, scene.model, scene.pose)
        self._placed = client.getBasePositionAndOrientation(self._furniture.id)
        self._others = [add_shape(client, shape) for shape in (_FLOOR, *scene.obstacles)]
        self._furniture.set_positions(scene.start)
        self._resting = self._on_obstacles()
        self._indices = [self._arm.joint_index[name] for name in robot.joints]

        def carried(joint: str) -> set[int]:
            return {self._arm.link_index[n] for n in model.subtree(model.joints[joint].child)}

        self._moving, self._hand = carried(robot.joints[0]), carried(robot.joints[-1])
        self._fingers = {
            self._arm.link_index[link]
            for link in model.subtree(model.joints[robot.joints[-1]].child)
            if any(j.kind != "fixed" and j.name not in robot.joints for j in model.chain(link))
        }
        self._handles = {
            name: {
                self._furniture.link_index[link]
                for link in scene.model.subtree(scene.model.joints[name].child)
            }
            for name in scene.joints
        }

        # Only links three joints apart can fold onto each other; nearer ones touch by design.
        depth = {
            self._arm.link_index[name]: sum(j.name in robot.joints for j in model.chain(name))
            for name, link in model.links.items()
            if link.collisions
        }
        self._pose(robot.home)
        self._solid = list(depth)
        self._can_fold = np.array(
            [
                [depth[b] - depth[a] >= 3 and not self._links_touch(a, b) for b in depth]
                for a in depth
            ]
        )

    def place(self, positions: Positions, width: float) -> None:
        """Set the furniture's joints and the fingers."""
        self._furniture.set_positions(positions)
        gripper = self._robot.gripper
        self._arm.set_positions({gripper.joint: width / gripper.width_per_unit})

    def shift(self, offset: Array) -> None:
        """Move the furniture by `offset` from where the scene says."""
        position, orientation = self._placed
        self._client.resetBasePositionAndOrientation(
            self._furniture.id, (position + offset).tolist(), orientation
        )

    def is_clear(self, posture: Array, working: str | None = None, scale: float = 1.0) -> bool:
        """While `working` a joint, the hand may come close, and the fingers touch what it moves."""
        self._pose(posture)
        margin = scale * CLEARANCE
        allowed: Collection[int] = self._handles[working] if working else ()
        for body in (self._furniture.id, *self._others):
            for point in self._client.getClosestPoints(self._arm.id, body, margin):
                link, other, distance = point[3], point[4], point[8]
                swings = body == self._furniture.id and other in allowed
                if link not in self._moving and not swings:  # A door can hit the robot's base.
                    continue
                if not working or link not in self._hand:
                    return False
                on_handle = swings and link in self._fingers
                if distance < (-0.004 if on_handle else 0.002):
                    return False
        return not self._folds_onto_itself()

    def hits_obstacle(self, name: str) -> bool:
        """Whether what a joint moves meets an obstacle that it did not touch at the start."""
        return any(link in self._handles[name] for _, link in self._on_obstacles() - self._resting)

    def close(self) -> None:
        self._client.disconnect()

    def _on_obstacles(self) -> set[tuple[int, int]]:
        return {
            (obstacle, point[3])
            for obstacle in self._others[1:]
            for point in self._client.getClosestPoints(self._furniture.id, obstacle, 0.01)
        }

    def _pose(self, posture: Array) -> None:
        self._client.resetJointStatesMultiDof(
            self._arm.id, self._indices, posture[:, None].tolist()
        )

    def _folds_onto_itself(self) -> bool:
        boxes = np.array([self._client.getAABB(self._arm.id, link) for link in self._solid])
        overlap = (boxes[:, None, 0] < boxes[:, 1] + 0.01).all(axis=-1)
        near = np.argwhere(self._can_fold & overlap & overlap.T)
        return any(self._links_touch(self._solid[a], self._solid[b]) for a, b in near)

    def _links_touch(self, a: int, b: int) -> bool:
        return bool(self._client.getClosestPoints(self._arm.id, self._arm.id, 0.01, a, b))
