"""Decide from force and travel features whether a joint moved, or decline to."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dependency_explorer.arrays import Array
from dependency_explorer.checks import finite_array
from dependency_explorer.errors import ExplorerError, InputError
from dependency_explorer.evidence.model import BeliefModel, class_sets
from dependency_explorer.evidence.neighbourhood import Neighbourhood

FORMAT = "dependency_explorer contact classifier"
VERSION = 1
MAX_FEATURES = 200
MAX_FILE_BYTES = 20_000_000
MIN_ATTEMPTS = 3  # of each kind
_EPSILON = 0.01
_IGNORANCE_MARGIN = 1.5  # times the most in training
_LEAST_SPREAD_SHARE = 0.05  # of the spread over both classes; blocked travel may be exactly 0
_LEAST_SPREAD = 1e-9  # any change in a feature that never varied counts as far
_CLASSES = ("blocked", "moved")


@dataclass(frozen=True, eq=False)
class ContactClassifier:
    """A belief model of blocked (class 0) or moved (class 1), with limits on when to trust it.

    Attributes:
        familiar: For each class, the inputs that resemble its training attempts. An input
            outside that of its likelier class is undecided.
        max_ignorance: So is one with more mass than this on "either".
        min_confidence: So is one whose likelier verdict has a lower pignistic probability.
    """

    feature_names: tuple[str, ...]
    model: BeliefModel
    familiar: tuple[Neighbourhood, ...]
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
        from dependency_explorer.evidence.fitting import ACCEPTED_RESIDUAL, fit_belief_model

        names = _checked_names(feature_names)
        inputs = finite_array("features", features, (None, len(names)))
        columns = list(getattr(features, "columns", ()))
        if set(columns) == set(names):  # a data frame's own names count, in any order
            inputs = inputs[:, [columns.index(name) for name in names]]
        labels = _checked_labels(moved, len(inputs))
        min_confidence = _within("min_confidence", min_confidence, 0.5, 1.0)
        model, convergence = fit_belief_model(inputs, labels, _EPSILON, C)
        if not convergence.residual <= ACCEPTED_RESIDUAL:
            raise ExplorerError(f"the fit stopped at a KKT residual of {convergence.residual:.1e}")

        least_spread = np.maximum(_LEAST_SPREAD_SHARE * inputs.std(axis=0), _LEAST_SPREAD)
        return cls(
            feature_names=names,
            model=model,
            familiar=tuple(Neighbourhood.around(inputs[labels == k], least_spread) for k in (0, 1)),
            max_ignorance=min(_IGNORANCE_MARGIN * float(model.masses(inputs)[:, -1].max()), 1.0),
            min_confidence=min_confidence,
        )

    def verdict(self, features: Mapping[str, float]) -> bool | None:
        """True for moved, False for blocked, None for undecided. Other features are ignored."""
        if missing := [name for name in self.feature_names if name not in features]:
            raise InputError(
                f"the contact classifier needs {', '.join(missing)} by name, not just {features!r}"
            )
        point = np.array([finite_array(name, features[name], ()) for name in self.feature_names])
        blocked, moved, ignorance = self.model.masses(point[None])[0]
        verdict = bool(moved > blocked)
        trusted = (
            ignorance <= self.max_ignorance
            and max(blocked, moved) + ignorance / 2 >= self.min_confidence
            and point in self.familiar[verdict]
            and not self._contradicts(point, verdict)
        )
        return verdict if trusted else None

    def _contradicts(self, point: Array, verdict: bool) -> bool:
        """Whether a feature that separates the classes by itself has the other class's value.

        A weak push has the low force of a free joint, and may lie near a short move.
        """
        own, other = self.familiar[verdict].examples, self.familiar[not verdict].examples
        top, bottom = other.max(axis=0), other.min(axis=0)
        too_low = (own.min(axis=0) > top) & (point <= top)
        too_high = (own.max(axis=0) < bottom) & (point >= bottom)
        return bool((too_low | too_high).any())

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
        }
        for name, near in zip(_CLASSES, self.familiar, strict=True):
            stored[f"{name}_radius"] = near.radius
            stored[f"{name}_spread"] = near.spread.tolist()
            stored[f"{name}_examples"] = near.examples.tolist()
        draft = Path(f"{path}.partial")
        draft.parent.mkdir(parents=True, exist_ok=True)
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
        mean = finite_array("mean", stored["mean"], (count,))
        scale = _positive("scale", stored["scale"], count)
        weights = finite_array("weights", stored["weights"], (2, count + 1))
        gamma = _within("gamma", stored["gamma"], 0.0, np.inf)
        return cls(
            feature_names=names,
            model=BeliefModel(mean, scale, weights, gamma, class_sets(2, "frame")),
            familiar=tuple(_stored_neighbourhood(stored, name, count) for name in _CLASSES),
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


def _positive(name: str, values: Any, count: int) -> Array:
    numbers = finite_array(name, values, (count,))
    if numbers.min() <= 0:
        raise InputError(f"{name} must be positive")
    return numbers


def _stored_neighbourhood(stored: dict[str, Any], name: str, count: int) -> Neighbourhood:
    examples, spread, radius = (f"{name}_{part}" for part in ("examples", "spread", "radius"))
    return Neighbourhood(
        finite_array(examples, stored[examples], (None, count)),
        _positive(spread, stored[spread], count),
        _within(radius, stored[radius], 0.0, np.inf),
    )
