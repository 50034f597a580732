"""The simulated arm on whole scenes: is it right, after how many attempts, at what force."""

from collections.abc import Sequence
from contextlib import closing
from itertools import groupby
from time import process_time
from typing import Any

import numpy as np

from dependency_explorer.bench.output import format_table, write_csv
from dependency_explorer.bench.runner import RunPlan, run_cases
from dependency_explorer.runs.knowledge import Knowledge
from dependency_explorer.runs.local import LocalRun
from dependency_explorer.runs.settings import plan_settings
from dependency_explorer.scene.bullet import Body, connect
from dependency_explorer.scene.file import load_scene, load_secrets
from dependency_explorer.scene.scene import Scene
from dependency_explorer.scene.secrets import Lock


def explore(case: tuple[str, str], seed: int) -> dict[str, Any]:
    """One run, judged against the simulator's truth. Forces are the true ones."""
    scene, robot = case
    knowledge = Knowledge(plan_settings(scene, robot, "maxce", seed))
    began = process_time()
    with closing(LocalRun(knowledge)) as run:
        undecided = sum(record.moved is None for record in run.explore())
        simulator, seconds = run.simulator, process_time() - began
    result = knowledge.result(knowledge.stop_reason)
    truth = {(lock.master, lock.joint): lock for lock in _true_locks(scene, seed)}
    found = {(lock["master"], lock["joint"]): lock for lock in result["locks"]}
    right = found.keys() == truth.keys()
    return {
        "scene": scene,
        "seed": seed,
        "solved": right and all(_frees(truth[k], found[k]["free_between"]) for k in truth),
        "false_locks": len(found.keys() - truth.keys()),
        "least_probability": min((lock["probability"] for lock in found.values()), default=0.0),
        "attempts": result["attempts"],
        "undecided": undecided,
        "stop_reason": result["stop_reason"],
        "peak_force": simulator.peak_force,
        "peak_torque": simulator.peak_torque,
        "robot_seconds": simulator.time,
        "times_real_time": simulator.time / seconds,
    }


def run(plan: RunPlan, scenes: Sequence[str], robot: str) -> None:
    results = run_cases(explore, [(scene, robot) for scene in scenes], plan, "scenes")
    rows = [row for runs in results for row in runs]
    write_csv(plan.out / "runs.csv", list(rows[0]), (list(row.values()) for row in rows))
    summaries = [_summary(runs) for runs in results]
    print(format_table(list(summaries[0]), (list(row.values()) for row in summaries)))


def _summary(runs: list[dict[str, Any]]) -> dict[str, Any]:
    column = {name: [run[name] for run in runs] for name in runs[0]}
    return {
        "scene": column["scene"][0],
        "solved": f"{sum(column['solved'])} of {len(runs)}",
        "false locks": sum(column["false_locks"]),
        "least probability": min(column["least_probability"]),
        "median attempts": float(np.median(column["attempts"])),
        "most attempts": max(column["attempts"]),
        "peak N": max(column["peak_force"]),
        "peak Nm": max(column["peak_torque"]),
        "times real time": float(np.median(column["times_real_time"])),
    }


def _frees(lock: Lock, spans: list[list[float]]) -> bool:
    return bool(spans) and all(
        any(first <= low and high <= last for first, last in lock.free_between)
        for low, high in spans
    )


def _true_locks(name: str, seed: int) -> list[Lock]:
    """The scene's locks, and for each pair of links that collide, the lock that they amount to."""
    secrets, scene = load_secrets(name, seed), load_scene(name)
    locks = list(secrets.locks)
    for pair in secrets.contacts:
        master, joint = (
            next(j.name for j in reversed(scene.model.chain(link)) if j.name in scene.joints)
            for link in pair
        )
        locks.append(Lock(joint, master, _clear_ranges(scene, pair, master, joint)))
    return locks


def _clear_ranges(
    scene: Scene, pair: tuple[str, str], master: str, joint: str
) -> tuple[tuple[float, float], ...]:
    """Where the master must stand for the joint to leave its start without the links meeting."""
    opened = scene.start[joint] + scene.joints[joint].min_travel
    positions = np.linspace(scene.joints[master].lower, scene.joints[master].upper, 201)
    client = connect()
    body = Body(client, scene.model, scene.pose)
    first, second = (body.link_index[link] for link in pair)

    def is_clear(position: float) -> bool:
        body.set_positions({master: position, joint: opened})
        return not client.getClosestPoints(body.id, body.id, 0.0, first, second)

    runs = [list(run) for clear, run in groupby(positions, is_clear) if clear]
    client.disconnect()
    return tuple((run[0], run[-1]) for run in runs)
