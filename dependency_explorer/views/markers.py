"""What RViz shows of the furniture and the belief, as plain data."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.attempts import Request
from dependency_explorer.geometry import pose
from dependency_explorer.runs.words import amount, percent
from dependency_explorer.scene.bounds import bounding_box
from dependency_explorer.scene.model import Positions, Shape
from dependency_explorer.scene.scene import Scene
from dependency_explorer.views.snapshot import Snapshot
from dependency_explorer.views.style import (
    FREE,
    LINK,
    LOCKED,
    MUTED,
    NEXT,
    RULE,
    UNSURE,
    WHITE,
    Color,
    blend,
    shorten,
)
from dependency_explorer.views.travel import travel_points

Kind = Literal[
    "ARROW",
    "CUBE",
    "SPHERE",
    "SPHERE_LIST",
    "CYLINDER",
    "LINE_STRIP",
    "TEXT_VIEW_FACING",
    "MESH_RESOURCE",
]

LEAST_SHOWN = 0.15  # A lock that is less likely gets no arrow.
TEXT_HEIGHT = 0.022
# Lighter than on paper, since RViz's background is dark.
ARROW, WINDOW = blend(0.45, LINK, WHITE), (70, 255, 200)
UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True, eq=False)
class Marker:
    """The fields of a visualization_msgs/Marker, in the scene's frame. `group` is its namespace."""

    group: str
    kind: Kind
    scale: tuple[float, ...]
    color: tuple[float, ...]
    pose: Array = field(default_factory=lambda: np.eye(4))
    points: Array = field(default_factory=lambda: np.zeros((0, 3)))
    text: str = ""
    mesh: str = ""


def belief_markers(scene: Scene, belief: Snapshot) -> list[Marker]:
    """The furniture by its chance to be free, the likely locks, and their free windows."""
    belief = replace(belief, positions={**scene.start, **belief.positions})
    return [
        *_furniture(scene, belief),
        *_names(scene, belief),
        *_locks(scene, belief),
        *_windows(scene, belief),
    ]


def attempt_markers(scene: Scene, request: Request) -> list[Marker]:
    """An arrow along the way that the handle is to go."""
    name, positions = request.joint, {**scene.start, **request.positions}
    way = travel_points(scene, name, positions, np.linspace(positions[name], request.target, 24))
    way += 0.03 * _outward(scene, name, positions)
    words = "next:" + amount(request.target, scene.unit(name)).replace(" ", "")
    return [
        *_arrow("next attempt", way, 0.005, _rgba(NEXT)),
        _text(
            "next attempt",
            words,
            way[-1] + 0.14 * _outward(scene, name, positions) + TEXT_HEIGHT * UP,
            NEXT,
        ),
    ]


def _furniture(scene: Scene, belief: Snapshot) -> Iterator[Marker]:
    model, p_free = scene.model, dict(zip(belief.joints, belief.p_free, strict=True))
    colors: dict[str, Color] = {}
    for joint in model.joints.values():
        mover = joint.mimic.joint if joint.mimic else joint.name
        if mover in p_free:
            colors[joint.child] = blend(p_free[mover], LOCKED, UNSURE, FREE)
        elif joint.kind == "fixed" and joint.parent in colors:
            colors[joint.child] = colors[joint.parent]
    for name, placement in model.link_poses(belief.positions).items():
        for shape in model.links[name].visuals or model.links[name].collisions:
            # A handle would vanish against its drawer if both had just the same colour.
            small = not shape.mesh and sorted(bounding_box(shape).half)[1] < 0.03
            color = blend(0.3 * small, colors.get(name, RULE), WHITE)
            yield _solid(
                "furniture",
                shape,
                scene.pose @ placement,
                _rgba(color, 1.0 if name in colors else 0.35),
            )
    for shape in scene.obstacles:
        yield _solid("obstacles", shape, np.eye(4), _rgba(MUTED, 0.2))


def _names(scene: Scene, belief: Snapshot) -> Iterator[Marker]:
    for name in belief.joints:
        handle = scene.grasp_pose(name, belief.positions)[:3, 3]
        place = handle + 0.03 * _outward(scene, name, belief.positions) - 0.035 * UP
        # A master tends to sit right above what it locks, so its name goes on top.
        place += 0.1 * UP * (belief.p_locks[belief.joints.index(name)].max() > 0.5)
        yield _text("names", shorten(name, 28), place, WHITE)


