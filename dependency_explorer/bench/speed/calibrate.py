"""Training a contact classifier from the command line."""

import subprocess
import sys
from contextlib import redirect_stderr
from functools import partial
from io import StringIO

import numpy as np

from dependency_explorer.bench.speed.harness import Case, Peer, Timed, command
from dependency_explorer.errors import require
from dependency_explorer.runs.settings import plan_settings
from dependency_explorer.runs.trials import simulate_examples

_TABLE = "attempts.csv"
_SCRIPT = f"""
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

table = np.loadtxt({_TABLE!r}, delimiter=",", skiprows=1)
print(cross_val_score(LogisticRegression(), table[:, 1:], table[:, 0]))
print(LogisticRegression().fit(table[:, 1:], table[:, 0]).coef_)
"""


def _write_table(attempts: int) -> None:
    moved = np.arange(attempts) % 2
    usual = np.where(moved[:, None], [1.2, 0.3], [0.2, 1.0])
    features = usual + np.random.default_rng(7).uniform(-0.2, 0.2, usual.shape)
    rows = np.column_stack([moved, features])
    np.savetxt(_TABLE, rows, "%g", ",", header="label,travel,effort", comments="")


def from_a_table(attempts: int) -> Timed:
    _write_table(attempts)
    return command("calibrate", "--table", _TABLE)


def from_a_script(attempts: int) -> Timed:
    require("sklearn", "bench")
    _write_table(attempts)
    return partial(subprocess.run, [sys.executable, "-c", _SCRIPT], check=True, capture_output=True)


def in_simulation(attempts: int) -> Timed:
    return command("calibrate", "--attempts", attempts, "--jobs", 1)


def attempts_alone(attempts: int) -> Timed:
    settings = plan_settings("cabinet", "pr2", "maxce", 0)

    def simulate() -> None:
        with redirect_stderr(StringIO()):  # its progress bar would garble the survey's
            simulate_examples(settings, attempts, jobs=1)

    return simulate


_LOGISTIC = Peer("a scikit-learn script", from_a_script)
_ALONE = Peer("its attempts alone", attempts_alone)
CASES = [  # one call each, since `calibrate` never replaces its file
    Case("from a table", "command", from_a_table, (200, 2_000), "attempts", _LOGISTIC, calls=1),
    Case("in simulation", "command", in_simulation, (6, 60), "attempts", _ALONE, calls=1),
]
