import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dependency_explorer.bench.speed import evidence as speed
from dependency_explorer.errors import InputError
from dependency_explorer.evidence import (
    MEASURES,
    InfeasibleError,
    MassFunction,
    NotConvexError,
    entropy,
    interior_point,
    maximise_entropy,
)
from dependency_explorer.evidence.joint import NOT_CONCAVE

CONCAVE = [name for name in MEASURES if name not in NOT_CONCAVE]
MEMBERS = np.array([[mask >> i & 1 for i in range(4)] for mask in range(1, 16)])
SIZES = MEMBERS.sum(axis=1)
FEATURES = np.array([[1.0, 0.0, 0.2, 0.0], [0.0, 2.0, 1.0, 3.0]])
TARGETS = FEATURES @ [0.9, 0.02, 0.04, 0.04]


def terms(brackets):
    if brackets == "singletons":
        return FEATURES @ MEMBERS.T * (SIZES == 1), FEATURES @ MEMBERS.T
    values = np.where(MEMBERS, FEATURES[:, None], np.nan)
    return np.nanmin(values, axis=2), np.nanmax(values, axis=2)


@pytest.mark.parametrize("brackets", ["singletons", "expectations"])
@pytest.mark.parametrize("measure", CONCAVE)
def test_the_optimum_matches_cvxpy(measure, brackets):
    cp = pytest.importorskip("cvxpy")
    m, p = cp.Variable(15, nonneg=True), cp.Variable(4)
    common = MEMBERS @ MEMBERS.T
    belief, plausibility = (common == SIZES) @ m, (common > 0) @ m
    hartley = np.log(SIZES) @ m
    objective = {
        "nguyen": cp.sum(cp.entr(m)),
        "dubois_prade": hartley,
        "specificity": (1 / SIZES) @ m,
        "pal": cp.sum(cp.entr(m)) + hartley,
        "harmanec_klir": cp.sum(cp.entr(p)),
        "maeda_ichihashi": cp.sum(cp.entr(p)) + hartley,
        "shannon_belief": cp.sum(cp.entr(belief)),
        "shannon_plausibility": cp.sum(cp.entr(plausibility)),
    }[measure]
    lower, upper = terms(brackets)
    constraints = [cp.sum(m) == 1, lower @ m <= TARGETS, upper @ m >= TARGETS]
    credal = [cp.sum(p) == 1, MEMBERS @ p >= belief]
    expected = cp.Problem(cp.Maximize(objective), constraints + credal).solve(solver="CLARABEL")

    solution = maximise_entropy(FEATURES, TARGETS, measure, brackets)
    assert solution.entropy == pytest.approx(expected, abs=1e-6)
    assert max(solution.residuals) < 1e-8


@pytest.mark.parametrize("brackets", ["singletons", "expectations"])
@pytest.mark.parametrize("measure", CONCAVE)
def test_the_multipliers_give_the_slope_towards_each_subset(measure, brackets):
    solution = maximise_entropy(FEATURES, TARGETS, measure, brackets)
    lower, upper = terms(brackets)
    gradient = solution.mu_lower @ lower - solution.mu_upper @ upper + solution.nu - solution.eta
    m, step = solution.mass.masses, 1e-7
    for direction in np.eye(15) - m:
        rise = entropy(MassFunction(m + step * direction), measure) - solution.entropy
        assert rise / step == pytest.approx(gradient @ direction, abs=1e-3)


def test_a_binding_upper_bracket_has_its_closed_form():
    solution = maximise_entropy([[1, 0, 0, 0]], [0.8])
    assert solution.mass.masses == pytest.approx(np.where(MEMBERS[:, 0], 1 / 10, 1 / 35))
    assert solution.mu_upper == pytest.approx([np.log(3.5)])
    assert solution.mu_lower == pytest.approx([0], abs=1e-8)


def test_each_residual_reports_its_own_violation():
    objective = interior_point.Objective(np.array([1.0, 0.0]), np.empty((0, 2)))
    point = interior_point.Optimum(np.array([0.75, 0.25]), np.array([2.0]), 0.5, np.array([0, -3]))
    found = interior_point.residuals(objective, np.array([[1.0, 0.0]]), np.array([0.5]), point)
    assert found == (3.5, 0.25, 3.0, 0.75)


@given(st.integers(1, 5), st.integers(0, 10**6), st.sampled_from(CONCAVE), st.booleans())
def test_unseen_elements_and_repeated_features_are_solved(n, seed, measure, signed):
    rng = np.random.default_rng(seed)
    features = rng.integers(0, 3, (4, n)) * 10.0 ** rng.integers(-3, 3, (4, 1)) - 5 * signed
    counts = rng.multinomial(3, np.ones(n) / n)
    brackets = "expectations" if signed else "singletons"
    solution = maximise_entropy(features, features @ counts / 3, measure, brackets)
    assert max(solution.residuals) < 1e-6
    data = MassFunction(dict(enumerate(counts / 3)))
    assert solution.entropy >= entropy(data, measure) - 1e-7


def test_reference_optima(reference):
    names = {"H_n": "nguyen", "H_bel": "shannon_belief", "H_pl": "shannon_plausibility"}
    for case in reference["joint_problems"]:
        solution = maximise_entropy(case["features"], case["target"], names[case["entropy"]])
        assert solution.entropy == pytest.approx(case["objective"], abs=1e-6)
        assert solution.mass.masses == pytest.approx(case["mass"], abs=1e-4)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (([[1, 0]], [0.5], "smets"), NotConvexError, "smets is not concave"),
        (([[1, 0]], [1.5]), InfeasibleError, r"feature 0 has the target 1.5.*\[0, 1\]"),
        (([[1, -2]], [-3], "pal", "expectations"), InfeasibleError, r"\[-2, 1\]"),
        (([[1, -2]], [0]), InputError, "brackets='expectations'"),
        ((np.eye(11), np.ones(11) / 11), InputError, "1 to 10 elements"),
        (([[1, 0]], [np.nan]), InputError, "NaN"),
        (([[1, 0]], [0.5, 0.5]), InputError, "targets must have shape"),
        (([[1, 0]], [0.5], "shannon"), InputError, "unknown measure"),
        (([[1, 0]], [0.5], "pal", "wide"), InputError, "unknown brackets"),
    ],
)
def test_what_cannot_be_solved_says_why(arguments, error, message):
    with pytest.raises(error, match=message):
        maximise_entropy(*arguments)


def test_the_speed_baselines_do_the_same_jobs():
    pytest.importorskip("cvxpy")
    assert speed.joint_problem(3)() == pytest.approx(speed.joint_problem_with_cvxpy(3)())
    assert speed.beliefs(5)() == pytest.approx(speed.beliefs_bit_by_bit(5)())
