"""Model-ready pixels, decoded once and read from disk as they are needed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.errors import FileError
from astroclf_core.jobs import batches
from astroclf_core.recipes.features import usable_rows

_RINGS = 8


@dataclass(frozen=True, eq=False)
class Pixels:
    stored: Floats
    """Memory-mapped: (slots, bands, side, side)."""
    slots: Ints
    """For each object. One with a problem points at a slot of zeros."""
    problems: Mapping[int, str]

    def __getitem__(self, rows: Ints, /) -> Floats:
        return np.asarray(self.stored[self.slots[rows]])

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker maps the same file, and is not sent its pixels."""
        if isinstance(self.stored, np.memmap):
            return _mapped, (
                self.stored.filename,
                self.stored.dtype,
                self.stored.shape,
                self.slots,
                self.problems,
            )
        return Pixels, (self.stored, self.slots, self.problems)

    @property
    def usable(self) -> Ints:
        return usable_rows(len(self.slots), self.problems)


def _mapped(
    path: str, kind: Any, shape: tuple[int, ...], slots: Ints, problems: Mapping[int, str]
) -> Pixels:
    try:
        return Pixels(np.memmap(path, kind, "r", shape=shape), slots, problems)
    except OSError as error:
        raise FileError(
            path, "a worker cannot read it; the project must be on a shared disk"
        ) from error


def radial_profiles(pixels: Pixels) -> Floats:
    """Each band's mean and spread on rings: an embedding that no network or rotation changes."""
    _, bands, side, _ = pixels.stored.shape
    radius = np.hypot(*(np.indices((side, side)) - (side - 1) / 2)).ravel()
    ring = np.minimum(np.sqrt(radius / (side / 2)) * _RINGS, _RINGS).astype(int)
    weights = np.eye(_RINGS + 1, dtype=np.float32)[ring]
    weights /= weights.sum(axis=0).clip(1)
    profiles = np.empty((len(pixels.slots), 2, bands, _RINGS + 1), np.float32)
    for rows in map(np.array, batches(range(len(profiles)), 2**22 // side**2)):
        values = pixels[rows].astype(np.float32).reshape(len(rows), bands, -1)
        profiles[rows, 0] = mean = values @ weights
        profiles[rows, 1] = np.sqrt(np.maximum(values**2 @ weights - mean**2, 0))
    return profiles.reshape(len(profiles), 2 * bands * (_RINGS + 1))
