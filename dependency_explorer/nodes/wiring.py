"""Which nodes make up an exploration, and the parameters that each one gets."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dependency_explorer.errors import InputError
from dependency_explorer.nodes.parameters import PARAMETERS
from dependency_explorer.runs.folder import RunFolder
from dependency_explorer.runs.knowledge import Knowledge
from dependency_explorer.runs.options import inherit
from dependency_explorer.runs.words import amount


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
        "BeliefNode", "scene robot strategy seed out resume knowledge ran_on open_joint timeout"
    ),
    "action_selection": NodeKind(
        "ActionSelectionNode", "autostart open_joint exit_when_done step max_attempts timeout"
    ),
    "monitor": NodeKind("MonitorNode", "scene robot timeout", watches=True),
}


def node_names(simulated: bool) -> list[str]:
    return [name for name in NODES if simulated or name != "simulator"]


def plan_nodes(arguments: Mapping[str, object], simulated: bool) -> dict[str, dict[str, Any]]:
    """Each node's parameters, from the `arguments` that the user gave."""
    ran_on = "simulator" if simulated else "robot"
    given = {name: p.read(arguments[name]) for name, p in PARAMETERS.items() if name in arguments}
    values = {name: p.default for name, p in PARAMETERS.items()}
    values |= {**inherit(given, ran_on), "ran_on": ran_on}
    if not simulated and values["knowledge"] and not arguments.get("put_back"):
        _check_left_at_start(RunFolder(Path(str(values["knowledge"])).expanduser()))
    return {
        node: {name: values[name] for name in NODES[node].parameters.split()}
        for node in node_names(simulated)
    }


def _check_left_at_start(earlier: RunFolder) -> None:
    """A new run takes each joint to be at its start, and would fly into an open drawer."""
    settings = earlier.settings()
    positions = Knowledge(settings, earlier.records()).positions
    if moved := [j for j in settings.joints if abs(positions[j.name] - j.start) > j.min_travel]:
        left = ", ".join(f"{j.name} at {amount(positions[j.name], j.unit)}" for j in moved)
        raise InputError(
            f"{earlier.path} left {left}: resume that run, or put each joint back at its start "
            "and add put_back:=true"
        )


def stay_on_loopback() -> None:
    """Keep this process and its children away from real robots, which answer to the same names."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
