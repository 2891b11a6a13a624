"""From a light curve to the points that are fitted."""

from typing import NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Bools, Floats
from astroclf_core.domain.errors import UnusableObject
from astroclf_core.domain.lightcurve import LightCurve
from astroclf_core.lightcurves.bands import BandTable

MIN_POINTS = 3
MAX_POINTS = 600
"""A fit's cost grows with the cube of its points, so longer curves are averaged down to this."""

DETECTION_SIGMA = 4.0

# A(λ) / A(V) against 1/λ in µm⁻¹ for R(V) = 3.1, from Cardelli, Clayton & Mathis 1989.
_INVERSE_MICRONS = (0.0, 0.46, 0.63, 0.80, 1.11, 1.43, 1.82, 2.27, 2.78, 3.65, 4.6)
_RELATIVE_EXTINCTION = (0.0, 0.114, 0.190, 0.282, 0.479, 0.751, 1.0, 1.337, 1.569, 2.0, 3.19)
TOTAL_TO_SELECTIVE = 3.1


class Points(NamedTuple):
    """Sorted by time."""

    mjd: Floats
    wavelength: Floats
    flux: Floats
    error: Floats

    def select(self, rows: Bools) -> "Points":
        return Points(*(column[rows] for column in self))

    def without_extinction(self, av: float) -> "Points":
        """As they would be seen without `av` magnitudes of Milky Way dust in the V band."""
        if not av:
            return self
        relative = np.interp(1e4 / self.wavelength, _INVERSE_MICRONS, _RELATIVE_EXTINCTION)
        factor = 10 ** (0.4 * av * relative)
        return self._replace(flux=self.flux * factor, error=self.error * factor)

    def until(self, days: float) -> "Points":
        """What was known `days` after the first detection. Nothing is, if none was made."""
        detections = self.mjd[self.flux > DETECTION_SIGMA * self.error]
        return self.select(self.mjd <= (detections[0] + days + 0.5 if len(detections) else -np.inf))


def fitted_points(curve: LightCurve, bands: BandTable) -> Points:
    """Usable, unmasked rows in known bands."""
    wavelength = bands.of_bands(curve)[curve.band_index]
    known = np.isfinite(wavelength)
    if 2 * known.sum() < len(curve):  # a fit to what is left would mislead
        unknown = ", ".join(np.unique(curve.band[~known]))
        raise UnusableObject(f"unknown bands ({unknown}): add them to the project's bands.toml")
    keep = curve.is_usable & known & ~curve.is_masked
    keep[1:] &= curve.points[1:] != curve.points[:-1]  # a repeated row is not a new measurement
    if keep.sum() < MIN_POINTS:
        raise UnusableObject(f"fewer than {MIN_POINTS} usable points")
    if curve.is_limit[keep].all():
        raise UnusableObject("only upper limits")
    columns = (curve.mjd, wavelength, curve.flux, curve.error)
    points = Points(*(column[keep].astype(float) for column in columns))
    binned, days = points, 0.5
    while len(binned.mjd) > MAX_POINTS and days < 1e5:
        binned, days = _averaged(points, days), days * 1.5
    return binned


def _averaged(points: Points, days: float) -> Points:
    """In bins of `days` about the best detection, which widen away from it."""
    phase = points.mjd - points.mjd[np.argmax(points.flux / points.error)]
    cells = np.column_stack([np.arcsinh(phase / 60) * 60 // days, points.wavelength])
    unique, cell = np.unique(cells, axis=0, return_inverse=True)
    weight = points.error**-2
    total = np.bincount(cell, weight)
    mjd, flux = (np.bincount(cell, weight * values) / total for values in (points.mjd, points.flux))
    order = np.argsort(mjd, kind="stable")
    return Points(mjd[order], unique[order, 1], flux[order], total[order] ** -0.5)
