"""Attempts, beliefs and findings in plain words."""

from math import degrees, floor
from typing import Any

from dependency_explorer.attempts import Request
from dependency_explorer.runs.folder import Settings, WorkableJoint
from dependency_explorer.runs.knowledge import Knowledge

VERDICTS = {True: "moved", False: "blocked", None: "undecided"}
_STOPS = {
    "sure": "it is sure",
    "exhausted": "nothing within reach would tell it more",
    "unexplained": "no known kind of lock explains what it saw",
    "opened": "the joint is open",
    "budget": "it has used up its attempts",
    "lost_joint": "a joint is no longer where the arm left it",
    "cancelled": "it was cancelled",
    "fault": "of a fault",
}


def amount(value: float, unit: str) -> str:
    """A joint position as people say it."""
    return f"{round(degrees(value))}°" if unit == "rad" else f"{round(1000 * value)} mm"


def percent(chance: float) -> str:
    """Rounded down, and never 100%."""
    return f"{min(floor(1000 * chance), 999) / 10:.1f}%"


def describe_request(request: Request, knowledge: Knowledge) -> str:
    unit = knowledge.settings.joint(request.joint).unit
    return f"Attempt {request.number}: {request.joint} to {amount(request.target, unit)}."


def describe_belief(knowledge: Knowledge) -> str:
    """The likeliest locks."""
    belief, names = knowledge.explorer.belief, [joint.name for joint in knowledge.settings.joints]
    chances = [(belief.p_locks(m, j), m, j) for j in names for m in names if m != j]
    likeliest = sorted(chances, reverse=True)[:3]
    return ", ".join(f"{master} locks {joint} {percent(p)}" for p, master, joint in likeliest)


def describe_start(settings: Settings) -> str:
    return f"Exploring {', '.join(joint.name for joint in settings.joints)}."


def describe_attempt(knowledge: Knowledge) -> str:
    """One line: the last attempt, and the belief after it."""
    record, settings = knowledge.records[-1], knowledge.settings
    unit, width = settings.joint(record.joint).unit, max(len(j.name) for j in settings.joints)
    start, target = amount(record.positions[record.joint], unit), amount(record.target, unit)
    line = (
        f"{record.number:3}  {record.joint:{width}}  {start:>6} -> {target:<6}  "
        f"{VERDICTS[record.moved]:9}  {describe_belief(knowledge)}"
    )
    return f"{line}  ({record.note})" if record.moved is None else line.rstrip()


def describe_result(result: dict[str, Any], settings: Settings) -> list[str]:
    """The finding, a sentence at a time."""
    why = _STOPS.get(result["stop_reason"], "it was cut short")
    fault = f": {result['fault']}" if result.get("fault") else ""
    count = f"{result['attempts']} attempt{'s' * (result['attempts'] != 1)}"
    lines = [f"Stopped after {count}, because {why}{fault}."]
    for lock in result["locks"]:
        joint, master = lock["joint"], lock["master"]
        unit = settings.joint(master).unit
        spans = " or ".join(_span(low, high, unit) for low, high in lock["free_between"])
        where = f"To free it, put {master} {spans}." if spans else "What frees it is unknown."
        lines.append(f"{master} locks {joint} ({percent(lock['probability'])} sure). {where}")
        if felt := _felt_window(lock, result["change_points"][master], settings.joint(master)):
            lines[-1] += f" By its feel, the whole window lies {_span(*felt, unit)}."
    if result["free"]:
        lines.append(f"No lock was found on {', '.join(result['free'])}.")
    lines += [
        f"{name} never moved: it is seized, too stiff, or locked by something out of reach."
        for name in result["seized"]
    ]
    lines += [f"No finding on {name}: {reason}." for name, reason in result["unknown"].items()]
    lines += [f"{name} was not tested: {reason}." for name, reason in result["untested"].items()]
    return lines


def _felt_window(
    lock: dict[str, Any], change_points: list[float], master: WorkableJoint
) -> tuple[float, float] | None:
    """The stretch of even effort around the proven range, if it is a marked part of the travel."""
    if len(lock["free_between"]) != 1:
        return None
    ((low, high),) = lock["free_between"]
    first = max((point for point in change_points if point <= low), default=master.lower)
    last = min((point for point in change_points if point >= high), default=master.upper)
    return (first, last) if high - low < last - first < (master.upper - master.lower) / 2 else None


def _span(low: float, high: float, unit: str) -> str:
    first, last = amount(low, unit), amount(high, unit)
    return f"at {first}" if first == last else f"between {first} and {last}"
