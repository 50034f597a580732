"""The simulated arm: torque control with gravity compensation."""

from math import dist
from typing import Any

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.robot.description import Robot
from dependency_explorer.scene.bullet import Body
from dependency_explorer.sim.gripper import SimGripper

# Stepping a PD controller is stable if damping is this many periods times the stiffness, and
# each link's inertia is at least `_INERTIA` squared periods times it.
_DAMPING, _INERTIA = 3.0, 10.0


class SimArm:
    def __init__(self, client: Any, robot: Robot, grip_friction: float) -> None:
        self._client, self._robot = client, robot
        model, gripper = robot.model, robot.gripper
        self.body = Body(client, model, robot.base)
        self._mend_inertias()
        body, index = self.body.id, self.body.joint_index
        self.body.set_positions(dict(zip(robot.joints, robot.home, strict=True)))

        self._indices = [index[name] for name in robot.joints]
        moving = sorted(index[j.name] for j in model.joints.values() if j.kind != "fixed")
        self._moving, self._zeros = moving, [0.0] * len(moving)
        self._slots = np.array([moving.index(i) for i in self._indices])
        self._finger_slot = moving.index(index[gripper.joint])
        self._damping = _DAMPING * robot.stiffness / robot.control_rate
        self._max_effort = np.array([model.joints[name].effort or np.inf for name in robot.joints])
        client.setJointMotorControlArray(
            body, self._indices, client.VELOCITY_CONTROL, forces=[0.0] * len(self._indices)
        )

        self.gripper = SimGripper(self.body, gripper, grip_friction, 1 / robot.control_rate)
        self._driven = [*self._indices, *self.gripper.fingers]

        self.effort = np.zeros(len(robot.joints))
        self.measure()

    def measure(self) -> None:
        states = self._client.getJointStates(self.body.id, self._moving)
        self._all_positions = [state[0] for state in states]
        self._finger = states[self._finger_slot][:2]
        self.position = np.array(self._all_positions)[self._slots]
        self.velocity = np.array([state[1] for state in states])[self._slots]

    @property
    def width(self) -> float:
        return self._finger[0] * self._robot.gripper.width_per_unit

    def drive(self, position: Array, velocity: Array) -> None:
        """Apply the efforts that pull the arm towards a setpoint, for the next physics step."""
        client, body = self._client, self.body.id
        gravity = client.calculateInverseDynamics(body, self._all_positions, *[self._zeros] * 2)
        effort = (
            np.array(gravity)[self._slots]
            + self._robot.stiffness * (position - self.position)
            + self._damping * (velocity - self.velocity)
        )
        self.effort = np.minimum(np.maximum(effort, -self._max_effort), self._max_effort)
        forces = [*self.effort.tolist(), *self.gripper.efforts(*self._finger)]
        client.setJointMotorControlArray(body, self._driven, client.TORQUE_CONTROL, forces=forces)

    def _mend_inertias(self) -> None:
        """Add the rotors' inertia, and cut any that is more than a link of its size can have."""
        client, robot, body = self._client, self._robot, self.body
        rotors = {
            robot.model.joints[name].child: _INERTIA * stiffness / robot.control_rate**2
            for name, stiffness in zip(robot.joints, robot.stiffness, strict=True)
            if robot.model.joints[name].kind == "revolute"
        }
        for name, link in body.model.links.items():
            index = body.link_index[name]
            size = max(dist(*client.getAABB(body.id, index)), 0.02)
            inertia = np.minimum(np.diag(link.inertia), link.mass * size**2 / 8)
            inertia = np.maximum(inertia, rotors.get(name, 0.0))
            client.changeDynamics(body.id, index, localInertiaDiagonal=inertia.tolist())
