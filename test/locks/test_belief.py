"""What the belief makes of observations that users hand it."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dependency_explorer.errors import InputError
from dependency_explorer.locks import Explorer, Joint, Observation

SHUT = {"key": 0.0, "drawer": 0.0}


def tell(explorer, key, moved, drawer=0.0, times=2):
    for _ in range(times):
        explorer.tell(Observation("drawer", {"key": key, "drawer": drawer}, moved))


def test_near_joints_are_likelier_masters_and_most_joints_are_free():
    places = {"a": 0, "b": 0, "c": 1, "d": 2}
    belief = Explorer(Joint(name, 0, 1, (x, 0, 0)) for name, x in places.items()).belief
    assert belief.p_locks("b", "a") > belief.p_locks("c", "a") > belief.p_locks("d", "a")
    assert belief.p_locks("a", "a") == 0
    assert belief.p_independent("d") == pytest.approx(0.7, abs=0.03)


def test_a_history_without_moves_of_the_key_gives_a_window_and_a_plan(cabinet):
    for key, moved in [(0.0, False), (1.4, True), (1.6, True), (3.0, False)]:
        tell(cabinet, key, moved)
    assert cabinet.belief.p_locks("key", "drawer") > 0.95
    [(low, high)] = cabinet.belief.free_between("key", "drawer")
    assert (low, high) == pytest.approx((1.4, 1.6), abs=0.01)
    [action] = cabinet.plan_to_free("drawer", SHUT)
    assert action.joint == "key"
    assert 1.35 < action.target < 1.65
    assert cabinet.plan_to_free("drawer", SHUT | {"key": 1.5}) == []


@pytest.mark.parametrize("moves_when_open", [True, False])
def test_it_learns_whether_the_lock_holds_an_open_drawer(cabinet, moves_when_open):
    tell(cabinet, 0.0, False)
    tell(cabinet, 1.5, True)
    tell(cabinet, 0.0, moves_when_open, drawer=0.2)
    assert cabinet.belief.p_locks("key", "drawer") > 0.9
    assert cabinet.belief.p_holds_only_shut("drawer") == pytest.approx(
        float(moves_when_open), abs=0.05
    )
    [(low, _)] = cabinet.belief.free_between("key", "drawer")
    assert low > 1.4


def test_a_window_may_end_between_two_near_positions(cabinet):
    tell(cabinet, 0.0, False)
    tell(cabinet, 1.47, True, times=4)
    tell(cabinet, 1.45, False, times=4)
    assert cabinet.belief.p_locks("key", "drawer") > 0.9
    assert cabinet.belief.p_free("drawer", SHUT | {"key": 1.47}) > 0.9
    assert cabinet.belief.p_free("drawer", SHUT | {"key": 1.45}) < 0.1


def test_contradictory_verdicts_are_unexplained_rather_than_a_lock(cabinet):
    for key in (0.0, 1.0, 2.0, 3.0):
        tell(cabinet, key, True)
        tell(cabinet, key, False)
    assert cabinet.belief.unexplained() == ["drawer"]
    assert cabinet.belief.p_locks("key", "drawer") < 0.1
    assert cabinet.ask(SHUT, exclude=["key", "drawer"]) is None
    assert cabinet.stop_reason == "unexplained"


FRACTION = st.floats(-0.02, 1.02)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from("abc"), *[FRACTION] * 3, st.booleans()), max_size=12))
def test_any_history_gives_probabilities_and_a_real_attempt(history):
    explorer = Explorer([Joint("a", 0, 1), Joint("b", 0, 1, shut=0.5), Joint("c", 0, 1, shut=1)])
    positions = dict.fromkeys("abc", 0.0)
    for joint, *fractions, moved in history:
        positions = dict(zip("abc", fractions, strict=True))
        explorer.tell(Observation(joint, positions, moved))
    belief = explorer.belief
    for joint in "abc":
        assert 0 <= belief.p_free(joint, positions) <= 1
        lockless = belief.p_independent(joint) + belief.p_seized(joint)
        assert all(0 <= belief.p_locks(master, joint) <= 1 + 1e-9 - lockless for master in "abc")
    assert belief.entropy() >= 0
    if action := explorer.ask(positions):
        assert abs(action.target - positions[action.joint]) >= 0.01


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"joint": "drawr"}, "did you mean 'drawer'"),
        ({"positions": {"key": 0.0}}, "lack 'drawer'"),
        ({"positions": SHUT | {"door": 0.0}}, "unknown joint 'door'"),
        ({"positions": SHUT | {"key": math.nan}}, "'key' must be a finite number"),
        ({"positions": SHUT | {"key": 90}}, "'key' .90. is far outside"),
        ({"positions": [0, 0]}, "must map"),
        ({"moved": "yes"}, "moved must be"),
        ({"path": [0, 0.1], "effort": [1]}, "one length, not 2 and 1"),
        ({"effort": [1, 2]}, "one length, not 0 and 2"),
        ({"path": [0, 0.1], "effort": [1, np.inf]}, "effort must be finite"),
        ({"path": [0, 300]}, "path of 'drawer' .300. is far outside"),
        ({"path": [[0, 0.1]]}, "path must have shape"),
    ],
)
def test_a_bad_observation_is_named_and_changes_nothing(cabinet, fields, cause):
    before = cabinet.belief.entropy(), cabinet.ask(SHUT)
    with pytest.raises(InputError, match=cause):
        cabinet.tell(Observation(**{"joint": "drawer", "positions": SHUT, "moved": True} | fields))
    assert (cabinet.belief.entropy(), cabinet.ask(SHUT)) == before


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Joint("a", 1, 1), "must be below upper"),
        (lambda: Joint("a", 0, math.inf), "upper must be a finite"),
        (lambda: Joint("", 0, 1), "non-empty"),
        (lambda: Joint("a", 0, 1, shut=2), "shut"),
        (lambda: Joint("a", 0, 1, min_travel=0), "min_travel"),
        (lambda: Joint("a", 0, 1, location=(1, 2)), "x, y, z"),
        (lambda: Explorer([]), "1 to 200 joints"),
        (lambda: Explorer([Joint(str(index), 0, 1) for index in range(201)]), "not 201"),
        (lambda: Explorer([Joint("a", 0, 1)] * 2), "'a' is repeated"),
        (lambda: Explorer([Joint("a", 0, 1)], "maxc"), "did you mean 'maxce'"),
        (lambda: Explorer([Joint("a", 0, 1)], lambda prior, likelihood: 0), "one finite score"),
        (lambda: Explorer([Joint("a", 0, 1)], seed=-1), "seed"),
        (lambda: Explorer([Joint("a", 0, 1)], independent=1), "independent"),
    ],
)
def test_bad_arguments_are_named(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
