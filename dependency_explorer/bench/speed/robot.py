"""The simulated arm without ROS, perception, and the command line's start."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import count
from time import process_time

import numpy as np

from dependency_explorer.attempts import Request
from dependency_explorer.bench.speed.harness import Case, OwnFigure, Timed, command
from dependency_explorer.perception.perceiver import Perceiver
from dependency_explorer.robot.hardware import ArmState
from dependency_explorer.runs.knowledge import Knowledge
from dependency_explorer.runs.local import LocalRun
from dependency_explorer.runs.settings import plan_settings


def _cabinet() -> LocalRun:
    return LocalRun(Knowledge(plan_settings("cabinet", "pr2", "maxce", seed=77)))


@contextmanager
def _attempts(attempts: int) -> Iterator[Timed]:
    with closing(_cabinet()) as run:
        rng, joints = np.random.default_rng(0), run.knowledge.settings.joints

        def attempt_at_random() -> OwnFigure:
            began = process_time()
            for number in range(1, attempts + 1):
                joint, positions = joints[number % len(joints)], run.knowledge.positions
                target = (positions[joint.name] + rng.uniform(0.2, 0.8) * joint.upper) % joint.upper
                attempt = run.arm.actuate(Request(number, joint.name, target, positions))
                run.knowledge.take(run.perceiver.observe(attempt))
            return OwnFigure(run.simulator.time / (process_time() - began), "x real time")

        yield attempt_at_random


def _explore_command(_: int) -> Timed:
    folders = count()
    return lambda: command("explore", "--seed", "77", "--out", f"run-{next(folders)}")()


def _perception(rate: int) -> Timed:
    """One sweep of the key, with its readings drawn out to `rate`."""
    states: list[ArmState] = []
    with closing(_cabinet()) as run:
        run.watchers.append(states.append)
        attempt = run.arm.actuate(Request(1, "key", 3.0, run.knowledge.positions))
    times = np.arange(0, attempt.ended + 1 / rate, 1 / rate)
    nearest = np.searchsorted([state.time for state in states[:-1]], times)
    readings = [replace(states[i], time=time) for i, time in zip(nearest, times, strict=True)]

    def perceive() -> None:
        perceiver = Perceiver(run.robot, run.scene)
        for state in readings:
            perceiver.add(state)
        if not perceiver.observe(attempt).moved:
            raise RuntimeError("perception missed that the key moved")

    return perceive


CASES = [
    Case("--help", "command line", lambda _: command("--help"), (1,), "call"),
    Case("explore the cabinet", "command line", _explore_command, (1,), "run", calls=1),
    Case("attempts in simulation", "Python", _attempts, (8, 80), "attempts", calls=1),
    Case("perceive one attempt", "Python", _perception, (100, 1000), "Hz"),
]
