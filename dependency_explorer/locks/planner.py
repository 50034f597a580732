"""Choose the next attempt: the first move of the plan that tells most per attempt spent.

Every attempt tests a joint and, if it is free, moves it. A plan is a few moves and then a test.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.belief import Belief
from dependency_explorer.locks.evidence import OPEN, SHUT
from dependency_explorer.locks.posterior import SEIZED
from dependency_explorer.locks.routes import LIKELY, Move, Route, Router
from dependency_explorer.locks.space import BLUR, STATIONS, station
from dependency_explorer.locks.values import Outlook, Scorer
from dependency_explorer.locks.workspace import Workspace

# In the unit of `Scorer`.
OPENING = 1.5  # seeing a joint move for the first time: it may be a master, and has a profile
SWEEP = 0.3  # feeling the whole range of a joint
LOOK_FURTHER = 0.1  # below this rate, plans through locked joints are weighed too

OVERHEAD = 0.5
NEAR_BEST = 0.78
SIDE_BENEFIT = 1.0  # the weight of what a move does for tests other than the plan's own
DISCOURAGEMENT = 0.6  # per undecided verdict in a row
DETOURS = 6


class Plan(NamedTuple):
    """`move` starts a plan that ends by trying joint `test`, and yields `rate` per attempt."""

    rate: float
    move: Move
    test: int


class Planner:
    """The plans from one pose.

    Args:
        usable: (joints,) whether a joint may be moved.
        interest: (joints,) how much knowledge of each joint counts.
    """

    def __init__(
        self,
        belief: Belief,
        workspace: Workspace,
        scorer: Scorer,
        pose: Array,
        usable: Array,
        interest: Array,
    ) -> None:
        self._belief, self._space, self._scorer, self._pose = belief, belief.space, scorer, pose
        reachable = workspace.reachable(pose) & usable[:, None]
        self._allowed = reachable & self._space.far_enough(pose)
        self._usable = self._allowed.any(axis=1)
        self._allowed &= ~workspace.overdone(pose)[:, None]
        self._interest = interest * self._usable * DISCOURAGEMENT**workspace.undecided
        self._unmoved = belief.unmoved()
        ground = workspace.new_ground(pose) * self._allowed
        self._sweep = SWEEP * ground * (self._interest * 0.2**workspace.unfelt)[:, None]
        # A first move goes to the further limit, to feel the most and to reveal any end stop.
        furthest = ground == ground.max(axis=1, keepdims=True)
        self._allowed &= furthest | ~self._unmoved[:, None]
        self._footing = belief.footing()
        self._router = Router(belief, reachable)

        joints = range(len(pose))
        self._open = ~self._space.surely_shut(pose) & self._usable
        self._now = [self._outlook(j, belief.state(j, pose), pose) for j in joints]
        self._shut = [
            self._outlook(j, SHUT, pose) if belief.state(j, pose) == OPEN else self._now[j]
            for j in joints
        ]

    def best(self, rng: np.random.Generator) -> Plan | None:
        if not self._allowed.any():
            return None
        rates, urgency, side_benefit, tests = self._short_plans()
        urgency = np.where(self._allowed, urgency, -np.inf)
        top = urgency.max()
        scores = urgency + side_benefit + 1e-9 * rng.random(urgency.shape)
        scores[urgency < top - (1 - NEAR_BEST) * abs(top)] = -np.inf
        move = Move(*divmod(int(np.argmax(scores)), STATIONS))
        rate = float(rates[self._allowed].max())
        plan = Plan(rate, move, int(tests[move]))
        if rate < LOOK_FURTHER:
            plan = max([plan, *self._detours(rate)], key=lambda option: option.rate)
        return plan

    def _outlook(self, joint: int, state: int, pose: Array) -> Outlook:
        posterior, interest = self._belief.posteriors[joint], self._interest[joint]
        opening = OPENING * self._unmoved[joint] * (1 - posterior.weight[SEIZED]) ** 2
        value, p_free, after, p_after = self._scorer.outlook(posterior, state, pose, opening)
        after = self._footing * np.minimum(after, after @ BLUR)
        return Outlook(interest * value, p_free, interest * after, p_after)

    def _short_plans(self) -> tuple[Array, Array, Array, Array]:
        """For each first move (joint, station): the best rate, a score, and the joint tested.

        The plans are: the move alone; the move and a test; the move, shutting a joint and testing
        it; and the same with the shutting first.
        """
        joints, shut_station = np.arange(len(self._pose)), self._space.shut_station
        value, p_free, after, p_after = map(np.array, zip(*self._now, strict=True))
        shut_value, _, shut_after, _ = map(np.array, zip(*self._shut, strict=True))
        can_shut = self._open & self._allowed[joints, shut_station] & (p_free > LIKELY)
        shut_after = shut_after * (can_shut * p_free)[:, None, None]
        # A joint's own move is its test; only shutting it makes a second test differ.
        after[joints, joints] = shut_after[joints, joints] = 0
        after[joints, joints, shut_station] = shut_value * can_shut

        chance = p_free[:, None]
        own = value[:, None] + chance * self._sweep
        once_shut = p_after[:, joints, shut_station].T[:, :, None]  # (shut joint, mover, 1)
        movable = (self._allowed & (once_shut > LIKELY)) * once_shut
        triple = np.zeros_like(own)
        onward = ((own * (chance > LIKELY) + shut_after) * movable).max(axis=(1, 2))
        triple[joints, shut_station] = can_shut * (value + onward)
        gains = np.array([own, own + chance * after.max(axis=0), triple])
        costs = np.array([np.ones_like(chance), 1 + chance, np.full_like(chance, 3)])
        urgency = gains / (costs + OVERHEAD) * (1 + OVERHEAD)
        tests = np.where(urgency.argmax(axis=0) == 1, after.argmax(axis=0), joints[:, None])

        prospects = np.maximum(after, shut_after / 2).sum(axis=0)
        stay = prospects[joints, station(self._pose)][:, None]
        side_benefit = SIDE_BENEFIT * chance * (prospects - stay) / 2
        return (gains / costs).max(axis=0), urgency.max(axis=0), side_benefit, tests

    def _detours(self, to_beat: float) -> Iterator[Plan]:
        """Plans that free a joint before they move it, or that set several masters."""
        start = Route((), self._pose)
        wishes = sorted(self._wishes(), key=lambda wish: -wish[0])
        tried = 0
        for hope, joint, setting in wishes:
            if hope <= to_beat or tried == DETOURS:
                return
            route = self._router.reach(setting, start)
            if route and route.moves and self._allowed[route.moves[0]]:
                tried += 1
                value = self._outlook(
                    joint, self._belief.state(joint, route.pose), route.pose
                ).value
                first = route.moves[0]
                gain = self._now[first.joint].value + route.chance * value
                plan = Plan(gain / (len(route.moves) + 1), first, joint)
                to_beat = max(to_beat, plan.rate)
                yield plan

    def _wishes(self) -> Iterator[tuple[float, int, dict[int, int]]]:
        """An upper guess at the rate, a joint, and a setting in which to test it."""
        space, stations = self._space, station(self._pose)
        for joint in np.flatnonzero(self._interest).tolist():
            shutting = {joint: int(space.shut_station[joint])} if self._open[joint] else {}
            yield from self._variations(joint, shutting, self._shut[joint])
            if self._shut[joint].p_free > LIKELY:
                continue
            for setting in self._router.settings(joint, self._pose):
                if any(stations[master] != at for master, at in setting.items()):
                    outlook = self._outlook(joint, SHUT, self._router.posed(self._pose, setting))
                    yield from self._variations(joint, setting | shutting, outlook)
                    if outlook.p_free > LIKELY:
                        break

    def _variations(
        self, joint: int, setting: dict[int, int], outlook: Outlook
    ) -> Iterator[tuple[float, int, dict[int, int]]]:
        stations = station(self._pose)
        moves = sum(stations[master] != at for master, at in setting.items())
        yield outlook.value / (moves + 1), joint, setting
        after = outlook.value_after * self._router.reachable * ~self._unmoved[:, None]
        after[joint] = 0
        peaks = after.max(axis=1)
        for master in np.argsort(-peaks)[:3].tolist():
            varied = setting | {master: int(after[master].argmax())}
            yield peaks[master] / (moves + 1 + (master not in setting)), joint, varied
