import csv
import json

import numpy as np
import pytest

from dependency_explorer.bench.locks.episode import explore
from dependency_explorer.bench.locks.model2015 import Model2015
from dependency_explorer.cli.main import main


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_the_2015_model_gives_the_values_of_the_authors_code(shared):
    for case in json.loads((shared / "cases" / "model-2015.json").read_text())["cases"]:
        change = np.full((len(case["prior"]) - 1, 180), case["change_base"])
        for joint, degrees in case["change_points"].items():
            change[int(joint), degrees] = 0.99
        model = Model2015(np.array(case["prior"]), change)
        for positions, locked in zip(case["positions"], case["locked"], strict=True):
            model.observe(np.array(positions), bool(locked))
        scores = model.scores(np.array(case["queries"]))
        assert model.posterior() == pytest.approx(case["posterior"])
        assert scores.max_ce == pytest.approx(case["max_ce"])
        assert scores.neg_entropy == pytest.approx(case["neg_entropy"])


def test_a_run_cut_short_is_judged_unsolved(draw):
    outcome = explore(*draw("lockbox"), budget=3)
    assert outcome[:5] == (None, 3, "budget", False, False)
    assert outcome.forecasts[[0, 2]].sum(axis=1).tolist() == [4 * 20, 4 * 4]


def test_bench_locks_pairs_the_strategies_by_seed(tmp_path):
    options = ["--families", "key-and-drawer", "--strategies", "maxce", "minh", "--jobs", "1"]
    assert main(["bench", "locks", "--runs", "2", "--out", str(tmp_path), *options]) == 0
    runs = rows(tmp_path / "runs.csv")
    assert [run["strategy"] for run in runs] == ["maxce", "maxce", "minh", "minh"]
    assert [run["seed"] for run in runs[:2]] == [run["seed"] for run in runs[2:]]
    assert [row["solved %"] for row in rows(tmp_path / "summary.csv")] == ["100.0", "100.0"]
    assert {path.name for path in tmp_path.glob("*.png")} == {"attempts.png", "reliability.png"}


def test_an_unknown_family_is_one_line(tmp_path, capsys):
    assert main(["bench", "locks", "--families", "lockbx", "--out", str(tmp_path)]) == 2
    assert "did you mean 'lockbox'" in capsys.readouterr().err


def test_paper_furniture_writes_curves_in_which_max_ce_leads(tmp_path):
    options = ["--runs", "1", "--jobs", "1", "--out", str(tmp_path)]
    assert main(["bench", "paper-furniture", *options]) == 0
    curves = rows(tmp_path / "curves.csv")
    assert list(curves[0]) == ["strategy", "run", "query", "entropy", "correct"]
    last = {row["strategy"]: int(row["correct"]) for row in curves if row["query"] == "30"}
    assert last["maxce"] == 6 > last["minh"]
    assert (tmp_path / "figure4.png").is_file()
