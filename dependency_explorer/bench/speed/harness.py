"""Time a feature in a fresh process. An area's module lists what to time:

def fit(samples):
    data = make_data(samples)           # not timed
    return lambda: Model().fit(data)    # timed

CASES = [Case("fit", "Python", fit, (1_000, 10_000), "samples", peer=Peer("cvxpy", fit_cvxpy))]
"""

import multiprocessing
import os
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from statistics import median
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple, TypeAlias, cast

from threadpoolctl import threadpool_limits

from dependency_explorer.errors import ExplorerError, MissingExtraError

Timed: TypeAlias = Callable[[], object]
Prepare: TypeAlias = Callable[[int], Timed | AbstractContextManager[Timed]]

ENOUGH_SECONDS = 1.0
_GRACE_SECONDS = 2.0


class Skip(Exception):
    """Raise this, with the reason, where a case cannot run on this machine."""


class OwnFigure(NamedTuple):
    """What a timed call may return to have it reported, such as (12.5, "x real time").

    With `seconds`, those count in place of the whole call's.
    """

    value: float
    unit: str
    seconds: float | None = None


def timed_itself(seconds: float) -> OwnFigure:
    return OwnFigure(seconds, "", seconds)


class Peer(NamedTuple):
    """Another way to do the same job: a library or a stated baseline."""

    name: str
    prepare: Prepare


@dataclass(frozen=True)
class Case:
    """One feature through one interface.

    Attributes:
        prepare: Takes a size, sets up in an empty working folder, and returns the call to time,
            or a context manager that yields it.
        sizes: A usual size and one ten times larger, counted in `unit`.
        calls: The call is repeated this often, or until a second has passed; the median counts.
        clock: "cpu" counts this process and the children that it waited for, and is steady on a
            busy machine. "wall" is for work that waits, or that other processes do.
        timeout: Seconds allowed for one size, set-up included.
    """

    feature: str
    interface: str
    prepare: Prepare
    sizes: tuple[int, ...]
    unit: str
    peer: Peer | None = None
    calls: int = 25
    clock: Literal["cpu", "wall"] = "cpu"
    timeout: float = 900.0


class Measurement(NamedTuple):
    """Seconds a call and the peak memory of the largest process, or else why there are none."""

    seconds: float | None = None
    peak_megabytes: float | None = None
    figure: OwnFigure | None = None
    note: str = ""
    failed: bool = False


def command(*arguments: object) -> Timed:
    """The call that runs `dependency-explorer ARGUMENTS` as a user would."""

    def run() -> None:
        words = [sys.executable, "-m", "dependency_explorer", *map(str, arguments)]
        result = subprocess.run(words, capture_output=True, text=True, check=False)
        if result.returncode:
            raise ExplorerError(result.stderr.strip().rpartition("\n")[2])

    return run


def measure(module: str, index: int, size: int, peer: bool = False) -> Measurement:
    """Time `CASES[index]` of a module, or its peer, on one thread of a fresh process."""
    timeout = import_module(module).CASES[index].timeout
    # A spawned process would inherit our peak memory; one forked from the bare server does not.
    context = multiprocessing.get_context("forkserver")
    receiver, sender = context.Pipe(duplex=False)
    with TemporaryDirectory() as folder, receiver:
        process = context.Process(target=_report, args=(sender, folder, module, index, size, peer))
        process.start()
        sender.close()
        try:
            if not receiver.poll(timeout):
                return Measurement(note=f"failed: not done after {timeout:g} s", failed=True)
            return receiver.recv()
        except EOFError:
            return Measurement(note="failed: the process died", failed=True)
        finally:
            _end(process)


def _end(process: BaseProcess) -> None:
    """End a measuring process and all that it started, gently at first."""
    for stop in (signal.SIGINT, signal.SIGKILL):
        process.join(_GRACE_SECONDS)
        with suppress(ProcessLookupError):
            os.killpg(cast(int, process.pid), stop)
    process.kill()
    process.join()


def _report(
    sender: Connection, folder: str, module: str, index: int, size: int, peer: bool
) -> None:
    os.setpgid(0, 0)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    case = import_module(module).CASES[index]
    os.chdir(folder)
    try:
        sender.send(_time(case, case.peer.prepare if peer else case.prepare, size))
    except (Skip, MissingExtraError) as reason:
        sender.send(Measurement(note=f"skipped: {reason}"))
    except ExplorerError as error:
        sender.send(Measurement(note=f"failed: {error}", failed=True))


def _time(case: Case, prepare: Prepare, size: int) -> Measurement:
    clock = _cpu_seconds if case.clock == "cpu" else time.perf_counter
    times: list[float] = []
    figures: list[OwnFigure] = []
    with ExitStack() as stack:
        prepared = prepare(size)
        call = (
            stack.enter_context(prepared)
            if isinstance(prepared, AbstractContextManager)
            else prepared
        )
        stack.enter_context(threadpool_limits(1))
        while len(times) < case.calls and sum(times) < ENOUGH_SECONDS:
            start = clock()
            result = call()
            times.append(clock() - start)
            if isinstance(result, OwnFigure):
                figures.append(result)
    figure = sorted(figures)[len(figures) // 2] if figures else None
    seconds = figure.seconds if figure and figure.seconds else median(times)
    return Measurement(seconds, _peak_megabytes(), figure if figure and figure.unit else None)


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _peak_megabytes() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    peak = max(usage.ru_maxrss for usage in usages)
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6
