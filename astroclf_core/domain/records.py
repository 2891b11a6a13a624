"""What a project says about its objects."""

from dataclasses import dataclass
from typing import NamedTuple

from astroclf_core.domain.labels import Label, Source
from astroclf_core.domain.objects import Kind, Position

OK = "ok"
UNUSUAL = 0.5
"""The outlier score above which an object is unlike anything trained on."""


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


class Doubt(NamedTuple):
    """What a run made of the label that an object had when it was trained."""

    class_name: str
    value: float
    rival: str
    """The likeliest class, all opinions taken together."""
    second_opinion: str
    neighbours: tuple[int, ...]
    """The keys of the nearest labelled objects."""


class ObjectRecord(NamedTuple):
    key: int
    """The project's own number for the object. `id` is the user's name for it."""
    id: str
    position: Position | None
    label: Label
    prediction: Prediction | None
    doubt: Doubt | None = None
    is_audit: bool = False

    def blinded(self) -> "ObjectRecord":
        """As a reviewer may see it: in the audit sample, nothing must sway the label."""
        if not self.is_audit:
            return self
        label = self.label if self.label.source is Source.AUDIT else Label()
        return self._replace(label=label, prediction=None, doubt=None)


@dataclass(frozen=True)
class Summary:
    kind: Kind | None
    """None until the first import."""
    objects: int
    classes: dict[str, int]
    unsure: int
    junk: int
    runs: int

    def describe(self) -> str:
        return (
            f"{self.objects:,} {self.kind.plural if self.kind else 'objects'}: "
            f"{self.labelled:,} labelled, {self.unsure:,} unsure, {self.junk:,} junk."
        )

    @property
    def labelled(self) -> int:
        return sum(self.classes.values())

    @property
    def unlabelled(self) -> int:
        return self.objects - self.labelled - self.unsure - self.junk
