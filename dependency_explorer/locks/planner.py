"""Choose the next attempt: the first move of the plan that tells most per attempt spent.

Every attempt tests a joint and, if it is free, moves it. A plan is a few moves and then a test.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.belief import Belief
from dependency_explorer.locks.evidence import OPEN, SHUT
from dependency_explorer.locks.routes import LIKELY, Move, Route, Router
from dependency_explorer.locks.space import BLUR, STATIONS, station
from dependency_explorer.locks.values import Outlook, Scorer
from dependency_explorer.locks.workspace import Workspace

SWEEP = 0.3  # the value of feeling a joint's whole range, in the unit of `Scorer`
LOOK_FURTHER = 0.25  # below this rate, detours are weighed too
DETOURS = 6  # the most that are routed and scored
OVERHEAD = 0.5  # attempts added to every plan's cost, which favours testing two moves at once
NEAR_BEST = 0.78  # plans this near the best are told apart by what they do for other tests
DISCOURAGEMENT = 0.6  # scales a joint's values for each undecided verdict in a row


class Plan(NamedTuple):
    """`move` starts a plan that ends by trying joint `test`, and yields `rate` per attempt."""

    rate: float
    move: Move
    test: int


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
        self._unmoved = belief.unmoved()
        moves = self._router.reachable & self._space.far_enough(pose)
        self._interest = interest * moves.any(axis=1) * DISCOURAGEMENT**workspace.undecided
        ground = workspace.new_ground(pose) * moves
        self._sweep = SWEEP * ground * (self._interest * 0.2**workspace.unfelt)[:, None]
        # A first move goes to the further limit, to feel the most and to reveal any end stop.
        fitting = (ground == ground.max(axis=1, keepdims=True)) | ~self._unmoved[:, None]
        self.allowed = moves & fitting & ~workspace.overdone(pose)[:, None]

        self._open = ~self._space.surely_shut(pose)
        outlooks = [
            self._outlooks(joint, [SHUT, OPEN] if is_open else [SHUT], pose)
            for joint, is_open in enumerate(self._open)
        ]
        self._shut, self._now = [both[0] for both in outlooks], [both[-1] for both in outlooks]
        # Ajar, a joint may still be held, and yet its moving says nothing of a bolt.
        for joint in np.flatnonzero(self._open & self._space.perhaps_shut(pose)):
            held = self._shut[joint]
            self._now[joint] = self._now[joint]._replace(
                p_free=held.p_free, p_free_after=held.p_free_after
            )

    def best(self, rng: np.random.Generator) -> Plan | None:
        if not self.allowed.any():
            return None
        plan = self._best_short_plan(rng)
        if plan.rate < LOOK_FURTHER:
            plan = max([plan, *self._detours(plan.rate)], key=lambda option: option.rate)
        return plan

    def _outlooks(self, joint: int, states: list[int], pose: Array) -> list[Outlook]:
        posterior, interest = self._belief.posteriors[joint], self._interest[joint]
        value, p_free, after, p_after = self._scorer.outlook(posterior, states, pose)
        after = self._router.footing * np.minimum(after, after @ BLUR)
        return list(map(Outlook, interest * value, p_free, interest * after, p_after))

    def _best_short_plan(self, rng: np.random.Generator) -> Plan:
        """Of: a move alone; a move and a test; shutting a joint, moving another, testing the first.

        Arrays are (tested joint, moved joint, station), or lack the first axis.
        """
        joints, shut_station = np.arange(len(self._pose)), self._space.shut_station
        value, p_free, after, p_after = map(np.array, zip(*self._now, strict=True))
        shut_value, _, shut_after, _ = map(np.array, zip(*self._shut, strict=True))
        can_shut = self._open & self.allowed[joints, shut_station] & (p_free > LIKELY)
        shut_after *= (can_shut * p_free)[:, None, None]
        # A joint's own move is its test; only shutting it makes a second test differ.
        after[joints, joints] = shut_after[joints, joints] = 0
        after[joints, joints, shut_station] = shut_value * can_shut

        chance = p_free[:, None]
        alone = value[:, None] + chance * self._sweep
        once_shut = p_after[:, joints, shut_station].T[:, :, None]
        movable = (self.allowed & (once_shut > LIKELY)) * once_shut
        onward = ((alone * (chance > LIKELY) + shut_after) * movable).max(axis=(1, 2))
        triple = np.zeros_like(alone)
        triple[joints, shut_station] = can_shut * (value + onward)
        gains = np.array([alone, alone + chance * after.max(axis=0), triple])
        costs = np.array([np.ones_like(chance), 1 + chance, np.full_like(chance, 3)])

        merits = gains / (costs + OVERHEAD) * (1 + OVERHEAD)
        merit = np.where(self.allowed, merits.max(axis=0), -np.inf)
        near_best = merit >= merit.max() - (1 - NEAR_BEST) * abs(merit.max())
        prospects = np.maximum(after, shut_after / 2).sum(axis=0)
        side_benefit = chance * (prospects - prospects[joints, station(self._pose), None]) / 2
        scores = np.where(near_best, merit + side_benefit + 1e-9 * rng.random(merit.shape), -np.inf)
        joint, target = move = Move(*divmod(int(np.argmax(scores)), STATIONS))
        for_another = gains[1][move] > 2 * alone[move] and merits[1][move] == merit[move]
        test = int(after[:, joint, target].argmax()) if for_another else joint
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
                [end] = self._outlooks(joint, [state], route.pose)
                gain = self._now[first.joint].value + route.chance * end.value
                plan = Plan(gain / (len(route.moves) + 1), first, joint)
                scored, to_beat = scored + 1, max(to_beat, plan.rate)
                yield plan

    def _wishes(self) -> Iterator[_Wish]:
        """Tests of each joint: near this pose, and near those that may free it."""
        stations = station(self._pose)
        for joint in np.flatnonzero(self._interest).tolist():
            shutting = {joint: int(self._space.shut_station[joint])} if self._open[joint] else {}
            yield from self._variations(joint, shutting, self._shut[joint])
            if shutting:
                yield from self._variations(joint, {}, self._now[joint])
            if self._shut[joint].p_free > LIKELY:
                continue
            for setting in self._router.settings(joint, self._pose):
                if any(stations[master] != at for master, at in setting.items()):
                    pose = self._router.posed(self._pose, setting)
                    [outlook] = self._outlooks(joint, [SHUT], pose)
                    yield from self._variations(joint, setting | shutting, outlook)
                    if outlook.p_free > LIKELY:
                        break

    def _variations(self, joint: int, setting: dict[int, int], outlook: Outlook) -> Iterator[_Wish]:
        """The setting itself, and the three best ways to change it by one move."""
        stations = station(self._pose)
        attempts = 1 + sum(stations[master] != at for master, at in setting.items())
        yield _Wish(outlook.value / attempts, joint, setting)
        after = outlook.value_after * self._router.reachable * ~self._unmoved[:, None]
        after[joint] = 0
        peaks = after.max(axis=1)
        for master in np.argsort(-peaks)[:3].tolist():
            varied = setting | {master: int(after[master].argmax())}
            yield _Wish(peaks[master] / (attempts + (master not in setting)), joint, varied)
