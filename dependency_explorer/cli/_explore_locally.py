"""`explore` without ROS: the run, with its terminal output, signals, window and video."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import lru_cache
from pathlib import Path

from dependency_explorer.errors import Cancelled, RobotFault
from dependency_explorer.evidence.contact import ContactClassifier
from dependency_explorer.robot.hardware import ArmState
from dependency_explorer.runs.knowledge import Knowledge
from dependency_explorer.runs.local import LocalRun
from dependency_explorer.runs.options import Options, exit_code
from dependency_explorer.runs.settings import prepare_run
from dependency_explorer.runs.words import (
    describe_attempt,
    describe_belief,
    describe_request,
    describe_result,
    describe_start,
)
from dependency_explorer.views.report import write_report
from dependency_explorer.views.video import VideoRecorder

Watcher = Callable[[ArmState], None]


def explore(options: Options, video: Path | None = None) -> int:
    classifier = ContactClassifier.load(options.classifier) if options.classifier else None
    folder, settings = prepare_run(options)
    knowledge = Knowledge(settings, folder.records())
    with ExitStack() as stack:
        run = stack.enter_context(closing(LocalRun(knowledge, options.gui, classifier)))
        if video:
            recorder = stack.enter_context(VideoRecorder(video, run.scene, run.robot))
            run.watchers.append(_filming(run, recorder))
        if options.gui:
            run.watchers.append(_in_real_time())
        run.watchers.append(stack.enter_context(_cancel_on_signal()))

        if not options.resume:
            folder.create(settings, "simulator")
        print(describe_start(settings), flush=True)
        stop_reason, fault = "cancelled", ""
        try:
            for _ in run.explore(folder.append, options.open_joint, options.max_attempts):
                print(describe_attempt(knowledge), flush=True)
            stop_reason = str(knowledge.stop_reason)
        except RobotFault as error:
            stop_reason, fault = "fault", str(error)
        except Cancelled:
            pass
        result = knowledge.result(stop_reason, fault)
        folder.write_result(result)
        print("", *describe_result(result, settings), sep="\n", flush=True)
    print(f"Report: {write_report(folder.path)}")
    return exit_code(stop_reason, options.open_joint)


@contextmanager
def _cancel_on_signal() -> Iterator[Watcher]:
    """Turn Ctrl-C and SIGTERM into a cancel at the next reading, where the arm can stop well."""
    caught: list[int] = []

    def watcher(_: ArmState) -> None:
        if caught:
            caught.clear()
            raise Cancelled

    before = {
        number: signal.signal(number, lambda number, _: caught.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield watcher
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _in_real_time() -> Watcher:
    began = time.monotonic()
    return lambda state: time.sleep(max(0.0, began + state.time - time.monotonic()))


def _filming(run: LocalRun, recorder: VideoRecorder) -> Watcher:
    @lru_cache(maxsize=1)
    def caption(attempts: int, parking: bool) -> str:
        if run.request:
            return (
                f"{describe_request(run.request, run.knowledge)} {describe_belief(run.knowledge)}"
            )
        result = run.knowledge.result(run.knowledge.stop_reason)
        return " ".join(describe_result(result, run.knowledge.settings)[1:])

    def watcher(state: ArmState) -> None:
        text = caption(len(run.knowledge.records), run.request is None)
        positions = run.simulator.furniture_positions()
        recorder.add(state.time, state.position, state.width, positions, text)

    return watcher
