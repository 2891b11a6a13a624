"""Where a run's networks are trained: their inputs, their checkpoints and their history."""

import hashlib
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Bools, Floats, Ints
from astroclf_core.domain.learning import EpochScores
from astroclf_core.domain.runs import Course
from astroclf_core.evaluation.splits import Fold, make_folds
from astroclf_core.jobs import Job
from astroclf_core.recipes.features import check_trainable, usable_rows
from astroclf_core.recipes.protocol import Settings, Task

if TYPE_CHECKING:  # torch is slow to import
    from torch import nn

    from astroclf_core.networks.inference import Inputs, View
    from astroclf_core.networks.training import Lesson, Schedule

_ONE_AT_A_TIME = threading.Lock()
"""torch has one random generator for all threads, and a cluster's worker may have several."""
_MOST_WATCHED = 192
_FEWEST_GROUPS_TO_STOP_EARLY = 10


class Network(NamedTuple):
    """A trained torch module, with what it takes to turn its outputs into probabilities."""

    module: "nn.Module"
    is_seen: Bools
    """A class that it never trained on gets no probability."""

    def logits(
        self, inputs: "Inputs", rows: Ints, job: Job, views: "Sequence[View]" = (None,)
    ) -> Floats:
        from astroclf_core.networks import devices, inference

        raw = inference.outputs(
            self.module, inputs, rows, devices.pick_hardware(job.device), job, views
        )
        return raw - np.float32(1e4) * ~self.is_seen

    def probabilities(
        self, inputs: "Inputs", rows: Ints, job: Job, views: "Sequence[View]" = (None,)
    ) -> Floats:
        from scipy.special import softmax

        probabilities: Floats = softmax(self.logits(inputs, rows, job, views), axis=1)
        return probabilities

    def arrays(self, prefix: str) -> dict[str, Any]:
        from astroclf_core.networks.weights import weights_of

        return {**weights_of(self.module, prefix), f"{prefix}is_seen": self.is_seen}

    @classmethod
    def restored(
        cls, build: "Callable[[int], nn.Module]", arrays: Mapping[str, Any], prefix: str
    ) -> "Network":
        """`build` takes the number of classes."""
        from astroclf_core.networks.weights import set_weights

        is_seen = arrays[f"{prefix}is_seen"]
        set_weights(module := build(len(is_seen)), arrays, prefix)
        return cls(module, is_seen)


class Assignment(NamedTuple):
    """One network's training, complete enough to be sent to another computer."""

    build: "Callable[[], nn.Module]"
    lesson: "Lesson"
    schedule: "Schedule"
    classes: int
    seed: int

    def carry_out(self, job: Job, checkpoint: Path | None) -> tuple[Network, list[EpochScores]]:
        from astroclf_core.networks import devices, training, weights

        hardware, lesson = devices.pick_hardware(job.device), self.lesson
        with _ONE_AT_A_TIME:
            module = weights.seeded(self.build, self.seed)
            history = training.fit(
                module, lesson, self.schedule, hardware, self.seed, job, checkpoint
            )
        return Network(
            module, np.isin(np.arange(self.classes), lesson.targets[lesson.rows])
        ), history


@dataclass(eq=False)
class School:
    task: Task
    settings: Settings
    inputs: "Inputs"
    problems: Mapping[int, str]
    job: Job
    history: list[EpochScores] = field(default_factory=list)

    def __post_init__(self) -> None:
        task = self.task
        check_trainable(task.targets, self.problems)
        self.usable = usable_rows(len(task.targets), self.problems)
        tested = [fold.test.tobytes() for fold in task.folds]
        run = (self.settings, task.seed, task.labelled.fingerprints, task.targets.tobytes(), tested)
        self._identity = hashlib.sha256(repr(run).encode()).hexdigest()

    def folds(self) -> Iterator[tuple[str, Fold]]:
        """Each with what goes before its networks' names."""
        for number, fold in enumerate(self.task.folds, start=1):
            yield f"fold {number}: " if len(self.task.folds) > 1 else "", fold

    def assign(
        self,
        build: "Callable[[], nn.Module]",
        schedule: "Schedule",
        fold: Fold,
        name: str,
        seed: int = 0,
    ) -> Assignment:
        """The fold's test objects only feed the curves. They never decide when training stops."""
        from astroclf_core.networks.training import Lesson

        task = self.task
        rows, validation, tested = (
            np.intersect1d(each, self.usable) for each in (fold.train, fold.validation, fold.test)
        )
        can_spare = len(np.unique(task.groups[rows])) >= _FEWEST_GROUPS_TO_STOP_EARLY
        if schedule.patience and not len(validation) and can_spare:
            (inner,) = make_folds("holdout-10", task.targets[rows], task.groups[rows], task.seed)
            rows, validation = rows[inner.train], rows[inner.test]
        watched = validation
        if not schedule.patience or not len(validation):
            schedule = schedule._replace(patience=0)
            watched = validation if len(validation) else tested
            watched = np.random.default_rng(0).permutation(watched)[:_MOST_WATCHED]
        lesson = Lesson(self.inputs, task.targets, rows, watched, name)
        return Assignment(build, lesson, schedule, len(task.classes), task.seed + seed)

    def train(
        self, build: "Callable[[], nn.Module]", schedule: "Schedule", fold: Fold, name: str
    ) -> Network:
        """The job advances by the epochs times the fold's training objects."""
        assignment = self.assign(build, schedule, fold, name)
        network, history = assignment.carry_out(self.job, self.checkpoint(name))
        self.history += history
        self.job.advance(schedule.epochs * (len(fold.train) - len(assignment.lesson.rows)))
        return network

    def checkpoint(self, name: str) -> Path | None:
        """The same labels and settings give the same path, so an interrupted run resumes."""
        digest = hashlib.sha256((self._identity + name).encode()).hexdigest()[:24]
        return self.task.scratch and self.task.scratch / f"{digest}.safetensors"

    def masked(self, probabilities: Floats, rows: Ints) -> Floats:
        probabilities[np.isin(rows, list(self.problems))] = np.nan
        return probabilities

    def course(self, networks: Sequence[Network], *notes: str) -> Course:
        from astroclf_core.networks.weights import count_parameters

        return Course(self.history, sum(count_parameters(each.module) for each in networks), notes)
