"""What the user asks of a run."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from dependency_explorer.errors import InputError
from dependency_explorer.runs.folder import RunFolder

INHERITED = ("scene", "robot", "strategy", "seed")  # What a run takes from the one it goes on from.
_FAILURES = ("fault", "lost_joint")


def fresh_folder() -> Path:
    """Where a run goes if the user does not say."""
    return Path("runs", f"{datetime.now():%Y-%m-%d_%H-%M-%S}")


@dataclass(frozen=True)
class Options:
    """A resumed run takes its scene, robot, strategy and seed from its folder; see `inherit`."""

    out: Path
    scene: str = "cabinet"
    robot: str = "pr2"
    strategy: str = "maxce"
    seed: int = 0
    gui: bool = False
    resume: bool = False
    open_joint: str | None = None
    knowledge: Path | None = None
    classifier: Path | None = None
    max_attempts: int | None = None


def inherit(given: Mapping[str, Any], ran_on: str) -> dict[str, Any]:
    """The `given` options, with those that follow from a run to resume or to learn from.

    `knowledge` fills in what is not given, since the seed draws the simulated locks.
    """
    resume = given.get("resume")
    if resume and not given.get("out"):
        raise InputError("resume needs `out`, the folder of the run to go on with")
    if not (source := given["out"] if resume else given.get("knowledge")):
        return dict(given)
    folder = RunFolder(Path(source).expanduser())
    settings = folder.settings()
    if folder.ran_on() not in ("", ran_on):
        raise InputError(
            f"{source} was made on a {folder.ran_on()}, so it is of no use on a {ran_on}"
        )
    stored = {name: getattr(settings, name) for name in INHERITED}
    if not resume:
        return {**stored, **given}
    for name in (*INHERITED, "knowledge"):
        if given.get(name, "") != "" and not _same(given[name], stored.get(name)):
            raise InputError(
                f"a resumed run keeps its own {name}, not {given[name]}; see its run.json"
            )
    return {**given, **stored}


def _same(given: object, stored: object) -> bool:
    return given == stored or str(Path(str(given)).expanduser().resolve()) == stored


def exit_code(stop_reason: str, open_joint: str | None) -> int:
    """Zero for a run that ended with a finding, or with the wanted joint open."""
    if stop_reason == "cancelled":
        return 130
    return int(stop_reason != "opened" if open_joint else stop_reason in _FAILURES)
