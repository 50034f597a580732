import csv
from dataclasses import replace

import numpy as np
import pytest

from dependency_explorer.attempts import Record
from dependency_explorer.cli.main import main
from dependency_explorer.evidence.contact import ContactClassifier
from dependency_explorer.perception.verdict import FEATURES, Trace, contact_features
from dependency_explorer.runs.calibration import Examples, cross_validate, read_examples
from dependency_explorer.runs.folder import RunFolder, Settings

FREE = {"travel": 1.3, "final_travel": 1.3, "effort": 0.3, "side_force": 0.15}
LOCKED = {"travel": 0.3, "final_travel": 0.1, "effort": 1.0, "side_force": 0.15}
TABLE = "label,travel,effort\nmoved,1.5,0.2\nblocked,0.25,1\n,0.1,0.4\n"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def examples(count):
    moved = np.arange(count) % 2 == 0
    features = np.where(moved[:, None], list(FREE.values()), list(LOCKED.values()))
    noise = np.random.default_rng(0).uniform(-0.05, 0.05, features.shape)
    return Examples(FEATURES, features + noise, moved, 0)


def write_run(path, records):
    folder = RunFolder(path)
    folder.create(Settings("cabinet", "pr2", "maxce", 0, []))
    for number, (joint, moved, features) in enumerate(records, start=1):
        record = Record(number, joint, 0.1, "", {}, 0.0, moved, "why")
        folder.append(replace(record, features=features))


def test_the_named_features_are_those_that_perception_measures():
    series = np.linspace(0, 1, 20)
    assert tuple(contact_features(Trace(series, series, series, series), 1, 1, 1)) == FEATURES


def test_journals_become_a_table_and_the_table_a_classifier(tmp_path, capsys):
    known = examples(30)
    held = [
        ("key", bool(moved), dict(zip(FEATURES, row, strict=True)))
        for row, moved in zip(known.features, known.moved, strict=True)
    ]
    write_run(tmp_path / "a", [*held[:10], ("key", None, {})])
    write_run(tmp_path / "b", [*held[10:], ("key", None, FREE)])
    assert main(["calibrate", "--export", "a", "b/journal.jsonl"]) == 0

    read = read_examples(tmp_path / "attempts.csv")
    assert np.array_equal(read.features, known.features)
    assert np.array_equal(read.moved, known.moved)
    assert main(["calibrate", "--table", "attempts.csv", "--out", "new/contact.json"]) == 0
    printed = capsys.readouterr().out
    assert "Left out 1 that have no label" in printed and "Use it with" in printed
    classifier = ContactClassifier.load("new/contact.json")
    weak = {**LOCKED, "effort": 0.3}
    assert [classifier.verdict(f) for f in (FREE, LOCKED, weak)] == [True, False, None]


def test_a_classifier_that_decides_little_is_not_recommended(tmp_path, capsys):
    rows = "".join(f"1,{1 + i / 99},0.5\n0,{0.99 + i / 99},0.5\n" for i in range(10))
    (tmp_path / "t.csv").write_text(f"label,travel,effort\n{rows}")
    assert main(["calibrate", "--table", "t.csv"]) == 0
    assert "needs more or clearer attempts" in capsys.readouterr().out


def test_a_joint_named_like_a_formula_stays_text(tmp_path):
    write_run(tmp_path / "a", [("=1+1", True, FREE)])
    main(["calibrate", "--export", "a"])
    (row,) = csv.DictReader((tmp_path / "attempts.csv").read_text().splitlines())
    assert row["joint"] == "'=1+1"


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "My attempts\n\nLabel;Effort;Travel\nFree;0,2;1,5\nLOCKED;1;0,25\n\nundecided;0,4;0,1\n",
        "travel,effort,weight,label\n1.5,0.2,7,TRUE\n0.25,1,8,FALSE\n0.1,0.4,9,\n",
        "travel\teffort\tlabel\n1.5\t0.2\t1\n0.25\t1\t0\n0.1\t0.4\t\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    read = read_examples(tmp_path / "t.csv")
    assert (read.names, read.left_out) == (("travel", "effort"), 1)
    assert read.features.tolist() == [[1.5, 0.2], [0.25, 1]]
    assert read.moved.tolist() == [True, False]


@pytest.mark.parametrize(
    ("text", "arguments", "cause"),
    [
        (TABLE, [], "at least 3 attempts of each class"),
        (TABLE.replace("effort", "force"), [], "no column effort"),
        (TABLE.replace("blocked", "stuck"), [], "line 3, column 'label': 'stuck'"),
        (TABLE.replace("0.25", "-0.25"), [], "line 3, column 'travel': it is negative"),
        (TABLE.replace("blocked", "moved"), [], "2 moved and 0 were blocked"),
        ("label,travel,effort\n0,1.5,0.2\n1,0.25,1\n", [], "are the labels swapped?"),
        (TABLE.replace(",1\n", ",40\n"), [], "effort is often about 40"),
        (TABLE.replace("1.5", "80"), [], "travel is often about 80"),
        (TABLE.replace("1.5", "0.08").replace("0.25", "0"), [], "travel is often about 0.08"),
        (TABLE, ["--out", "t.csv"], "t.csv exists already"),
        (TABLE, ["--robot", "panda"], "--robot is for simulated attempts"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, capsys, text, arguments, cause):
    (tmp_path / "t.csv").write_text(text)
    assert main(["calibrate", "--table", "t.csv", *arguments]) == 2
    assert cause in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]


def test_export_needs_a_run_in_which_a_handle_was_held(tmp_path, capsys):
    write_run(tmp_path / "a", [("key", None, {})])
    assert main(["calibrate", "--export", "a"]) == main(["calibrate", "--export", "b"]) == 2
    errors = capsys.readouterr().err
    assert "never held a handle in a" in errors and "b holds no run" in errors


def test_cross_validation_shows_a_false_label():
    known = examples(200)
    assert cross_validate(known)["wrong"] == 0
    known.moved[0] = False
    counts = cross_validate(known)
    assert (counts["wrong"], counts.total()) == (1, 200)


@pytest.mark.parametrize(("count", "checked"), [(6, 0), (8, 8)])
def test_cross_validation_of_the_smallest_tables(count, checked):
    assert cross_validate(examples(count)).total() == checked
