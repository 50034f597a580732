"""Why an attempt was chosen, in a sentence."""

from dependency_explorer.arrays import Array
from dependency_explorer.locks.belief import Belief
from dependency_explorer.locks.planner import Plan
from dependency_explorer.locks.space import station

SUSPECT = 0.2


def explain(plan: Plan, belief: Belief, pose: Array) -> str:
    names, joint = belief.space.names, plan.move.joint
    name, evidence = names[joint], belief.evidence[joint]
    if evidence.untried:
        return f"Nothing is known of {name} yet: see whether it moves, and feel its range."
    if plan.test != joint:
        test, masters = names[plan.test], belief.posteriors[plan.test].p_masters
        if masters[joint] < SUSPECT:
            return f"Move {name} to prepare a test of {test}."
        if not belief.evidence[plan.test].moved:
            return f"Move {name} to where it may free {test}."
        return f"Move {name} to check that it is what locks {test}."
    if plan.move.station == belief.space.shut_station[joint] != station(pose[joint]):
        return f"Return {name} to its shut position, where more kinds of lock can hold it."
    masters, chance = belief.posteriors[joint].p_masters, belief.p_free_at(joint, pose)
    if masters.max() < SUSPECT:
        return f"Check that {name} still moves with the other joints as they now stand."
    return (
        f"Test whether {names[masters.argmax()]} locks {name}; it is {chance:.0%} likely to move."
    )
