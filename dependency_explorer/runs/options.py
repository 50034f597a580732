"""What the user asks of a run."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

INHERITED = ("scene", "robot", "strategy", "seed")  # What a run takes from the one it goes on from.
_FAILURES = ("fault", "lost_joint")


def fresh_folder() -> Path:
    """Where a run goes if the user does not say."""
    return Path("runs", f"{datetime.now():%Y-%m-%d_%H-%M-%S}")


@dataclass(frozen=True)
class Options:
    """A resumed run takes its scene, robot, strategy and seed from its folder instead."""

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


def exit_code(stop_reason: str, open_joint: str | None) -> int:
    """Zero for a run that ended with a finding, or with the wanted joint open."""
    if stop_reason == "cancelled":
        return 130
    return int(stop_reason != "opened" if open_joint else stop_reason in _FAILURES)
