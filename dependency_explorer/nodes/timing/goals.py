"""How fast goals are served, cancelled and followed by the next."""

import time
from collections.abc import Callable
from pathlib import Path

from dependency_explorer_interfaces import msg
from dependency_explorer_interfaces.action import ActuateJoint, Park

from dependency_explorer.attempts import Ending, Record, Request
from dependency_explorer.nodes import decode, encode, topics
from dependency_explorer.nodes.actions import Client, SentGoal, ServedGoal, serve_action
from dependency_explorer.nodes.base import latched
from dependency_explorer.nodes.timing.stopwatch import beside
from dependency_explorer.robot.hardware import Outcome

_PULL = 12.0  # N


def seconds_to_explore(scene: str, attempts: int) -> tuple[float, float]:
    """Wall time and robot time, from a goal to its result and report."""
    with beside(scene=scene) as watch:
        goal = watch.explore(attempts)
        simulator = watch.nodes["simulator"].simulator
        robot, wall = simulator.time, time.perf_counter()
        watch.finish(goal)
        return time.perf_counter() - wall, simulator.time - robot


def seconds_to_stop() -> float:
    """Robot time from cancelling Explore in mid-pull until the controller holds the arm."""
    with beside(speed=1) as watch:
        goal = watch.explore(2)  # One of them pulls the locked drawer.
        simulator = watch.nodes["simulator"].simulator
        controller = simulator.controller
        watch.until(lambda: simulator.force > _PULL and controller.outcome is Outcome.RUNNING, 0.01)
        start = simulator.time
        goal.cancel()
        watch.until(lambda: controller.outcome is not Outcome.RUNNING, 0.002)
        seconds = simulator.time - start
        watch.finish(goal)
        return seconds


def seconds_to_cancel() -> float:
    """Until an idle action server has accepted a cancel."""
    with beside("perception") as watch:
        goals: list[ServedGoal] = []
        serve_action(watch.node, Park, topics.PARK, lambda _: "", goals.append)
        client = Client(watch.node, Park, topics.PARK)
        watch.until(lambda: not client.missing())
        sent = SentGoal(client, Park.Goal())
        watch.rest(0.2)
        start = time.perf_counter()
        sent.cancel()
        watch.until(lambda: goals[0].cancel_requested)
        seconds = time.perf_counter() - start
        goals[0].end(Park.Result(), False)
        watch.until(lambda: not sent.open)
        return seconds


def decision_delays(run: Path, attempts: int, observe: Callable[[Request], Record]) -> list[float]:
    """From each observation to the next goal, with `observe` in place of the arm and perception."""
    delays: list[float] = []
    published: list[float] = []
    with beside("belief", "action_selection", out=run, resume=True) as watch:
        observations = watch.node.create_publisher(msg.Observation, topics.OBSERVATION, latched())
        goals: list[ServedGoal] = []
        serve_action(watch.node, ActuateJoint, topics.ACTUATE_JOINT, lambda _: "", goals.append)
        serve_action(
            watch.node, Park, topics.PARK, lambda _: "", lambda g: g.end(Park.Result(), True)
        )
        exploring = watch.explore(attempts)
        while True:
            watch.until(lambda: goals or not exploring.open)
            if not goals:
                watch.finish(exploring)
                return delays
            delays += [time.perf_counter() - moment for moment in published]
            goal = goals.pop()
            request = goal.request.request
            observation = encode.observation(request.run, observe(decode.request(request)))
            goal.end(ActuateJoint.Result(attempt=msg.Attempt(ending=Ending.FINISHED.value)), True)
            # An attempt takes seconds, in which the nodes finish with the one before.
            watch.rest(0.2)
            published = [time.perf_counter()]
            observations.publish(observation)
