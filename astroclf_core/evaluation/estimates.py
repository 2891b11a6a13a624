"""Scores of a whole catalogue from a stratified sample of it, with 95% intervals."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Bools, Floats, Ints

_Z = 1.96
_RELIABILITY_BINS = 10
_DRAWS, _UNSEEN = 1000, 0.25


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    objects: int
    """How many of the sample it rests on."""

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


class Binned(NamedTuple):
    at: list[float | str]
    shares: list[Estimate]


def allocation(sizes: Ints, total: int) -> Ints:
    """How many to draw from each stratum. By the square root, so that rare ones are measured."""
    drawn = np.minimum(sizes, 2)
    for _ in range(min(total, sizes.sum()) - drawn.sum()):
        drawn[np.argmax(np.where(drawn < sizes, np.sqrt(sizes) / (drawn + 0.5), 0))] += 1
    return drawn


@dataclass(frozen=True, eq=False)
class Sample:
    """One entry an object. Held-out objects are one stratum of an endless population."""

    strata: Ints
    stratum_sizes: Floats
    groups: Ints | None = None
    """Objects that share a number err together, and so say less than as many strangers."""

    @classmethod
    def simple(cls, count: int) -> "Sample":
        return cls(np.zeros(count, int), np.full(count, 1e12))

    def take(self, rows: Ints) -> "Sample":
        groups = None if self.groups is None else self.groups[rows]
        return Sample(self.strata[rows], self.stratum_sizes[rows], groups)

    @property
    def weights(self) -> Floats:
        weights: Floats = self.stratum_sizes / np.bincount(self.strata)[self.strata]
        return weights

    def share(self, is_hit: Bools, is_counted: Bools) -> Estimate | None:
        """Wilson's interval, for as many objects as a simple sample of this variance would have."""
        if not is_counted.any():
            return None
        value, residuals = self._ratio(is_hit & is_counted, is_counted)
        weights, variance = self.weights[is_counted], self._variance(residuals)
        kish = weights.sum() ** 2 / (weights**2).sum()
        # A stratum that happened to hold no error hides its variance, so weights set a bound too.
        size = min(value * (1 - value) / variance, kish) if variance > 1e-15 else kish
        middle = (value + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
        reach = (
            _Z
            * np.sqrt(max(value * (1 - value), 0) / size + (_Z / (2 * size)) ** 2)
            / (1 + _Z**2 / size)
        )
        return Estimate(
            value,
            float(max(middle - reach, 0)),
            float(min(middle + reach, 1)),
            int(is_counted.sum()),
        )

    def recall(self, targets: Ints, predicted: Ints, index: int) -> Estimate | None:
        if (found := self.share(predicted == index, targets == index)) is None:
            return None
        rows = self._plausible_matrices(targets, predicted)[:, index]
        return _widened(found, rows[:, index] / rows.sum(axis=1))

    def f1(self, targets: Ints, predicted: Ints, index: int) -> Estimate | None:
        is_member, is_predicted = targets == index, predicted == index
        if (overlap := self.share(is_member & is_predicted, is_member | is_predicted)) is None:
            return None
        value, low, high = (2 * each / (1 + each) for each in overlap[:3])
        plausible = self._plausible_f1(targets, predicted)[:, index]
        return _widened(Estimate(value, low, high, overlap.objects), plausible)

    def macro_f1(self, targets: Ints, predicted: Ints) -> Estimate | None:
        if not len(present := np.union1d(targets, predicted)):
            return None
        classes = [(targets == each, predicted == each) for each in present]
        ratios = [self._ratio(2.0 * (a & b), 1.0 * a + b) for a, b in classes]
        values, residuals = zip(*ratios, strict=True)
        found = self._normal(float(np.mean(values)), np.mean(residuals, axis=0), lowest=0)
        return _widened(found, self._plausible_f1(targets, predicted)[:, present].mean(axis=1))

    def mean(self, values: Floats) -> Estimate:
        """Of values from -1 to 1."""
        return self._normal(*self._ratio(values, np.ones(len(values))), lowest=-1)

    def reliability(self, is_hit: Bools, probability: Floats) -> Binned:
        return self.binned(
            is_hit,
            probability,
            np.minimum(probability * _RELIABILITY_BINS, _RELIABILITY_BINS - 1).astype(int),
        )

    def binned(self, is_hit: Bools, values: Floats, bins: Ints) -> Binned:
        """The share of hits in each bin, placed at its mean value. Bin -1 is left out."""
        members = [bins == each for each in np.unique(bins[bins >= 0])]
        at = [float(np.average(values[each], weights=self.weights[each])) for each in members]
        return Binned([*at], [share for each in members if (share := self.share(is_hit, each))])

    def _plausible_matrices(self, targets: Ints, predicted: Ints) -> Floats:
        """(draws, label, prediction): confusion matrices that could have given this sample.

        A large stratum may hide many of a rare class and show none, which no variance reveals.
        """
        size, rng = max(targets.max(), predicted.max()) + 1, np.random.default_rng(0)
        matrices = np.zeros((_DRAWS, size, size))
        for stratum in np.unique(self.strata):
            own, counts = self.strata == stratum, np.zeros((size, size))
            np.add.at(counts, (targets[own], predicted[own]), 1)
            counts[np.union1d(targets, predicted), counts.sum(axis=0).argmax()] += _UNSEEN
            drawn = rng.gamma(counts, size=matrices.shape)
            matrices += drawn * self.stratum_sizes[own][0] / drawn.sum(axis=(1, 2), keepdims=True)
        return matrices

    def _plausible_f1(self, targets: Ints, predicted: Ints) -> Floats:
        matrices = self._plausible_matrices(targets, predicted)
        both = matrices.sum(axis=1) + matrices.sum(axis=2)
        return np.asarray(2 * matrices.diagonal(axis1=1, axis2=2) / both.clip(1e-300))

    def _ratio(self, part: Floats | Bools, whole: Floats | Bools) -> tuple[float, Floats]:
        """The ratio of two weighted totals, and each object's linear effect on it."""
        total = self.weights @ whole
        value = float(self.weights @ part / total)
        return value, (part - value * whole) / total

    def _variance(self, residuals: Floats) -> float:
        variance = 0.0
        for stratum in np.unique(self.strata):
            own = residuals[self.strata == stratum]
            size = self.stratum_sizes[self.strata == stratum][0]
            spread = own.var(ddof=1) if len(own) > 1 else own[0] ** 2
            variance += size * (size - len(own)) / len(own) * spread
        if self.groups is not None and 1 < (count := len(set(self.groups))) < len(residuals):
            totals = np.bincount(self.groups, self.weights * residuals)
            return max(float(totals @ totals) * count / (count - 1), float(variance))
        return float(variance)

    def _normal(self, value: float, residuals: Floats, lowest: float) -> Estimate:
        reach = _Z * self._variance(residuals) ** 0.5
        return Estimate(value, max(value - reach, lowest), min(value + reach, 1), len(residuals))


def _widened(estimate: Estimate, plausible: Floats) -> Estimate:
    low, high = np.quantile(plausible, [0.025, 0.975]).tolist()
    return estimate._replace(low=min(estimate.low, low), high=max(estimate.high, high))
