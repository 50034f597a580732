"""Geared fingers under a servo of limited speed and force."""

from dependency_explorer.robot.description import Gripper
from dependency_explorer.scene.bullet import Body

_SPEED = 0.04  # m/s, of each finger.
_PADS = {"contactStiffness": 4e4, "contactDamping": 400.0}


class SimGripper:
    """Drives the fingers by force: PyBullet's own motors squeeze only as far as its solver gets."""

    def __init__(self, body: Body, gripper: Gripper, friction: float, period: float) -> None:
        self._gripper, self._period = gripper, period
        client, model, leader = body.client, body.model, body.joint_index[gripper.joint]
        self.fingers = {leader: 1.0} | {
            body.joint_index[joint.name]: joint.mimic.multiplier
            for joint in model.joints.values()
            if joint.mimic and joint.mimic.joint == gripper.joint
        }
        body.set_positions({gripper.joint: gripper.opening / gripper.width_per_unit})
        for finger, ratio in self.fingers.items():
            client.changeDynamics(body.id, finger, lateralFriction=friction, **_PADS)
            client.setJointMotorControl2(body.id, finger, client.VELOCITY_CONTROL, force=0)
            if finger != leader:
                gear = client.createConstraint(
                    *(body.id, leader, body.id, finger, client.JOINT_GEAR),
                    *([1, 0, 0], [0, 0, 0], [0, 0, 0]),
                )
                client.changeConstraint(gear, gearRatio=-1 / ratio, erp=0.5, maxForce=1000)
        self._damping = 0.6 * model.links[model.joints[gripper.joint].child].mass / period
        self._push = 0.0
        self.grip(gripper.opening, gripper.force)

    def grip(self, width: float, force: float) -> None:
        self._target, self._force = width / self._gripper.width_per_unit, force

    def efforts(self, position: float, velocity: float) -> list[float]:
        """What to apply to each of `fingers`, given the state of the first."""
        wanted = min(max(0.1 * (self._target - position) / self._period, -_SPEED), _SPEED)
        error = wanted - velocity
        if self._push * wanted < 0 or abs(velocity) > 2 * _SPEED:
            self._push *= 0.5
        elif abs(velocity) < 0.3 * _SPEED and abs(wanted) == _SPEED:
            self._push *= 1.15  # Stalled on a handle, so the squeeze can build quickly.
        self._push = min(max(self._push + 0.3 * self._damping * error, -self._force), self._force)
        return [ratio * (self._push + self._damping * error) for ratio in self.fingers.values()]
