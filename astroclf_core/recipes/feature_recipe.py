"""What recipes share that measure features once and fit a quick classifier to them."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Bools, Floats, Ints
from astroclf_core.evaluation.calibration import Calibration, calibrate
from astroclf_core.evaluation.splits import DEFAULT_SPLIT, Fold
from astroclf_core.evaluation.standardising import Standardiser
from astroclf_core.jobs import Job, in_threads
from astroclf_core.recipes.classifier import Classifier, Member, Transform, blend
from astroclf_core.recipes.features import Features, check_trainable
from astroclf_core.recipes.protocol import Model, ModelState, Objects, Output, Task, Trained

_POPULATION_SAMPLE = 4000
_PREDICTED_AT_ONCE = 5000
_COPIES_PER_MEMBER = 0.7


class Examples(NamedTuple):
    """What a classifier trains on: the usable labelled objects, then any copies made from them."""

    values: Floats
    parents: Ints
    """Each example's row among the labelled objects. A copy follows its parent into a fold."""
    by_age: Mapping[int, Floats] = {}
    """For scoring only: each labelled object's features at a younger age, NaN where unknown."""


class FeatureRecipe(ABC):
    default_split = DEFAULT_SPLIT

    @abstractmethod
    def features(self, objects: Objects, settings: Any, job: Job) -> Features: ...

    @abstractmethod
    def members(
        self, settings: Any, seed: int, features: Floats, targets: Ints
    ) -> list[Member]: ...

    def examples(self, task: Task, features: Features, settings: Any, job: Job) -> Examples:
        return Examples(features.values[features.usable], features.usable)

    def transform(self, settings: Any, features: Floats) -> Transform:
        """What a classifier that trains on `features` does to any features first."""
        return Standardiser.fit(features)

    def is_calibrated(self, settings: Any) -> bool:
        return False

    def refusals(self, trained_on: Floats, features: Floats) -> dict[int, str]:
        """Why a model that trained on the first cannot judge some rows of the second."""
        return {}

    def train(self, task: Task, settings: Any, job: Job) -> Trained:
        features = self.features(task.labelled, settings, job)
        check_trainable(task.targets, features.problems)
        values, parents, by_age = self.examples(task, features, settings, job)
        bags, kept = _bags(task, parents, len(features.usable))
        targets = task.targets[parents]
        classifiers = self._fit(settings, task.seed, values, targets, len(task.classes), bags, job)
        folds = list(zip(task.folds, classifiers, strict=False))

        def tested(table: Floats) -> list[Floats]:
            def test(pair: tuple[Fold, Classifier]) -> Floats:
                return _probabilities([pair[1]], table[pair[0].test])

            return list(in_threads(test, folds))

        neutral = Calibration(1.0, np.ones(len(task.classes)))
        model = FeatureModel(
            self, settings, classifiers[kept], neutral, values, targets, bags[kept]
        )
        if self.is_calibrated(settings):
            # Only the final model is calibrated, so the scores owe nothing to this fit.
            rows = [np.flatnonzero(np.isin(parents, fold.test)) for fold, _ in folds]
            held_out = [c.probabilities(values[r]) for r, (_, c) in zip(rows, folds, strict=True)]
            others = model.predict(task.unlabelled.sample(_POPULATION_SAMPLE), job).probabilities
            calibration = calibrate(
                np.concatenate(held_out),
                targets[np.concatenate(rows)],
                len(features.usable),
                others[~np.isnan(others[:, 0])],
            )
            model = replace(model, calibration=calibration)
        return Trained(model, tested(features.values), {a: tested(t) for a, t in by_age.items()})

    def restore(self, state: ModelState, settings: Any, seed: int) -> Model:
        arrays = state.arrays
        values, targets, bags = arrays["features"], arrays["targets"], arrays["bags"]
        calibration = Calibration(float(arrays["sharpness"][0]), arrays["class_weights"])
        class_count = len(calibration.weights)
        if state.estimators is None:
            classifiers = self._fit(settings, seed, values, targets, class_count, bags, Job())
        else:
            classifiers = self._unfitted(settings, values, targets, class_count, bags)
            for (bag, weight), estimator in zip(arrays["members"], state.estimators, strict=True):
                classifiers[int(bag)].members.append(Member(weight, estimator))
        return FeatureModel(self, settings, classifiers, calibration, values, targets, bags)

    def _unfitted(
        self, settings: Any, values: Floats, targets: Ints, class_count: int, bags: Bools
    ) -> list[Classifier]:
        return [
            Classifier(
                class_count, np.unique(targets[bag]), self.transform(settings, values[bag]), []
            )
            for bag in bags
        ]

    def _fit(
        self,
        settings: Any,
        seed: int,
        values: Floats,
        targets: Ints,
        class_count: int,
        bags: Bools,
        job: Job,
    ) -> list[Classifier]:
        """A classifier for each bag. Their members train side by side."""
        classifiers, work = self._unfitted(settings, values, targets, class_count, bags), []
        for classifier, bag in zip(classifiers, bags, strict=True):
            if len(classifier.seen) > 1:
                classifier.members.extend(self.members(settings, seed, values[bag], targets[bag]))
            work += [partial(classifier.fit, m, values, targets, bag) for m in classifier.members]
        job.begin("Training", len(work))
        for _ in in_threads(operator.call, work):
            job.advance()
        return classifiers


