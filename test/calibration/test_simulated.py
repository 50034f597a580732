import csv
import json

import pytest

from dependency_explorer.bench.contact import CONDITIONS, summary
from dependency_explorer.cli.main import main
from dependency_explorer.perception.verdict import rule_verdict
from dependency_explorer.runs.settings import plan_settings
from dependency_explorer.runs.trials import Conditions, Trial, as_examples, simulate_trial


@pytest.fixture(scope="module")
def settings():
    return plan_settings("cabinet", "pr2", "maxce", 0)


@pytest.mark.parametrize(("seed", "joint"), [(0, "drawer"), (1, "key")])
@pytest.mark.parametrize("free", [True, False])
def test_any_joint_is_free_or_locked_as_asked(settings, seed, joint, free):
    trial = simulate_trial(settings, Conditions(), free, seed)
    verdict = trial.verdict(lambda features: rule_verdict(features)[0])
    assert (trial.joint, trial.free, verdict) == (joint, free, free)


def test_a_weak_push_is_measured_against_the_true_limit(settings):
    trial = simulate_trial(settings, Conditions(push=(0.35, 0.35)), False, 0)
    assert trial.features["effort"] == pytest.approx(0.35, abs=0.1)
    assert trial.verdict(lambda _: False) is None


def test_a_failed_grasp_is_not_trained_on_and_counts_as_undecided():
    features = {"travel": 1.5, "final_travel": 1.4, "effort": 0.2, "side_force": 0.1}
    trials = [Trial("key", True, features), Trial("key", False, features), Trial("key", True, {})]
    examples = as_examples(trials)
    assert (examples.moved.tolist(), examples.left_out) == ([True, False], 1)
    row = summary({"some": trials}, {"yes": lambda _: True}).splitlines()[-1]
    assert [cell.strip() for cell in row.split("|")[1:-1]] == ["some", "3", "1", "1 / 1 / 1"]


@pytest.mark.slow
def test_an_exploration_with_a_calibrated_classifier_finds_the_key(tmp_path):
    classifier, run = str(tmp_path / "contact.json"), tmp_path / "run"
    assert main(["calibrate", "--attempts", "40", "--out", classifier]) == 0
    assert main(["explore", "--classifier", classifier, "--out", str(run)]) == 0
    locks = json.loads((run / "result.json").read_text())["locks"]
    assert [(lock["master"], lock["joint"]) for lock in locks] == [("key", "drawer")]
    assert "classifier" in (run / "journal.jsonl").read_text()


@pytest.mark.slow
def test_the_benchmark_scores_both_judges_under_every_condition(tmp_path):
    assert main(["bench", "contact", "--runs", "1", "--jobs", "1", "--out", str(tmp_path)]) == 0
    rows = list(csv.DictReader((tmp_path / "contact.csv").read_text().splitlines()))
    assert [(row["condition"], row["truth"]) for row in rows] == [
        (name, truth) for name in CONDITIONS for truth in ("free", "locked")
    ]
    assert [row["rules"] for row in rows[:2]] == ["right", "right"]
    assert rows[3]["rules"] == rows[3]["classifier"] == "undecided"  # a weak push on a lock
