"""A run's folder: run.json (its settings), journal.jsonl and result.json."""

import json
import os
from dataclasses import asdict, dataclass, field
from math import isfinite
from pathlib import Path
from typing import Any

from dependency_explorer.attempts import Ending, Record
from dependency_explorer.errors import ExplorerError, InputError, unknown_name

VERSION = 1


@dataclass(frozen=True)
class WorkableJoint:
    """A furniture joint, cut down to the range that the arm can work."""

    name: str
    unit: str
    lower: float
    upper: float
    start: float
    shut: float
    min_travel: float
    location: list[float]

    def __post_init__(self) -> None:
        if not all(map(isfinite, (self.lower, self.upper, self.start, self.shut, self.min_travel))):
            raise ValueError(f"a position of {self.name} is not a number")


@dataclass(frozen=True)
class Settings:
    """All that the belief needs besides the journal.

    `scene` and `robot` are shipped names or absolute paths. `untested` gives the reason for each
    joint that the arm cannot work. `earlier` is what runs before this one observed.
    """

    scene: str
    robot: str
    strategy: str
    seed: int
    joints: list[WorkableJoint]
    untested: dict[str, str] = field(default_factory=dict)
    earlier: list[Record] = field(default_factory=list)

    def joint(self, name: str) -> WorkableJoint:
        if name in self.untested:
            raise InputError(f"the arm cannot work {name!r}: {self.untested[name]}")
        for joint in self.joints:
            if joint.name == name:
                return joint
        raise unknown_name("joint", name, (joint.name for joint in self.joints))

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Settings":
        """The inverse of `dataclasses.asdict`."""
        joints = [WorkableJoint(**joint) for joint in data["joints"]]
        return cls(**{**data, "joints": joints, "earlier": list(map(_record, data["earlier"]))})


class RunFolder:
    """Whatever a method has written is on disk when it returns."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.journal = path / "journal.jsonl"
        self._known_size: int | None = None

    def check_unused(self) -> None:
        if any(
            (self.path / name).exists() for name in ("run.json", "journal.jsonl", "result.json")
        ):
            raise InputError(
                f"{self.path} already holds a run: resume it, or choose another folder"
            )

    def create(self, settings: Settings, ran_on: str = "") -> None:
        """`ran_on` is "simulator" or "robot", if known."""
        self.check_unused()
        self.path.mkdir(parents=True, exist_ok=True)
        self._replace("run.json", {**asdict(settings), "ran_on": ran_on})

    def settings(self) -> Settings:
        return self._description()[0]

    def ran_on(self) -> str:
        return self._description()[1]

    def records(self) -> list[Record]:
        """Every whole line. A last line torn by a crash was never acted on, and is left out."""
        records = []
        for number, line in enumerate(self._whole_lines().splitlines(), start=1):
            if not line.strip():
                continue
            try:
                records.append(_record(_parse(line)))
            except (ValueError, TypeError, KeyError) as error:
                raise InputError(f"{self.journal}, line {number} is damaged: {error}") from error
        return records

    def append(self, record: Record) -> None:
        try:
            with self.journal.open("a+b") as file:
                size = file.tell()
                if self._known_size not in (None, size):
                    raise ExplorerError(f"another run is writing {self.journal}")
                if size and os.pread(file.fileno(), 1, size - 1) != b"\n":
                    whole = self._whole_lines()
                    file.truncate(len(whole))
                    file.write(b"\n" if whole[-1:] not in (b"", b"\n") else b"")
                file.write(_dump(asdict(record)))
                file.flush()
                os.fsync(file.fileno())
                self._known_size = file.tell()
        except OSError as error:
            raise ExplorerError(f"cannot write {self.journal}: {error.strerror}") from error

    def write_result(self, result: dict[str, Any]) -> None:
        self._replace("result.json", result)

    def result(self) -> dict[str, Any] | None:
        """The last result written, or None if the run never got that far."""
        file = self.path / "result.json"
        try:
            return _parse(file.read_bytes()) if file.is_file() else None
        except (ValueError, TypeError) as error:
            raise InputError(f"{file} is damaged: {error}") from error

    def _description(self) -> tuple[Settings, str]:
        file = self.path / "run.json"
        if not file.is_file():
            raise InputError(f"{self.path} holds no run: it has no run.json")
        try:
            data = _parse(file.read_bytes())
            ran_on = data.pop("ran_on", "")
            return Settings.from_dict(data), ran_on
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(f"{file} is damaged: {error}") from error

    def _whole_lines(self) -> bytes:
        data = self.journal.read_bytes() if self.journal.is_file() else b""
        self._known_size = len(data)
        start = data.rfind(b"\n") + 1
        try:
            json.loads(data[start:])
        except ValueError:
            return data[:start]
        return data

    def _replace(self, name: str, data: dict[str, Any]) -> None:
        target, draft = self.path / name, self.path / f".{name}.partial"
        try:
            with draft.open("wb") as file:
                file.write(_dump(data, indent=2))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise ExplorerError(f"cannot write {target}: {error.strerror}") from error


def _record(data: dict[str, Any]) -> Record:
    return Record(**{**data, "ending": Ending(data["ending"])})


def _dump(data: dict[str, Any], indent: int | None = None) -> bytes:
    return json.dumps({"version": VERSION, **data}, indent=indent, allow_nan=False).encode() + b"\n"


def _parse(text: bytes) -> dict[str, Any]:
    data = dict(json.loads(text))
    if (version := data.pop("version", None)) != VERSION:
        raise ValueError(f"its format version is {version}, and this release reads {VERSION}")
    return data
