"""Read the `locks` and `contacts` of a scene file, for the simulator."""

import numpy as np

from dependency_explorer.scene.scene import Scene
from dependency_explorer.scene.secrets import Lock, Secrets
from dependency_explorer.scene.travel import read_position
from dependency_explorer.yaml_file import Entry


def read_secrets(sections: dict[str, Entry], scene: Scene, seed: int) -> Secrets:
    locks, contacts = (
        sections[key].items() if key in sections else [] for key in ("locks", "contacts")
    )
    random = np.random.default_rng(seed)
    return Secrets(
        tuple(_lock(entry, scene, random) for entry in locks),
        tuple(_contact(entry, scene) for entry in contacts),
    )


def _lock(entry: Entry, scene: Scene, random: np.random.Generator) -> Lock:
    # `probability` lets a lock be pasted from result.json.
    fields = entry.fields("joint master free_between", "holds stiffer probability")
    joint, master = (fields[key].choice("joint", scene.joints) for key in ("joint", "master"))
    if joint == master:
        raise entry.error(f"{joint!r} cannot lock itself")
    holds = fields["holds"].choice("value", ("shut", "anywhere")) if "holds" in fields else "shut"
    return Lock(
        joint,
        master,
        _free_ranges(fields["free_between"], scene, master, random),
        "shut" if holds == "shut" else "anywhere",
        fields["stiffer"].positive() if "stiffer" in fields else 1.0,
    )


def _free_ranges(
    entry: Entry, scene: Scene, master: str, random: np.random.Generator
) -> tuple[tuple[float, float], ...]:
    if entry.is_mapping:
        fields = entry.fields("width within")
        width, (low, high) = fields["width"].positive(), _range(fields["within"], scene, master)
        if width > high - low:
            raise fields["width"].error(f"{width:g} does not fit within {low:g} to {high:g}")
        start = float(random.uniform(low, high - width))
        return ((start, start + width),)
    items = entry.items()
    ranges = [entry] if items and not items[0].is_list else items
    return tuple(_range(item, scene, master) for item in ranges)


def _range(entry: Entry, scene: Scene, master: str) -> tuple[float, float]:
    entry.vector(2)
    joint = scene.model.joints[master]
    low, high = (read_position(item, joint.kind) for item in entry.items())
    if low > high:
        raise entry.error(f"put the lower end first: [{high:g}, {low:g}]")
    if high < joint.lower or low > joint.upper:
        travel = f"{joint.lower:g} to {joint.upper:g} {scene.unit(master)}"
        raise entry.error(f"{master!r} never gets there: it moves from {travel}")
    return low, high


def _contact(entry: Entry, scene: Scene) -> tuple[str, str]:
    links = [item.choice("link", scene.model.links) for item in entry.items()]
    if len(links) != 2:
        raise entry.error("expected a pair of links, as [bolt, keeper]")
    return links[0], links[1]
