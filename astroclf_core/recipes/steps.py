"""An expensive step that turns one object into numbers. It runs in worker processes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.errors import FileError, UnusableObject
from astroclf_core.domain.lightcurve import LightCurve
from astroclf_core.formats.channels import Part
from astroclf_core.formats.joined import read_parts
from astroclf_core.formats.readers import file_hash


@dataclass(frozen=True)
class Step:
    title: str
    identity: str
    """The cache's name for the step. It must change with the settings, and with the code."""
    measure: Callable[[Any, Floats], Floats]
    """From an image or light curve and its extras. It may raise `UnusableObject`."""
    batch_size: int = 48
    """Objects to a task: about a tenth of a second's work."""


class ImageFiles(NamedTuple):
    parts: Sequence[Part]
    hashes: Sequence[str]


Input = tuple[ImageFiles | LightCurve, Floats]


def measure_batch(step: Step, inputs: Sequence[Input]) -> list[bytes | str | FileError]:
    """For each object: float32 values, why it has none, or why its file cannot be read now."""
    results: list[bytes | str | FileError] = []
    for source, extras in inputs:
        try:
            values = np.asarray(step.measure(_loaded(source), extras), "<f4")
            results.append(values.tobytes())
        except UnusableObject as problem:
            results.append(str(problem))
        except FileError as error:
            results.append(error)
    return results


def _loaded(source: ImageFiles | LightCurve) -> Any:
    if isinstance(source, LightCurve):
        return source
    for part, digest in zip(*source, strict=True):
        if file_hash(part.path) != digest:
            raise FileError(part.path, "it has changed; import it again")
    return read_parts(source.parts)
