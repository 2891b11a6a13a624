"""What recipes share that measure features once and fit a quick classifier to them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.errors import AstroclfError
from astroclf_core.jobs import Job, in_threads
from astroclf_core.recipes.classifier import Classifier, Member
from astroclf_core.recipes.protocol import ModelState, Objects, Output, Task, Trained


class Features(NamedTuple):
    values: Floats
    """(objects, features), NaN for an object with a problem."""
    problems: dict[int, str]

    @classmethod
    def stack(cls, measured: Sequence[Floats | str], width: int) -> "Features":
        problems = {row: result for row, result in enumerate(measured) if isinstance(result, str)}
        values = np.full((len(measured), width), np.nan, np.float32)
        for row, result in enumerate(measured):
            if row not in problems:
                values[row] = result
        return cls(values, problems)

    @property
    def usable(self) -> Ints:
        return np.delete(np.arange(len(self.values)), list(self.problems))


class Examples(NamedTuple):
    """What a classifier trains on: labelled objects, and any copies made from them."""

    values: Floats
    parents: Ints
    """Each example's row among the labelled objects. A copy follows its parent into a fold."""


class FeatureRecipe(ABC):
    @abstractmethod
    def features(self, objects: Objects, settings: Any, job: Job) -> Features: ...

    @abstractmethod
    def members(
        self, settings: Any, seed: int, features: Floats, targets: Ints
    ) -> list[Member]: ...

    def examples(self, task: Task, features: Features, settings: Any, job: Job) -> Examples:
        return Examples(features.values[features.usable], features.usable)

    def train(self, task: Task, settings: Any, job: Job) -> Trained:
        features = self.features(task.labelled, settings, job)
        if len(np.unique(task.targets[features.usable])) < 2:
            cause = next(iter(features.problems.values()))
            raise AstroclfError(f"too few of the labelled objects can be used: {cause}")
        values, parents = self.examples(task, features, settings, job)
        targets = task.targets[parents]
        members = partial(self.members, settings, task.seed)

        def fit(trained_on: Ints) -> Classifier:
            rows = np.isin(parents, trained_on)
            return Classifier.fit(values[rows], targets[rows], len(task.classes), members, job)

        job.begin("Training", len(task.folds) + 1)
        fitted = []
        for classifier in in_threads(fit, [features.usable, *(fold.train for fold in task.folds)]):
            fitted.append(classifier)
            job.advance()
        tested = [
            _probabilities(classifier, features, fold.test)
            for classifier, fold in zip(fitted[1:], task.folds, strict=True)
        ]
        return Trained(FeatureModel(self, settings, fitted[0], values, targets), tested)

    def restore(self, state: ModelState, settings: Any, seed: int) -> "FeatureModel":
        values, targets = state.arrays["features"], state.arrays["targets"]
        class_count = int(state.arrays["class_count"][0])
        if state.estimators is None:
            members = partial(self.members, settings, seed)
            classifier = Classifier.fit(values, targets, class_count, members, Job())
        else:
            classifier = Classifier.unfitted(values, targets, class_count)
            classifier.members.extend(map(Member, state.arrays["weights"], state.estimators))
        return FeatureModel(self, settings, classifier, values, targets)


@dataclass(frozen=True, eq=False)
class FeatureModel:
    recipe: FeatureRecipe
    settings: Any
    classifier: Classifier
    values: Floats
    targets: Ints

    def predict(self, objects: Objects, job: Job) -> Output:
        features = self.recipe.features(objects, self.settings, job)
        probabilities = _probabilities(self.classifier, features, np.arange(len(objects)))
        embedding = self.classifier.standardised(features.values)
        embedding[list(features.problems)] = np.nan
        return Output(probabilities, embedding, features.problems)

    def state(self) -> ModelState:
        weights, estimators = zip(*self.classifier.members, strict=True)
        arrays = {
            "features": self.values,
            "targets": self.targets,
            "class_count": np.array([self.classifier.class_count]),
            "weights": np.array(weights),
        }
        return ModelState(arrays, list(estimators))


def _probabilities(classifier: Classifier, features: Features, rows: Ints) -> Floats:
    probabilities = classifier.probabilities(features.values[rows])
    probabilities[np.isin(rows, list(features.problems))] = np.nan
    return probabilities
