"""Strategies against each other on the same worlds: `bench locks` and `bench wrong-prior`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dependency_explorer.bench.locks import figures
from dependency_explorer.bench.locks.episode import Outcome, explore
from dependency_explorer.bench.locks.families import FAMILIES
from dependency_explorer.bench.output import format_table, write_csv
from dependency_explorer.bench.runner import RunPlan, run_cases
from dependency_explorer.bench.statistics import paired_difference
from dependency_explorer.errors import unknown_name
from dependency_explorer.locks import STRATEGIES, Explorer

WRONG_PRIORS = (0.7, 0.99, 0.9999)  # half of the furniture's joints are in fact independent


class Case(NamedTuple):
    family: str
    strategy: str
    independent: float = 0.7


def run_locks(
    plan: RunPlan, families: Sequence[str] | None, strategies: Sequence[str] | None
) -> str:
    families = _chosen("family", families, list(FAMILIES))
    strategies = _chosen("strategy", strategies, STRATEGIES)
    results = _compare([Case(family, name) for family in families for name in strategies], plan)
    attempts = {
        name: [_until_right(Case(family, name), results[Case(family, name)]) for family in families]
        for name in strategies
    }
    figures.attempts_by_family(families, attempts).savefig(plan.out / "attempts.png")
    forecasts = np.sum(
        [run.forecasts for family in families for run in results[Case(family, strategies[0])]], 0
    )
    figures.reliability(forecasts).savefig(plan.out / "reliability.png")
    write_csv(plan.out / "reliability.csv", ["statements", "summed_chance", "true"], forecasts.T)
    return _summarise(results, plan)


def run_wrong_prior(plan: RunPlan) -> str:
    cases = [Case("furniture", name, prior) for prior in WRONG_PRIORS for name in ("maxce", "minh")]
    return _summarise(_compare(cases, plan), plan)


def solve(case: Case, seed: int) -> Outcome:
    family = FAMILIES[case.family]
    world = family.draw(np.random.default_rng(seed))
    return explore(
        world, Explorer(world.joints, case.strategy, seed, case.independent), family.budget
    )


def _chosen(kind: str, names: Sequence[str] | None, valid: Sequence[str]) -> list[str]:
    for name in names or ():
        if name not in valid:
            raise unknown_name(kind, name, valid)
    return list(dict.fromkeys(names or valid))


def _compare(cases: list[Case], plan: RunPlan) -> dict[Case, list[Outcome]]:
    results = {
        case: [Outcome(*fields) for fields in runs]
        for case, runs in zip(cases, run_cases(solve, cases, plan, "locks"), strict=True)
    }
    write_csv(
        plan.out / "runs.csv",
        [*Case._fields, "seed", *Outcome._fields[:-1]],
        (
            (*case, seed, *outcome[:-1])
            for case, runs in results.items()
            for seed, outcome in zip(plan.seeds(), runs, strict=True)
        ),
    )
    return results


def _summarise(results: dict[Case, list[Outcome]], plan: RunPlan) -> str:
    """A row for each case. Differences are from the first strategy on the same worlds."""
    first = next(iter(results)).strategy
    rows = [
        _summary(
            case, runs, None if case.strategy == first else results[case._replace(strategy=first)]
        )
        for case, runs in results.items()
    ]
    columns, values = list(rows[0]), [list(row.values()) for row in rows]
    write_csv(plan.out / "summary.csv", columns, values)
    return format_table(columns, values)


def _summary(case: Case, runs: list[Outcome], baseline: list[Outcome] | None) -> dict[str, Any]:
    solved = [run for run in runs if run.right_from is not None]
    stopped_wrong = [run.right_from is None and run.stop_reason != "budget" for run in runs]
    right = _until_right(case, runs)
    extra = paired_difference(right, _until_right(case, baseline)) if baseline else None
    return {
        **case._asdict(),
        "independent": f"{case.independent:g}",
        "solved %": 100 * len(solved) / len(runs),
        "median right": float(np.median(right)),
        "median stop": float(np.median([run.attempts for run in runs])),
        "stopped wrong %": _percent(stopped_wrong),
        "plans work %": _percent([run.plans_work for run in solved]),
        "ranges true %": _percent([run.ranges_true for run in solved]),
        "extra attempts until right [95%]": extra and str(extra),
    }


def _until_right(case: Case, runs: list[Outcome]) -> list[int]:
    """A run that ends wrong counts as its family's whole budget."""
    budget = FAMILIES[case.family].budget
    return [budget if run.right_from is None else run.right_from for run in runs]


def _percent(flags: list[bool]) -> float | None:
    return 100 * sum(flags) / len(flags) if flags else None
