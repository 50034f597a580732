"""The simulated arm without ROS, perception, and the command line's start."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from dependency_explorer.attempts import Attempt, Request
from dependency_explorer.bench.speed.harness import (
    Case,
    OwnFigure,
    Peer,
    Timed,
    command,
    timed_itself,
)
from dependency_explorer.perception.perceiver import Perceiver
from dependency_explorer.robot.hardware import ArmState
from dependency_explorer.runs.knowledge import Knowledge
from dependency_explorer.runs.local import LocalRun
from dependency_explorer.runs.settings import plan_settings

_SCENE, _SEED = "filing-cabinet", 77  # It takes over 60 attempts.


def _begin(scene: str = _SCENE) -> closing[LocalRun]:
    return closing(LocalRun(Knowledge(plan_settings(scene, "pr2", "maxce", _SEED))))


@contextmanager
def _explore(attempts: int, in_robot_time: bool = False) -> Iterator[Timed]:
    with _begin() as run:

        def explore() -> OwnFigure | None:
            list(run.explore(max_attempts=attempts))
            return timed_itself(run.simulator.time) if in_robot_time else None

        yield explore


def _explore_command(attempts: int) -> Timed:
    return command("explore", "--scene", _SCENE, "--seed", _SEED, "--max-attempts", attempts)


def _sweep() -> tuple[LocalRun, Attempt, list[ArmState]]:
    states: list[ArmState] = []
    with _begin("cabinet") as run:
        run.watchers.append(states.append)
        return run, run.arm.actuate(Request(1, "key", 3.0, run.knowledge.positions)), states


def _perception(rate: int) -> Timed:
    """One sweep of the key, with its readings drawn out to `rate`."""
    run, attempt, states = _sweep()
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


def _sweep_in_robot_time(_: int) -> Timed:
    return partial(timed_itself, _sweep()[1].ended)


def _bare_python(_: int) -> Timed:
    return partial(subprocess.run, [sys.executable, "-c", ""], check=True)


_ATTEMPTS, _REAL_TIME = (6, 60), Peer("real time", partial(_explore, in_robot_time=True))
CASES = [
    Case(
        "--help",
        "command line",
        lambda _: command("--help"),
        (1,),
        "call",
        Peer("bare Python", _bare_python),
    ),
    Case("explore", "Python", _explore, _ATTEMPTS, "attempts", _REAL_TIME, calls=1),
    Case(
        "explore and report",
        "command line",
        _explore_command,
        _ATTEMPTS,
        "attempts",
        _REAL_TIME,
        calls=1,
    ),
    Case(
        "perceive one attempt",
        "Python",
        _perception,
        (100, 1000),
        "Hz",
        Peer("real time", _sweep_in_robot_time),
    ),
]