def _locks(scene: Scene, belief: Snapshot) -> Iterator[Marker]:
    """Each arrow bows out in front of the furniture, and to its own side of the opposite arrow."""
    for master, joint in np.argwhere(belief.p_locks >= LEAST_SHOWN):
        names, chance = (belief.joints[master], belief.joints[joint]), belief.p_locks[master, joint]
        start, end = (scene.grasp_pose(name, belief.positions)[:3, 3] for name in names)
        outward = _outward(scene, names[1], belief.positions)
        aside = np.cross(end - start, outward)
        bow = 0.05 * outward + (0.14 + 0.1 * np.linalg.norm(aside)) * _unit(aside)
        share = np.linspace(0.04, 0.96, 25)[:, None]
        curve = start + share * (end - start) + 4 * share * (1 - share) * bow + 0.02 * outward
        yield from _arrow("locks", curve, 0.002 + 0.005 * chance, _rgba(ARROW, 0.3 + 0.7 * chance))
        yield _text("locks", percent(chance), curve[len(curve) // 2] + 0.05 * _unit(bow), ARROW)


def _windows(scene: Scene, belief: Snapshot) -> Iterator[Marker]:
    """A window is a string of beads, which shows even if it is known at one point only."""

    def along(name: str, lower: float, upper: float) -> Array:
        points = travel_points(scene, name, belief.positions, np.linspace(lower, upper, 32))
        return points + 0.02 * _outward(scene, name, belief.positions)

    for master in dict.fromkeys(master for master, _ in belief.windows):
        travel = along(master, scene.joints[master].lower, scene.joints[master].upper)
        yield Marker("free windows", "LINE_STRIP", (0.002, 0, 0), _rgba(WHITE), points=travel)
    for (master, _), ranges in belief.windows.items():
        for span in ranges:
            beads = along(master, *span)
            yield Marker("free windows", "SPHERE_LIST", (0.013,) * 3, _rgba(WINDOW), points=beads)


def _solid(group: str, shape: Shape, placement: Array, color: tuple[float, ...]) -> Marker:
    marker = Marker(group, "CUBE", shape.size, color, placement @ shape.origin)
    if shape.mesh:
        return replace(marker, kind="MESH_RESOURCE", mesh=shape.mesh.resolve().as_uri())
    diameter = 2 * shape.size[0]
    if shape.kind == "cylinder":
        return replace(marker, kind="CYLINDER", scale=(diameter, diameter, shape.size[1]))
    if shape.kind == "sphere":
        return replace(marker, kind="SPHERE", scale=(diameter,) * 3)
    return marker


def _arrow(group: str, curve: Array, width: float, color: tuple[float, ...]) -> list[Marker]:
    """RViz's arrows are straight, so a line makes the shaft and an arrow only the head."""
    length = 4 * width
    shaft = curve[np.linalg.norm(curve - curve[-1], axis=1) > length]
    base = curve[-1] - length * _unit(curve[-1] - (shaft[-1] if len(shaft) else curve[0]))
    head = Marker(
        group, "ARROW", (width, 3 * width, length), color, points=np.array([base, curve[-1]])
    )
    if not len(shaft):
        return [head]
    return [
        Marker(group, "LINE_STRIP", (width, 0, 0), color, points=np.vstack([shaft, base])),
        head,
    ]


def _text(group: str, words: str, place: Array, color: Color) -> Marker:
    """RViz letters ASCII alone, and makes a space about a metre wide however small the text."""
    letters = unicodedata.normalize("NFKD", words.replace("°", "deg").replace(" ", "_"))
    words = re.sub(r"[^!-~\n]", "?", "".join(c for c in letters if not unicodedata.combining(c)))
    return Marker(
        group, "TEXT_VIEW_FACING", (0, 0, TEXT_HEIGHT), _rgba(color), pose(place), text=words
    )


def _outward(scene: Scene, name: str, positions: Positions) -> Array:
    return -scene.grasp_pose(name, positions)[:3, 0]


def _unit(vector: Array) -> Array:
    length = np.linalg.norm(vector)
    return vector / length if length > 1e-9 else UP


def _rgba(color: Color, alpha: float = 1.0) -> tuple[float, ...]:
    return (*(part / 255 for part in color), float(alpha))
