"""Speed of belief functions and their classifiers."""

from functools import partial
from typing import Any

import numpy as np

from dependency_explorer import evidence
from dependency_explorer.arrays import Array
from dependency_explorer.bench.speed.harness import Case, OwnFigure, Peer, Timed
from dependency_explorer.errors import ExplorerError, require
from dependency_explorer.evidence.decisions import best_sets
from dependency_explorer.evidence.fitting import TOLERANCE
from dependency_explorer.evidence.model import class_sets

EPSILON = 0.01
FEATURES = 10
CLASSES = 3
SAME_OPTIMUM = 1e-6


def solve_primal(
    z: Array, labels: Array, epsilon: float, C: float, focal_sets: str = "frame"
) -> tuple[float, Array]:
    """The classifier's problem as stated, solved by cvxpy: the optimum and each sample's masses.

    It shares no formula with the dual that we solve, so the tests use it as their oracle.
    """
    cp: Any = require("cvxpy", "bench")
    samples, classes = len(z), labels.max() + 1
    singletons, sets = np.eye(classes), class_sets(classes, focal_sets).astype(float)
    inputs = np.column_stack([z, np.ones(samples)])
    masses = cp.Variable((samples, classes + len(sets)))
    certain, doubtful = masses[:, :classes], masses[:, classes:] @ sets
    lower = certain.T @ inputs + doubtful.T @ np.minimum(inputs, 0)
    upper = certain.T @ inputs + doubtful.T @ np.maximum(inputs, 0)
    observed = singletons[labels].T @ inputs
    below, above = (cp.Variable((classes, z.shape[1])) for _ in range(2))
    none_for_intercept = np.eye(z.shape[1], z.shape[1] + 1)
    penalty = C / 2 * (cp.sum_squares(below) + cp.sum_squares(above))
    ignorance = cp.sum(masses[:, classes:] @ np.log(sets.sum(axis=1)))
    problem = cp.Problem(
        cp.Maximize(cp.sum(cp.entr(masses)) - penalty),
        [
            cp.sum(masses, axis=1) == 1,
            lower - below @ none_for_intercept <= observed,
            upper + above @ none_for_intercept >= observed,
            ignorance <= samples * epsilon * np.log(classes),
        ],
    )
    # The default backend takes far longer to compile large cases, which would flatter us.
    problem.solve(solver="CLARABEL", canon_backend="SCIPY")
    return problem.value / samples, masses.value


def _overlapping_classes(samples: int, classes: int = CLASSES) -> tuple[Array, Array]:
    rng = np.random.default_rng(7)
    labels = np.arange(samples) % classes
    centres, mixing = rng.normal(0, 0.6, (classes, FEATURES)), rng.normal(size=(FEATURES,) * 2)
    return (centres[labels] + rng.normal(size=(samples, FEATURES))) @ mixing, labels


def fit(samples: int) -> Timed:
    inputs, labels = _overlapping_classes(samples)
    classifier = evidence.MaxBeliefEntropyClassifier(EPSILON)
    return lambda: OwnFigure(classifier.fit(inputs, labels).n_iter_, "steps")


def fit_with_cvxpy(samples: int) -> Timed:
    require("cvxpy", "bench")
    inputs, labels = _overlapping_classes(samples)
    ours = evidence.MaxBeliefEntropyClassifier(EPSILON).fit(inputs, labels).objective_
    z = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0)

    def solve() -> OwnFigure:
        gap = abs(solve_primal(z, labels, EPSILON, C=1.0)[0] - ours)
        if gap > SAME_OPTIMUM:
            raise ExplorerError(f"cvxpy's optimum differs from ours by {gap:.1e}")
        return OwnFigure(gap, "nats from our optimum")

    return solve


def fit_classical(samples: int) -> Timed:
    return partial(evidence.MaxEntropyClassifier().fit, *_overlapping_classes(samples))


