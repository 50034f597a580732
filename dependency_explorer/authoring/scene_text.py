"""Write scene files, and change them without disturbing their comments."""

import json
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import yaml
from numpy.typing import ArrayLike
from transforms3d.euler import mat2euler

from dependency_explorer.arrays import Array
from dependency_explorer.errors import InputError
from dependency_explorer.scene.file import VERSION, load_scene
from dependency_explorer.scene.scene import SceneJoint
from dependency_explorer.yaml_file import read_document

_HEAD = f"""\
# A scene for dependency-explorer, in metres and radians. docs/formats.md explains each key.
version: {VERSION}
"""
_POSE = """
# The furniture in the robot's frame. At real furniture, measure it with `scene locate`.
"""
_JOINTS = """
# The hand comes to a handle's `point` along `approach`, and the fingers close along `closing`.
# A joint may also have its own `force_limit` (N) and `torque_limit` (Nm).
joints:
"""
_TAIL = """
# What else the arm must keep clear of, in the robot's frame:
# obstacles:
#   - {{box: [0.6, 0.05, 2.0], xyz: [0.8, 0.9, 1.0]}}

# What locks what. Only the simulator reads this.
# locks:
#   - {{joint: {joint}, master: {master}, free_between: [{free}], holds: shut}}
"""


def quoted(text: str) -> str:
    """A name or a path as YAML that reads back as the same text, here and in other programs."""
    plain = re.fullmatch(r"(?!\d)[\w./][\w./-]*", text) and yaml.safe_load(text) == text
    return text if plain else json.dumps(text, ensure_ascii=not text.isprintable())


def comment(text: str) -> str:
    return "# " + "".join(letter if letter.isprintable() else " " for letter in text)


def figure(value: float) -> str:
    return np.format_float_positional(round(value, 5) + 0.0, trim="-")


def figures(values: ArrayLike) -> str:
    return f"[{', '.join(map(figure, np.ravel(values)))}]"


def pose_line(pose: Array) -> str:
    return f"pose: {{xyz: {figures(pose[:3, 3])}, rpy: {figures(mat2euler(pose[:3, :3]))}}}"


def handle_lines(grasp: Array, width: float, remark: str, link: str | None = None) -> list[str]:
    return [
        f"handle:  {comment(remark)}",
        *([f"  link: {quoted(link)}"] if link else []),
        f"  point: {figures(grasp[:3, 3])}",
        f"  approach: {figures(grasp[:3, 0])}",
        f"  closing: {figures(grasp[:3, 1])}",
        f"  width: {figure(width)}",
    ]


def panel_lines(sizes: Mapping[str, float]) -> list[str]:
    if not sizes:
        return []
    listed = ", ".join(f"{key}: {figure(size)}" for key, size in sizes.items())
    return [f"panel: {{{listed}}}  # GUESS: its size around the handle. Measure it."]


def joint_lines(name: str, remark: str, body: Iterable[str]) -> list[str]:
    return [f"{quoted(name)}:  {comment(remark)}", *(f"  {line}" for line in body)]


def new_scene(
    urdf: str | None, pose: Array, joints: Iterable[str], known: Sequence[SceneJoint] = ()
) -> str:
    """The text of a file. `joints` are lines. Its example of a lock uses two `known` joints."""
    example = {"joint": "a_joint", "master": "another_joint", "free": "[0.5, 0.8]"}
    if len(known) > 1:
        joint, master = known[:2]
        free = np.linspace(master.start, master.far_limit, 4)[2:]
        example = {
            "joint": quoted(joint.name),
            "master": quoted(master.name),
            "free": figures(np.sort(free).round(3)),
        }
    return "".join(
        [
            _HEAD,
            f"urdf: {quoted(urdf)}\n" if urdf else "",
            f"{_POSE}{pose_line(pose)}\n",
            _JOINTS,
            *(f"  {line}\n" for line in joints),
            _TAIL.format(**example),
        ]
    )


def with_pose(file: Path, pose: Array) -> str:
    """The file's text with another pose."""
    lines, sections = _lines(file), read_document(file, VERSION).mapping()
    first = last = (sections.get("pose") or sections["joints"]).line - 1
    if "pose" in sections:
        last = _last_line(sections["pose"].node) + 1
    return "".join([*lines[:first], pose_line(pose) + "\n", *lines[last:]])


def with_joint_lines(file: Path, joint: Iterable[str]) -> str:
    """The file's text with one more joint at the end of its `joints`."""
    lines, joints = _lines(file), read_document(file, VERSION).mapping()["joints"]
    if getattr(joints.node, "flow_style", False):
        raise joints.error("to have a joint added, write one joint a line, without { } around all")
    indent, end = " " * joints.node.start_mark.column, _last_line(joints.node) + 1
    return "".join([*lines[:end], *(f"{indent}{line}\n" for line in joint), *lines[end:]])


def save_scene(file: Path, text: str) -> None:
    """Replace the file in one step, and only with text that loads. Line endings stay."""
    file = file.resolve()
    file.parent.mkdir(parents=True, exist_ok=True)
    newline = "\r\n" if file.is_file() and b"\r\n" in file.read_bytes() else "\n"
    draft = file.with_name(f".{file.name}.partial")
    try:
        draft.write_text(text, encoding="utf-8", newline=newline)
        load_scene(draft)
        if file.exists():
            shutil.copymode(file, draft)
        draft.replace(file)
    except InputError as error:
        problem = str(error).replace(str(draft), "the new text")
        raise InputError(f"{file} was not written: {problem}") from error
    finally:
        draft.unlink(missing_ok=True)


def _lines(file: Path) -> list[str]:
    try:
        return [f"{line}\n" for line in file.read_text(encoding="utf-8-sig").splitlines()]
    except UnicodeError as error:
        raise InputError(f"{file}: save it as UTF-8 to have it changed") from error


def _last_line(node: yaml.Node) -> int:
    """Where a value's own text ends. A block's end mark lies after the comments below it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1]
        return max(map(_last_line, last if isinstance(last, tuple) else [last]))
    return int(node.end_mark.line)
