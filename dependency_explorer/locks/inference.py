"""From one joint's evidence and prior to its posterior, redoing only what a change calls for."""

import math

import numpy as np
from scipy.special import betaln

from dependency_explorer.arrays import Array
from dependency_explorer.locks import prior
from dependency_explorer.locks.clauses import Clauses
from dependency_explorer.locks.evidence import WRONG_VERDICT, Evidence
from dependency_explorer.locks.hypotheses import Hypotheses
from dependency_explorer.locks.posterior import ERRATIC, FREE, SEIZED, Posterior
from dependency_explorer.locks.space import STATIONS, Trial


class Inference:
    """A verdict gives new clauses, and a block new sets of them. The rest is mostly reweighing."""

    def __init__(self, evidence: Evidence, odds: prior.LockOdds) -> None:
        self._evidence = evidence
        self._hypotheses: Hypotheses | None = None
        self._find_clauses(odds)

    def add(self, trial: Trial, odds: prior.LockOdds) -> None:
        before = self._clauses.signature
        self._evidence.add(trial)
        self._find_clauses(odds)
        if not (trial.moved and np.array_equal(before, self._clauses.signature)):
            self._hypotheses = None

    def posterior(self, odds: prior.LockOdds) -> Posterior:
        weighed = self._clauses.weigh(odds)
        log_weights = np.concatenate([weighed.log_weight, self._lockless_log_weights])
        if self._hypotheses is None or (weight := self._hypotheses.reweigh(log_weights)) is None:
            self._hypotheses = Hypotheses.grow(self._clauses, log_weights)
            weight = self._hypotheses.weight
        return Posterior(
            joint=self._evidence.joint,
            joints=len(odds.scale),
            has_moved=self._evidence.moved > 0,
            master=self._master,
            allows=np.concatenate([weighed.allows, self._lockless_allows], axis=1),
            only_shut=weighed.only_shut,
            tight=self._clauses.tight,
            proven=self._evidence.proven,
            members=self._hypotheses.members,
            structure=self._hypotheses.structure,
            weight=weight,
        )

    def _find_clauses(self, odds: prior.LockOdds) -> None:
        self._clauses = Clauses(self._evidence, odds)
        self._master = np.concatenate([self._clauses.master, [self._evidence.joint] * 3])
        self._lockless_log_weights, self._lockless_allows = _lockless(self._evidence)


def _lockless(evidence: Evidence) -> tuple[Array, Array]:
    """Seized, erratic and free as clauses: their log weights, and what they allow."""
    moved, blocked = evidence.moved, evidence.blocked
    # Likelihoods are relative to a hypothesis that gets every verdict right.
    seized = evidence.moves[:, evidence.joint].sum()
    erratic = betaln(moved + 1, blocked + 1) - (moved + blocked) * math.log1p(-WRONG_VERDICT)
    allows = np.empty((2, 3, STATIONS))
    allows[:, SEIZED], allows[:, FREE] = 0, 1
    allows[:, ERRATIC] = (moved + 1) / (moved + blocked + 2)
    log_weights = [math.log(prior.SEIZED) + seized, math.log(prior.ERRATIC) + erratic, 0]
    return np.array(log_weights), allows