def _bags(task: Task, parents: Ints, originals: int) -> tuple[Bools, slice]:
    """Which examples each classifier trains on, one for each fold first; and which are the model.

    With copies and an ordinary cross-validation, each fold takes its own share of the copies, and
    the folds together are the model: they have seen everything, in less time than one more would.
    """
    bags = np.array([np.isin(parents, fold.train) for fold in task.folds])
    is_cross_validation = sum(len(fold.test) for fold in task.folds) == len(task.targets)
    if len(parents) > originals > 30 and is_cross_validation and len(bags) > 3:
        turn = (np.arange(len(parents)) * 0.618 + np.arange(len(bags))[:, None] / len(bags)) % 1
        is_taken = (np.arange(len(parents)) < originals) | (turn < _COPIES_PER_MEMBER)
        return bags & is_taken, slice(None)
    return np.vstack([bags, np.ones(len(parents), bool)]), slice(-1, None)


@dataclass(frozen=True, eq=False)
class FeatureModel:
    recipe: FeatureRecipe
    settings: Any
    classifiers: Sequence[Classifier]
    calibration: Calibration
    values: Floats
    targets: Ints
    bags: Bools

    def predict(self, objects: Objects, job: Job) -> Output:
        features = self.recipe.features(objects, self.settings, job)
        parts = np.array_split(features.values, len(objects) // _PREDICTED_AT_ONCE + 1)
        raw = np.concatenate(list(job.spread(partial(_probabilities, self.classifiers), parts)))
        probabilities = self.calibration.apply(raw)
        problems = {**self.recipe.refusals(self.values, features.values), **features.problems}
        probabilities[list(problems)] = np.nan
        embedding = self.classifiers[0].transform(features.values)
        return Output(probabilities, embedding, problems, features.reduced_chi2)

    def state(self) -> ModelState:
        members = [(bag, m) for bag, each in enumerate(self.classifiers) for m in each.members]
        arrays = {
            "features": self.values,
            "targets": self.targets,
            "bags": self.bags,
            "members": np.array([(bag, member.weight) for bag, member in members], float),
            "sharpness": np.array([self.calibration.sharpness]),
            "class_weights": self.calibration.weights,
        }
        return ModelState(arrays, [member.estimator for _, member in members])


def _probabilities(classifiers: Sequence[Classifier], values: Floats) -> Floats:
    """NaN for an object that has no features."""
    each = list(in_threads(lambda classifier: classifier.probabilities(values), classifiers))
    probabilities = blend(each, [1.0] * len(each))
    probabilities[np.isnan(values[:, 0])] = np.nan
    return probabilities
