"""Training one class against the rest, in a project that has more than two."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.labels import class_index
from astroclf_core.jobs import Job
from astroclf_core.recipes.protocol import Model, ModelState, Objects, Output, Task, Trained


@dataclass(frozen=True, eq=False)
class _TwoWayModel:
    model: Model
    spread: Floats
    """(2, classes). The rest's probability is shared out as the training labels were."""

    def predict(self, objects: Objects, job: Job) -> Output:
        output = self.model.predict(objects, job)
        return output._replace(probabilities=output.probabilities @ self.spread)

    def state(self) -> ModelState:
        state = self.model.state()
        return replace(state, arrays={**state.arrays, "spread": self.spread})


def train_against_rest(target_class: str, task: Task, train: Callable[[Task], Trained]) -> Trained:
    """With no `target_class`, this is plain training."""
    if not target_class:
        return train(task)
    is_target = np.arange(len(task.classes)) == class_index(target_class, task.classes)

    def spread(targets: Ints) -> Floats:
        rest = (np.bincount(targets, minlength=len(is_target)) + 1e-6) * ~is_target
        return np.array([rest / rest.sum(), is_target], np.float32)

    two_way = replace(task, targets=is_target[task.targets].astype(int), classes=("rest", "target"))
    trained = train(two_way)
    pairs = zip(task.folds, trained.tested, strict=True)
    tested: list[Floats] = [
        probabilities @ spread(task.targets[fold.train]) for fold, probabilities in pairs
    ]
    return trained._replace(model=_TwoWayModel(trained.model, spread(task.targets)), tested=tested)


def restore_against_rest(model: Model, state: ModelState) -> Model:
    return _TwoWayModel(model, state.arrays["spread"]) if "spread" in state.arrays else model
