"""Whole explorations through the public API."""

from dataclasses import replace

import numpy as np
import pytest

from dependency_explorer import criteria
from dependency_explorer.bench.locks.episode import explore
from dependency_explorer.bench.locks.families import FAMILIES
from dependency_explorer.errors import ExplorerError
from dependency_explorer.locks import STRATEGIES, Action, Explorer, Observation, values


@pytest.mark.parametrize("family", [name for name in FAMILIES if name != "ten-pieces"])
def test_each_family_is_solved_and_can_then_be_opened(draw, family):
    outcome = explore(*draw(family), FAMILIES[family].budget)
    assert outcome.right_from is not None
    assert outcome.stop_reason in (("sure", "exhausted") if family == "seized" else ("sure",))
    assert outcome.plans_work
    assert outcome.ranges_true


@pytest.mark.parametrize("seed", range(1000, 1008))
def test_the_key_is_found_surely_and_soon(draw, drive, seed):
    world, explorer = draw("key-and-drawer", seed)
    drive(world, explorer, limit=12)
    assert explorer.belief.p_locks("key", "drawer") >= 0.95
    assert explorer.belief.p_locks("drawer", "key") < 0.2
    ranges = explorer.belief.free_between("key", "drawer")
    assert ranges
    assert all(low < high and world.locks[0].allows(low, high) for low, high in ranges)


@pytest.mark.parametrize("strategy", [*STRATEGIES, criteria.qbc])
def test_every_strategy_finds_the_key_with_real_attempts(draw, drive, strategy):
    world, explorer = draw("key-and-drawer", strategy=strategy)
    joints = {joint.name: joint for joint in world.joints}

    def attempt(action):
        joint = joints[action.joint]
        assert joint.lower <= action.target <= joint.upper
        assert abs(action.target - world.positions[joint.name]) >= joint.min_travel
        assert action.reason.endswith(".")
        return world.attempt(action)

    drive(world, explorer, attempt=attempt)
    assert explorer.belief.p_locks("key", "drawer") > 0.9


def test_a_users_criterion_steers_the_choice(draw, drive):
    def reversed_max_ce(log_prior, log_likelihood):
        return 1 / (1 + criteria.max_ce(log_prior, log_likelihood))

    world, default = draw("two-leaves")
    other_world, own = draw("two-leaves", strategy=reversed_max_ce)
    tried = [observation.joint for observation in drive(world, default)]
    assert tried != [observation.joint for observation in drive(other_world, own)]


def test_a_criterion_as_a_function_chooses_as_it_does_by_name(draw, drive):
    by_name, as_function = (drive(*draw("latch", strategy=s)) for s in ("minh", criteria.min_h))
    assert [seen.joint for seen in by_name] == [seen.joint for seen in as_function]


def test_scoring_in_batches_changes_no_choice(draw, drive, monkeypatch):
    whole = drive(*draw("furniture"))
    monkeypatch.setattr(values, "BATCH", 4)
    assert [seen.positions for seen in drive(*draw("furniture"))] == [
        seen.positions for seen in whole
    ]


def test_telling_alone_makes_a_replica(draw):
    (world, explorer), (_, replica) = draw("latch"), draw("latch")
    for _ in range(12):
        action = explorer.ask(world.positions)
        assert explorer.ask(world.positions) == action
        observation = world.attempt(action)
        explorer.tell(observation)
        replica.tell(observation)
    assert np.array_equal(replica.belief.lock_matrix(), explorer.belief.lock_matrix())
    assert replica.ask(world.positions) == explorer.ask(world.positions)


def test_excluded_joints_stay_put_and_leave_it_unsure(draw, drive):
    world, explorer = draw("latch")
    observations = drive(world, explorer, lambda positions: explorer.ask(positions, ["j0", "j2"]))
    assert {observation.joint for observation in observations} == {"j1", "j3"}
    assert explorer.stop_reason == "exhausted"


def test_undecided_verdicts_teach_nothing_and_end_the_tries(draw, drive):
    world, explorer = draw("key-and-drawer")
    before = explorer.belief.entropy()
    drive(world, explorer, attempt=lambda a: Observation(a.joint, world.positions, None), limit=8)
    assert explorer.belief.entropy() == before
    assert explorer.stop_reason == "exhausted"


