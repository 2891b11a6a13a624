"""The record of a training run, and its scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple, TypedDict

from astroclf_core.domain.errors import SettingError
from astroclf_core.domain.learning import EpochScores

WHOLE = ""
"""Among a run's members, the name of the model that combines them."""


class RunStatus(StrEnum):
    UNFINISHED = "unfinished"
    INTERRUPTED = "interrupted"
    """Unfinished, and the program that was training it has gone."""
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
    members: dict[str, Scores]
    """For each model that the run combines, on the same objects."""
    training: dict[str, Scores]
    """For networks, on objects that they trained on: a check for overfitting, and no score."""
    ends: list[str]
    """The two classes that should never be confused, where the recipe has such a pair."""


class RankingCurves(TypedDict):
    """One class's ROC and precision-recall curves, as its threshold falls."""

    false_positive_rate: list[float]
    recall: list[float]
    precision: list[float]


class RunDetails(NamedTuple):
    history: list[EpochScores]
    curves: dict[str, list[RankingCurves | None]]
    """For the whole run and each member, in the order of the run's classes."""


class Course(NamedTuple):
    """How a run's training went."""

    history: Sequence[EpochScores] = ()
    parameters: int | None = None
    notes: Sequence[str] = ()
    ends: Sequence[str] = ()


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
    parameters: int | None = None
    notes: Sequence[str] = ()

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
        figures = (
            f"{name}: accuracy {self.scores['accuracy']:.3f} and macro-F1 "
            f"{self.scores['macro_f1']:.3f} on {self.scores['objects']:,} held-out objects."
        )
        return " ".join([figures, *self.notes])


def model_rows(scores: Evaluation) -> list[list[Any]]:
    """Each model's name, what it was scored on, its F1 for each class, and their mean."""
    held_out: dict[str, Scores] = {WHOLE: scores, **scores["members"]}
    return [
        [
            name or "the whole",
            basis,
            *(c["f1"] for c in each["per_class"].values()),
            each["macro_f1"],
        ]
        for name in held_out
        for basis, each in (
            ("held out", held_out[name]),
            ("training", scores["training"].get(name)),
        )
        if each
    ]


def end_confusions(scores: Evaluation) -> str:
    low, high = ends = [scores["classes"].index(name) for name in scores["ends"]]
    total = sum(sum(scores["confusion"][end]) for end in ends)
    models: dict[str, Scores] = {"the whole": scores, **scores["members"]}
    counts = (
        f"{name} {s['confusion'][low][high] + s['confusion'][high][low]:,}"
        for name, s in models.items()
    )
    return (
        f"{' and '.join(scores['ends'])} taken for each other, of {total:,}: {', '.join(counts)}."
    )


def swept(text: str) -> tuple[str, list[str]]:
    """From `KEY=A,B`. Values that hold commas are parted by semicolons."""
    name, _, listed = text.partition("=")
    values = [each.strip() for each in listed.split(";" if ";" in listed else ",") if each.strip()]
    if not values:
        raise SettingError(f"sweep '{text}': write it as KEY=A,B")
    return name.strip(), values
