from itertools import pairwise, product

import numpy as np
import pytest
from scipy.stats import multivariate_t

from dependency_explorer.locks import Explorer, Joint, Observation
from dependency_explorer.locks.changepoints import (
    NOISE_CONFIDENCE,
    change_probability,
    segment_evidence,
)

PATH = np.linspace(0, 1, 200)


def found(*sweeps, upper=1.0):
    explorer = Explorer([Joint("knob", 0, upper)])
    for path, effort in sweeps:
        explorer.tell(Observation("knob", {"knob": path[0]}, True, path, effort))
    return explorer.belief.change_points("knob")


def noise(seed=0):
    return 0.15 * np.random.default_rng(seed).normal(size=len(PATH))


def between(low, high):
    return (low < PATH) & (high > PATH)


def test_a_segments_evidence_is_its_student_t_density():
    values = np.random.default_rng(0).normal(size=9)
    values[4] = np.nan
    evidence = segment_evidence(values, noise=0.7, level_spread=2.0, slope_spread=3.0)
    for start, stop in [(0, 9), (2, 6), (7, 8)]:
        seen = [index for index in range(start, stop) if index != 4]
        x = np.linspace(-0.5, 0.5, 9)[seen]
        shape = 0.49 * np.eye(len(x)) + 4.0 + 9.0 * np.outer(x - x.mean(), x - x.mean())
        expected = multivariate_t(np.zeros(len(x)), shape, df=NOISE_CONFIDENCE).logpdf(values[seen])
        assert evidence[start, stop] == pytest.approx(expected)


def test_change_probabilities_equal_the_sum_over_all_segmentations():
    values = np.random.default_rng(1).normal(size=10) + 2.0 * (np.arange(10) > 5)
    evidence, hazard = segment_evidence(values, 1.0, 3.0, 3.0), 0.2
    expected = np.zeros(11)
    for cuts in product([0, 1], repeat=9):
        borders = np.flatnonzero([1, *cuts, 1])
        chance = hazard ** sum(cuts) * (1 - hazard) ** (9 - sum(cuts))
        expected[borders] += chance * np.exp(sum(evidence[a, b] for a, b in pairwise(borders)))
    assert change_probability(evidence, hazard) == pytest.approx(expected / expected[0])


def test_overwhelming_evidence_does_not_overflow():
    steps = 50.0 * (np.arange(111) // 10 % 2)
    change = change_probability(100 * segment_evidence(steps, 0.02, 50.0, 50.0), 0.002)
    assert change[:-1] == pytest.approx(1.0 * (np.arange(111) % 10 == 0), abs=1e-6)


@pytest.mark.parametrize(
    ("effort", "expected"),
    [
        (1 + 2 * between(0.4, 0.55) + noise(), [0.4, 0.55]),
        (1 + 2 * between(0.4, 0.55), [0.4, 0.55]),
        (1e-4 * (1 + 2 * (PATH > 0.8) + noise()), [0.8]),
        (
            1 + 4 * PATH + 2 * between(0.29, 0.31) + 2 * between(0.69, 0.71) + noise(),
            [0.3, 0.7],
        ),
        (1 + 4 * PATH + noise(), []),
        (1 + 2 * np.cos(1.5 * PATH) + noise(), []),
        (1 + noise() + 3 * np.exp(-PATH / 0.008) + 9 * (PATH > 0.99), []),
        (0 * PATH, []),
    ],
    ids=["step", "no noise", "tiny", "clicks", "spring", "gravity", "jolt and end stop", "zero"],
)
def test_cues_are_found_and_none_invented(effort, expected):
    assert found((PATH, effort)) == pytest.approx(expected, abs=0.02)


def test_sweeps_in_both_directions_merge_although_friction_changes_sign():
    friction, spring = 1 + 2 * between(0.2, 0.8), 3 * PATH
    up = PATH[:120], (spring + friction + noise(1))[:120]
    down = PATH[:80:-1], (spring - 1.5 * friction + noise(2))[:80:-1]
    assert found(up, down) == pytest.approx([0.2, 0.8], abs=0.02)


@pytest.mark.parametrize("name", ["pr2_ikea_cabinet_2", "pr2_lab_cabinet_log"])
def test_a_real_door_shows_few_changes_and_an_added_one_is_found(shared, name):
    table = np.loadtxt(shared / "tracks" / f"{name}_profile.csv", delimiter=",", skiprows=1)
    angle, force = table[:, 0], table[:, 1]
    assert len(found((angle, force), upper=1.7)) <= 3
    stiffened = found((angle, force + 25 * ((angle > 0.8) & (angle < 1.3))), upper=1.7)
    for edge in (0.8, 1.3):
        assert min(abs(edge - point) for point in stiffened) < 0.04
