"""report.html: one self-contained page about a run, made from its folder alone."""

import base64
import io
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from dependency_explorer.errors import ExplorerError, InputError
from dependency_explorer.runs.folder import RunFolder, Settings
from dependency_explorer.runs.words import VERDICTS, amount, describe_result, percent
from dependency_explorer.scene.file import load_scene
from dependency_explorer.scene.model import Positions
from dependency_explorer.views.annotation import annotate_joints
from dependency_explorer.views.charts import belief_chart, effort_chart, entropy_chart
from dependency_explorer.views.graph import grid_places
from dependency_explorer.views.history import retrace
from dependency_explorer.views.stage import Stage
from dependency_explorer.views.style import shorten

PICTURE = (880, 620)


def write_report(folder: Path) -> Path:
    """Write `folder`/report.html. A run that has not ended is shown as far as its journal goes."""
    run = RunFolder(Path(folder))
    settings, records, result = run.settings(), run.records(), run.result()
    history = retrace(settings, records)
    so_far = history.knowledge.result("unfinished")
    if result is not None and (missing := so_far.keys() - result.keys()):
        raise InputError(f"{run.path / 'result.json'} is damaged: it lacks {min(missing)!r}")
    if result is None or result["attempts"] != len(records):
        result = so_far
    try:
        pictures, no_pictures = _pictures(settings, result["positions"]), ""
    except (ExplorerError, OSError) as error:
        pictures, no_pictures = {}, str(error)
    units, locks = {joint.name: joint.unit for joint in settings.joints}, result["locks"]
    efforts = {
        joint.name: effort_chart(joint, history.knowledge, locks) for joint in settings.joints
    }
    page = (
        _templates()
        .get_template("report.html")
        .render(
            scene=Path(settings.scene).stem,
            robot=Path(settings.robot).stem,
            settings=settings,
            records=records,
            result=result,
            history=history,
            units=units,
            verdicts=VERDICTS,
            finding=describe_result(result, settings),
            pictures=pictures,
            no_pictures=no_pictures,
            places=grid_places([(lock["master"], lock["joint"]) for lock in locks]),
            spans=[_span(lock, units[lock["master"]]) for lock in locks],
            belief=belief_chart(history),
            entropy=entropy_chart(history),
            efforts={name: chart for name, chart in efforts.items() if chart},
        )
    )
    file = run.path / "report.html"
    file.write_text(page, encoding="utf-8", errors="replace")
    return file


def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(amount=amount, percent=percent, shorten=shorten)
    return environment


def _span(lock: Mapping[str, Any], unit: str) -> str:
    ends = (dict.fromkeys(amount(end, unit) for end in span) for span in lock["free_between"])
    return ", ".join(" to ".join(pair) for pair in ends)


def _pictures(settings: Settings, last: Positions) -> dict[str, str]:
    """By caption. They leave out the robot, whose model may have come from a topic."""
    scene = load_scene(settings.scene)
    if not last.keys() <= scene.joints.keys():
        raise InputError(f"{settings.scene} no longer has the joints of this run")
    first = {**scene.start, **{joint.name: joint.start for joint in settings.joints}}
    with closing(Stage(scene, None, PICTURE, close_up=True)) as stage:
        before = annotate_joints(stage.draw(first), stage.camera, scene, first)
        return {
            "As the run found it.": _address(before),
            "As the run left it.": _address(stage.draw(last)),
        }


def _address(image: Image.Image) -> str:
    data = io.BytesIO()
    image.save(data, "PNG")
    return "data:image/png;base64," + base64.b64encode(data.getvalue()).decode()