def with_stop(world, applies, stop):
    """Attempts in which the drawer cannot pass `stop` while `applies()`."""

    def attempt(action):
        start = world.positions[action.joint]
        if action.joint == "drawer" and applies():
            if abs(start - stop) < 0.004 and (action.target > stop) == (stop > 0.1):
                return Observation("drawer", dict(world.positions), False)
            if abs(start - stop) >= 0.004 and (start - stop) * (action.target - stop) < 0:
                action = Action("drawer", stop)
        return world.attempt(action)

    return attempt


def test_an_early_end_stop_is_no_lock(draw, drive):
    world, explorer = draw("key-and-drawer")
    world.locks = []
    observations = drive(world, explorer, attempt=with_stop(world, lambda: True, 0.12), limit=40)
    assert all(observation.moved for observation in observations)
    assert explorer.belief.p_independent("drawer") > 0.9


def test_a_bolt_that_keeps_the_drawer_from_shutting_is_found(draw, drive):
    world, explorer = draw("key-and-drawer")

    def bolt_is_out():
        key = world.positions["key"]
        return world.positions["drawer"] > 0.01 and not world.locks[0].allows(key, key)

    drive(world, explorer, attempt=with_stop(world, bolt_is_out, 0.025), limit=20)
    assert explorer.belief.p_locks("key", "drawer") > 0.95


def test_verdicts_alone_are_enough(draw, drive):
    world, explorer = draw("key-and-drawer")
    drive(world, explorer, attempt=lambda a: replace(world.attempt(a), path=None, effort=None))
    assert explorer.belief.p_locks("key", "drawer") > 0.95


def test_a_seized_joint_is_named_and_cannot_be_freed(draw, drive):
    world, explorer = draw("key-and-drawer")
    world.seized = frozenset({"drawer"})
    drive(world, explorer)
    assert explorer.belief.p_seized("drawer") > 0.8
    with pytest.raises(ExplorerError, match="no way to free 'drawer'"):
        explorer.plan_to_free("drawer", world.positions)


def test_three_masters_are_found_in_a_long_random_history(draw):
    world, explorer = draw("filing-cabinet")
    rng, (low, high) = world.rng, world.locks[0].free_between[0]
    for _ in range(120):
        world.positions = {
            j.name: rng.uniform(0.1, 0.3) * (rng.random() < 0.4) for j in world.joints
        }
        key = rng.uniform(low, high) if rng.random() < 0.6 else rng.uniform(0, np.pi)
        world.positions |= {"j0": key, "j1": 0.0}
        explorer.tell(world.attempt(Action("j1", 0.3)))
    assert explorer.belief.lock_matrix()[1] == pytest.approx([1, 0, 1, 1], abs=0.01)


def opening(explorer, joint, target):
    return lambda positions: explorer.ask_to_open(joint, target, positions)


def test_opening_explores_less_and_then_goes_straight_there(draw, drive):
    world, explorer = draw("lockbox")
    shut = dict(world.positions)
    drive(world, explorer, opening(explorer, "j2", 3.0), limit=16)
    assert explorer.stop_reason == "opened"
    assert world.positions["j2"] == pytest.approx(3.0)
    assert drive(world, explorer), "there was more to learn"

    world.positions = shut
    again = drive(world, explorer, opening(explorer, "j4", 3.0))
    assert [observation.joint for observation in again] == ["j0", "j1", "j2", "j3", "j4"]


@pytest.mark.parametrize("seized", [True, False], ids=["seized", "end stop"])
def test_opening_gives_up_where_there_is_no_way(draw, drive, seized):
    world, explorer = draw("key-and-drawer")
    world.seized = frozenset({"drawer"} if seized else ())
    attempt = with_stop(world, lambda: True, 0.12)
    drive(world, explorer, opening(explorer, "drawer", 0.25), attempt, limit=100 if seized else 12)
    assert explorer.stop_reason == "exhausted"


def test_one_joint_alone_needs_few_attempts(draw, drive):
    world, _ = draw("no-locks")
    world = replace(world, joints=world.joints[:1])
    explorer = Explorer(world.joints)
    drive(world, explorer, limit=5)
    assert explorer.stop_reason == "sure"
