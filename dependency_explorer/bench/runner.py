"""Seeded runs, spread over processes or a Dask cluster, that survive an interruption.

def solve(case, seed):          # at module level; returns JSON data, NumPy values allowed
    ...

results = run_cases(solve, cases, RunPlan.from_args(args))     # results[case][run]
"""

import argparse
import hashlib
import json
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import joblib
import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import tqdm

import dependency_explorer
from dependency_explorer.errors import ExplorerError, InputError, require

Work: TypeAlias = Callable[[Any, int], Any]

FINISHED_FILE = "finished-runs.jsonl"
FINISHED_VERSION = 1
CONNECT_TIMEOUT = 10.0
MAX_RUNS = 100_000


@dataclass(frozen=True)
class RunPlan:
    """How many runs to make and where. Only `runs` and `seed` bear on the numbers."""

    out: Path
    runs: int
    seed: int = 0
    jobs: int | None = None  # one per core
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.runs > MAX_RUNS:
            raise InputError(f"{self.runs:,} runs are too many; the limit is {MAX_RUNS:,}")

    @classmethod
    def from_args(cls, args: argparse.Namespace) -> "RunPlan":
        return cls(args.out, args.runs, args.seed, args.jobs, args.scheduler)

    def seeds(self) -> list[int]:
        """One seed for each run. More runs extend the list; another `seed` gives a fresh one."""
        return np.random.SeedSequence(self.seed).generate_state(self.runs).tolist()


class _Task(NamedTuple):
    key: str
    case: int
    seed: int


def run_cases(work: Work, cases: Sequence[Any], plan: RunPlan, label: str = "") -> list[list[Any]]:
    """Call `work(case, seed)` for every case and run, and return `results[case][run]`.

    Every case meets the same seeds, so that results are paired by run. Each result is saved as
    JSON when it arrives, and comes back as JSON gives it: arrays and tuples as lists. A saved
    result is used again only for the same function, case, seed and package code, so a case
    (anything that pickles) must hold every setting that `work` depends on.
    """
    plan.out.mkdir(parents=True, exist_ok=True)
    path = plan.out / FINISHED_FILE
    settings = [joblib.hash((_code_digest(), work, case)) for case in cases]
    tasks = [
        _Task(f"{setting}-{seed}", index, seed)
        for seed in plan.seeds()
        for index, setting in enumerate(settings)
    ]
    finished = _read_finished(path)
    missing = [task for task in tasks if task.key not in finished]
    if missing:
        spread = _on_cluster if plan.scheduler else _on_this_machine
        done = len(tasks) - len(missing)
        with (
            path.open("a", encoding="utf-8") as log,
            closing(spread(work, cases, missing, plan)) as lines,
        ):
            log.write("\n")  # ends a line that an interruption tore
            for line in tqdm(lines, label, len(tasks), initial=done, unit="run", mininterval=1):
                print(line, file=log, flush=True)
                record = json.loads(line)
                finished[record["key"]] = record["result"]
    results = [finished[task.key] for task in tasks]
    return [results[index :: len(cases)] for index in range(len(cases))]


def _run_one(work: Work, case: Any, task: _Task) -> str:
    with threadpool_limits(1):  # rounding depends on the number of threads
        result = work(case, task.seed)
    record = {"version": FINISHED_VERSION, "key": task.key, "result": result}
    return json.dumps(record, default=lambda value: value.tolist())


def _on_this_machine(
    work: Work, cases: Sequence[Any], tasks: list[_Task], plan: RunPlan
) -> Generator[str, None, None]:
    jobs = min(plan.jobs or joblib.cpu_count(), len(tasks))
    calls = (joblib.delayed(_run_one)(work, cases[task.case], task) for task in tasks)
    yield from joblib.Parallel(jobs, return_as="generator")(calls)


def _on_cluster(
    work: Work, cases: Sequence[Any], tasks: list[_Task], plan: RunPlan
) -> Generator[str, None, None]:
    distributed = require("distributed", "dask")
    try:
        client = distributed.Client(plan.scheduler, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {plan.scheduler}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_TIMEOUT)
        except (TimeoutError, distributed.TimeoutError) as error:
            raise ExplorerError(f"the Dask cluster at {plan.scheduler} has no workers") from error
        if set(client.run(_code_digest).values()) != {_code_digest()}:
            raise ExplorerError("the Dask workers have another version of dependency_explorer")
        sent = client.scatter(list(cases), hash=False)  # once each: a case may hold a data set
        futures = [client.submit(_run_one, work, sent[task.case], task) for task in tasks]
        for future in distributed.as_completed(futures, loop=client.loop):
            yield future.result()


def _read_finished(path: Path) -> dict[str, Any]:
    finished = {}
    if path.exists():
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, KeyError, TypeError):  # torn or edited: run it again
                record = json.loads(line)
                finished[record["key"]] = record["result"]
    return finished


@cache
def _code_digest() -> str:
    sources = sorted(Path(dependency_explorer.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
