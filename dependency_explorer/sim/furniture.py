"""Furniture with friction, end stops and locks. Only forces move its joints."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from dependency_explorer.robot.kinematics import mass_moment
from dependency_explorer.scene.bullet import Body
from dependency_explorer.scene.model import Model, Positions
from dependency_explorer.scene.repair import with_inertia
from dependency_explorer.scene.scene import Scene, SceneJoint
from dependency_explorer.scene.secrets import Lock, Secrets

# Stops are springs, since wood and brass give a little: N/m at the handle, and Nm/rad at least.
_STOP_STIFFNESS, _KNOB_STOP_STIFFNESS = 15_000.0, 40.0
# Least friction: N at the handle, and Nm.
_FRICTION, _KNOB_FRICTION = 2.0, 0.05
_PLAY = 0.05  # Of min_travel.
_STILL = 1e-6
_SHUT_ZONE = 0.03  # Of the range.


@dataclass
class _Joint:
    spec: SceneJoint
    index: int
    locks: list[Lock]
    cues: list[Lock]
    friction: float
    stiffness: float
    damping: float
    limits: tuple[float, float]
    held_within: tuple[float, float] | None = None
    applied_friction: float = 0.0

    def bounds(self, positions: Positions) -> tuple[float, float]:
        """Where the joint can be now. A lock that holds only when shut catches it on the way in."""
        spec, position = self.spec, positions[self.spec.name]
        engaged = {lock.holds for lock in self.locks if not lock.frees(positions[lock.master])}
        if "anywhere" in engaged:
            self.held_within = self.held_within or (position, position)
        elif engaged and (
            self.held_within or abs(position - spec.shut) <= _SHUT_ZONE * (spec.upper - spec.lower)
        ):
            low, high = self.held_within or (-np.inf, np.inf)
            self.held_within = (
                max(low, min(position, spec.shut)),
                min(high, max(position, spec.shut)),
            )
        else:
            self.held_within = None
            return self.limits
        play = _PLAY * spec.min_travel
        return self.held_within[0] - play, self.held_within[1] + play


class Furniture:
    def __init__(
        self,
        client: Any,
        scene: Scene,
        secrets: Secrets,
        positions: Positions,
        friction: Mapping[str, float],
        period: float,
    ) -> None:
        self._client = client
        scene = replace(scene, model=with_inertia(scene.model))
        model = _with_room_for_stops(scene)
        self.body = Body(client, model, scene.pose, self_collision=bool(secrets.contacts))
        self.body.set_positions(positions)
        self.positions = dict(positions)
        self._hold_unexplored(model, scene)
        if secrets.contacts:
            touching = set(map(frozenset, secrets.contacts))
            for pair in combinations(model.links, 2):
                links = [self.body.link_index[name] for name in pair]
                enabled = int(frozenset(pair) in touching)
                client.setCollisionFilterPair(self.body.id, self.body.id, *links, enabled)
            for link in {self.body.link_index[name] for name, _ in secrets.contacts}:
                client.changeDynamics(
                    self.body.id, link, contactStiffness=_STOP_STIFFNESS, contactDamping=100
                )

        moving = [j.name for j in model.joints.values() if j.kind != "fixed"]
        moving.sort(key=self.body.joint_index.__getitem__)
        masses = client.calculateMassMatrix(self.body.id, [positions.get(n, 0.0) for n in moving])
        inertia = dict(zip(moving, np.diag(masses), strict=True))
        self._joints = []
        for name, spec in scene.joints.items():
            joint = scene.model.joints[name]
            lever = scene.axis(name, positions).lever(scene.grasp_pose(name, positions)[:3, 3])
            stiffness = max(_STOP_STIFFNESS * lever**2, _KNOB_STOP_STIFFNESS)
            stiffness = min(stiffness, 0.5 * inertia[name] / period**2)  # Or stepping is unstable.
            least = max(_FRICTION * lever, _KNOB_FRICTION, 1.2 * _weight(scene, name))
            self._joints.append(
                _Joint(
                    spec,
                    self.body.joint_index[name],
                    locks=[lock for lock in secrets.locks if lock.joint == name],
                    cues=[lock for lock in secrets.locks if lock.master == name],
                    friction=friction.get(name, max(joint.friction, least)),
                    stiffness=stiffness,
                    damping=0.5 * np.sqrt(stiffness * inertia[name]),
                    limits=(joint.lower, joint.upper),
                )
            )
        self._indices = [joint.index for joint in self._joints]
        self._at_rest = False  # Nothing moves or presses on a stop, so the forces stay as they are.

    def apply_forces(self) -> None:
        """Call once before each physics step."""
        client, body = self._client, self.body.id
        states = client.getJointStates(body, self._indices)
        if self._at_rest and not any(abs(state[1]) > _STILL for state in states):
            return
        self._at_rest = True
        for joint, state in zip(self._joints, states, strict=True):
            self.positions[joint.spec.name] = state[0]
        for joint, (position, velocity, *_) in zip(self._joints, states, strict=True):
            stiffer = max((cue.stiffer for cue in joint.cues if cue.frees(position)), default=1.0)
            if (friction := joint.friction * stiffer) != joint.applied_friction:
                joint.applied_friction = friction
                client.setJointMotorControl2(
                    body, joint.index, client.VELOCITY_CONTROL, targetVelocity=0, force=friction
                )
            low, high = joint.bounds(self.positions)
            if overrun := position - min(max(position, low), high):
                self._at_rest = False
                push = -joint.stiffness * overrun - joint.damping * velocity
                client.setJointMotorControl2(body, joint.index, client.TORQUE_CONTROL, force=push)
        for follower, mimic in self._mimics:
            target = mimic.multiplier * self.positions.get(mimic.joint, 0.0) + mimic.offset
            client.setJointMotorControl2(body, follower, client.POSITION_CONTROL, target, force=50)

    def disturb(self, name: str, position: float) -> None:
        """Someone other than the robot moves a joint."""
        self._client.resetJointState(self.body.id, self.body.joint_index[name], position)
        self._at_rest = False
        next(joint for joint in self._joints if joint.spec.name == name).held_within = None

    def _hold_unexplored(self, model: Model, scene: Scene) -> None:
        client, index = self._client, self.body.joint_index
        self._mimics = [(index[j.name], j.mimic) for j in model.joints.values() if j.mimic]
        for joint in model.joints.values():
            if joint.kind != "fixed" and joint.name not in scene.joints:
                client.setJointMotorControl2(
                    self.body.id, index[joint.name], client.POSITION_CONTROL, 0.0, force=1000
                )


def _with_room_for_stops(scene: Scene) -> Model:
    """The model with PyBullet's rigid limits moved out of the way, and no feather-light parts."""
    joints, links = dict(scene.model.joints), dict(scene.model.links)
    for name, spec in scene.joints.items():
        joint, room = joints[name], 2 * spec.min_travel
        joints[name] = replace(joint, lower=joint.lower - room, upper=joint.upper + room)
        link = links[joint.child]
        mass = max(link.mass, 0.05 if joint.kind == "revolute" else 0.4)
        lever = scene.axis(name, scene.start).lever(scene.grasp_pose(name, scene.start)[:3, 3])
        least = max(2e-3, 0.4 * lever**2 if joint.kind == "revolute" else 0.0)
        inertia = np.diag(np.maximum(np.diag(link.inertia), least))
        links[link.name] = replace(link, mass=mass, inertia=inertia)
    return replace(scene.model, joints=joints, links=links)


def _weight(scene: Scene, name: str) -> float:
    """The most effort that gravity can put on a joint. Friction exceeds it, so that lids stay."""
    joint = scene.model.joints[name]
    moment = mass_moment(scene.model, set(scene.model.subtree(joint.child)), joint.child)
    upright = abs(scene.axis(name, scene.start).direction[2])
    if joint.kind == "prismatic":
        return 9.81 * max(moment[3], 0.4) * upright
    return 9.81 * np.linalg.norm(np.cross(moment[:3], joint.axis)) * np.sqrt(abs(1 - upright**2))
