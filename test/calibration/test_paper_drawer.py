import csv

import numpy as np
import pytest

from dependency_explorer.attempts import Record
from dependency_explorer.bench.paper_drawer import both_beliefs
from dependency_explorer.cli.main import main
from dependency_explorer.runs.knowledge import Knowledge
from dependency_explorer.runs.settings import plan_settings


def test_the_2015_model_sees_only_pulls_on_a_shut_drawer():
    knowledge = Knowledge(plan_settings("cabinet", "pr2", "maxce", 0))
    assert both_beliefs(knowledge)[0] == pytest.approx(np.array([[0.3, 0.7]] * 2))
    pulls = [(0.0, 0.0, False), (3.0, 0.0, True), (0.0, 0.2, True)]
    for number, (key, drawer, moved) in enumerate(pulls, start=1):
        positions = {"key": key, "drawer": drawer}
        knowledge.take(Record(number, "drawer", 0.1, "", positions, 0.1 * moved, moved, ""))
    # Two unrelated verdicts that differ.
    locked, independent = 0.3 * (1.1 / 1.2) ** 2, 0.7 * (1.1 / 2.2) * (1.1 / 3.2)
    assert both_beliefs(knowledge)[0, 0, 0] == pytest.approx(locked / (locked + independent))


@pytest.mark.slow
def test_both_models_come_to_believe_that_the_key_locks_the_drawer(tmp_path):
    assert main(["bench", "paper-drawer", "--runs", "1", "--out", str(tmp_path)]) == 0
    rows = csv.DictReader((tmp_path / "beliefs.csv").read_text().splitlines())
    last = {(row["model"], row["joint"]): float(row["locked_by_other"]) for row in rows}
    assert last["2015 model", "drawer"] > 0.6
    assert last["our belief", "drawer"] > 0.95 and last["our belief", "key"] < 0.2
    assert (tmp_path / "figure5.png").read_bytes().startswith(b"\x89PNG")
