"""The posterior against a plain list of every hypothesis."""

import numpy as np
import pytest

from dependency_explorer.locks import Joint, Observation, prior
from dependency_explorer.locks.evidence import OPEN, SHUT, WRONG_VERDICT, Evidence
from dependency_explorer.locks.forecast import forecast
from dependency_explorer.locks.inference import Inference
from dependency_explorer.locks.posterior import FREE, SEIZED
from dependency_explorer.locks.space import STATIONS, STEP, JointSpace

SHAPES = 60  # of each master, so that every set of three can be listed


def random_case(seed, masters, shapes):
    """Joint 0 has the others as possible masters. A trial is (stations, open, moved)."""
    rng = np.random.default_rng(seed)
    weights = np.zeros((masters + 1, len(prior.HOLDS)))
    for row in weights[1:]:
        row[rng.choice(len(row), shapes, replace=False)] = 0.4 * rng.dirichlet(np.ones(shapes))
    trials = [
        (rng.integers(STATIONS, size=masters + 1), rng.random() < 0.3, rng.random() < 0.5)
        for _ in range(rng.integers(1, 9))
    ]
    return weights, trials


def odds_of(weights):
    tables = np.array([prior.summed_area(row) for row in weights])
    scale = (np.arange(len(weights)) > 0).astype(float)
    return prior.LockOdds(scale, tables, np.arange(len(weights)))


def inferred(weights, trials, earlier_weights=None):
    """With a posterior after each trial, as in a run, under a prior that may have changed since."""
    space = JointSpace(Joint(str(index), 0, 1) for index in range(len(weights)))
    odds = odds_of(weights if earlier_weights is None else earlier_weights)
    inference = Inference(Evidence(space, 0), odds)
    for stations, is_open, moved in trials:
        positions = dict(zip(space.names, stations * STEP, strict=True)) | {"0": float(is_open)}
        inference.add(space.trial(Observation("0", positions, moved)), odds)
        inference.posterior(odds)
    return inference.posterior(odds_of(weights))


class Enumeration:
    """An array with one axis per master: no lock, then each shape, shut only and anywhere."""

    def __init__(self, weights, trials):
        self.shapes = [np.flatnonzero(row) for row in weights[1:]]
        odds = [np.r_[1, np.tile(row[row > 0], 2) / 2] for row in weights[1:]]
        self.present = np.meshgrid(*[np.arange(len(o)) > 0 for o in odds], indexing="ij")
        further = np.maximum(np.sum(self.present, axis=0) - 1, 0)
        weight = np.prod(np.meshgrid(*odds, indexing="ij"), axis=0) * prior.FURTHER_MASTER**further
        seized, erratic, moves = prior.SEIZED, prior.ERRATIC, 0
        for count, (stations, is_open, moved) in enumerate(trials):
            holding = self.holding(stations, is_open)
            ratio = WRONG_VERDICT / (1 - WRONG_VERDICT)
            weight = weight * (1 - WRONG_VERDICT) * ratio ** (holding if moved else holding == 0)
            seized *= WRONG_VERDICT if moved else 1 - WRONG_VERDICT
            erratic *= ((moves if moved else count - moves) + 1) / (count + 2)
            moves += moved
        total = weight.sum() + seized + erratic
        self.weight, self.seized = weight / total, seized / total
        self.erratic_moves = erratic / total * (moves + 1) / (len(trials) + 2)

    def holding(self, stations, is_open):
        each = []
        for shapes, at in zip(self.shapes, stations[1:], strict=True):
            holds = prior.HOLDS[shapes, at]
            each.append(np.r_[0, holds * (not is_open), holds])
        return np.sum(np.meshgrid(*each, indexing="ij"), axis=0)

    def p_free(self, stations, is_open):
        return self.weight[self.holding(stations, is_open) == 0].sum() + self.erratic_moves


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("masters", "shapes", "tolerance"),
    [(1, len(prior.HOLDS), 2e-3), (2, SHAPES, 0.01), (3, 15, 0.02)],
)
def test_the_posterior_agrees_with_enumeration(seed, masters, shapes, tolerance):
    weights, trials = random_case(seed, masters, shapes)
    posterior, truth = inferred(weights, trials), Enumeration(weights, trials)

    p_masters = [0, *(truth.weight[present].sum() for present in truth.present)]
    assert posterior.p_masters == pytest.approx(p_masters, abs=tolerance)
    assert posterior.weight[FREE] == pytest.approx(truth.weight.flat[0], abs=tolerance)
    assert posterior.weight[SEIZED] == pytest.approx(truth.seized, abs=tolerance)
    for stations in np.random.default_rng(seed).integers(STATIONS, size=(4, masters + 1)):
        for state in (SHUT, OPEN):
            expected = truth.p_free(stations, state == OPEN)
            assert posterior.p_free(state, stations * STEP) == pytest.approx(
                expected, abs=tolerance
            )


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("spread", [0.3, 3.0], ids=["slightly", "greatly"])
def test_a_changed_prior_gives_the_posterior_that_it_would_have_from_the_start(seed, spread):
    weights, trials = random_case(seed, 3, 15)
    earlier = weights * np.random.default_rng(seed).lognormal(-spread, spread, weights.shape)
    truth = Enumeration(weights, trials)
    p_masters = [0, *(truth.weight[present].sum() for present in truth.present)]
    assert inferred(weights, trials, earlier).p_masters == pytest.approx(p_masters, abs=0.02)


def test_the_forecast_of_each_move_equals_the_prediction_after_it():
    posteriors = [inferred(*random_case(seed, 3, SHAPES)) for seed in (3, 4)]
    pose, shape = np.array([0, 5, 20, 37]) * STEP, (2, 2, 4, STATIONS)
    cases = forecast(posteriors, np.ones(2, dtype=bool), pose, negligible=1e-4)
    chances = (cases.weight * cases.free).sum(axis=0)
    foreseen = chances[:4].repeat(4 * STATIONS)
    foreseen[cases.moves] = chances[4:]
    for (state, joint, master, at), chance in np.ndenumerate(foreseen.reshape(shape)):
        moved = np.where(np.arange(4) == master, at * STEP, pose)
        assert chance == pytest.approx(posteriors[joint].p_free(state, moved), abs=1e-4)
