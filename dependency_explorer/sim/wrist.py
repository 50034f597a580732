"""The true load on the hand.

It is summed from the contacts, because PyBullet's joint force sensor also counts the fingers'
gear constraint, and then reads a quarter of a push along the closing direction.
"""

from math import hypot

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.geometry import cross
from dependency_explorer.robot.description import Robot
from dependency_explorer.robot.kinematics import GRAVITY, mass_moment
from dependency_explorer.scene.bullet import Body


class Wrist:
    def __init__(self, body: Body, robot: Robot) -> None:
        model = body.model
        link = robot.sensor.link if robot.sensor else model.joints[robot.joints[-1]].child
        self._body, self._link = body, body.link_index[link]
        self._hand = {body.link_index[name] for name in model.subtree(link)}
        self._moment = mass_moment(model, set(model.subtree(link)), link)
        self._center = model.links[link].center_of_mass
        tool = model.link_pose(robot.tool_frame, {}) @ robot.tool
        self._tool = np.linalg.solve(model.link_pose(link, {}), tool)
        self._last_motion = (0.0, np.zeros(3))

    def reading(self, time: float) -> Array:
        """What contacts, weight and inertia exert on the hand, in the sensor's frame."""
        origin, rotation, velocity = self._frame()
        then, before = self._last_motion
        self._last_motion = time, velocity
        field = (GRAVITY - (velocity - before) / max(time - then, 1e-3)) @ rotation
        force, moment = self._contacts(self._hand)
        torque = (moment - cross(origin, force)) @ rotation + cross(self._moment[:3], field)
        return np.append(force @ rotation + self._moment[3] * field, torque)

    def contact_load(self) -> tuple[float, float]:
        """The size of the contact force on the arm, and of its twist about the hand's axis."""
        force, moment = self._contacts(None)
        if not (size := hypot(*force)):
            return 0.0, 0.0
        origin, rotation, _ = self._frame()
        tool = rotation @ self._tool[:3]
        return size, abs(float((moment - cross(origin + tool[:, 3], force)) @ tool[:, 0]))

    def _frame(self) -> tuple[Array, Array, Array]:
        client = self._body.client
        state = client.getLinkState(self._body.id, self._link, computeLinkVelocity=1)
        rotation = np.array(client.getMatrixFromQuaternion(state[1])).reshape(3, 3)
        return state[0] - rotation @ self._center, rotation, np.array(state[6])

    def _contacts(self, links: set[int] | None) -> Array:
        """Force, and moment about the world's origin. Plain floats: this runs at every step."""
        fx = fy = fz = mx = my = mz = 0.0
        arm = self._body.id
        # Asked for by body, PyBullet flips a contact's normal but not its friction.
        for point in self._body.client.getContactPoints():
            _, a, b, link_a, link_b, (px, py, pz), _, n, _, push, rub_u, u, rub_v, v = point
            if push and arm in (a, b) and (not links or (link_a if a == arm else link_b) in links):
                sign = 1.0 if a == arm else -1.0
                x = sign * (push * n[0] + rub_u * u[0] + rub_v * v[0])
                y = sign * (push * n[1] + rub_u * u[1] + rub_v * v[1])
                z = sign * (push * n[2] + rub_u * u[2] + rub_v * v[2])
                fx, fy, fz = fx + x, fy + y, fz + z
                mx, my, mz = mx + py * z - pz * y, my + pz * x - px * z, mz + px * y - py * x
        return np.array([[fx, fy, fz], [mx, my, mz]])
