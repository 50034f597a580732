import json
import math
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dependency_explorer.attempts import Record
from dependency_explorer.bench.locks.families import furniture
from dependency_explorer.bench.speed.views import write_random_run
from dependency_explorer.cli.main import main
from dependency_explorer.runs.folder import RunFolder, Settings, WorkableJoint
from dependency_explorer.runs.knowledge import Knowledge
from dependency_explorer.views import history
from dependency_explorer.views.charts import effort_chart
from dependency_explorer.views.graph import grid_places
from dependency_explorer.views.report import write_report

ODD_NAME = "Tür \"1\" <script>alert('x')</script> $\\oops{ {{ 7*7 }} &amp;"


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def all(self, tag, style=None):
        return [a for t, a in self.elements if t == tag and style in (None, a.get("class"))]


def cabinet_run(path, key="key", scene="gone.yaml", attempts=7):
    """The key is stiff from 90 to 110 degrees, and frees the shut drawer there."""
    joints = [
        WorkableJoint(key, "rad", 0.0, math.pi, 0.0, 0.0, 0.09, [0.8, 0, 0.9]),
        WorkableJoint("drawer", "m", 0.0, 0.25, 0.0, 0.0, 0.01, [0.8, 0, 0.8]),
    ]
    folder = RunFolder(path)
    folder.create(Settings(scene, "pr2", "maxce", 0, joints, {"lid": "it is out of reach"}))
    script = [
        ("drawer", 0.2, False), (key, math.pi, True), (key, 1.75, True), ("drawer", 0.2, True),
        (key, 0.5, True), ("drawer", 0.0, True), ("drawer", 0.2, False),
    ]  # fmt: skip
    positions = {key: 0.0, "drawer": 0.0}
    for number, (joint, target, moved) in enumerate(script[:attempts], start=1):
        way = np.linspace(positions[joint], target, 200 * moved)
        effort = np.sign(target - positions[joint]) * np.where(abs(way - 1.745) < 0.175, 3.0, 1.0)
        before, positions = positions, {**positions, **({joint: target} if moved else {})}
        said = (f"Reason {number}, about {key}.", before, positions[joint], moved, f"{key} held")
        folder.append(Record(number, joint, target, *said, path=[*way], effort=[*effort]))
    return folder


def test_the_page_holds_every_part_and_needs_no_other_file(tmp_path, capsys):
    folder = cabinet_run(tmp_path, scene="cabinet")
    folder.write_result(Knowledge(folder.settings(), folder.records()).result("sure"))
    assert main(["report", str(tmp_path)]) == 0
    assert capsys.readouterr().out == f"{tmp_path / 'report.html'}\n"
    page = Page(tmp_path / "report.html")
    for words in ("because it is sure", "key locks drawer", "lid was not tested", "Reason 7"):
        assert words in page.text
    assert len(page.all("tr")) == 1 + 7
    assert len(page.all("path", "edge")) == len(page.all("rect", "band")) == 1
    assert len(page.all("svg", "chart")) == 4
    addresses = [a[key] for _, a in page.elements for key in ("src", "href") if key in a]
    assert [address[:22] for address in addresses] == ["data:image/png;base64,"] * 2


def test_the_effort_chart_puts_cues_and_verdicts_where_they_were(tmp_path):
    folder = cabinet_run(tmp_path)
    knowledge = Knowledge(folder.settings(), folder.records())
    chart = effort_chart(knowledge.settings.joint("key"), knowledge, knowledge.result("")["locks"])
    assert chart.change_points == pytest.approx([90, 110], abs=2)
    (window,) = chart.windows
    assert 90 <= window.ranges[0][0] <= 100.3 <= window.ranges[0][1] <= 110
    assert window.blocked == pytest.approx([0, 28.6], abs=0.1)
    assert window.moved == pytest.approx([100.3], abs=0.1)  # Not the open drawer's move at 28.6.


def test_names_stay_text(tmp_path):
    plain = Page(write_report(cabinet_run(tmp_path / "plain").path))
    odd = Page(write_report(cabinet_run(tmp_path / "odd", ODD_NAME, "<i>gone.yaml").path))
    assert f"{ODD_NAME} locks drawer" in odd.text
    assert [(tag, list(a)) for tag, a in odd.elements] == [(t, list(a)) for t, a in plain.elements]


@pytest.mark.parametrize(("scene", "why"), [("gone.yaml", "no such"), ("bolt", "no longer has")])
def test_a_lost_or_changed_scene_costs_only_the_pictures(tmp_path, scene, why):
    page = Page(write_report(cabinet_run(tmp_path, scene=scene).path))
    assert not page.all("img") and why in page.text and "key locks drawer" in page.text


@pytest.mark.parametrize("attempts", [0, 1])
def test_a_run_that_has_hardly_begun(tmp_path, attempts):
    page = Page(write_report(cabinet_run(tmp_path, attempts=attempts).path))
    assert f"Stopped after {attempts} attempt" in page.text


def test_a_single_joint(tmp_path):
    folder = cabinet_run(tmp_path / "both", attempts=1)
    alone = RunFolder(tmp_path / "alone")
    alone.create(replace(folder.settings(), joints=folder.settings().joints[1:]))
    alone.append(folder.records()[0])
    assert "No lock is likelier than not" in Page(write_report(alone.path)).text


def test_a_result_from_before_a_resume_is_not_shown(tmp_path):
    folder = cabinet_run(tmp_path)
    folder.write_result(Knowledge(folder.settings(), folder.records()[:2]).result("cancelled"))
    assert "Stopped after 7 attempts" in Page(write_report(tmp_path)).text


def test_a_folder_that_is_no_run_is_named(tmp_path, capsys):
    assert main(["report", str(tmp_path)]) == 2
    assert "holds no run" in capsys.readouterr().err
    cabinet_run(tmp_path)
    (tmp_path / "result.json").write_text(json.dumps({"version": 1, "attempts": 7}))
    assert main(["report", str(tmp_path)]) == 2
    assert "result.json is damaged" in capsys.readouterr().err


def test_a_sampled_history_holds_the_beliefs_of_those_moments(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "INFERENCES", 1)
    folder = RunFolder(write_random_run(tmp_path, furniture(np.random.default_rng(0), 2), 30))
    settings, records = folder.settings(), folder.records()
    found = history.retrace(settings, records)
    assert len(found.counts) == 11 and (found.counts[0], found.counts[-1]) == (0, 30)
    for index in (4, -1):
        belief = Knowledge(settings, records[: found.counts[index]]).explorer.belief
        assert found.entropies[index] == pytest.approx(belief.entropy())
        assert found.p_locks[index] == pytest.approx(belief.lock_matrix())


@given(st.lists(st.permutations("abcdef").map(lambda names: (names[0], names[1])), unique=True))
def test_each_joint_of_a_graph_has_a_place_of_its_own(pairs):
    places = grid_places(pairs)
    assert set(places) == {name for pair in pairs for name in pair}
    assert len(set(places.values())) == len(places)
    assert all(places[master][0] != places[joint][0] for master, joint in pairs)
    forward = [pair for pair in pairs if pair[0] < pair[1]]
    places = grid_places(forward)
    assert all(places[master][0] < places[joint][0] for master, joint in forward)


@pytest.mark.slow
def test_40_joints_and_500_attempts(tmp_path):
    file = write_report(write_random_run(tmp_path, furniture(np.random.default_rng(0), 20), 500))
    assert len(Page(file).all("tr")) == 501 and file.stat().st_size < 2e6
