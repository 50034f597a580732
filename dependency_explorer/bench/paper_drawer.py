"""The paper's Figure 5: the belief over both joints of the cabinet, attempt by attempt."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from dependency_explorer.arrays import Array
from dependency_explorer.attempts import Record
from dependency_explorer.bench.curves import panels
from dependency_explorer.bench.locks.model2015 import Model2015
from dependency_explorer.bench.locks.protocol2015 import CHANGE, INDEPENDENT, NO_CHANGE
from dependency_explorer.bench.output import format_table, write_csv
from dependency_explorer.bench.runner import RunPlan, run_cases
from dependency_explorer.runs.folder import WorkableJoint
from dependency_explorer.runs.knowledge import Knowledge
from dependency_explorer.runs.local import LocalRun
from dependency_explorer.runs.settings import plan_settings

OTHER = {"drawer": "key", "key": "drawer"}
MODELS = ("2015 model", "our belief")
HYPOTHESES = ("locked_by_other", "independent")

_STEPS = {"key": 180, "drawer": 120}  # the 2015 model counts positions in whole steps
_CHANGE_UNFELT = 0.1  # its chance of a change point at a step that no sweep has passed
_COLOURS = ("#D55E00", "#0072B2")


def run(plan: RunPlan) -> None:
    (runs,) = run_cases(explore, ["pr2"], plan, "paper-drawer")
    write_csv(
        plan.out / "beliefs.csv",
        ["run", "attempt", "model", "joint", *HYPOTHESES],
        (
            (index, attempt, model, joint, *chances)
            for index, result in enumerate(runs)
            for attempt, beliefs in enumerate(result["beliefs"])
            for model, by_joint in zip(MODELS, beliefs, strict=True)
            for joint, chances in zip(OTHER, by_joint, strict=True)
        ),
    )
    draw(runs, plan.out / "figure5.png")
    claims = [f"{master} locks {joint}" for joint, master in OTHER.items()]
    rows = [
        [index, len(result["attempts"]), model, *(chances[0] for chances in by_joint)]
        for index, result in enumerate(runs)
        for model, by_joint in zip(MODELS, result["beliefs"][-1], strict=True)
    ]
    print(format_table(["run", "attempts", "model", *claims], rows))
    print(f"\nWrote figure5.png and beliefs.csv to {plan.out}")


def explore(robot: str, seed: int) -> dict[str, list]:
    """One exploration. `beliefs` is (attempts + 1, model, joint, hypothesis), the prior first."""
    knowledge = Knowledge(plan_settings("cabinet", robot, "maxce", seed))
    beliefs = [both_beliefs(knowledge)]
    with closing(LocalRun(knowledge)) as local:
        beliefs += [both_beliefs(knowledge) for _ in local.explore()]
    return {"beliefs": beliefs, "attempts": [(r.joint, r.moved) for r in knowledge.records]}


def both_beliefs(knowledge: Knowledge) -> Array:
    belief = knowledge.explorer.belief
    ours = [(belief.p_locks(OTHER[name], name), belief.p_independent(name)) for name in OTHER]
    return np.array([[_belief_2015(knowledge, name) for name in OTHER], ours])


def _belief_2015(knowledge: Knowledge, name: str) -> Array:
    """That model has no bolt which lets an open drawer go, so it sees only pulls on a shut one."""
    joint, master = map(knowledge.settings.joint, (name, OTHER[name]))
    felt = knowledge.explorer.belief.change_points(master.name)
    change = _change_chances(master, knowledge.records, felt)
    model = Model2015(np.array([1 - INDEPENDENT, INDEPENDENT]), change[None])
    for record in knowledge.records:
        shut = abs(record.positions[name] - joint.shut) < joint.min_travel / 2
        if record.joint == name and record.moved is not None and (shut or name == "key"):
            model.observe(_steps(master, [record.positions[master.name]]), not record.moved)
    return model.posterior()


def _change_chances(
    joint: WorkableJoint, records: Sequence[Record], change_points: Sequence[float]
) -> Array:
    chances = np.full(_STEPS[joint.name] + 1, _CHANGE_UNFELT)
    for record in records:
        if record.joint == joint.name and record.moved:
            first, last = sorted(_steps(joint, [record.positions[joint.name], record.position]))
            chances[first : last + 1] = NO_CHANGE
    chances[_steps(joint, change_points)] = CHANGE
    return chances


def _steps(joint: WorkableJoint, positions: Sequence[float]) -> Array:
    steps = np.interp(positions, (joint.lower, joint.upper), (0, _STEPS[joint.name]))
    return np.rint(steps).astype(int)


def draw(runs: Sequence[dict[str, list]], path: Path) -> None:
    """The first run in bold, with its verdicts, and the others faintly."""
    figure, grid = panels(len(MODELS), len(OTHER))
    for row, model in enumerate(MODELS):
        for column, joint in enumerate(OTHER):
            axes = grid[row, column]
            _draw_beliefs(axes, [np.array(r["beliefs"])[:, row, column] for r in runs])
            _draw_verdicts(axes, runs[0]["attempts"], joint)
            axes.set(title=f"The {joint}, {model}", xlabel="attempts", ylabel="probability")
    grid[0, 1].legend(loc=(0.03, 0.45), ncols=2, fontsize="small")
    figure.savefig(path, dpi=100)


def _draw_beliefs(axes: Axes, runs: Sequence[Array]) -> None:
    labels = ("locked by the other joint", "independent")
    for index, (label, colour) in enumerate(zip(labels, _COLOURS, strict=True)):
        axes.plot(runs[0][:, index], "o-", color=colour, label=label, markersize=3)
        for other in runs[1:]:
            axes.plot(other[:, index], color=colour, linewidth=0.8, alpha=0.3)
    axes.set_ylim(-0.11, 1.03)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)


def _draw_verdicts(axes: Axes, attempts: Sequence[list], joint: str) -> None:
    for moved, marker, label in ((True, "k^", "it moved"), (False, "kx", "it was blocked")):
        numbers = [n for n, tried in enumerate(attempts, start=1) if tried == [joint, moved]]
        axes.plot(numbers, [-0.06] * len(numbers), marker, markersize=5, label=label)
