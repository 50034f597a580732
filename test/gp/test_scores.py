"""Scores against their definitions, and `ask` against the scores."""

import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad_vec
from scipy.special import log_softmax, logsumexp, softmax
from scipy.stats import entropy

from dependency_explorer.bench.kernels.problems import SyntheticTask
from dependency_explorer.gp import STRATEGIES, KernelSelector
from dependency_explorer.gp.strategies import score

SCORED = ["maxce", "minh", "qbc", "uncertainty", "mix"]


def by_adaptive_quadrature(weights, mean, variance, alpha):
    """The paper's definitions, with Bayes' rule applied at each label."""

    def integrands(y):
        log_p = -((y - mean) ** 2) / (2 * variance) - np.log(2 * np.pi * variance) / 2
        log_joint = np.log(weights) + log_p
        log_marginal = logsumexp(log_joint)
        change = log_joint - log_marginal - np.log(weights)
        marginal = np.exp(log_marginal)
        qbc = np.mean(np.exp(log_p) * (log_softmax(log_p) + np.log(len(mean))))
        max_ce, min_h = -marginal * weights @ change, np.exp(log_joint) @ change
        return np.array([max_ce, min_h, qbc, -marginal * log_marginal])

    cuts = np.sort(np.ravel(mean + np.sqrt(variance) * [[-9], [9]]))
    scores = quad_vec(integrands, cuts[0], cuts[-1], points=cuts, epsabs=1e-6, epsrel=1e-12)[0]
    return [*scores, alpha * scores[0] + (1 - alpha) * scores[3]]


@pytest.mark.parametrize("seed", range(8))
def test_regression_scores_match_adaptive_quadrature(seed):
    rng = np.random.default_rng(seed)
    count = 2 + seed % 4
    weights = softmax(rng.normal(size=count) * seed)
    mean, variance = rng.normal(size=count), 10 ** rng.uniform(-0.8 * seed, 0.5, count)
    found = [
        score(name, 0.3, np.log(weights), mean[:, None], variance[:, None], False).everywhere()[0]
        for name in SCORED
    ]
    assert found == pytest.approx(by_adaptive_quadrature(weights, mean, variance, 0.3), abs=2e-5)


def test_the_selector_scores_the_noisy_label(taught, kernels):
    selector, pool, labels = taught(4, points=5, noise_variance=0.01)
    mean, variance = np.empty((2, 3))
    for k, kernel in enumerate(kernels):
        covariance = kernel(pool, pool) + 0.01 * np.eye(5)
        gain = np.linalg.solve(covariance[:4, :4], covariance[4, :4])
        mean[k], variance[k] = gain @ labels[:4], covariance[4, 4] - gain @ covariance[4, :4]
    expected = by_adaptive_quadrature(selector.posterior, mean, variance, 0.5)[0]
    assert selector.scores()[4] == pytest.approx(expected, abs=2e-5)


def test_classification_scores_foresee_the_update(taught):
    selector = taught(8, task="classification")[0]
    chance, expected = selector.predict()[20], 0
    for label, probability in [(1, chance), (0, 1 - chance)]:
        after = copy.deepcopy(selector)
        after.tell(20, label)
        expected += probability * entropy(selector.posterior, after.posterior)
    assert selector.scores()[20] == pytest.approx(expected)


def shortfall(selector, unlabelled):
    scores, asked = selector.scores(), selector.ask()
    assert asked in unlabelled
    best = scores[unlabelled].max()
    return (best - scores[asked]) / max(abs(best), 1e-300)


@given(
    st.sampled_from(SCORED),
    st.sampled_from(["regression", "classification"]),
    st.sampled_from([1e-6, 0.01, 0.3]),
    st.integers(1, 30),
    st.integers(0, 1000),
)
def test_ask_finds_the_best_score(taught, strategy, task, noise, labelled, seed):
    selector = taught(labelled, 200, seed, strategy=strategy, task=task, noise_variance=noise)[0]
    assert shortfall(selector, np.arange(labelled, 200)) < 1e-3


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1000, 1030))
def test_max_ce_stays_within_a_thousandth_of_the_best_through_whole_runs(seed):
    noise = [0.5, 0.1, 0.01][seed % 3]
    problem = SyntheticTask("regression", held_out=0, noise_deviation=noise).draw(seed)
    selector = KernelSelector(problem.kernels, problem.points, noise**2, seed=seed)
    unlabelled = list(range(1000))
    for _ in range(50):
        index = selector.ask()
        selector.tell(index, problem.labels[index])
        unlabelled.remove(index)
        assert shortfall(selector, unlabelled) < 1e-3


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("log_weight", [-40, -300, -5000])
def test_a_settled_posterior_still_ranks_candidates(classes, log_weight):
    mean = np.array([[0, 0, 0], [0.1, 0.3, 0.2]])
    scores = score("maxce", 0.5, np.array([0, log_weight]), mean, np.ones((2, 3)), classes)
    assert scores.best(np.arange(3)) == 1
    if not classes:  # the limit is w KL(leader || rival)
        np.testing.assert_allclose(scores.everywhere(), np.exp(log_weight) * mean[1] ** 2 / 2, 1e-3)


@pytest.mark.filterwarnings("error", "ignore:no kernel fits")
@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(
    ("task", "labels"),
    [
        ("regression", [0.0]),
        ("regression", [3.0]),
        ("regression", [1e6, -1e6]),
        ("classification", [1]),
        ("classification", [1, 0]),
    ],
)
def test_repeated_inputs_without_noise_give_finite_scores(kernels, strategy, task, labels):
    pool = np.tile(np.random.default_rng(0).random((3, 2)), (4, 1))
    selector = KernelSelector(
        [*kernels, lambda a, b: a @ b.T], pool, 0, strategy, seed=0, task=task
    )
    for query in range(len(pool)):
        selector.tell(selector.ask(), labels[query % len(labels)])
        assert np.isfinite([*selector.scores(), *selector.predict(pool + 0.01)]).all()
        assert selector.posterior.sum() == pytest.approx(1)
