"""Which nodes make up an exploration, and the parameters that each one gets."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dependency_explorer.errors import InputError
from dependency_explorer.nodes.parameters import PARAMETERS
from dependency_explorer.runs.folder import RunFolder
from dependency_explorer.runs.options import INHERITED


@dataclass(frozen=True)
class NodeKind:
    """The class `class_name` lives in the module of this package that has the node's name.

    A run goes on without a node that only `watches`, and `explore --ros` leaves it out.
    """

    class_name: str
    parameters: str
    watches: bool = False


NODES = {
    "simulator": NodeKind(
        "SimulatorNode", "scene robot seed out resume gui speed lockstep tracker timeout"
    ),
    "arm": NodeKind("ArmNode", "scene robot seed timeout"),
    "perception": NodeKind("PerceptionNode", "scene robot classifier timeout"),
    "belief": NodeKind(
        "BeliefNode", "scene robot strategy seed out resume knowledge open_joint timeout"
    ),
    "action_selection": NodeKind(
        "ActionSelectionNode", "autostart open_joint exit_when_done step max_attempts timeout"
    ),
    "monitor": NodeKind("MonitorNode", "scene robot timeout", watches=True),
}


def node_names(simulated: bool) -> list[str]:
    return [name for name in NODES if simulated or name != "simulator"]


def plan_nodes(arguments: Mapping[str, object], simulated: bool) -> dict[str, dict[str, Any]]:
    """Each node's parameters.

    A resumed run keeps its scene, robot, strategy and seed. One that starts from `knowledge` takes
    them from there unless they are given, since the seed draws the simulated locks.
    """
    values = {name: p.read(arguments.get(name, p.default)) for name, p in PARAMETERS.items()}
    if values["resume"] and not values["out"]:
        raise InputError("resume needs `out`, the folder of the run to go on with")
    if source := values["out"] if values["resume"] else values["knowledge"]:
        settings = RunFolder(Path(source).expanduser()).settings()
        for name in INHERITED:
            if values["resume"] or name not in arguments:
                values[name] = getattr(settings, name)
    return {
        node: {name: values[name] for name in NODES[node].parameters.split()}
        for node in node_names(simulated)
    }


def stay_on_loopback() -> None:
    """Keep this process and its children away from real robots, which answer to the same names."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
