"""Every parameter of every node. Each but `ran_on` is a launch argument too."""

from dataclasses import dataclass
from typing import Any

from dependency_explorer.errors import InputError

_WORDS = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class Parameter:
    """The default fixes the type. Only a `live` parameter can be set while its node runs."""

    name: str
    default: bool | int | float | str
    description: str
    bounds: tuple[int, int] | None = None
    live: bool = False

    def read(self, value: object) -> Any:
        """`value`, or its text, in this parameter's type: 1 is as good as 1.0."""
        if isinstance(self.default, str):
            return str(value)
        if self.bounds is None:
            if (truth := _WORDS.get(str(value).lower())) is None:
                raise InputError(f"{self.name} must be true or false, not {value!r}")
            return truth
        kind, (low, high) = type(self.default), self.bounds
        try:
            number = float(str(value))
            if low <= number <= high and kind(number) == number:
                return kind(number)
        except ValueError:
            pass
        wanted = "a whole number" if kind is int else "a number"
        raise InputError(f"{self.name} must be {wanted} from {low} to {high}, not {value!r}")


PARAMETERS = {
    parameter.name: parameter
    for parameter in (
        Parameter("scene", "cabinet", "A shipped scene's name, or a scene file"),
        Parameter("robot", "pr2", "A shipped robot's name, or a robot file"),
        Parameter("strategy", "maxce", "How attempts are chosen: maxce, minh, mix or random"),
        Parameter("seed", 0, "Seeds planning, and the simulator's locks and noise", (0, 2**53)),
        Parameter("out", "", "The run's folder; by default a new one under runs/"),
        Parameter("resume", False, "Go on with the run in `out`"),
        Parameter("knowledge", "", "An earlier run's folder, whose observations count too"),
        Parameter("ran_on", "", "What run.json says the run was made on: simulator or robot"),
        Parameter("classifier", "", "A contact classifier's file, to decide the verdicts"),
        Parameter("autostart", False, "Start without waiting for a goal"),
        Parameter("open_joint", "", "With autostart, open this joint instead of exploring"),
        Parameter("exit_when_done", False, "Exit when the first goal has ended"),
        Parameter("step", False, "Wait for a call to `confirm` before each attempt", live=True),
        Parameter(
            "max_attempts", 0, "Stop at this many attempts; 0 for the default", (0, 5000), live=True
        ),
        Parameter(
            "timeout", 30.0, "Seconds to wait for another node to answer", (1, 3600), live=True
        ),
        Parameter("gui", False, "Show PyBullet's window"),
        Parameter("speed", 0.0, "The most times real time to simulate; 0 for no limit", (0, 1000)),
        Parameter("lockstep", True, "Let simulated time wait for the arm node while it works"),
        Parameter("tracker", False, "Publish the furniture's joint states, as a tracker would"),
    )
}
