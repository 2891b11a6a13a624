"""A blend of scikit-learn classifiers."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Bools, Floats, Ints

_FARTHEST_SIGMA = 5
_LEAST_PROBABILITY = 1e-7


Transform = Callable[[Floats], Floats]


def standardiser(features: Floats) -> Transform:
    """To zero mean and unit spread, as in `features`. A missing value becomes the mean."""
    is_known = ~np.isnan(features)
    counts = is_known.sum(axis=0, dtype=np.float32).clip(1)
    centre = features.sum(axis=0, where=is_known) / counts
    spread = np.sqrt(((features - centre) ** 2).sum(axis=0, where=is_known) / counts)
    # What never varied in training was never learnt, so it must count for nothing.
    gain = (spread > 1e-4) / np.maximum(spread, 1e-4)

    def standardised(values: Floats) -> Floats:
        standard: Floats = ((values - centre) * gain).clip(-_FARTHEST_SIGMA, _FARTHEST_SIGMA)
        standard[np.isnan(standard)] = 0
        return standard

    return standardised


class Member(NamedTuple):
    weight: float
    estimator: Any


@dataclass(frozen=True, eq=False)
class Classifier:
    class_count: int
    seen: Ints
    """The classes that it was trained on. The others get a probability of zero."""
    transform: Transform
    """From features to what the members take."""
    members: list[Member]

    def fit(self, member: Member, features: Floats, targets: Ints, rows: Bools) -> None:
        from sklearn.exceptions import ConvergenceWarning

        # Members stop after a set number of passes on purpose.
        warnings.filterwarnings("ignore", category=ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes is greater than 50%")
        member.estimator.fit(self.transform(features[rows]), targets[rows])
        vars(member.estimator).pop("_optimizer", None)  # of no use now, and twice a network's size

    def probabilities(self, features: Floats) -> Floats:
        result = np.zeros((len(features), self.class_count), np.float32)
        if self.members and len(features):
            standard = self.transform(features)
            each = [estimator.predict_proba(standard) for _, estimator in self.members]
            result[:, self.seen] = blend(each, [weight for weight, _ in self.members])
        elif len(self.seen):
            result[:, self.seen] = 1 / len(self.seen)
        else:
            result[:] = 1 / self.class_count
        return result


def blend(probabilities: Sequence[Floats], weights: Sequence[float]) -> Floats:
    """The weighted geometric mean, which ranks better than the plain one."""
    if len(probabilities) == 1:
        return probabilities[0]
    logs = np.log(np.maximum(probabilities, _LEAST_PROBABILITY))
    mean = np.exp(np.average(logs, axis=0, weights=weights)) * np.any(probabilities, axis=0)
    blended: Floats = (mean / mean.sum(axis=1, keepdims=True)).astype(np.float32)
    return blended


def softly_balanced(targets: Ints) -> dict[int, float]:
    """Class weights that go as one over the square root of the count: rare classes are not
    drowned, and common ones are not sacrificed to them."""
    classes, counts = np.unique(targets, return_counts=True)
    weights = np.sqrt(counts.mean() / counts)
    return dict(zip(classes.tolist(), weights.tolist(), strict=True))
