"""What a project says about its objects."""

from dataclasses import dataclass
from typing import NamedTuple

from astroclf_core.domain.labels import Label
from astroclf_core.domain.objects import Kind, Position

OK = "ok"


class Prediction(NamedTuple):
    run: int
    status: str
    """`OK`, or why there are no probabilities."""
    predicted: str | None
    probabilities: dict[str, float]
    is_held_out: bool
    outlier: float | None
    reduced_chi2: float | None = None
    """Of the light-curve fit that the prediction rests on."""

    @property
    def confidence(self) -> float:
        return max(self.probabilities.values(), default=0.0)


class ObjectRecord(NamedTuple):
    key: int
    """The project's own number for the object. `id` is the user's name for it."""
    id: str
    position: Position | None
    label: Label
    prediction: Prediction | None


@dataclass(frozen=True)
class Summary:
    kind: Kind | None
    """None until the first import."""
    objects: int
    classes: dict[str, int]
    unsure: int
    junk: int
    runs: int

    @property
    def labelled(self) -> int:
        return sum(self.classes.values())

    @property
    def unlabelled(self) -> int:
        return self.objects - self.labelled - self.unsure - self.junk
