"""The maximum-entropy classifiers as scikit-learn estimators."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from dependency_explorer.arrays import Array
from dependency_explorer.checks import finite_array
from dependency_explorer.errors import InputError
from dependency_explorer.evidence.decisions import best_sets
from dependency_explorer.evidence.fitting import (
    ACCEPTED_RESIDUAL,
    Convergence,
    fit_belief_model,
    fit_log_linear,
)
from dependency_explorer.evidence.model import softmax

FeatureMap = Callable[[Array, Any], ArrayLike]


class _Classifier(ClassifierMixin, BaseEstimator, ABC):
    @abstractmethod
    def predict_proba(self, X: ArrayLike) -> Array:
        """(N, K), in the order of `classes_`."""

    def predict(self, X: ArrayLike) -> Array:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def predict_set(self, X: ArrayLike) -> Array:
        """(N, K) bool: each row's set of `classes_` with the greatest expected u65 utility."""
        return best_sets(self.predict_proba(X))

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        inputs, targets = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(targets)
        classes, labels = np.unique(targets, return_inverse=True)
        if len(classes) < 2:
            raise InputError(f"y has only one class, {classes[0]}; fitting needs at least two")
        self.classes_ = classes
        return inputs, labels

    def _inputs(self, X: ArrayLike) -> Array:
        check_is_fitted(self, "objective_")
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _record(self, convergence: Convergence) -> None:
        self.objective_, self.kkt_residual_, self.n_iter_ = convergence
        if not self.kkt_residual_ <= ACCEPTED_RESIDUAL:
            message = f"the fit stopped at a KKT residual of {self.kkt_residual_:.1e}; lower C"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)


class MaxEntropyClassifier(_Classifier):
    """The classical log-linear model, p(k|x) ~ exp(sum_m lambda_m phi_m(x, k)).

    Args:
        feature_maps: Functions `phi(X, label)` that give one value per row of X. Default: each
            standardised input and a constant, times each class's indicator.
        C: How firmly the model's feature means must match the data's; `math.inf` for exactly.

    Attributes:
        multipliers_: lambda, as (M,); for the default maps (K, F + 1), with the intercepts last.
        objective_, kkt_residual_, n_iter_: How the fit ended.
    """

    def __init__(self, feature_maps: Sequence[FeatureMap] | None = None, C: float = 1.0) -> None:
        self.feature_maps = feature_maps
        self.C = C

    def fit(self, X: ArrayLike, y: ArrayLike) -> "MaxEntropyClassifier":
        inputs, labels = self._training_data(X, y)
        if self.feature_maps is None:
            self.model_, convergence = fit_belief_model(inputs, labels, epsilon=0.0, C=self.C)
            self.multipliers_ = self.model_.weights
        else:
            self.multipliers_, convergence = fit_log_linear(self._mapped(inputs), labels, self.C)
        self._record(convergence)
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """(N, K), in the order of `classes_`."""
        inputs = self._inputs(X)
        if self.feature_maps is None:
            return self.model_.pignistic(inputs)
        return softmax(np.tensordot(self.multipliers_, self._mapped(inputs), 1))[0].T

    def _mapped(self, inputs: Array) -> Array:
        """phi as (M, K, N)."""
        maps = self.feature_maps
        if not (isinstance(maps, Sequence) and maps and all(map(callable, maps))):
            raise InputError("feature_maps must be a list of one or more functions phi(X, label)")
        return np.array(
            [
                [
                    finite_array(f"the result of feature map {m}", phi(inputs, k), (len(inputs),))
                    for k in self.classes_
                ]
                for m, phi in enumerate(maps)
            ]
        )


class MaxBeliefEntropyClassifier(_Classifier):
    """Gives each input a mass function over sets of classes.

    Args:
        epsilon: The mean ignorance allowed on the training data, from 0 (ridge logistic
            regression on standardised inputs) to 1 (no bound).
        C: How firmly the brackets must hold the data's feature means. It is the C of
            scikit-learn's `LogisticRegression`, which for two classes is twice this one.
        focal_sets: Beyond single classes, the whole "frame" alone or "all" sets.

    Attributes:
        focal_sets_: The classes in each column of `predict_mass`; the last holds them all.
        model_: The fitted `BeliefModel`.
        objective_, kkt_residual_, n_iter_: How the fit ended.
    """

    def __init__(self, epsilon: float = 0.01, C: float = 1.0, focal_sets: str = "frame") -> None:
        self.epsilon = epsilon
        self.C = C
        self.focal_sets = focal_sets

    def fit(self, X: ArrayLike, y: ArrayLike) -> "MaxBeliefEntropyClassifier":
        inputs, labels = self._training_data(X, y)
        self.model_, convergence = fit_belief_model(
            inputs, labels, self.epsilon, self.C, self.focal_sets
        )
        self.focal_sets_ = [tuple(self.classes_[row].tolist()) for row in self.model_.focal_sets]
        self._record(convergence)
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """(N, K): the pignistic probabilities, in the order of `classes_`."""
        inputs = self._inputs(X)
        return self.model_.pignistic(inputs)

    def predict_mass(self, X: ArrayLike) -> Array:
        """One column for each of `focal_sets_`; the last is the ignorance."""
        inputs = self._inputs(X)
        return self.model_.masses(inputs)
