"""Mass functions and entropies against their definitions, written as plain loops over sets."""

from math import log
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog, minimize
from scipy.special import entr

from dependency_explorer.errors import InputError
from dependency_explorer.evidence import MEASURES, MassFunction, entropy
from dependency_explorer.evidence.entropies import max_entropy_probability
from dependency_explorer.evidence.joint import NOT_CONCAVE


def random_mass(n, rng, density):
    weights = rng.exponential(size=2**n - 1) * (rng.random(2**n - 1) < density)
    weights[rng.integers(len(weights))] += 0.1
    return MassFunction(weights / weights.sum())


masses = st.builds(
    random_mass,
    st.integers(1, 6),
    st.integers(0, 10**6).map(np.random.default_rng),
    st.sampled_from([0.0, 0.2, 1.0]),
)


def all_sets(m):
    return [{i for i in m.frame if mask >> i & 1} for mask in range(1, 2 ** len(m.frame))]


def membership(m):
    return np.array([[i in a for i in m.frame] for a in all_sets(m)], dtype=float)


def focal(m):
    return [(set(a), mass) for a, mass in m.focal_sets().items()]


@given(masses)
def test_set_functions_match_their_definitions(m):
    pairs = focal(m)
    for a in [set(), *all_sets(m)]:
        assert m.belief(a) == pytest.approx(sum(v for b, v in pairs if b <= a))
        assert m.plausibility(a) == pytest.approx(sum(v for b, v in pairs if b & a))
        assert m.commonality(a) == pytest.approx(sum(v for b, v in pairs if b >= a))
    assert m.pignistic() == pytest.approx(
        [sum(v / len(b) for b, v in pairs if i in b) for i in m.frame]
    )


def test_transforms_hold_on_a_large_frame():
    m = MassFunction({(0, 16): 0.5, (3,): 0.3, (3, 9, 16): 0.2}, frame=range(17))
    assert m.belief({0, 3, 16}) == pytest.approx(0.8)
    assert m.plausibility(9) == pytest.approx(0.2)
    assert m.commonality(16) == pytest.approx(0.7)


@given(masses)
def test_expectations_are_the_extremes_over_the_credal_set(m):
    values = np.random.default_rng(0).normal(size=len(m.frame))
    credal = {"A_ub": -membership(m), "b_ub": -m.beliefs, "A_eq": [values * 0 + 1], "b_eq": [1]}
    assert m.lower_expectation(values) == pytest.approx(linprog(values, **credal).fun, abs=1e-7)
    assert m.upper_expectation(values) == pytest.approx(-linprog(-values, **credal).fun, abs=1e-7)


@given(masses)
def test_entropies_match_their_definitions(m):
    pairs = focal(m)
    nguyen = -sum(v * log(v) for _, v in pairs)
    hartley = sum(v * log(len(a)) for a, v in pairs)
    discord = -sum(v * log(sum(w * len(a & b) / len(b) for b, w in pairs)) for a, v in pairs)
    expected = {
        "nguyen": nguyen,
        "yager": -sum(v * log(m.plausibility(a)) for a, v in pairs),
        "dubois_prade": hartley,
        "specificity": sum(v / len(a) for a, v in pairs),
        "pal": nguyen + hartley,
        "smets": -sum(log(m.commonality(a)) for a, _ in pairs),
        "discord": discord,
        "klir_ramer": discord + hartley,
        "maeda_ichihashi": entropy(m, "harmanec_klir") + hartley,
        "shannon_belief": sum(entr(m.belief(a)) for a in all_sets(m)),
        "shannon_plausibility": sum(entr(m.plausibility(a)) for a in all_sets(m)),
    }
    assert {name: entropy(m, name) for name in expected} == pytest.approx(expected, abs=1e-9)


