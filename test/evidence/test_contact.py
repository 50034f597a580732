import json
from dataclasses import replace

import numpy as np
import pytest
from named_columns import Frame

from dependency_explorer.errors import InputError
from dependency_explorer.evidence.contact import ContactClassifier

NAMES = ["force", "travel"]
FREE = {"force": 6.0, "travel": 0.1}
LOCKED = {"force": 25.0, "travel": 0.001}


def attempts(count, seed):
    rng = np.random.default_rng(seed)
    moved = np.arange(count) % 2 == 0
    force = np.where(moved, rng.normal(6, 2, count), rng.normal(25, 3, count))
    travel = np.where(moved, rng.uniform(0.05, 0.2, count), rng.uniform(0, 0.003, count))
    return np.column_stack([force, travel]), moved


def verdicts(classifier, features):
    return [classifier.verdict(dict(zip(NAMES, row, strict=True))) for row in features]


@pytest.fixture(scope="module")
def classifier():
    return ContactClassifier.fit(*attempts(200, seed=0), NAMES)


@pytest.mark.parametrize("count", [40, 3000])
def test_usual_attempts_are_decided_and_never_wrongly(count):
    features, moved = attempts(300, seed=1)
    found = verdicts(ContactClassifier.fit(*attempts(count, seed=2), NAMES), features)
    assert all(verdict in (None, truth) for verdict, truth in zip(found, moved, strict=True))
    assert found.count(None) < 30


def test_a_data_frames_columns_are_found_by_name(classifier):
    features, moved = attempts(200, seed=0)
    fitted = ContactClassifier.fit(Frame(travel=features[:, 1], force=features[:, 0]), moved, NAMES)
    assert fitted.model.weights == pytest.approx(classifier.model.weights, abs=1e-4)


def test_features_are_found_by_name(classifier):
    assert classifier.verdict({"other": np.nan, "travel": 0.1, "force": 6}) is True
    assert classifier.verdict(LOCKED) is False


@pytest.mark.parametrize(
    ("force", "travel"), [(3, 0.0), (25, 0.1), (25, 0.03), (200, 0.0), (6, 5.0), (1e308, -1e308)]
)
def test_attempts_unlike_the_training_data_are_undecided(classifier, force, travel):
    assert classifier.verdict({"force": force, "travel": travel}) is None


def test_ignorance_alone_leaves_conflicting_features_undecided(classifier):
    everywhere = replace(classifier.familiar[0], radius=np.inf)
    trusting = replace(classifier, familiar=(everywhere, everywhere), min_confidence=0.5)
    conflict = {"force": 25.0, "travel": 0.2}
    assert trusting.verdict(conflict) is None
    assert replace(trusting, max_ignorance=1.0).verdict(conflict) is not None


@pytest.mark.parametrize("sign", [1, -1])
def test_a_weak_push_is_not_taken_for_a_short_move(sign):
    features, moved = attempts(400, seed=0)
    features[moved, 1] -= 0.04  # the shortest moves are now 10 mm
    classifier = ContactClassifier.fit(sign * features, moved, NAMES)
    assert verdicts(classifier, sign * np.array([[4, 0.001], [4, 0.015]])) == [None, True]


def test_features_that_tell_nothing_decide_nothing():
    features, moved = attempts(200, seed=0)
    shuffled = np.random.default_rng(0).permutation(moved)
    assert set(verdicts(ContactClassifier.fit(features, shuffled, NAMES), features)) == {None}


def test_a_change_in_a_feature_that_never_varied_is_undecided():
    features, moved = attempts(60, seed=0)
    with_grip = np.column_stack([features, np.full(60, 0.02)])
    classifier = ContactClassifier.fit(with_grip, moved, [*NAMES, "grip"])
    assert classifier.verdict({**FREE, "grip": 0.02}) is True
    assert classifier.verdict({**FREE, "grip": 0.0}) is None


def test_a_saved_classifier_gives_the_same_verdicts(classifier, tmp_path):
    classifier.save(tmp_path / "contact.json")
    grid = np.random.default_rng(0).uniform([0, -0.02], [35, 0.2], (400, 2))
    expected = verdicts(classifier, grid)
    assert set(expected) == {True, False, None}
    assert verdicts(ContactClassifier.load(tmp_path / "contact.json"), grid) == expected
    assert [path.name for path in tmp_path.iterdir()] == ["contact.json"]


