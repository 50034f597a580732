"""Sequences of moves that reach a wanted pose, through chains of locks."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.locks.belief import Belief
from dependency_explorer.locks.evidence import SHUT
from dependency_explorer.locks.space import BLUR, station

LIKELY = 0.6
WORTH_A_MOVE = 0.1  # gain in the chance of being free
EDGE_WARINESS = 0.4
PROVEN = 1.04  # favours a station at which the joint has moved over one that only feels right
LONGEST = 400  # moves


class Move(NamedTuple):
    joint: int
    station: int


class Route(NamedTuple):
    """Moves, the pose after them, and the chance that none of them is blocked."""

    moves: tuple[Move, ...]
    pose: Array
    chance: float = 1.0


class Router:
    """Plans on one belief.

    Attributes:
        reachable: (joints, stations): where a joint may be sent.
        footing: (joints, stations): 1, or less near a change in effort, where a window may end.
    """

    def __init__(self, belief: Belief, reachable: Array) -> None:
        self._belief, self._space, self.reachable = belief, belief.space, reachable
        self.footing = 1 - EDGE_WARINESS * np.array([p.near_change for p in belief.profiles])
        stuck = [evidence.blocked > 0 and not evidence.moved for evidence in belief.evidence]
        self._possible = reachable & ~np.array(stuck)[:, None]

    def settings(self, joint: int, pose: Array) -> Iterator[dict[int, int]]:
        """Stations of its masters that may free the joint, the most promising first."""
        posterior, stations = self._belief.posteriors[joint], station(pose)
        possible = self._possible.copy()
        possible[np.arange(len(pose)), stations] = True
        preference = (
            self.footing * possible * np.where(np.isnan(posterior.proven.lowest), 1, PROVEN)
        )
        seen = []
        for clauses in posterior.guesses(possible):
            setting = {}
            for clause in clauses:
                master = int(posterior.master[clause])
                allows = posterior.on_arrival[SHUT, clause] * posterior.windows[master]
                best = int(np.argmax(allows @ BLUR * preference[master]))
                good = allows[stations[master]] >= (1 - WORTH_A_MOVE) * allows[best]
                setting[master] = int(stations[master]) if good else best
            if setting not in seen:
                seen.append(setting)
                yield setting

    def free(self, joint: int, start: Route, busy: frozenset[int] = frozenset()) -> Route | None:
        """Extend a route until the joint is probably free. `busy` joints wait for this one."""
        before = self._belief.p_free_at(joint, start.pose)
        if before >= 1 - WORTH_A_MOVE:
            return start
        if self._belief.evidence[joint].moved:
            for setting in self.settings(joint, start.pose):
                after = self._belief.p_free_at(joint, self.posed(start.pose, setting))
                promising = after >= max(LIKELY, before + WORTH_A_MOVE)
                if promising and (route := self.reach(setting, start, busy | {joint})):
                    return route
        return start if before >= LIKELY else None

    def reach(
        self, setting: Mapping[int, int], start: Route, busy: frozenset[int] = frozenset()
    ) -> Route | None:
        """Extend a route until each joint of `setting` stands at its station."""
        route = start
        for _ in range(2 * len(setting) + 1):
            stations = station(route.pose)
            pending = [Move(*move) for move in setting.items() if stations[move[0]] != move[1]]
            if not pending:
                return route
            options = [self._move(move, route, busy) for move in pending]
            # What is hardest to free goes first, since freeing it disturbs the others.
            found = [option for option in options if option]
            if not found:
                return None
            route = max(found, key=lambda option: self._precedence(option, pending))
        return None

    def posed(self, pose: Array, setting: Mapping[int, int]) -> Array:
        moved = pose.copy()
        for joint, target in setting.items():
            moved[joint] = self._space.targets[joint, target]
        return moved

    def _precedence(self, option: Route, pending: list[Move]) -> tuple[int, float]:
        others = [move.joint for move in pending if move != option.moves[-1]]
        return len(option.moves), sum(self._belief.p_free_at(j, option.pose) for j in others)

    def _move(self, move: Move, start: Route, busy: frozenset[int]) -> Route | None:
        if move.joint in busy or not self.reachable[move] or len(start.moves) > LONGEST:
            return None
        route = self.free(move.joint, start, busy)
        if route is not None and not self._space.far_enough(route.pose)[move]:
            route = self.run_up(move, route)
        if route is None:
            return None
        chance = route.chance * self._belief.p_free_at(move.joint, route.pose)
        return Route((*route.moves, move), self.posed(route.pose, dict([move])), chance)

    def run_up(self, move: Move, route: Route) -> Route | None:
        """Back away from a target that cannot be attempted from here."""
        joint, space = move.joint, self._space
        from_target = space.far_enough(self.posed(route.pose, dict([move])))
        clear = np.flatnonzero((self.reachable & space.far_enough(route.pose) & from_target)[joint])
        if not len(clear):
            return None
        away = Move(joint, int(clear[np.argmax(np.abs(clear - move.station))]))
        return Route((*route.moves, away), self.posed(route.pose, dict([away])), route.chance)