def _logistic() -> Any:
    """What `MaxEntropyClassifier` fits, to the same tolerance; it has no ignorance."""
    scaler = require("sklearn.preprocessing", "bench").StandardScaler()
    model = require("sklearn.linear_model", "bench").LogisticRegression(tol=TOLERANCE, max_iter=999)
    return require("sklearn.pipeline", "bench").make_pipeline(scaler, model)


def fit_logistic(samples: int) -> Timed:
    return partial(_logistic().fit, *_overlapping_classes(samples))


def predict_sets(samples: int) -> Timed:
    classifier = evidence.MaxBeliefEntropyClassifier(EPSILON).fit(*_overlapping_classes(1000))
    return partial(classifier.predict_set, _overlapping_classes(samples)[0])


def logistic_sets(samples: int) -> Timed:
    model, inputs = _logistic().fit(*_overlapping_classes(1000)), _overlapping_classes(samples)[0]
    return lambda: best_sets(model.predict_proba(inputs))


def contact_verdict(attempts: int) -> Timed:
    inputs, moved = _overlapping_classes(attempts, classes=2)
    names = [f"feature_{index}" for index in range(FEATURES)]
    classifier = evidence.ContactClassifier.fit(inputs, moved, names)
    features = dict(zip(names, inputs.mean(axis=0), strict=True))
    return lambda: classifier.verdict(features)


def logistic_verdict(attempts: int) -> Timed:
    inputs, moved = _overlapping_classes(attempts, classes=2)
    return partial(_logistic().fit(inputs, moved).predict_proba, inputs[:1])


def _shares(count: int) -> Array:
    return np.random.default_rng(7).dirichlet(np.ones(count))


def beliefs(elements: int) -> Timed:
    masses = _shares(2**elements - 1)
    return lambda: evidence.MassFunction(masses).beliefs


def beliefs_bit_by_bit(elements: int) -> Timed:
    """The textbook fast transform, with no checks."""
    masses = _shares(2**elements - 1)

    def transform() -> Array:
        table = np.append(0.0, masses)
        for bit in range(elements):
            halves = table.reshape(-1, 2, 2**bit)
            halves[:, 1] += halves[:, 0]
        return table[1:]

    return transform


def joint_problem(elements: int) -> Timed:
    features, targets = np.eye(elements), _shares(elements)
    return lambda: evidence.maximise_entropy(features, targets, "shannon_plausibility").entropy


def joint_problem_with_cvxpy(elements: int) -> Timed:
    cp: Any = require("cvxpy", "bench")
    masks, singletons = np.arange(1, 2**elements), 2 ** np.arange(elements) - 1
    targets = _shares(elements)

    def solve() -> float:
        m = cp.Variable(len(masks), nonneg=True)
        meets = (masks[:, None] & masks != 0).astype(float)
        brackets = [m[singletons] <= targets, meets[singletons] @ m >= targets]
        problem = cp.Problem(cp.Maximize(cp.sum(cp.entr(meets @ m))), [cp.sum(m) == 1, *brackets])
        return problem.solve(solver="CLARABEL")

    return solve


_LARGE, _TRAINED = (10_000, 100_000), (200, 2_000)
_FIT, _SETS, _VERDICT = (
    Peer("logistic regression", prepare)
    for prepare in (fit_logistic, logistic_sets, logistic_verdict)
)
_TRANSFORM, _JOINT = Peer("NumPy", beliefs_bit_by_bit), Peer("cvxpy", joint_problem_with_cvxpy)
CASES = [
    Case("fit", "Python", fit, (30, 300, 3_000), "samples", Peer("cvxpy", fit_with_cvxpy)),
    Case("fit", "Python", fit, _LARGE, "samples", _FIT),
    Case("fit the classical model", "Python", fit_classical, _LARGE, "samples", _FIT),
    Case("predict sets", "Python", predict_sets, _LARGE, "samples", _SETS),
    Case("contact verdict", "Python", contact_verdict, _TRAINED, "training attempts", _VERDICT),
    Case("belief of every subset", "Python", beliefs, (16, 20), "elements", _TRANSFORM),
    Case("joint problem", "Python", joint_problem, (6, 9), "elements", _JOINT),
]
