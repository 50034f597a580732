"""Read robot files. docs/formats.md describes them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from dependency_explorer.errors import InputError, unknown_name
from dependency_explorer.paths import find_config
from dependency_explorer.robot.description import Gripper, Robot, WristSensor
from dependency_explorer.scene.model import Model, ModelJoint
from dependency_explorer.scene.resources import require_resource
from dependency_explorer.scene.travel import read_position, read_within
from dependency_explorer.scene.urdf import parse_model, read_model
from dependency_explorer.yaml_file import Entry, grasp_frame, read_document, read_pose

VERSION = 1
# Each key's field, and a bound past which it was surely typed in another unit.
_OPTIONAL: dict[str, dict[str, tuple[str, float, str]]] = {
    "limits": {
        "force": ("force_limit", 500, "N"),
        "torque": ("torque_limit", 50, "Nm"),
        "stale_after": ("stale_after", 10, "s"),
    },
    "speeds": {
        "slide": ("slide_speed", 0.5, "m/s"),
        "turn": ("turn_speed", 5, "rad/s"),
        "fly": ("fly_speed", 0.5, "m/s"),
    },
}


def needs_description(name_or_path: str | Path) -> bool:
    """Whether the file leaves the model to the robot_description topic."""
    return "urdf" not in _sections(find_config("robot", name_or_path))


def action_names(name_or_path: str | Path) -> list[str]:
    """The arm's and the gripper's action, which a file names even if it leaves out the model."""
    sections = _sections(find_config("robot", name_or_path))
    parts = (sections[part].mapping() for part in ("controller", "gripper"))
    return [fields["action"].text() for fields in parts if "action" in fields]


def load_robot(name_or_path: str | Path, description: str | None = None) -> Robot:
    """`description` is the URDF text for a file that names no `urdf`."""
    file = find_config("robot", name_or_path)
    sections = _sections(file)
    model = _model(file, sections.get("urdf"), description)
    tool = sections["tool"].fields("frame approach closing", "point")
    tool_frame = tool["frame"].choice("link", model.links)
    joints = _arm_joints(sections["joints"], model, tool_frame)
    home, speed, stiffness = np.array(list(joints.values())).T
    controller = sections["controller"].fields("action rate")
    topic = sections.get("joint_states")
    return Robot(
        name=file.stem,
        model=model,
        base=read_pose(sections.get("base")),
        joints=tuple(joints),
        home=home,
        speed=speed,
        stiffness=stiffness,
        tool_frame=tool_frame,
        tool=grasp_frame(tool),
        gripper=_gripper(sections["gripper"], model),
        sensor=_sensor(sections.get("wrist_sensor"), model),
        trajectory_action=controller["action"].text(),
        joint_states_topic=topic.text() if topic else "joint_states",
        control_rate=controller["rate"].positive(),
        **dict(_optional(sections)),
    )


def _optional(sections: dict[str, Entry]) -> Iterator[tuple[str, float]]:
    for section in _OPTIONAL.keys() & sections.keys():
        keys = _OPTIONAL[section]
        for key, entry in sections[section].fields("", " ".join(keys)).items():
            field, most, unit = keys[key]
            if entry.positive() > most:
                raise entry.error(f"{entry.text()} is above {most:g} {unit}; give it in {unit}")
            yield field, entry.positive()


def _sections(file: Path) -> dict[str, Entry]:
    optional = "version urdf base joint_states wrist_sensor limits speeds"
    return read_document(file, VERSION).fields("joints tool controller gripper", optional)


def _model(file: Path, urdf: Entry | None, description: str | None) -> Model:
    if urdf:
        reference = urdf.text()
        with urdf.blamed():
            return read_model(require_resource(reference, file.parent))
    if description is None:
        raise InputError(f"{file} needs `urdf` here: only ROS has a robot_description topic")
    try:
        return parse_model(description, file.parent)
    except InputError as error:
        raise InputError(f"robot_description: {error}") from error


def _arm_joints(section: Entry, model: Model, tool_frame: str) -> dict[str, list[float]]:
    """Home, speed and stiffness of each joint, from the base to the hand."""
    chain = {j.name: j for j in model.chain(tool_frame) if j.kind != "fixed" and not j.mimic}
    entries = section.mapping()
    for name, entry in entries.items():
        if name not in chain:
            raise entry.error(unknown_name(f"joint on the way to {tool_frame}:", name, chain))
    if missing := [name for name in chain if name not in entries]:
        raise section.error(f"also list {', '.join(missing)}, which moves {tool_frame}")
    if not chain:
        raise section.error(f"no joint moves {tool_frame}")
    return {name: _arm_joint(entries[name], joint) for name, joint in chain.items()}


def _arm_joint(entry: Entry, joint: ModelJoint) -> list[float]:
    fields = entry.fields("home speed stiffness")
    home = read_within(fields["home"], joint.kind, joint.lower, joint.upper, "the URDF's limits")
    speed = fields["speed"].positive()
    if 0 < joint.velocity < speed:
        raise fields["speed"].error(f"{speed:g} is above the URDF's limit of {joint.velocity:g}")
    return [home, speed, fields["stiffness"].positive()]


def _gripper(entry: Entry, model: Model) -> Gripper:
    fields = entry.fields("action type joint width_per_unit opening force")
    kind = fields["type"].choice("type", ("GripperCommand", "ParallelGripperCommand"))
    movable = [name for name, joint in model.joints.items() if joint.kind != "fixed"]
    read_position(fields["opening"], "prismatic")
    return Gripper(
        joint=fields["joint"].choice("joint", movable),
        action=fields["action"].text(),
        type="GripperCommand" if kind == "GripperCommand" else "ParallelGripperCommand",
        opening=fields["opening"].positive(),
        width_per_unit=fields["width_per_unit"].positive(),
        force=fields["force"].positive(),
    )


def _sensor(entry: Entry | None, model: Model) -> WristSensor | None:
    if entry is None:
        return None
    fields = entry.fields("topic link")
    return WristSensor(fields["topic"].text(), fields["link"].choice("link", model.links))
