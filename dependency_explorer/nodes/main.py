"""`dependency-explorer-node NAME [--ros-args ...]`: one node in a process of its own."""

import signal
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from importlib import import_module
from importlib.util import find_spec
from threading import Event
from typing import Any

from threadpoolctl import threadpool_limits

from dependency_explorer.errors import ExplorerError, InputError, unknown_name
from dependency_explorer.nodes.wiring import NODES, stay_on_loopback

BEYOND_LOOPBACK = "--beyond-loopback"
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SIGNAL_DELAY = 0.1
_REMEDIES = {
    "rclpy": "this needs ROS 2: source its setup.bash, or use ./run in the checkout, which "
    "brings its own; `dependency-explorer explore` without --ros needs none",
    "dependency_explorer_interfaces": "dependency_explorer_interfaces is not built: link the "
    "checkout's interfaces/ into the workspace's src (ln -s dependency_explorer/interfaces "
    "src/dependency_explorer_interfaces), run colcon build, and source install/setup.bash",
    "control_msgs": "control_msgs is missing: install it with rosdep, or use ./run in the checkout",
}


def require_ros() -> None:
    for package, remedy in _REMEDIES.items():
        if find_spec(package) is None:
            raise ExplorerError(remedy)


def node_class(name: str) -> Any:
    if name not in NODES:
        raise unknown_name("node", name, NODES)
    return getattr(import_module(f"{__package__}.{name}"), NODES[name].class_name)


@contextmanager
def ros_session(arguments: Sequence[str] = ()) -> Iterator[Event]:
    """Yields an event that Ctrl-C and SIGTERM set. ROS stays up, so that the arm can be stopped."""
    stopping = Event()
    before = [signal.signal(number, lambda *_: stopping.set()) for number in _SIGNALS]
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    try:
        rclpy.init(args=list(arguments), signal_handler_options=SignalHandlerOptions.NO)
        with threadpool_limits(1):
            yield stopping
    finally:
        rclpy.try_shutdown()
        for number, handler in zip(_SIGNALS, before, strict=True):
            signal.signal(number, handler)


def await_first(threads: Sequence[Future]) -> None:
    # In short waits: a signal that the system gives to another thread does not end a long one.
    while not wait(threads, _SIGNAL_DELAY, FIRST_COMPLETED).done:
        pass


def main(argv: Sequence[str] | None = None) -> int:
    name, *arguments = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if name in ("-h", "--help"):
        print(f"usage: dependency-explorer-node {{{','.join(NODES)}}} [--ros-args ...]")
        print(f"The simulator keeps DDS on this machine unless given {BEYOND_LOOPBACK}.")
        return 0
    if name == "simulator" and BEYOND_LOOPBACK not in arguments:
        stay_on_loopback()
    try:
        require_ros()
        create = node_class(name)
        for number in _SIGNALS:  # A second Ctrl-C must not spoil the exit that the first began.
            signal.signal(number, signal.SIG_IGN)
        with (
            ros_session(arguments) as stopping,
            closing(create(name, stopping, {})) as node,
            ThreadPoolExecutor(1) as thread,  # Leaves this one free to take a signal at once.
        ):
            await_first([serving := thread.submit(node.serve)])
            serving.result()
            return node.exit_code()
    except KeyboardInterrupt:
        return 130
    except (ExplorerError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1


if __name__ == "__main__":
    sys.exit(main())
