from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import check_estimator

from dependency_explorer.bench.speed.evidence import solve_primal
from dependency_explorer.evidence import MaxBeliefEntropyClassifier, MaxEntropyClassifier, fitting
from dependency_explorer.evidence.decisions import best_sets, u65

X, Y = datasets.load_iris(return_X_y=True)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [MaxEntropyClassifier, MaxBeliefEntropyClassifier])
def test_scikit_learn_conventions(estimator):
    assert "failed" not in {result["status"] for result in check_estimator(estimator())}


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
@pytest.mark.parametrize(
    "classifier",
    [MaxEntropyClassifier(C=0.5), *(MaxBeliefEntropyClassifier(e, C=0.5) for e in (0, 1e-8))],
)
def test_without_ignorance_it_is_ridge_logistic_regression(name, classifier):
    inputs, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
    logistic = LogisticRegression(C=1.0 if labels.max() == 1 else 0.5, tol=1e-10, max_iter=1000)
    expected = logistic.fit(scale(inputs), labels).predict_proba(scale(inputs))
    assert np.abs(classifier.fit(inputs, labels).predict_proba(inputs) - expected).max() < 1e-3


@pytest.mark.parametrize(
    ("classes", "focal_sets", "epsilon", "C"),
    [(2, "frame", 0.01, 1), (3, "frame", 0.2, 10), (4, "all", 0.1, 0.1), (3, "all", 1, 1)],
)
def test_the_dual_solves_the_primal(classes, focal_sets, epsilon, C):
    pytest.importorskip("cvxpy")
    rng = np.random.default_rng(classes)
    labels = rng.permutation(25) % classes
    inputs = rng.normal(size=(classes, 3))[labels] + rng.normal(size=(25, 3))
    optimum, masses = solve_primal(scale(inputs), labels, epsilon, C, focal_sets)
    classifier = MaxBeliefEntropyClassifier(epsilon, C, focal_sets).fit(inputs, labels)
    assert classifier.objective_ == pytest.approx(optimum, abs=1e-6)
    assert classifier.predict_mass(inputs) == pytest.approx(masses, abs=1e-4)


def test_reference_optima(reference):
    for case in reference["conditional_problems"]:
        inputs, labels = np.array(case["X"]), np.array(case["y"])
        model, fit = fitting.fit_belief_model(
            inputs, labels, case["epsilon"], case["C"], "all", standardise=False
        )
        assert [np.flatnonzero(row).tolist() for row in model.focal_sets] == case["focal_sets"]
        assert fit.objective == pytest.approx(case["objective"], abs=1e-6)
        assert model.masses(inputs) == pytest.approx(np.array(case["mass"]), abs=1e-4)
        assert model.gamma == pytest.approx(case["gamma"], abs=1e-4)


def test_many_copies_of_the_data_act_as_a_larger_C():
    few = MaxBeliefEntropyClassifier(C=2.0).fit(X, Y)
    copies = np.tile(X, (200, 1))  # more than one block
    many = MaxBeliefEntropyClassifier(C=0.01).fit(copies, np.tile(Y, 200))
    assert np.abs(many.predict_mass(copies)[-150:] - few.predict_mass(X)).max() < 1e-4


def test_predictions_follow_from_the_masses():
    names = np.array(["setosa", "versicolor", "virginica"])
    classifier = MaxBeliefEntropyClassifier(0.1, focal_sets="all").fit(X, names[Y])
    shares = [[(name in a) / len(a) for name in names] for a in classifier.focal_sets_]
    assert classifier.focal_sets_[-1] == tuple(names)
    assert classifier.predict_proba(X) == pytest.approx(classifier.predict_mass(X) @ shares)
    sets = classifier.predict_set(X)
    assert sets[np.arange(150), names.searchsorted(classifier.predict(X))].all()
    assert {1, 2} <= set(sets.sum(axis=1))


