"""Features on one scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from astroclf_core.domain.arrays import Floats

_FARTHEST_SIGMA = 5
_LEAST_SPREAD = 1e-4


@dataclass(frozen=True, eq=False)
class Standardiser:
    """To zero mean and unit spread, as among those it was fitted on. A missing value becomes 0."""

    centre: Floats
    gain: Floats

    @classmethod
    def fit(cls, features: Floats) -> Self:
        is_known = np.isfinite(features)
        counts = is_known.sum(axis=0, dtype=np.float32).clip(1)
        centre = features.sum(axis=0, where=is_known) / counts
        spread = np.sqrt(((features - centre) ** 2).sum(axis=0, where=is_known) / counts)
        # What never varied was never learnt, so it must count for nothing.
        return cls(centre, (spread > _LEAST_SPREAD) / np.maximum(spread, _LEAST_SPREAD))

    def __call__(self, values: Floats) -> Floats:
        standard: Floats = (values - self.centre) * self.gain
        standard.clip(-_FARTHEST_SIGMA, _FARTHEST_SIGMA, out=standard)
        standard[np.isnan(standard)] = 0
        return standard
