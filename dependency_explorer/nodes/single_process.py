"""`explore --ros`: all the nodes in this process, a thread each, talking over DDS."""

from collections.abc import Callable, Container, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from threading import Event
from typing import Any

from dependency_explorer.errors import Cancelled, RobotFault
from dependency_explorer.evidence.contact import ContactClassifier
from dependency_explorer.nodes.main import await_first, node_class, require_ros, ros_session
from dependency_explorer.nodes.wiring import NODES, plan_nodes, stay_on_loopback
from dependency_explorer.runs.options import Options, exit_code


def explore(options: Options) -> int:
    require_ros()
    if options.classifier:
        ContactClassifier.load(options.classifier)  # A bad file must not leave a run behind.
    given = {name: value for name, value in vars(options).items() if value is not None}
    given |= {"autostart": True, "exit_when_done": True}
    with running(given, partial(print, flush=True)) as (nodes, threads):
        await_first(threads)
    finding = nodes["action_selection"].finding
    if not (finding and finding.summary):
        raise RobotFault(finding.fault) if finding and finding.fault else Cancelled
    return exit_code(finding.stop_reason, options.open_joint)


@contextmanager
def running(
    arguments: Mapping[str, object], say: Callable[[str], object], only: Container[str] = NODES
) -> Iterator[tuple[dict[str, Any], list[Future]]]:
    """Start a simulation's nodes. On leaving, stop them and raise the first error of any."""
    plan = plan_nodes(arguments, simulated=True)
    stay_on_loopback()
    from dependency_explorer.nodes.company import checking_for_company

    with checking_for_company(plan["simulator"]["robot"]):
        classes = {n: node_class(n) for n in plan if n in only and not NODES[n].watches}
    errors: list[BaseException] = []
    with ros_session() as stopping, ExitStack() as stack:
        nodes = {
            name: stack.enter_context(closing(create(name, stopping, plan[name])))
            for name, create in classes.items()
        }
        if "action_selection" in nodes:
            nodes["action_selection"].say = say
        stack.callback(_raise_first, errors)
        pool = stack.enter_context(ThreadPoolExecutor(len(nodes)))
        stack.callback(stopping.set)
        yield nodes, [pool.submit(_serve, node, stopping, errors) for node in nodes.values()]


def _raise_first(errors: list[BaseException]) -> None:
    if errors:
        raise errors[0]


def _serve(node: Any, stopping: Event, errors: list[BaseException]) -> None:
    try:
        node.serve()
    except BaseException as error:
        errors.append(error)
    finally:
        stopping.set()
