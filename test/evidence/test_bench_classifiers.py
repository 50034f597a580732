import csv

import numpy as np
import pytest
from sklearn.datasets import load_wine

from dependency_explorer.bench import classifiers
from dependency_explorer.cli.main import main


@pytest.mark.parametrize("shifted", [False, True])
def test_training_and_test_rows_are_apart(shifted):
    inputs, labels = load_wine(return_X_y=True)
    train, test = classifiers.split(inputs, labels, shifted, np.random.default_rng(0))
    assert np.bincount(labels[train]).tolist() == [10, 10, 10]
    assert not set(train) & set(test)


def test_a_shift_tests_on_the_other_half_of_each_class():
    inputs, labels = np.arange(80.0)[:, None], np.arange(80) // 40
    train, test = classifiers.split(inputs, labels, True, np.random.default_rng(0))
    assert {tuple(set(rows % 40 // 20)) for rows in (train, test)} == {(0,), (1,)}


def test_a_rejection_is_worth_the_whole_frame():
    sets = classifiers.reject_or_answer(np.array([[0.7, 0.3], [0.6, 0.4], [0.1, 0.9]]))
    assert classifiers.mean_utility(sets, np.array([0, 1, 0])) == pytest.approx((1 + 0.65) / 3)


def test_without_ignorance_the_two_models_score_alike():
    scores = classifiers.score_split(classifiers.Case("breast_cancer", "added noise", 0.0), seed=0)
    assert scores["log-loss"]["belief"] == pytest.approx(scores["log-loss"]["logistic"], abs=1e-3)
    assert scores["AUROC"]["belief ignorance"] == 0.5


def test_the_command_prints_the_means_of_what_it_saves(tmp_path, capsys):
    assert main(["bench", "classifiers", "--runs", "1", "--jobs", "1", "--out", str(tmp_path)]) == 0
    with (tmp_path / "classifiers.csv").open() as file:
        accuracies = [
            float(row["value"])
            for row in csv.DictReader(file)
            if (row["test_data"], row["metric"], row["model"]) == ("clean", "accuracy", "belief")
        ]
    assert len(accuracies) == 4
    first_row = capsys.readouterr().out.splitlines()[2].split("|")
    assert [cell.strip() for cell in first_row[1:3]] == ["clean", f"{np.mean(accuracies):.3f}"]
