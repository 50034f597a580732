"""A node beside the running ones, from which to time them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import rclpy
from dependency_explorer_interfaces.action import Explore
from rclpy.executors import SingleThreadedExecutor

from dependency_explorer.errors import ExplorerError
from dependency_explorer.nodes import topics
from dependency_explorer.nodes.actions import Client, SentGoal
from dependency_explorer.nodes.single_process import running
from dependency_explorer.nodes.wiring import NODES

_PATIENCE = 600.0


class Stopwatch:
    def __init__(self, nodes: dict[str, Any]) -> None:
        self.nodes, self.node = nodes, rclpy.create_node("stopwatch")
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)

    def until(self, condition: Callable[[], object], period: float = 0.05) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            if time.monotonic() > deadline or any(n.stopping.is_set() for n in self.nodes.values()):
                raise ExplorerError("the nodes stopped, or took too long")
            self._executor.spin_once(timeout_sec=period)

    def rest(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def explore(self, attempts: int) -> SentGoal:
        client, selection = (
            Client(self.node, Explore, topics.EXPLORE),
            self.nodes["action_selection"],
        )
        self.until(lambda: not client.missing() and selection.is_ready)
        return SentGoal(client, Explore.Goal(max_attempts=attempts))

    def finish(self, goal: SentGoal) -> None:
        self.until(lambda: not goal.open)
        if goal.result.finding.fault:
            raise ExplorerError(goal.result.finding.fault)


@contextmanager
def beside(*only: str, **arguments: object) -> Iterator[Stopwatch]:
    with running({"out": "run", **arguments}, lambda line: None, only or NODES) as (nodes, _):
        yield Stopwatch(nodes)
