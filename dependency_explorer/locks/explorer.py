"""Ask for an attempt, make it, and tell how it went."""

from collections.abc import Iterable, Mapping

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.criteria import Criterion, Predictions
from dependency_explorer.errors import ExplorerError, InputError, unknown_name
from dependency_explorer.locks.belief import Belief
from dependency_explorer.locks.joints import Action, Joint, Observation, finite
from dependency_explorer.locks.planner import Planner
from dependency_explorer.locks.reasons import explain
from dependency_explorer.locks.routes import Move, Route, Router
from dependency_explorer.locks.space import JointSpace, station
from dependency_explorer.locks.stopping import Standing
from dependency_explorer.locks.values import Score, Scorer, one_by_one
from dependency_explorer.locks.workspace import Workspace

# Random attempts stop by the default's rule.
_SCORES: dict[str, Score] = {
    "maxce": Predictions.max_ce,
    "minh": Predictions.min_h,
    "mix": Predictions.mix,
    "random": Predictions.max_ce,
}
STRATEGIES = tuple(_SCORES)


class Explorer:
    """Finds out which joints lock which, one attempt at a time.

    All that it knows comes from `tell`, so telling the same observations to another Explorer with
    the same arguments makes a replica.

    Args:
        strategy: One of `STRATEGIES`, or a function like `criteria.max_ce`.
        seed: Breaks ties, and drives the random strategy.
        independent: The prior chance that a joint has no lock.

    Attributes:
        stop_reason: Why the last `ask` gave None: "sure", "exhausted", "unexplained" or "opened".
    """

    def __init__(
        self,
        joints: Iterable[Joint],
        strategy: str | Criterion = "maxce",
        seed: int | None = None,
        independent: float = 0.7,
    ) -> None:
        if not callable(strategy) and strategy not in STRATEGIES:
            raise unknown_name("strategy", strategy, STRATEGIES)
        if seed is not None and (not isinstance(seed, int | np.integer) or seed < 0):
            raise InputError(f"seed must be a whole number from 0 up, not {seed!r}")
        if not 0 < finite(independent, "independent") < 1:
            raise InputError(f"independent must lie between 0 and 1, not {independent}")
        self._space = JointSpace(joints)
        self.joints = self._space.joints
        self.strategy = strategy
        self.belief = Belief(self._space, independent)
        self.stop_reason: str | None = None
        score = one_by_one(strategy) if callable(strategy) else _SCORES[strategy]
        self._scorer = Scorer(score, self._space)
        self._workspace = Workspace(self._space)
        self._rng = np.random.default_rng(seed)
        self._luck = self._rng.random(self._space.targets.shape)

    def tell(self, observation: Observation) -> None:
        """Take in the outcome of any attempt, whether or not `ask` chose it."""
        trial = self._space.trial(observation)
        self.belief.update(trial)
        self._workspace.update(trial)
        self._rng.random(out=self._luck)  # here, so that asking changes nothing
        self.stop_reason = None

    def ask(self, positions: Mapping[str, float], exclude: Iterable[str] = ()) -> Action | None:
        """The next attempt, or None when no more is worth making; see `stop_reason`.

        Joints in `exclude` are never moved.
        """
        pose, usable = self._space.pose(positions), self._usable(exclude)
        return self._explore(pose, usable, np.ones(len(pose)))

    def plan_to_free(self, joint: str, positions: Mapping[str, float]) -> list[Action]:
        """The attempts after which `joint` can move; none if it already can."""
        index, pose = self._space.index(joint), self._space.pose(positions)
        route = self._router(pose, self._usable(()), wary=False).free(index, Route((), pose))
        if route is None:
            raise ExplorerError(f"no way to free {joint!r} is known from here")
        return [self._freeing(move, joint) for move in route.moves]

    def ask_to_open(
        self,
        joint: str,
        target: float,
        positions: Mapping[str, float],
        exclude: Iterable[str] = (),
    ) -> Action | None:
        """Like `ask`, but explores only as far as it takes to get `joint` to `target`."""
        space = self._space
        index, pose, usable = space.index(joint), space.pose(positions), self._usable(exclude)
        goal = space.fraction(index, target, "target")
        if abs(pose[index] - goal) < space.min_travel[index]:
            self.stop_reason = "opened"
            return None
        self.stop_reason = None
        arrival, here = Move(index, int(station(goal))), Route((), pose)
        router = self._router(pose, usable, wary=False)
        if not router.reachable[arrival] or self._workspace.overdone(pose)[index]:
            self.stop_reason = "exhausted"
            return None
        straight = Action(joint, space.position(index, goal), f"Open {joint}, which may be free.")
        wary = self._router(pose, usable, wary=True)
        fell_short = self._workspace.last_moved == index and not wary.reachable[arrival]
        if fell_short and (route := wary.run_up(arrival, here)):
            return self._action(route.moves[0], f"Back {joint} off what may be an end stop.")
        if route := router.free(index, here):
            if not route.moves:
                return straight
            if not self._workspace.overdone(pose)[route.moves[0].joint]:
                return self._freeing(route.moves[0], joint)
        action = self._explore(pose, usable, self._relevance(index))
        action = action or self._explore(pose, usable, np.ones(len(pose)))
        if self.stop_reason == "sure":
            self.stop_reason = "exhausted"
        return straight if action and action.joint == joint else action

    def _explore(self, pose: Array, usable: Array, interest: Array) -> Action | None:
        standing = Standing.of(self.belief)
        interest = interest * standing.priorities()
        planner = Planner(self.belief, self._workspace, self._scorer, pose, usable, interest)
        plan = planner.best(self._luck)
        if plan is None or plan.rate < standing.least_rate():
            self.stop_reason = "unexplained" if self.belief.unexplained() else standing.reason()
            return None
        self.stop_reason = None
        if self.strategy == "random":
            joint = int(np.argmax(self._luck.sum(axis=1) * planner.allowed.any(axis=1)))
            move = Move(joint, int(np.argmax(self._luck[joint] * planner.allowed[joint])))
            return self._action(move, "Chosen at random.")
        return self._action(plan.move, explain(plan, self.belief, pose))

    def _relevance(self, joint: int) -> Array:
        """How likely each joint is to stand in the way of this one, directly or down a chain."""
        locks, relevance = self.belief.lock_matrix(), np.zeros(len(self._space))
        relevance[joint] = 1
        for _ in self._space.joints:
            relevance = np.maximum(relevance, (relevance[:, None] * locks).max(axis=0))
        return relevance

    def _router(self, pose: Array, usable: Array, wary: bool) -> Router:
        return Router(self.belief, self._workspace.reachable(pose, wary) & usable[:, None])

    def _usable(self, exclude: Iterable[str]) -> Array:
        usable = np.ones(len(self._space), dtype=bool)
        names = [exclude] if isinstance(exclude, str) else exclude
        usable[[self._space.index(name) for name in names]] = False
        return usable

    def _freeing(self, move: Move, joint: str) -> Action:
        return self._action(move, f"Move {self._space.names[move.joint]} to help free {joint}.")

    def _action(self, move: Move, reason: str) -> Action:
        target = self._space.position(move.joint, self._space.targets[move])
        return Action(self._space.names[move.joint], target, reason)
