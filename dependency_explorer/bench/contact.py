"""A calibrated contact classifier against the rules, on simulated attempts that it has not seen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from dependency_explorer.bench.output import format_table, write_csv
from dependency_explorer.bench.runner import RunPlan, run_cases
from dependency_explorer.evidence.contact import MIN_ATTEMPTS
from dependency_explorer.perception.verdict import FEATURES, rule_verdict
from dependency_explorer.runs.calibration import OUTCOMES, outcome
from dependency_explorer.runs.folder import Settings
from dependency_explorer.runs.settings import plan_settings
from dependency_explorer.runs.trials import Conditions, Judge, Trial, as_examples, simulate_trial

CONDITIONS = {
    "good order": Conditions(),
    "weak push": Conditions(push=(0.25, 0.7), friction=(0.1, 0.8)),
    "slippery grip": Conditions(grip_friction=(0.1, 1.2)),
    "stiff joint": Conditions(friction=(0.5, 0.95)),
    "sensor bias": Conditions(bias=0.25),
}


class Case(NamedTuple):
    """`shift` is added to each seed, so that no two cases, trained or tested on, share a draw."""

    settings: Settings
    conditions: Conditions
    free: bool
    shift: int


def run(plan: RunPlan, scene: str, robot: str) -> None:
    """Each run is one free and one locked attempt under each condition, and four to train on."""
    settings = plan_settings(scene, robot, "maxce", plan.seed)
    drawn = product([Conditions(), *CONDITIONS.values()], (True, False))
    cases = [Case(settings, *case, shift) for shift, case in enumerate(drawn)]
    training_plan = replace(plan, runs=2 * max(plan.runs, MIN_ATTEMPTS))
    examples = as_examples(_simulate(cases[:2], training_plan, "calibrate"))
    classifier = examples.fit()
    classifier.save(plan.out / "contact.json")
    judges: dict[str, Judge] = {
        "rules": lambda features: rule_verdict(features)[0],
        "classifier": classifier.verdict,
    }
    trials, size = _simulate(cases[2:], plan, "contact"), 2 * plan.runs
    tested = {name: trials[i * size : (i + 1) * size] for i, name in enumerate(CONDITIONS)}
    write_csv(
        plan.out / "contact.csv",
        ["condition", "joint", "truth", *FEATURES, *judges],
        (
            [
                *(name, trial.joint, "free" if trial.free else "locked"),
                *map(trial.features.get, FEATURES),
                *(_outcome(judge, trial) for judge in judges.values()),
            ]
            for name, group in tested.items()
            for trial in group
        ),
    )
    print(f"Calibrated on {len(examples.moved)} attempts in good order.")
    print(f"Verdicts are {' / '.join(OUTCOMES)}; a failed grasp is undecided under both.\n")
    print(summary({**tested, "all": trials}, judges))
    print(f"\nEvery attempt is in {plan.out / 'contact.csv'}")


def summary(tested: Mapping[str, Sequence[Trial]], judges: Mapping[str, Judge]) -> str:
    rows = []
    for name, trials in tested.items():
        counts = [Counter(_outcome(judge, t) for t in trials) for judge in judges.values()]
        cells = [" / ".join(str(count[kind]) for kind in OUTCOMES) for count in counts]
        rows.append([name, len(trials), sum(not trial.features for trial in trials), *cells])
    return format_table(["condition", "attempts", "failed grasps", *judges], rows)


def attempt(case: Case, seed: int) -> Trial:
    return simulate_trial(case.settings, case.conditions, case.free, seed + case.shift)


def _simulate(cases: Sequence[Case], plan: RunPlan, label: str) -> list[Trial]:
    return [Trial(*stored) for runs in run_cases(attempt, cases, plan, label) for stored in runs]


def _outcome(judge: Judge, trial: Trial) -> str:
    return outcome(trial.verdict(judge), trial.free)
