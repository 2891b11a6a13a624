"""What every recipe is given, and what it must give back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from pydantic import BaseModel, ConfigDict

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.image import Image
from astroclf_core.domain.objects import Kind
from astroclf_core.domain.runs import Course
from astroclf_core.evaluation.splits import Fold
from astroclf_core.jobs import Job
from astroclf_core.lightcurves.bands import BandTable
from astroclf_core.recipes.pixels import Pixels
from astroclf_core.recipes.steps import Step


class Settings(BaseModel):
    """The form in the window, `--set` and the reference all derive from a recipe's settings."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Objects(Protocol):
    """Some of a project's objects. A recipe sees their data, never their ids or file names."""

    def __len__(self) -> int: ...

    @property
    def bands(self) -> BandTable: ...

    @property
    def fingerprints(self) -> Sequence[str]:
        """Hashes of each object's content."""

    def take(self, rows: Ints) -> "Objects": ...

    def sample(self, count: int) -> "Objects":
        """At most `count` objects, picked by content: a few more barely change the pick."""

    @property
    def numeric_columns(self) -> Sequence[str]: ...

    def numbers(self, column: str) -> Floats:
        """A catalogue column, NaN where missing."""

    def measure(self, step: Step, job: Job, extras: Floats | None = None) -> list[Floats | str]:
        """The step's result for each object, or why it has none. Cached, and spread over cores.

        `extras` is (objects, any): numbers that the step takes beside each object.
        """

    def remembered(
        self, identity: str, compute: Callable[["Objects"], Sequence[Floats | str]]
    ) -> list[Floats | str]:
        """As `measure`, for work that is done on many objects at once, such as a network's."""

    def pixels(self, step: Step, shape: tuple[int, ...], job: Job) -> Pixels:
        """As `measure`, for results too large for memory."""

    def some_images(self, count: int) -> list[Image]: ...

    def weights_at_hand(self, name: str) -> Path | None:
        """The folder of a pretrained encoder, if this computer has it."""


@dataclass(frozen=True, eq=False)
class Task:
    labelled: Objects
    targets: Ints
    """Each labelled object's index into `classes`."""
    classes: Sequence[str]
    folds: Sequence[Fold]
    population: Objects
    """Everything that the model is meant for, labelled or not."""
    unlabelled: Objects
    groups: Ints
    """Labelled objects that share a number must not train and test one model."""
    seed: int = 0
    times: Floats | None = None
    """Each labelled object's place in time, where the catalogue gives one."""
    scratch: Path | None = None
    """For checkpoints. It is emptied once the run is stored."""


class Output(NamedTuple):
    """An object that has a problem has NaN probabilities."""

    probabilities: Floats
    """(objects, classes)"""
    embedding: Floats
    """(objects, any): like objects lie close together."""
    problems: Mapping[int, str]
    reduced_chi2: Floats | None = None
    members: Mapping[str, Floats] = {}
    """The probabilities of each model that it combines."""


@dataclass(frozen=True)
class ModelState:
    arrays: Mapping[str, Any]
    estimators: list[Any] | None = field(default=None)
    """Fitted scikit-learn objects: a shortcut, and None when another version saved them."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """Anything that JSON holds."""


class Model(Protocol):
    def predict(self, objects: Objects, job: Job) -> Output: ...

    def state(self) -> ModelState: ...


class Trained(NamedTuple):
    model: Model
    tested: list[Floats]
    """For each fold, probabilities for `fold.test` from a model that saw only `fold.train`."""
    tested_by_age: Mapping[int, list[Floats]] = {}
    """The same for light curves cut short, by days since their first detection."""
    tested_by_member: Mapping[str, list[Floats]] = {}
    """The same for each model that it combines."""
    course: Course = Course()


class Recipe(Protocol):
    """A recipe imports its heavy libraries on first use: the window lists recipes at start-up."""

    name: str
    summary: str
    kind: Kind
    settings: type[Settings]
    default_split: str

    def train(self, task: Task, settings: Any, job: Job) -> Trained: ...

    def restore(self, state: ModelState, settings: Any, seed: int) -> Model: ...
