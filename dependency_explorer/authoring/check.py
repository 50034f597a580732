"""Say in words how much of a scene the arm can work."""

from dependency_explorer.manipulation.reach import Range
from dependency_explorer.runs.words import amount
from dependency_explorer.scene.scene import Scene


def describe_reach(scene: Scene, ranges: dict[str, Range | str]) -> list[str]:
    """One line for each joint."""
    width = max(map(len, ranges))
    return [f"{name:{width}}  {_describe(scene, name, found)}" for name, found in ranges.items()]


def _describe(scene: Scene, name: str, found: Range | str) -> str:
    if isinstance(found, str):
        return f"cannot be worked: {found}"
    joint, unit = scene.joints[name], scene.unit(name)

    def span(low: float, high: float) -> str:
        return f"{amount(low, unit)} to {amount(high, unit)}"

    share = (found[1] - found[0]) / (joint.upper - joint.lower)
    if share > 0.995:
        return f"can be worked over its whole range, {span(*found)}"
    return f"can be worked from {span(*found)}: {share:.0%} of {span(joint.lower, joint.upper)}"
