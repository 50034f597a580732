import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

from dependency_explorer import criteria
from dependency_explorer.errors import InputError

ALL = [criteria.max_ce, criteria.min_h, criteria.qbc, criteria.uncertainty, criteria.mix]


def log(probability):
    with np.errstate(divide="ignore"):
        return np.log(probability)


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    hypotheses, outcomes = draw(st.integers(1, 6)), draw(st.integers(1, 4))
    prior = rng.dirichlet(np.ones(hypotheses))
    likelihood = rng.dirichlet(np.ones(outcomes), size=(5, hypotheses))
    if draw(st.booleans()):
        prior[1:] *= rng.random(hypotheses - 1) < 0.6
    if draw(st.booleans()):
        likelihood[..., 1:] *= rng.random((5, hypotheses, outcomes - 1)) < 0.7
    return prior / prior.sum(), likelihood / likelihood.sum(axis=2, keepdims=True)


def over_outcomes(prior, likelihood, gain):
    """The mean of gain(posterior), with Bayes' rule applied to each outcome in turn."""
    return [
        sum((prior @ p) * gain(prior * p / (prior @ p)) for p in candidate.T if prior @ p > 0)
        for candidate in likelihood
    ]


@given(problems())
def test_criteria_match_their_definitions(problem):
    prior, likelihood = problem
    max_ce = over_outcomes(prior, likelihood, lambda posterior: entropy(prior, posterior))
    min_h = over_outcomes(prior, likelihood, lambda posterior: entropy(posterior, prior))
    committees = likelihood[:, prior > 0]
    qbc = [np.mean([entropy(p, votes.mean(axis=0)) for p in votes]) for votes in committees]
    uncertainty = entropy(prior @ likelihood, axis=1)
    mix = (max_ce + uncertainty) / 2
    for criterion, expected in zip(ALL, [max_ce, min_h, qbc, uncertainty, mix], strict=True):
        found = criterion(log(prior) + 1000, log(likelihood))
        np.testing.assert_allclose(found, expected, atol=1e-11, equal_nan=False)


def test_max_ce_challenges_a_strong_belief_where_min_h_confirms_it():
    refutes = [[0.9, 0.1], [1 - 1e-9, 1e-9]]
    confirms = [[0.7, 0.3], [0.2, 0.8]]
    arguments = log([0.95, 0.05]), log([refutes, confirms])
    assert criteria.max_ce(*arguments).argmax() == 0
    assert criteria.min_h(*arguments).argmax() == 1


def test_mix_at_zero_ignores_an_infinite_max_ce():
    arguments = [0, 0], log([[[1, 0], [0, 1]]])
    assert criteria.max_ce(*arguments) == [np.inf]
    assert criteria.mix(*arguments, alpha=0) == pytest.approx([np.log(2)])
    with pytest.raises(InputError, match="alpha"):
        criteria.mix(*arguments, alpha=2)


@pytest.mark.parametrize("criterion", ALL)
def test_no_candidates_give_no_scores(criterion):
    assert criterion([0, 0], np.zeros((0, 2, 2))).shape == (0,)


@pytest.mark.parametrize(
    ("log_prior", "log_likelihood", "message"),
    [
        ([0, 0], np.zeros((1, 3, 1)), r"\(2,\) and \(1, 3, 1\)"),
        ([0, np.nan], np.zeros((1, 2, 1)), "NaN"),
        ([-np.inf, -np.inf], np.zeros((1, 2, 1)), "possible"),
        ([0, 0], np.full((1, 2, 2), np.nan), "NaN"),
        ([0, 0], np.full((1, 2, 2), 0.5), "logarithms"),
    ],
)
def test_bad_arrays_are_named(log_prior, log_likelihood, message):
    with pytest.raises(InputError, match=message):
        criteria.max_ce(log_prior, log_likelihood)
