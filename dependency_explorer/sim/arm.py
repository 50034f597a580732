"""The simulated arm: torque control with gravity compensation, geared fingers and a wrist sensor."""

from dataclasses import replace
from math import dist
from operator import mul
from typing import Any

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.geometry import cross
from dependency_explorer.robot.description import Robot
from dependency_explorer.scene.bullet import Body
from dependency_explorer.scene.model import Model

# Stepping a PD controller is stable if damping is this many periods times the stiffness, and
# each link's inertia is at least `_INERTIA` squared periods times it.
_DAMPING, _INERTIA = 3.0, 10.0
_FINGER_SPEED = 0.04


class SimArm:
    def __init__(self, client: Any, robot: Robot, grip_friction: float) -> None:
        self._client, self._robot = client, robot
        model, gripper = _with_rotor_inertia(robot), robot.gripper
        self.body = Body(client, model, robot.base)
        body, index = self.body.id, self.body.joint_index
        opened = gripper.opening / gripper.width_per_unit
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

        followers = [j for j in model.joints.values() if j.mimic and j.mimic.joint == gripper.joint]
        self._fingers = {index[gripper.joint]: 1.0}
        self._fingers |= {index[j.name]: j.mimic.multiplier for j in followers if j.mimic}
        for finger, ratio in self._fingers.items():
            client.resetJointState(body, finger, ratio * opened)
            client.changeDynamics(body, finger, lateralFriction=grip_friction)
            if finger != index[gripper.joint]:
                gear = client.createConstraint(
                    *(body, index[gripper.joint], body, finger, client.JOINT_GEAR),
                    *([1, 0, 0], [0, 0, 0], [0, 0, 0]),
                )
                client.changeConstraint(gear, gearRatio=-1 / ratio, erp=0.5, maxForce=1000)
        self.grip(gripper.opening, gripper.force)

        # An arm without a sensor gets one too, read only for the true peak force.
        hand = robot.sensor.link if robot.sensor else model.joints[robot.joints[-1]].child
        self._sensor = self.body.link_index[hand]
        self._sensor_offset = model.links[hand].center_of_mass
        self._hand_weight = 9.81 * sum(model.links[link].mass for link in model.subtree(hand))
        tool = model.link_pose(robot.tool_frame, {}) @ robot.tool
        self._approach = (tool[:3, 0] @ model.link_pose(hand, {})[:3, :3]).tolist()
        client.enableJointForceTorqueSensor(body, self._sensor)
        self.effort = np.zeros(len(robot.joints))
        self.measure()

    def measure(self) -> None:
        states = self._client.getJointStates(self.body.id, self._moving)
        self._all_positions = [state[0] for state in states]
        self.position = np.array(self._all_positions)[self._slots]
        self.velocity = np.array([state[1] for state in states])[self._slots]

    @property
    def width(self) -> float:
        return self._all_positions[self._finger_slot] * self._robot.gripper.width_per_unit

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
        client.setJointMotorControlArray(
            body, self._indices, client.TORQUE_CONTROL, forces=self.effort.tolist()
        )

    def grip(self, width: float, force: float) -> None:
        for finger, ratio in self._fingers.items():
            self._client.setJointMotorControl2(
                self.body.id,
                finger,
                self._client.POSITION_CONTROL,
                targetPosition=ratio * width / self._robot.gripper.width_per_unit,
                force=force,
                maxVelocity=_FINGER_SPEED,
            )

    def wrist_wrench(self) -> Array:
        """What weight and contacts exert on the hand, in the sensor's frame."""
        # PyBullet gives the joint's reaction, about the link's centre of mass.
        wrench = -np.array(self._client.getJointState(self.body.id, self._sensor)[2])
        wrench[3:] += cross(self._sensor_offset, wrench[:3])
        return wrench

    def contact_load(self) -> tuple[float, float]:
        """The size of the force on the hand besides its weight, and of the twist about its axis."""
        reaction = self._client.getJointState(self.body.id, self._sensor)[2]
        orientation = self._client.getLinkState(self.body.id, self._sensor)[1]
        up = self._client.getMatrixFromQuaternion(orientation)[6:]
        force = dist(reaction[:3], [self._hand_weight * part for part in up])
        return force, abs(sum(map(mul, reaction[3:], self._approach)))


def _with_rotor_inertia(robot: Robot) -> Model:
    links = dict(robot.model.links)
    for name, stiffness in zip(robot.joints, robot.stiffness, strict=True):
        joint = robot.model.joints[name]
        link, least = links[joint.child], _INERTIA * stiffness / robot.control_rate**2
        if joint.kind == "revolute":
            inertia = np.diag(np.maximum(np.diag(link.inertia), least))
            links[link.name] = replace(link, inertia=inertia)
    return replace(robot.model, links=links)