@given(masses)
def test_harmanec_klir_matches_a_general_solver(m):
    members, p = membership(m), max_entropy_probability(m)
    assert p.sum() == pytest.approx(1)
    assert (members @ p >= m.beliefs - 1e-12).all()
    found = minimize(
        lambda q: -entr(np.abs(q)).sum(),
        m.pignistic(),
        method="SLSQP",
        constraints=[
            {"type": "ineq", "fun": lambda q: members @ q - m.beliefs + 1e-9},
            {"type": "eq", "fun": lambda q: q.sum() - 1},
        ],
        tol=1e-10,
    )
    assert entropy(m, "harmanec_klir") == pytest.approx(-found.fun, abs=1e-5)


@pytest.mark.parametrize("measure", MEASURES)
def test_just_the_listed_measures_fail_to_be_concave(measure):
    rng = np.random.default_rng(0)
    dips = []
    for _ in range(60):
        ends = [random_mass(2, rng, density=1.0) for _ in range(2)]
        middle = MassFunction((ends[0].masses + ends[1].masses) / 2)
        dips.append(np.mean([entropy(m, measure) for m in ends]) - entropy(middle, measure))
    assert (max(dips) > 1e-9) == (measure in NOT_CONCAVE)


def test_reference_values(reference):
    names = {
        "H_n": "nguyen",
        "H_y": "yager",
        "H_d": "dubois_prade",
        "slide_H_a": "specificity",
        "H_pal": "pal",
        "H_t_focal": "smets",
        "discord": "discord",
        "H_k": "klir_ramer",
        "H_h": "harmanec_klir",
        "H_maeda": "maeda_ichihashi",
        "H_bel": "shannon_belief",
        "H_pl": "shannon_plausibility",
    }
    for case in reference["mass_functions"]:
        m = MassFunction(case["mass"])
        assert m.beliefs == pytest.approx(case["bel"], abs=1e-9)
        assert m.plausibilities == pytest.approx(case["pl"], abs=1e-9)
        assert m.commonalities == pytest.approx(case["q"], abs=1e-9)
        assert m.pignistic() == pytest.approx(case["pignistic"], abs=1e-9)
        assert max_entropy_probability(m) == pytest.approx(case["max_entropy_p"], abs=1e-9)
        for key, name in names.items():
            assert entropy(m, name) == pytest.approx(case["entropies"][key], abs=1e-9)


def test_a_string_is_one_element_and_repeated_sets_add_up():
    m = MassFunction({"locked": 0.6, ("free", "locked"): 0.1, ("locked", "free"): 0.3})
    assert m.focal_sets() == pytest.approx({("locked",): 0.6, ("free", "locked"): 0.4})


def test_a_frame_given_as_a_set_has_the_same_order_in_every_process():
    assert MassFunction({"c": 1.0}, frame=set("hgfedcba")).frame == tuple("abcdefgh")


def test_a_series_is_read_by_its_labels():
    masses = {"a": 0.5, "b": 0.3, "c": 0.2}
    assert MassFunction(SimpleNamespace(items=masses.items)).belief("c") == 0.2


def test_a_tiny_mass_leaves_every_measure_finite():
    m = MassFunction({"a": 1.0, "b": 1e-30})
    assert np.isfinite([entropy(m, name) for name in MEASURES]).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1.2, -0.2, 0.0],), "negative"),
        (([0.5, 0.2, 0.2],), "sum to 1, not 0.9"),
        (([0.5, np.nan, 0.5],), "NaN"),
        (([0.5, 0.5],), "3 non-empty subsets"),
        (({},), "sum to 1"),
        (({"a": "most"},), "numeric"),
        (({(): 0.5, "a": 0.5},), "empty set"),
        (({"c": 1.0}, "ab"), "unknown element 'c'"),
        (({"a": 1.0}, "aa"), "twice"),
        (({"a": 0.5, 1: 0.5},), "frame"),
        (({tuple(range(60)): 1.0},), "limit is 22"),
    ],
)
def test_bad_masses_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        MassFunction(*arguments)


def test_a_misspelt_measure_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean 'yager'"):
        entropy(MassFunction([1.0]), "yaeger")
