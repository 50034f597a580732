"""The simulator node as a robot with a flaw: `flawed_robot.py FLAW TRACE [--ros-args ...]`.

Writes the truth to TRACE, a line for each reading: time, force on the hand, whether a trajectory
runs, and the peak force so far. Flaws in `IN_MID_PULL` begin when the hand first pulls hard, and
end on SIGUSR1.
"""

import math
import random
import signal
import sys
from collections import deque
from contextlib import closing
from pathlib import Path

import numpy as np
from sensor_msgs.msg import JointState

from dependency_explorer.nodes import encode
from dependency_explorer.nodes.main import ros_session
from dependency_explorer.nodes.sensors import best_effort
from dependency_explorer.nodes.simulator import SimulatorNode
from dependency_explorer.nodes.wiring import stay_on_loopback
from dependency_explorer.robot.hardware import Outcome
from dependency_explorer.sim.simulator import Flaws

PULL = 12.0  # N
SLOW_MOTION = 0.05  # So that a test's own delays, on a busy machine, count for little.
IN_MID_PULL = [
    "slow_motion",
    "no_wrench",
    "no_joint_states",
    "no_gripper",
    "frozen_stamps",
    "paused",
    "vanished_controller",
    "inactive_controller",
]
PHYSICAL = {
    "always_succeeds": Flaws(ignores_tolerances=True),
    "biased_wrench": Flaws(wrench_bias=np.array([15.0, -10.0, 8.0, 0.3, -0.2, 0.2])),
}


class FlawedRobot(SimulatorNode):
    def __init__(self, stopping, flaw, trace):
        super().__init__("simulator", stopping, {})
        self.flaw, self.trace, self.flaws = flaw, trace, PHYSICAL.get(flaw, Flaws())
        self.showing = "" if flaw in IN_MID_PULL else flaw
        self.pulled_at = None
        self.late, self.random = deque(), random.Random(0)
        signal.signal(signal.SIGUSR1, self.recover)

    def start(self):
        super().start()
        self.usual_speed = self.speed
        self.second_publisher = self.create_publisher(JointState, "joint_states", best_effort(20))

    def recover(self, *_):
        self.showing, self.speed, self.trajectories.active = "", self.usual_speed, True

    def work(self):
        if self.showing != "paused":
            super().work()

    def publish(self, state, stamp):
        simulator = self.simulator
        force, running = simulator.force, simulator.controller.outcome is Outcome.RUNNING
        print(state.time, force, int(running), simulator.peak_force, file=self.trace)
        if self.flaw in IN_MID_PULL and not self.pulled_at and running and force > PULL:
            self.pulled_at, self.showing = stamp, self.flaw
            self.speed = SLOW_MOTION if self.flaw == "slow_motion" else self.speed
            self.trajectories.active = self.flaw != "inactive_controller"
            if self.flaw == "vanished_controller":
                self.trajectories.server.destroy()
        match self.showing:
            case "no_wrench":
                self.joint_states.publish(self.joint_state(state, stamp))
            case "no_joint_states":
                self.wrenches.publish(self.wrench(state, stamp))
            case "no_gripper":
                message = self.joint_state(state, stamp)
                message.position[-1] = math.nan
                self.joint_states.publish(message)
                self.wrenches.publish(self.wrench(state, stamp))
            case "frozen_stamps":
                super().publish(state, self.pulled_at)
            case "no_clock":
                super().publish(state, encode.stamp(0.0))
            case "late":
                self.late.append((state, stamp))
                if state.time - self.late[0][0].time > 0.3:
                    super().publish(*self.late.popleft())
            case "messy":
                self.publish_messily(state, stamp)
            case _:
                super().publish(state, stamp)

    def publish_messily(self, state, stamp):
        """Shuffled, split between two publishers, with strangers, NaN and empty arrays."""
        clean = self.joint_state(state, stamp)
        pairs = [*zip(clean.name, clean.position, strict=True), ("head_pan_joint", 0.3)]
        self.random.shuffle(pairs)
        self.wrenches.publish(self.wrench(state, stamp))
        self.joint_states.publish(JointState(header=clean.header, name=clean.name))
        for publisher, part in ((self.joint_states, pairs[:4]), (self.second_publisher, pairs[4:])):
            absent = [(name, math.nan) for name, _ in pairs if name not in dict(part)]
            names, positions = zip(*part, *absent[:2], strict=True)
            efforts = [math.nan] * len(names)
            publisher.publish(
                JointState(header=clean.header, name=names, position=positions, effort=efforts)
            )

    def _on_pace(self, stamp):
        # The arm cannot have seen what was held back.
        super()._on_pace(encode.stamp(self.simulator.time) if self.late else stamp)


if __name__ == "__main__":
    stay_on_loopback()
    with (
        Path(sys.argv[2]).open("w", buffering=1) as file,
        ros_session(sys.argv[3:]) as stop,
        closing(FlawedRobot(stop, sys.argv[1], file)) as robot,
    ):
        robot.serve()
