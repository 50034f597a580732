"""Read a YAML file so that every complaint names the line and the key.

Values stay text until a caller asks for a number, so `1e-3` is a number and a joint may be
called `on` or `2`.
"""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml

from dependency_explorer.arrays import Array
from dependency_explorer.errors import InputError, unknown_name
from dependency_explorer.geometry import frame, pose

MAX_BYTES = 500_000
_OTHER_FILES = {
    **dict.fromkeys(
        (".urdf", ".xacro"),
        "a scene or robot file names it under `urdf`, and `scene init` writes such a scene",
    ),
    **dict.fromkeys((".csv", ".log"), "`scene fit TRACK -o scene.yaml` makes a scene of a track"),
}
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"


@dataclass(frozen=True)
class Entry:
    """One value of a file. `place` is the path of keys that leads to it."""

    file: Path
    node: yaml.Node
    line: int = 1
    place: str = ""

    def error(self, problem: object) -> InputError:
        place = f" ({self.place})" if self.place else ""
        return InputError(f"{self.file}, line {self.line}{place}: {problem}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give this entry's place to an input error from elsewhere."""
        try:
            yield
        except InputError as error:
            raise self.error(error) from error

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    def is_word(self, word: str) -> bool:
        return isinstance(self.node, yaml.ScalarNode) and self.text().casefold() == word

    def mapping(self) -> dict[str, "Entry"]:
        if self.node.tag == _NULL:
            return {}
        if not self.is_mapping:
            raise self.error("expected `key: value` pairs; check the colons and the indentation")
        merged: dict[str, Entry] = {}
        entries: dict[str, Entry] = {}
        for key, value in self.node.value:
            line = key.start_mark.line + 1
            name = Entry(self.file, key, line, self.place).text()
            entry = Entry(self.file, value, line, f"{self.place}.{name}".lstrip("."))
            if name in entries:
                raise entry.error(f"repeated key; join it with line {entries[name].line}")
            if key.tag == _MERGE and value.end_mark.index <= key.start_mark.index:
                merged = entry.mapping()
            else:
                entries[name] = entry
        return merged | entries

    def fields(self, required: str, optional: str = "") -> dict[str, "Entry"]:
        """A mapping with known keys, which are given as words. An empty value is an absent one."""
        known = f"{required} {optional}".split()
        entries = self.mapping()
        for name, entry in entries.items():
            if name not in known:
                raise entry.error(unknown_name("key", name, known))
        entries = {name: entry for name, entry in entries.items() if entry.node.tag != _NULL}
        if missing := [name for name in required.split() if name not in entries]:
            raise self.error(f"needs a value for {', '.join(missing)}")
        return entries

    def items(self) -> list["Entry"]:
        if not self.is_list:
            raise self.error("expected a list, as [a, b] or as lines that start with '- '")
        return [
            Entry(self.file, node, node.start_mark.line + 1, self.place) for node in self.node.value
        ]

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error("expected a single value")
        return str(self.node.value)

    def choice(self, kind: str, valid: Collection[str]) -> str:
        with self.blamed():
            return known_name(kind, self.text(), valid)

    def number(self) -> float:
        text = self.text()
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{text!r} is not a number; write it like 0.25, with no unit")
        return value

    def positive(self) -> float:
        if self.number() <= 0:
            raise self.error(f"must be above zero, not {self.text()}")
        return self.number()

    def vector(self, length: int = 3) -> Array:
        items = self.items()
        if len(items) != length:
            raise self.error(f"expected {length} numbers with commas between, found {len(items)}")
        return np.array([item.number() for item in items])

    def direction(self) -> Array:
        vector = self.vector()
        if np.linalg.norm(vector) < 1e-9:
            raise self.error("a direction cannot be all zeros")
        return vector / np.linalg.norm(vector)


def known_name(kind: str, name: str, valid: Collection[str]) -> str:
    """The valid name that is meant. Letter case may differ, where that leaves no doubt."""
    if name in valid:
        return name
    meant = [other for other in valid if other.casefold() == name.casefold()]
    if len(meant) != 1:
        raise unknown_name(kind, name, valid)
    return meant[0]


def read_document(file: Path, version: int) -> Entry:
    """The top of a file whose `version` key, if it has one, must be the given format version."""
    if file.suffix.lower() in _OTHER_FILES:
        raise InputError(f"{file} is not a YAML file; {_OTHER_FILES[file.suffix.lower()]}")
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{file} is larger than the limit of {MAX_BYTES // 1000} kB")
    try:
        node = yaml.compose(file.read_bytes(), yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{file}, {_syntax_complaint(error)}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{file} is not YAML text; save it as UTF-8") from error
    if node is None:
        raise InputError(f"{file} is empty")
    top = Entry(file, node, node.start_mark.line + 1)
    if (found := top.mapping().get("version")) and found.number() != version:
        raise found.error(f"format version {found.text()}; this release reads version {version}")
    return top


def _syntax_complaint(error: yaml.MarkedYAMLError) -> str:
    mark = error.problem_mark
    if mark is None:
        return str(error)
    hint = "check the indentation, colons and brackets here and on the line above"
    if "'\\t'" in str(error.problem):
        hint = "indent with spaces, not tabs"
    elif "\N{NO-BREAK SPACE}" in (text := mark.buffer or ""):
        line = text.partition("\N{NO-BREAK SPACE}")[0].count("\n") + 1
        hint = f"retype the no-break space on line {line}"
    return f"line {mark.line + 1}: {error.problem}; {hint}"


def read_pose(entry: Entry | None) -> Array:
    """A pose written as {xyz, rpy}."""
    return pose_of(entry.fields("", "xyz rpy")) if entry else np.eye(4)


def pose_of(fields: dict[str, Entry]) -> Array:
    xyz, rpy = (fields[key].vector() if key in fields else np.zeros(3) for key in ("xyz", "rpy"))
    if np.abs(rpy).max() > 2 * np.pi + 0.01:
        radians = np.radians(rpy).round(4).tolist()
        raise fields["rpy"].error(f"this looks like degrees; in radians it is {radians}")
    return pose(xyz, rpy)


def grasp_frame(fields: dict[str, Entry]) -> Array:
    """The frame at `point` with its x axis along `approach` and its y axis along `closing`."""
    approach, closing = fields["approach"].direction(), fields["closing"].direction()
    if abs(approach @ closing) > 0.9:
        raise fields["closing"].error("the fingers must close across `approach`, not along it")
    return frame(fields["point"].vector() if "point" in fields else np.zeros(3), approach, closing)