@given(st.integers(2, 5), st.integers(0, 10**6))
def test_no_set_is_worth_more_than_the_one_chosen(classes, seed):
    p = np.random.default_rng(seed).dirichlet(np.ones(classes))
    candidates = np.array(list(product([False, True], repeat=classes))[1:])
    worth = candidates @ p * u65(candidates.sum(axis=1))
    assert (best_sets(p[None])[0] == candidates[worth.argmax()]).all()


def test_units_and_constant_columns_change_nothing():
    other = np.column_stack([X * [1e-200, 1, 1e200, -1] + [0, 1e4, 0, 0], np.full(150, 0.1)])
    expected = MaxBeliefEntropyClassifier().fit(X, Y).predict_mass(X)
    found = MaxBeliefEntropyClassifier().fit(other, Y).predict_mass(other)
    assert found == pytest.approx(expected, abs=1e-4)


def test_huge_inputs_still_get_a_mass_function():
    masses = MaxBeliefEntropyClassifier().fit(X, Y).predict_mass([[1e308, -1e308, 0, 0]])
    assert masses.sum() == pytest.approx(1)


def test_own_feature_maps_match_their_empirical_means():
    maps = [
        lambda x, label: 1000 * x[:, 0] * (label == 2),
        lambda x, label: (x[:, 1] > 3) * (label == 0),
        lambda x, label: np.full(len(x), label),
    ]
    classifier = MaxEntropyClassifier(maps, C=np.inf).fit(X, Y)
    p = classifier.predict_proba(X)
    for phi in maps:
        values = np.column_stack([phi(X, label) for label in range(3)])
        assert (p * values).sum() == pytest.approx(values[np.arange(150), Y].sum(), rel=1e-5)
    assert classifier.objective_ == pytest.approx(-(p * np.log(p)).sum() / 150, abs=1e-6)


def test_own_feature_maps_take_the_same_ridge():
    maps = [lambda x, label, j=j, k=k: x[:, j] * (label == k) for k in range(3) for j in range(4)]
    logistic = LogisticRegression(C=0.3, fit_intercept=False, tol=1e-10, max_iter=1000).fit(X, Y)
    found = MaxEntropyClassifier(maps, C=0.3).fit(X, Y).multipliers_
    assert found == pytest.approx(logistic.coef_.ravel(), abs=1e-3)


def test_a_fit_that_stops_early_warns(monkeypatch):
    monkeypatch.setattr(fitting, "_MAX_STEPS", 2)
    with pytest.warns(ConvergenceWarning, match="KKT residual"):
        MaxBeliefEntropyClassifier().fit(X, Y)


@pytest.mark.parametrize(
    ("classifier", "inputs", "labels", "message"),
    [
        (MaxBeliefEntropyClassifier(), X, Y * 0, "only one class"),
        (MaxEntropyClassifier(), X, Y * 0, "only one class"),
        (MaxBeliefEntropyClassifier(), X * [1, np.nan, 1, 1], Y, "NaN"),
        (MaxBeliefEntropyClassifier(epsilon=-0.1), X, Y, "epsilon"),
        (MaxBeliefEntropyClassifier(epsilon=np.nan), X, Y, "epsilon"),
        (MaxBeliefEntropyClassifier(C=0), X, Y, "C must be"),
        (MaxBeliefEntropyClassifier(focal_sets="pairs"), X, Y, "unknown focal_sets"),
        (MaxBeliefEntropyClassifier(focal_sets="all"), X, np.arange(150) % 13, "at most 12"),
        (MaxEntropyClassifier([lambda x, label: x]), X, Y, "feature map 0 must have shape"),
        (MaxEntropyClassifier([]), X, Y, "list of one or more"),
    ],
)
def test_bad_input_is_refused(classifier, inputs, labels, message):
    with pytest.raises(ValueError, match=message):
        classifier.fit(inputs, labels)


def test_without_scikit_learn_the_estimators_name_their_extra(run_without):
    code = """
from dependency_explorer.evidence import *
print("imported")
from dependency_explorer.evidence import MaxEntropyClassifier
"""
    result = run_without(["sklearn"], code)
    assert result.stdout == "imported\n"
    assert "'learn' extra" in result.stderr
