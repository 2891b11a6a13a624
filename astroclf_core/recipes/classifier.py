"""A blend of scikit-learn classifiers."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Bools, Floats, Ints
from astroclf_core.evaluation.calibration import combined

_LEAST_PROBABILITY = 1e-7


Transform = Callable[[Floats], Floats]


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
    return combined(np.array(probabilities), np.divide(weights, sum(weights)), _LEAST_PROBABILITY)


def softly_balanced(targets: Ints) -> dict[int, float]:
    """Class weights that go as one over the square root of the count: rare classes are not
    drowned, and common ones are not sacrificed to them."""
    classes, counts = np.unique(targets, return_counts=True)
    weights = np.sqrt(counts.mean() / counts)
    return dict(zip(classes.tolist(), weights.tolist(), strict=True))
