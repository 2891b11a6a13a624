"""A blend of scikit-learn classifiers on standardised features."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.jobs import Job

_FARTHEST_SIGMA = 5


class Member(NamedTuple):
    weight: float
    estimator: Any


Members = Callable[[Floats, Ints], list[Member]]
"""Unfitted members that suit these features and targets."""


@dataclass(frozen=True, eq=False)
class Classifier:
    class_count: int
    seen: Ints
    """The classes that it was trained on. The others get a probability of zero."""
    centre: Floats
    scale: Floats
    members: list[Member]

    @classmethod
    def unfitted(cls, features: Floats, targets: Ints, class_count: int) -> Self:
        known = np.ma.masked_invalid(features) if np.isnan(features).any() else features
        centre = np.ma.filled(known.sum(axis=0) / np.ma.count(known, axis=0).clip(1), 0)
        scale = np.ma.filled(known.std(axis=0), 0) if len(features) else np.zeros_like(centre)
        scale = np.where(scale > 1e-6, scale, 1)
        return cls(class_count, np.unique(targets), centre.astype("f4"), scale.astype("f4"), [])

    @classmethod
    def fit(
        cls, features: Floats, targets: Ints, class_count: int, members: Members, job: Job
    ) -> Self:
        from sklearn.exceptions import ConvergenceWarning

        # Members stop after a set number of passes on purpose.
        warnings.filterwarnings("ignore", category=ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes is greater than 50%")
        classifier = cls.unfitted(features, targets, class_count)
        if len(classifier.seen) > 1:
            standard = classifier.standardised(features)
            for weight, estimator in members(standard, targets):
                job.check()
                classifier.members.append(Member(weight, estimator.fit(standard, targets)))
        return classifier

    def standardised(self, features: Floats) -> Floats:
        """A missing value becomes the mean."""
        standard = ((features - self.centre) / self.scale).clip(-_FARTHEST_SIGMA, _FARTHEST_SIGMA)
        return np.where(np.isnan(standard), np.float32(0), standard)

    def probabilities(self, features: Floats) -> Floats:
        blend = np.zeros((len(features), self.class_count), np.float32)
        if self.members and len(features):
            standard = self.standardised(features)
            for weight, estimator in self.members:
                blend[:, self.seen] += weight * estimator.predict_proba(standard)
        else:
            blend[:, self.seen if len(self.seen) else slice(None)] = 1
        blend /= blend.sum(axis=1, keepdims=True)
        return blend


def softly_balanced(targets: Ints) -> dict[int, float]:
    """Class weights that go as one over the square root of the count: rare classes are not
    drowned, and common ones are not sacrificed to them."""
    classes, counts = np.unique(targets, return_counts=True)
    weights = np.sqrt(counts.mean() / counts)
    return dict(zip(classes.tolist(), weights.tolist(), strict=True))
