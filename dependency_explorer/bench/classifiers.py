"""The belief classifier beside logistic regression, on small training sets and corrupted input."""

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from dependency_explorer.arrays import Array
from dependency_explorer.bench.output import format_table, write_csv
from dependency_explorer.bench.runner import RunPlan, run_cases
from dependency_explorer.bench.statistics import paired_difference
from dependency_explorer.evidence.decisions import best_sets, u65
from dependency_explorer.evidence.estimators import MaxBeliefEntropyClassifier

DATA_SETS = ("iris", "wine", "breast_cancer", "digits")
SAMPLES_PER_CLASS = 10
NOISE = 1.5  # standard deviations of each feature
OFFSET = 3.0  # likewise
OFFSET_SHARE = 0.25  # of the features

Scores = dict[str, dict[str, float]]  # metric -> model -> value


class Case(NamedTuple):
    data_set: str
    condition: str
    epsilon: float


def add_noise(inputs: Array, spread: Array, rng: np.random.Generator) -> Array:
    return inputs + rng.normal(0.0, NOISE * spread, inputs.shape)


def add_offset(inputs: Array, spread: Array, rng: np.random.Generator) -> Array:
    """The same error in every sample, on some of the features."""
    affected = rng.permutation(len(spread)) < OFFSET_SHARE * len(spread)
    return inputs + OFFSET * spread * affected * rng.choice([-1, 1], len(spread))


CORRUPTIONS: dict[str, Callable[[Array, Array, np.random.Generator], Array]] = {
    "added noise": add_noise,
    "sensor offset": add_offset,
}
CONDITIONS = ("clean", "covariate shift", *CORRUPTIONS)


def run(plan: RunPlan, epsilon: float) -> None:
    """Write every score to classifiers.csv, and print the means over the data sets."""
    cases = [Case(*names, epsilon) for names in product(DATA_SETS, CONDITIONS)]
    results = dict(zip(cases, run_cases(score_split, cases, plan, "classifiers"), strict=True))
    write_csv(
        plan.out / "classifiers.csv",
        ["data_set", "test_data", "run", "metric", "model", "value"],
        (
            (case.data_set, case.condition, index, metric, model, value)
            for case, runs in results.items()
            for index, scores in enumerate(runs)
            for metric, models in scores.items()
            for model, value in models.items()
        ),
    )
    for metric in results[cases[-1]][0]:
        print(f"{_summary(metric, results)}\n")
    print(f"Every score is in {plan.out / 'classifiers.csv'}")


def score_split(case: Case, seed: int) -> Scores:
    """Fit both models on one training set, and score them on the other samples."""
    rng = np.random.default_rng(seed)
    inputs, labels = _load(case.data_set)
    train, test = split(inputs, labels, case.condition == "covariate shift", rng)
    clean = inputs[test]
    corrupt = CORRUPTIONS.get(case.condition)
    shown = corrupt(clean, inputs.std(axis=0), rng) if corrupt else clean

    scaled = StandardScaler().fit(inputs[train]).transform
    belief = MaxBeliefEntropyClassifier(case.epsilon, C=1.0).fit(inputs[train], labels[train])
    same_ridge = 2.0 if labels.max() == 1 else 1.0
    logistic = LogisticRegression(C=same_ridge, tol=1e-6, max_iter=1000)
    logistic.fit(scaled(inputs[train]), labels[train])

    truth = labels[test]
    chances = {
        "belief": belief.predict_proba(shown),
        "logistic": logistic.predict_proba(scaled(shown)),
    }
    answers = {
        "belief": belief.predict_set(shown),
        "logistic, reject": reject_or_answer(chances["logistic"]),
        "logistic, best set": best_sets(chances["logistic"]),
    }
    scores: Scores = {
        "accuracy": {name: np.mean(p.argmax(axis=1) == truth) for name, p in chances.items()},
        "log-loss": {name: log_loss(truth, p) for name, p in chances.items()},
        "u65": {name: mean_utility(sets, truth) for name, sets in answers.items()},
    }
    if corrupt:
        both, is_corrupt = np.vstack([clean, shown]), np.repeat([False, True], len(test))
        neighbours = NearestNeighbors(n_neighbors=1).fit(scaled(inputs[train]))
        alarms = {
            "belief ignorance": belief.predict_mass(both)[:, -1],
            "logistic doubt": -logistic.predict_proba(scaled(both)).max(axis=1),
            "nearest neighbour": neighbours.kneighbors(scaled(both))[0][:, 0],
        }
        scores["AUROC"] = {name: roc_auc_score(is_corrupt, alarm) for name, alarm in alarms.items()}
    return scores


def split(
    inputs: Array, labels: Array, shifted: bool, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Training and test rows. A shift takes them from opposite halves of each class.

    The halves lie either side of the class's median along the data's first principal axis.
    """
    z = StandardScaler().fit_transform(inputs)
    along = z @ np.linalg.eigh(z.T @ z)[1][:, -1] * rng.choice([-1, 1])
    train, test = [], []
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        pool, far = np.array_split(rows[along[rows].argsort()], 2) if shifted else (rows, None)
        drawn = rng.permutation(pool)
        train.append(drawn[:SAMPLES_PER_CLASS])
        test.append(drawn[SAMPLES_PER_CLASS:] if far is None else far)
    return np.concatenate(train), np.concatenate(test)


def reject_or_answer(probabilities: Array) -> Array:
    """The likeliest class, or all of them where a rejection has the greater expected u65."""
    classes = np.arange(probabilities.shape[1])
    rejected = probabilities.max(axis=1) < u65(np.array(len(classes)))
    return (classes == probabilities.argmax(axis=1)[:, None]) | rejected[:, None]


def mean_utility(sets: Array, truth: Array) -> float:
    return float(np.mean(sets[np.arange(len(truth)), truth] * u65(sets.sum(axis=1))))


@cache
def _load(data_set: str) -> tuple[Array, Array]:
    return getattr(datasets, f"load_{data_set}")(return_X_y=True)


def _summary(metric: str, results: dict[Case, list[Scores]]) -> str:
    """Each model's mean under each condition, and the first one's lead over the second."""
    rows = []
    for condition in CONDITIONS:
        data_sets = [runs for case, runs in results.items() if case.condition == condition]
        if metric in data_sets[0][0]:
            models = list(data_sets[0][0][metric])
            values = [[list(scores[metric].values()) for scores in runs] for runs in data_sets]
            by_model = np.mean(values, axis=0).T
            lead = paired_difference(by_model[0], by_model[1])
            rows.append([condition, *(f"{runs.mean():.3f}" for runs in by_model), lead])
    return format_table([metric, *models, "first - second [95%]"], rows)
