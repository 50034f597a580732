"""Choose the next attempt: the first move of the plan that tells most per attempt spent.

Every attempt tests a joint and, if it is free, moves it. A plan is a few moves and then a test.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.belief import Belief
from dependency_explorer.locks.evidence import OPEN, SHUT
from dependency_explorer.locks.forecast import ROUGH
from dependency_explorer.locks.routes import LIKELY, Move, Route, Router
from dependency_explorer.locks.space import STATIONS, station
from dependency_explorer.locks.values import Outlook, Scorer
from dependency_explorer.locks.workspace import Workspace

SWEEP = 0.3  # the value of feeling a joint's whole range, in the unit of `Scorer`
LOOK_FURTHER = 0.25  # below this rate, detours are weighed too
DETOURS = 6  # the most that are routed and scored
OVERHEAD = 0.5  # attempts added to every plan's cost, which favours testing two moves at once
NEAR_BEST = 0.78  # plans this near the best are told apart by what they do for other tests
DISCOURAGEMENT = 0.6  # scales a joint's values for each undecided verdict in a row

# Short plans: a move; a move and a test; shutting a joint, moving another, testing the first.
ALONE, THEN_TEST, SHUT_FIRST = range(3)


class Plan(NamedTuple):
    """`move` starts a plan that ends by trying joint `test`, and yields `rate` per attempt."""

    rate: float
    move: Move
    test: int


class _ShortPlans(NamedTuple):
    """What can follow from each first move."""

    gains: Array  # (kind of plan, joints, stations)
    costs: Array  # (kind of plan, joints, 1), in attempts
    side_benefit: Array  # (joints, stations): what the move does for all other tests
    tests: Array  # (tested joint, joints, stations): the value of each test after the move


class _Wish(NamedTuple):
    """To test `joint` with others at the stations of `setting`, at a rate of at most `hope`."""

    hope: float
    joint: int
    setting: dict[int, int]


class Planner:
    """The plans from one pose.

    Args:
        usable: (joints,) whether a joint may be moved.
        interest: (joints,) how much knowledge of each joint counts.

    Attributes:
        allowed: (joints, stations): the moves that may come next.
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
        self._router = Router(belief, workspace.reachable(pose) & usable[:, None])
        self._stations, self._unmoved = station(pose), belief.unmoved()
        moves = self._router.reachable & self._space.far_enough(pose)
        self._interest = interest * moves.any(axis=1) * DISCOURAGEMENT**workspace.undecided
        ground = workspace.new_ground(pose) * moves
        self._sweep = SWEEP * ground * (self._interest * 0.2**workspace.unfelt)[:, None]
        # A first move goes to the further limit, to feel the most and to reveal any end stop.
        fitting = (ground == ground.max(axis=1, keepdims=True)) | ~self._unmoved[:, None]
        self.allowed = moves & fitting & ~workspace.overdone(pose)[:, None]

        self._open = ~self._space.surely_shut(pose)
        joints = np.arange(len(pose))
        outlook = self._outlook(joints, pose)
        # Ajar, a joint may still be held, and yet its moving says nothing of a bolt.
        ajar = self._space.perhaps_shut(pose)
        for chance in outlook.p_free, outlook.p_free_once_shut:
            chance[OPEN, ajar] = chance[SHUT, ajar]
        self._shut = outlook.pick(SHUT)
        self._now = outlook.pick(np.where(self._open, OPEN, SHUT), joints)

    def best(self, luck: Array) -> Plan | None:
        """`luck` is (joints, stations), between 0 and 1, and breaks ties."""
        if not self.allowed.any():
            return None
        plan = self._best_short_plan(luck)
        if plan.rate < LOOK_FURTHER:
            plan = max([plan, *self._detours(plan.rate)], key=lambda option: option.rate)
        return plan

    def _outlook(self, joints: Array, pose: Array) -> Outlook:
        posteriors = [self._belief.posteriors[joint] for joint in joints.tolist()]
        outlook = self._scorer.outlook(posteriors, ~self._space.surely_shut(pose)[joints], pose)
        interest, footing = self._interest[joints].astype(ROUGH), self._router.footing.astype(ROUGH)
        outlook.value[:] *= interest
        outlook.value_after[:] *= interest[:, None, None] * footing
        return outlook

    def _outlook_of(self, joint: int, state: int, pose: Array) -> Outlook:
        return self._outlook(np.array([joint]), pose).pick(state, 0)

    def _short_plans(self) -> _ShortPlans:
        joints, shut_station = np.arange(len(self._pose)), self._space.shut_station
        value, p_free, after, once_shut = self._now
        can_shut = self._open & self.allowed[joints, shut_station] & (p_free > LIKELY)
        after, shut_after = (
            after.copy(),
            self._shut.value_after * (can_shut * p_free)[:, None, None],
        )
        # A joint's own move is its test; only shutting it makes a second test differ.
        after[joints, joints] = shut_after[joints, joints] = 0
        after[joints, joints, shut_station] = self._shut.value * can_shut

        chance, once_shut = p_free[:, None], once_shut.T[:, :, None]
        alone = value[:, None] + chance * self._sweep.astype(ROUGH)
        movable = (self.allowed & (once_shut > LIKELY)) * once_shut
        onward = ((alone * (chance > LIKELY) + shut_after) * movable).max(axis=(1, 2))
        gains, costs = np.zeros((3, *alone.shape)), np.ones((3, *chance.shape))
        gains[ALONE] = alone
        gains[THEN_TEST], costs[THEN_TEST] = alone + chance * after.max(axis=0), 1 + chance
        gains[SHUT_FIRST, joints, shut_station], costs[SHUT_FIRST] = can_shut * (value + onward), 3
        prospects = np.maximum(after, shut_after / 2).sum(axis=0)
        side_benefit = chance * (prospects - prospects[joints, self._stations, None]) / 2
        return _ShortPlans(gains, costs, side_benefit, after)

    def _best_short_plan(self, luck: Array) -> Plan:
        gains, costs, side_benefit, tests = self._short_plans()
        merits = gains * ((1 + OVERHEAD) / (costs + OVERHEAD))
        merit = np.where(self.allowed, merits.max(axis=0), -np.inf)
        best = merit.max()
        near_best = merit >= best - (1 - NEAR_BEST) * abs(best)
        scores = np.where(near_best, merit + side_benefit + 1e-6 * luck, -np.inf)
        joint, target = move = Move(*divmod(int(scores.argmax()), STATIONS))
        gain, own_merits = gains[:, joint, target], merits[:, joint, target]
        for_another = gain[THEN_TEST] > 2 * gain[ALONE] and own_merits[THEN_TEST] == merit[move]
        test = int(tests[:, joint, target].argmax()) if for_another else joint
        return Plan(float((gains / costs).max(axis=0)[self.allowed].max()), move, test)

    def _detours(self, to_beat: float) -> Iterator[Plan]:
        """Plans that free a joint before they move it, or that set several masters."""
        scored = 0
        for hope, joint, setting in sorted(self._wishes(), key=lambda wish: -wish.hope):
            if hope <= to_beat or scored == DETOURS:
                return
            route = self._router.reach(setting, Route((), self._pose))
            if route and route.moves and self.allowed[first := route.moves[0]]:
                state = SHUT if self._space.surely_shut(route.pose)[joint] else OPEN
                end = self._outlook_of(joint, state, route.pose)
                gain = self._now.value[first.joint] + route.chance * end.value
                plan = Plan(gain / (len(route.moves) + 1), first, joint)
                scored, to_beat = scored + 1, max(to_beat, plan.rate)
                yield plan

    def _wishes(self) -> Iterator[_Wish]:
        """Tests of each joint: near this pose, and near those that may free it."""
        for joint in np.flatnonzero(self._interest).tolist():
            shutting = {joint: int(self._space.shut_station[joint])} if self._open[joint] else {}
            yield from self._variations(joint, shutting, self._shut.pick(joint))
            if shutting:
                yield from self._variations(joint, {}, self._now.pick(joint))
            if self._shut.p_free[joint] > LIKELY:
                continue
            for setting in self._router.settings(joint, self._pose):
                if self._distance(setting):
                    pose = self._router.posed(self._pose, setting)
                    outlook = self._outlook_of(joint, SHUT, pose)
                    yield from self._variations(joint, setting | shutting, outlook)
                    if outlook.p_free > LIKELY:
                        break

    def _variations(self, joint: int, setting: dict[int, int], outlook: Outlook) -> Iterator[_Wish]:
        """The setting itself, and the three best ways to change it by one move."""
        attempts = 1 + self._distance(setting)
        yield _Wish(float(outlook.value) / attempts, joint, setting)
        after = outlook.value_after * self._router.reachable * ~self._unmoved[:, None]
        after[joint] = 0
        peaks = after.max(axis=1)
        for master in np.argsort(-peaks)[:3].tolist():
            varied = setting | {master: int(after[master].argmax())}
            yield _Wish(peaks[master] / (attempts + (master not in setting)), joint, varied)

    def _distance(self, setting: dict[int, int]) -> int:
        """How many joints of `setting` stand elsewhere."""
        return sum(self._stations[master] != at for master, at in setting.items())
