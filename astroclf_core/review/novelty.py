"""How unlike the training objects an object is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from astroclf_core.domain.arrays import Floats

_REFERENCES = 1500
_USUAL_SHARE = 0.99
_ROWS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class Novelty:
    """Scores run from 0 to 1. Above 0.5, an object is farther from the training objects than 99%
    of them are from each other, or nearer to something flagged as junk than to any of them."""

    centre: Floats
    scale: Floats
    references: Floats
    junk: Floats
    usual_distance: Floats

    @classmethod
    def fit(cls, trained: Floats, junk: Floats, seed: int) -> Self:
        """Both arguments are (objects, features)."""
        centre, scale = trained.mean(axis=0), trained.std(axis=0)
        scale = np.where(scale > 1e-6, scale, 1).astype(np.float32)
        rng = np.random.default_rng(seed)
        references, flagged = (
            (rng.permutation(rows)[:_REFERENCES] - centre) / scale for rows in (trained, junk)
        )
        usual = np.quantile(_nearest(references, references, others_only=True), _USUAL_SHARE)
        return cls(centre, scale, references, flagged, np.array([max(usual, 1e-3)], np.float32))

    def score(self, features: Floats) -> Floats:
        standard = (features - self.centre) / self.scale
        distance = _nearest(standard, self.references, others_only=True)
        yardstick = self.usual_distance
        if len(self.junk):
            yardstick = np.minimum(yardstick, _nearest(standard, self.junk, others_only=False))
        score: Floats = distance / np.maximum(distance + yardstick, 1e-9)
        return score


def _nearest(points: Floats, references: Floats, others_only: bool) -> Floats:
    """With `others_only`, a point that is itself a reference gets the distance to the next one."""
    lengths = (references**2).sum(axis=1)
    nearest = np.empty(len(points), np.float32)
    for start in range(0, len(points), _ROWS_AT_ONCE):
        rows = points[start : start + _ROWS_AT_ONCE]
        own = (rows**2).sum(axis=1, keepdims=True)
        squared = rows @ (-2 * references.T)
        squared += own
        squared += lengths
        if others_only:
            squared[squared <= 1e-4 * own] = np.inf  # zero, but for float32 rounding
        nearest[start : start + _ROWS_AT_ONCE] = squared.min(axis=1)
    distances: Floats = np.sqrt(np.where(np.isfinite(nearest), nearest, 0).clip(0))
    return distances
