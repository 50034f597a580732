"""`dependency-explorer calibrate`: fit a contact classifier to labelled attempts."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from dependency_explorer.cli.options import Commands, at_least
from dependency_explorer.errors import InputError

if TYPE_CHECKING:
    from dependency_explorer.runs.calibration import Examples

_SIMULATION = {"scene": "cabinet", "robot": "pr2", "attempts": 60, "seed": 0, "jobs": None}
_LARGEST_MEDIAN = 3.0  # of any feature, each a share of some limit
_LEAST_MEDIAN_MOVE = 0.3  # of min_travel


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "calibrate",
        help="train a classifier that tells moved from blocked",
        description="Train a contact classifier on simulated attempts, or on a table of your own.",
    )
    source = parser.add_mutually_exclusive_group().add_argument
    source("--table", type=Path, metavar="FILE", help="learn from this table of labelled attempts")
    source(
        "--export",
        type=Path,
        nargs="+",
        metavar="RUN",
        help="only write the attempts in these runs' folders as such a table, for you to label",
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="a new file (default: contact.json, or attempts.csv with --export)",
    )
    add = parser.add_argument_group("simulation", argument_default=argparse.SUPPRESS).add_argument
    add("--scene", metavar="NAME|FILE", help="(default: cabinet)")
    add("--robot", metavar="NAME|FILE", help="(default: pr2)")
    add("--attempts", type=at_least(6), metavar="N", help=f"(default: {_SIMULATION['attempts']})")
    add("--seed", type=at_least(0), metavar="N", help="(default: 0)")
    add("--jobs", type=at_least(1), metavar="N", help="processes (default: one per core)")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from dependency_explorer.runs.calibration import export_attempts, read_examples

    simulation = {name: getattr(args, name) for name in _SIMULATION if name in args}
    if simulation and (args.table or args.export):
        raise InputError(
            f"--{next(iter(simulation))} is for simulated attempts, not for --table or --export"
        )
    out = args.out or Path("attempts.csv" if args.export else "contact.json")
    if out.exists():
        raise InputError(f"{out} exists already: delete it, or name a new file with --out")
    out.parent.mkdir(parents=True, exist_ok=True)
    if args.export:
        count = export_attempts(args.export, out)
        print(f"Wrote {count} attempts to {out}. Its labels are the robot's own verdicts:")
        print(f"correct them and fill in the gaps, then run calibrate --table {out}")
    elif args.table:
        examples = read_examples(args.table)
        _check_meaning(examples, args.table)
        _fit(examples, "have no label", out)
    else:
        _fit(_simulate(**{**_SIMULATION, **simulation}), "lost or missed the handle", out)


def _check_meaning(examples: "Examples", table: Path) -> None:
    """Swapped labels or raw units cross-validate well, and then misjudge the robot's attempts."""
    import numpy as np

    if examples.moved.all() or not examples.moved.any():
        return  # the fit says so
    moved, blocked = (
        dict(zip(examples.names, np.median(examples.features[rows], axis=0), strict=True))
        for rows in (examples.moved, ~examples.moved)
    )
    if moved["travel"] <= blocked["travel"]:
        raise InputError(
            f"{table}: the attempts labelled moved travel no further than the blocked ones; "
            "are the labels swapped? 1, yes and true mean moved"
        )
    for name in examples.names:
        usual = max(moved[name], blocked[name])
        if usual > _LARGEST_MEDIAN or (name == "travel" and usual < _LEAST_MEDIAN_MOVE):
            whole = "the joint's min_travel" if "travel" in name else "its limit"
            raise InputError(
                f"{table}: {name} is often about {usual:.2g}, but must be divided by {whole}, "
                "as in the table that `calibrate --export RUN` writes"
            )


def _simulate(scene: str, robot: str, attempts: int, seed: int, jobs: int | None) -> "Examples":
    from dependency_explorer.runs.settings import plan_settings
    from dependency_explorer.runs.trials import simulate_examples

    return simulate_examples(plan_settings(scene, robot, "maxce", seed), attempts, jobs)


def _fit(examples: "Examples", why_left_out: str, out: Path) -> None:
    from dependency_explorer.runs.calibration import OUTCOMES, cross_validate

    moved = int(examples.moved.sum())
    print(f"{moved} attempts moved and {len(examples.moved) - moved} were blocked.")
    if examples.left_out:
        print(f"Left out {examples.left_out} that {why_left_out}.")
    print(f"Features: {', '.join(examples.names)}.")
    classifier = examples.fit()
    if counts := cross_validate(examples):
        print(f"Cross-validated: {', '.join(f'{counts[name]} {name}' for name in OUTCOMES)}.")
    classifier.save(out)
    if 2 * counts["right"] > counts.total():
        print(f"Wrote {out}. Use it with explore --classifier {out}")
    else:
        print(f"Wrote {out}, but it needs more or clearer attempts before you explore with it.")