VERSION_1 = {
    "format": "dependency_explorer contact classifier",
    "version": 1,
    "feature_names": ["travel"],
    "mean": [0.05],
    "scale": [0.05],
    "weights": [[-2, 0], [2, 0]],
    "gamma": 6,
    "min_confidence": 0.9,
    "max_ignorance": 0.05,
    "blocked_radius": 1,
    "blocked_spread": [0.01],
    "blocked_examples": [[0]],
    "moved_radius": 1,
    "moved_spread": [0.05],
    "moved_examples": [[0.1]],
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_opens(tmp_path, encoding):
    (tmp_path / "old.json").write_text(json.dumps(VERSION_1), encoding=encoding)
    classifier = ContactClassifier.load(tmp_path / "old.json")
    found = [classifier.verdict({"travel": travel}) for travel in (0.0, 0.055, 0.1, 0.5)]
    assert found == [False, None, True, None]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not JSON"),
        (json.dumps(VERSION_1)[:90], "not JSON"),
        ("[1]", "format"),
        (json.dumps({key: VERSION_1[key] for key in VERSION_1 if key != "gamma"}), "no 'gamma'"),
        *(
            (json.dumps(VERSION_1 | change), message)
            for change, message in [
                ({"version": 2}, "version 2, and this release reads version 1"),
                ({"weights": [[1, 2]]}, "weights must have shape"),
                ({"mean": [float("nan")]}, "mean must be finite"),
                ({"moved_spread": [0]}, "moved_spread must be positive"),
                ({"blocked_examples": []}, "blocked_examples must have shape"),
                ({"min_confidence": 90}, "min_confidence must lie"),
                ({"feature_names": "travel"}, "list of 1 to 200 strings"),
            ]
        ),
    ],
)
def test_a_damaged_file_names_itself_and_its_fault(tmp_path, content, message):
    (tmp_path / "bad.json").write_text(content)
    with pytest.raises(InputError, match=rf"bad\.json: .*{message}"):
        ContactClassifier.load(tmp_path / "bad.json")


def test_a_missing_or_oversized_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        ContactClassifier.load(tmp_path / "big.json")
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(10**8)
    with pytest.raises(InputError, match="larger than the limit"):
        ContactClassifier.load(tmp_path / "big.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"moved": [True] * 20}, "20 moved and 0 were blocked"),
        ({"moved": [True, None] * 10}, "moved must be finite"),
        ({"moved": [0, 2] * 10}, "True or False"),
        ({"moved": [True, False]}, "moved must have shape"),
        ({"features": np.full((20, 2), np.nan)}, r"NaN or infinity at index \[0, 0\]"),
        ({"feature_names": ["force"]}, "features must have shape"),
        ({"feature_names": ["force", "force"]}, "repeats force"),
    ],
)
def test_bad_training_data_is_refused(change, message):
    features, moved = attempts(20, seed=0)
    with pytest.raises(InputError, match=message):
        ContactClassifier.fit(
            **{"features": features, "moved": moved, "feature_names": NAMES} | change
        )


def test_a_missing_or_nan_feature_is_named(classifier):
    with pytest.raises(InputError, match="needs travel"):
        classifier.verdict({"force": 6.0})
    with pytest.raises(InputError, match="needs force, travel by name"):
        classifier.verdict([6.0, 0.1])
    with pytest.raises(InputError, match="force must be finite"):
        classifier.verdict({**FREE, "force": np.nan})


def test_fitting_needs_no_scikit_learn_and_applying_only_numpy(run_without, tmp_path):
    start = "from dependency_explorer.evidence import ContactClassifier as C\n"
    path = str(tmp_path / "contact.json")
    features, moved = attempts(20, seed=0)
    fit = f"C.fit({features.tolist()}, {moved.tolist()}, {NAMES}).save({path!r})"
    assert run_without(["sklearn"], start + fit).stderr == ""
    apply = f"print(C.load({path!r}).verdict({FREE}))"
    assert run_without(["sklearn", "scipy"], start + apply).stdout == "True\n"
