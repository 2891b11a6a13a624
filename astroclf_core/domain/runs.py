"""The record of a training run, and its scores."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, TypedDict


class RunStatus(StrEnum):
    UNFINISHED = "unfinished"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class ClassScores(TypedDict):
    """None where a score is undefined, as for a class that a fold does not hold."""

    precision: float | None
    recall: float | None
    f1: float | None
    auc: float | None
    average_precision: float | None
    support: int


class Scores(TypedDict):
    classes: list[str]
    confusion: list[list[int]]
    """Rows are labels and columns are predictions."""
    objects: int
    accuracy: float | None
    macro_f1: float | None
    per_class: dict[str, ClassScores]


class Evaluation(Scores):
    """Scores over all held-out predictions, and the same for each fold."""

    folds: list[Scores]
    by_age: dict[str, Scores]
    """For light curves cut short, by days since their first detection."""


@dataclass(frozen=True)
class RunPlan:
    """Everything that was asked for. With the labels, it decides the result."""

    recipe: str
    settings: dict[str, Any]
    seed: int = 0
    split: str = ""
    where: str = ""
    group: str | None = None


@dataclass(frozen=True)
class Run:
    id: int
    plan: RunPlan
    status: RunStatus
    started: datetime
    seconds: float | None
    class_counts: dict[str, int]
    """Training objects by class, in the order of the run's probabilities."""
    scores: Evaluation | None
    versions: dict[str, str]
    last_edit: int
    """The newest label edit that the run saw."""
    error: str | None = None
    imported_from: str | None = None
    """The name of the model file, for a run that was trained in another project."""

    @property
    def classes(self) -> list[str]:
        return list(self.class_counts)

    def describe(self) -> str:
        name = f"Run {self.id} ({self.plan.recipe})"
        if self.status is not RunStatus.DONE:
            return f"{name} {self.status}" + (f": {self.error}" if self.error else ".")
        if self.scores is None:
            return f"{name} came from {self.imported_from}."
        if not self.scores["objects"]:
            return f"{name} has no scores: its labels are all accepted predictions."
        return (
            f"{name}: accuracy {self.scores['accuracy']:.3f} and macro-F1 "
            f"{self.scores['macro_f1']:.3f} on {self.scores['objects']:,} held-out objects."
        )
