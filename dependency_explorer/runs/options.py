"""What the user asks of a run."""

from dataclasses import dataclass
from pathlib import Path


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
