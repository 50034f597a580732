"""What sim.launch.py and robot.launch.py share."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from dependency_explorer.errors import ExplorerError
from dependency_explorer.nodes.company import checking_for_company
from dependency_explorer.nodes.main import BEYOND_LOOPBACK, require_ros
from dependency_explorer.nodes.parameters import PARAMETERS, Parameter
from dependency_explorer.nodes.wiring import NODES, node_names, plan_nodes, stay_on_loopback
from dependency_explorer.paths import share_folder
from dependency_explorer.robot.file import load_robot, needs_description
from dependency_explorer.runs.options import INHERITED
from dependency_explorer.scene.file import load_scene
from dependency_explorer.scene.model import Model
from dependency_explorer.scene.urdf_writer import model_to_urdf

_NAMESPACE = Parameter("namespace", "", "The namespace of the nodes, and of the robot's names")
_RVIZ = Parameter("rviz", False, "Start RViz")
_LOOPBACK = Parameter("loopback", True, "Keep DDS on this machine")
_PUT_BACK = Parameter("put_back", False, "With `knowledge`: each joint is at its start again")
_TIME_TO_STOP = "30"  # Seconds after Ctrl-C in which to stop the arm and write the result.


def describe(simulated: bool) -> LaunchDescription:
    """On a robot, `scene` and `robot` have no default: a wrong one would move a real arm."""
    used = {name for node in node_names(simulated) for name in NODES[node].parameters.split()}
    parameters = [p for name, p in PARAMETERS.items() if name in used - {"ran_on"}]
    parameters += [_NAMESPACE, _RVIZ, _LOOPBACK if simulated else _PUT_BACK]
    if simulated:
        parameters = [replace(p, default=True) if p.name == "autostart" else p for p in parameters]
    arguments = [
        DeclareLaunchArgument(
            p.name,
            default_value=str(p.default) if simulated or p.name not in ("scene", "robot") else None,
            description=p.description,
        )
        for p in parameters
    ]
    typed: set[str] = set()  # What the user gave, as seen before the defaults are filled in.
    note = OpaqueFunction(function=lambda context: typed.update(context.launch_configurations))
    start = OpaqueFunction(function=_nodes, args=[parameters, typed, simulated])
    return LaunchDescription([note, *arguments, start])


def _nodes(
    context: LaunchContext, parameters: list[Parameter], typed: set[str], simulated: bool
) -> list[Node]:
    require_ros()
    values = {p.name: p.read(context.launch_configurations[p.name]) for p in parameters}
    if values.get("loopback"):
        stay_on_loopback()
    if values["rviz"] and simulated:
        values["speed"] = values["speed"] or 1.0
    given = {
        name: value for name, value in values.items() if name in typed or name not in INHERITED
    }
    plan = plan_nodes(given, simulated)
    robot = plan["arm"]["robot"]
    with checking_for_company(robot if simulated else None, values["namespace"]):
        # A wrong file is better reported once, here, than by every node.
        load_scene(plan["arm"]["scene"])
        model = None if needs_description(robot) else load_robot(robot).model
    node = partial(Node, namespace=values["namespace"] or None, output="screen")
    nodes = [
        node(
            package="dependency_explorer",
            executable="dependency-explorer-node",
            exec_name=name,
            arguments=[name, *([] if values.get("loopback", True) else [BEYOND_LOOPBACK])],
            parameters=[{key: _typed(value) for key, value in settings.items()}],
            sigterm_timeout=_TIME_TO_STOP,
            on_exit=None if NODES[name].watches else partial(_end_with, name),
        )
        for name, settings in plan.items()
    ]
    return nodes + (_viewers(node, model, simulated) if values["rviz"] else [])


def _viewers(node: Callable[..., Node], model: Model | None, simulated: bool) -> list[Node]:
    """RViz and, where no real robot brings one, a robot_state_publisher."""
    arguments = ["-d", str(share_folder() / "rviz" / "explorer.rviz")]
    arguments += ["-f", model.root] if model else []
    viewers = [node(package="rviz2", executable="rviz2", arguments=arguments)]
    if simulated and model:
        name, urdf = "robot_state_publisher", _typed(model_to_urdf(model))
        viewers.append(
            node(package=name, executable=name, parameters=[{"robot_description": urdf}])
        )
    return viewers


def _typed(value: object) -> ParameterValue:
    """Or launch would read text as YAML, and make a number of a folder called 1."""
    return ParameterValue(value, value_type=type(value))


def _end_with(name: str, event: Any, context: LaunchContext) -> Shutdown | None:
    if event.returncode and not context.is_shutdown:
        raise ExplorerError(f"the {name} node failed; its last lines say why")
    return None if context.is_shutdown else Shutdown(reason=f"the {name} node has ended")
