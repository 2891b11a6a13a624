"""The three outlier cuts of Oliveira 2019, for one band's points."""

from typing import NamedTuple

import numpy as np

from astroclf_core.lightcurves.points import Points


class Cuts(NamedTuple):
    negative: bool = False
    deviation: bool = False
    """Errors above their mean plus one standard deviation."""
    peak_share: float | None = None
    """Errors above this share of the peak flux."""

    def apply(self, points: Points) -> Points:
        flux, error = points.flux, points.error
        if not len(flux):
            return points
        keep = np.ones(len(flux), bool)
        if self.negative:
            keep &= flux >= 0
        if self.deviation:
            keep &= error <= (error.mean() + error.std()) * (1 + 1e-9)  # equal errors all stay
        if self.peak_share is not None:
            keep &= error <= self.peak_share * flux.max()
        return points.select(keep)
