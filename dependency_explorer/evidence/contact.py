"""Decide from force and travel features whether a joint moved, or decline to."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dependency_explorer.arrays import Array
from dependency_explorer.errors import ExplorerError, InputError
from dependency_explorer.evidence.checks import finite_array
from dependency_explorer.evidence.model import BeliefModel, class_sets

FORMAT = "dependency_explorer contact classifier"
VERSION = 1
MAX_FEATURES = 200
MAX_FILE_BYTES = 20_000_000
MIN_ATTEMPTS = 3  # of each kind
_EPSILON = 0.01
_KEPT_EXAMPLES = 1000
_MARGIN = 1.5  # how far past the training data the limits lie
_USUAL_QUANTILE = 0.99  # so that a few stray attempts cannot widen the distance limit
_LEAST_DISTANCE_LIMIT = 0.5  # standard deviations; repeated attempts would otherwise give 0
_LEAST_SPREAD = 1e-9  # any change in a feature that never varied counts as far


@dataclass(frozen=True, eq=False)
class ContactClassifier:
    """A belief model of blocked (class 0) or moved (class 1), with limits on when to trust it.

    Attributes:
        examples: Training attempts, (n, F), from which distance is measured.
        spread: (F,), the unit of distance along each feature.
        max_distance: An input farther than this from every example is undecided.
        max_ignorance: So is one with more mass than this on "either".
        min_confidence: So is one whose likelier verdict has a lower pignistic probability.
    """

    feature_names: tuple[str, ...]
    model: BeliefModel
    examples: Array
    spread: Array
    max_distance: float
    max_ignorance: float
    min_confidence: float

    @classmethod
    def fit(
        cls,
        features: ArrayLike,
        moved: ArrayLike,
        feature_names: Sequence[str],
        *,
        C: float = 10.0,
        min_confidence: float = 0.9,
    ) -> "ContactClassifier":
        """Learn from attempts: `features` is (N, F), and `moved` (N,) bool."""
        # Imported here because applying a stored classifier needs only NumPy.
        from scipy.spatial import KDTree

        from dependency_explorer.evidence.fitting import ACCEPTED_RESIDUAL, fit_belief_model

        names = _checked_names(feature_names)
        inputs = finite_array("features", features, (None, len(names)))
        labels = _checked_labels(moved, len(inputs))
        min_confidence = _within("min_confidence", min_confidence, 0.5, 1.0)
        model, convergence = fit_belief_model(inputs, labels, _EPSILON, C)
        if not convergence.residual <= ACCEPTED_RESIDUAL:
            raise ExplorerError(f"the fit stopped at a KKT residual of {convergence.residual:.1e}")

        kept = _sample_of_each_kind(labels)
        spread = np.maximum(inputs.std(axis=0), _LEAST_SPREAD)
        examples = inputs[kept]
        to_nearest_other = KDTree(examples / spread).query(examples / spread, k=2)[0][:, 1]
        usual_distance = float(np.quantile(to_nearest_other, _USUAL_QUANTILE))
        return cls(
            feature_names=names,
            model=model,
            examples=examples,
            spread=spread,
            max_distance=max(_MARGIN * usual_distance, _LEAST_DISTANCE_LIMIT),
            max_ignorance=min(_MARGIN * float(model.masses(inputs)[:, -1].max()), 1.0),
            min_confidence=min_confidence,
        )

    def verdict(self, features: Mapping[str, float]) -> bool | None:
        """True for moved, False for blocked, None for undecided. Other features are ignored."""
        if missing := [name for name in self.feature_names if name not in features]:
            raise InputError(
                f"the contact classifier needs {', '.join(missing)}, "
                f"but the features given are: {', '.join(features)}"
            )
        point = np.array([finite_array(name, features[name], ()) for name in self.feature_names])
        with np.errstate(over="ignore"):
            distance = np.linalg.norm((self.examples - point) / self.spread, axis=1).min()
        if distance > self.max_distance:
            return None
        blocked, moved, ignorance = self.model.masses(point[None])[0]
        confidence = max(blocked, moved) + ignorance / 2
        if ignorance <= self.max_ignorance and confidence >= self.min_confidence:
            return bool(moved > blocked)
        return None

    def save(self, path: str | Path) -> None:
        """Write plain JSON. An earlier file is replaced only once the new one is whole."""
        stored = {
            "format": FORMAT,
            "version": VERSION,
            "feature_names": self.feature_names,
            "mean": self.model.mean.tolist(),
            "scale": self.model.scale.tolist(),
            "weights": self.model.weights.tolist(),
            "gamma": self.model.gamma,
            "min_confidence": self.min_confidence,
            "max_ignorance": self.max_ignorance,
            "max_distance": self.max_distance,
            "spread": self.spread.tolist(),
            "examples": self.examples.tolist(),
        }
        draft = Path(f"{path}.partial")
        draft.write_text(json.dumps(stored, indent=1, allow_nan=False) + "\n", encoding="utf-8")
        draft.replace(path)

    @classmethod
    def load(cls, path: str | Path) -> "ContactClassifier":
        """Read what `save` wrote, or raise an `InputError` that names the file and the fault."""
        try:
            if Path(path).stat().st_size > MAX_FILE_BYTES:
                raise InputError(f"it is larger than the limit of {MAX_FILE_BYTES:,} bytes")
            return cls._from_stored(json.loads(Path(path).read_bytes()))
        except OSError as error:
            cause = error.strerror
        except KeyError as error:
            cause = f"it has no {error}"
        except InputError as error:
            cause = str(error)
        except (ValueError, RecursionError) as error:
            cause = f"it is not JSON ({error})"
        raise InputError(f"cannot load the contact classifier {path}: {cause}")

    @classmethod
    def _from_stored(cls, stored: Any) -> "ContactClassifier":
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise InputError(f'its "format" is not "{FORMAT}"')
        if stored["version"] != VERSION:
            raise InputError(
                f"it has version {stored['version']!r}, and this release reads version {VERSION}"
            )
        names = _checked_names(stored["feature_names"])
        count = len(names)
        mean, scale, spread = (
            finite_array(key, stored[key], (count,)) for key in ("mean", "scale", "spread")
        )
        if min(scale.min(), spread.min()) <= 0:
            raise InputError("scale and spread must be positive")
        weights = finite_array("weights", stored["weights"], (2, count + 1))
        gamma = _within("gamma", stored["gamma"], 0.0, np.inf)
        return cls(
            feature_names=names,
            model=BeliefModel(mean, scale, weights, gamma, class_sets(2, "frame")),
            examples=finite_array("examples", stored["examples"], (None, count)),
            spread=spread,
            max_distance=_within("max_distance", stored["max_distance"], 0.0, np.inf),
            max_ignorance=_within("max_ignorance", stored["max_ignorance"], 0.0, 1.0),
            min_confidence=_within("min_confidence", stored["min_confidence"], 0.5, 1.0),
        )


def _checked_names(names: Any) -> tuple[str, ...]:
    listed = isinstance(names, Iterable) and not isinstance(names, str)
    found = tuple(names) if listed else ()
    if not (1 <= len(found) <= MAX_FEATURES and all(isinstance(name, str) for name in found)):
        raise InputError(f"feature_names must be a list of 1 to {MAX_FEATURES} strings")
    if repeated := sorted({name for name in found if found.count(name) > 1}):
        raise InputError(f"feature_names repeats {', '.join(repeated)}")
    return found


def _checked_labels(moved: ArrayLike, attempts: int) -> Array:
    labels = finite_array("moved", moved, (attempts,))
    if not np.isin(labels, (0, 1)).all():
        raise InputError("moved must be True or False for every attempt")
    free = int(labels.sum())
    if min(free, attempts - free) < MIN_ATTEMPTS:
        raise InputError(
            f"calibration needs at least {MIN_ATTEMPTS} attempts of each class, "
            f"but {free} moved and {attempts - free} were blocked"
        )
    return labels.astype(int)


def _within(name: str, value: Any, low: float, high: float) -> float:
    number = float(finite_array(name, value, ()))
    if not low <= number <= high:
        raise InputError(f"{name} must lie from {low:g} to {high:g}, not at {number:g}")
    return number


def _sample_of_each_kind(labels: Array) -> Array:
    """Rows to keep as examples; drawing by class keeps a rare verdict recognisable."""
    rng = np.random.default_rng(0)
    kinds = [rng.permutation(np.flatnonzero(labels == kind)) for kind in (0, 1)]
    return np.sort(np.concatenate([rows[: _KEPT_EXAMPLES // 2] for rows in kinds]))
