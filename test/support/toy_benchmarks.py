"""Work for the runner and the speed harness, importable by the processes that they start."""

import os
import time
from contextlib import contextmanager

import numpy as np

from dependency_explorer.bench.speed.harness import Case, OwnFigure, Peer, Skip, command


def draw(scale, seed):
    return scale * np.random.default_rng(seed).random(2)


def draw_and_count(folder, seed):
    """Leave a mark for each call, and be interrupted at the third."""
    calls = len(list(folder.iterdir())) + 1
    (folder / str(calls)).touch()
    if calls == 3:
        raise KeyboardInterrupt
    return seed


@contextmanager
def counted(size):
    yield lambda: OwnFigure(size, "widgets")


def no_arm(size):
    raise Skip("no arm")


CASES = [
    Case("count", "Python", counted, (3,), "items", Peer("again", counted), clock="wall"),
    Case("move", "ROS", no_arm, (1,), "arms"),
    Case("typo", "command", lambda size: command("--no-such-option"), (1,), "calls"),
    Case("crash", "Python", os._exit, (1,), "calls"),
    Case("hang", "Python", time.sleep, (60,), "s", timeout=0.1),
]
