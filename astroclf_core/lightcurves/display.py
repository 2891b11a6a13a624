"""A light curve and its fit, ready to draw."""

from dataclasses import dataclass

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.errors import UnusableObject
from astroclf_core.domain.lightcurve import LightCurve
from astroclf_core.lightcurves.bands import BandTable
from astroclf_core.lightcurves.points import fitted_points

_SAMPLES = 240
_MARGIN_DAYS = 8.0


@dataclass(frozen=True, eq=False)
class DrawnFit:
    mjd: Floats
    mean: Floats
    """(bands, times); NaN for a band that was not fitted."""
    uncertainty: Floats
    summary: str


@dataclass(frozen=True, eq=False)
class DrawnCurve:
    curve: LightCurve
    wavelengths: Floats
    """For each band; NaN where unknown."""
    fit: DrawnFit | None = None
    problem: str = ""


def with_fit(curve: LightCurve, bands: BandTable) -> DrawnCurve:
    from astroclf_core.lightcurves.gp import fit_points  # george is slow to import

    wavelengths = bands.of_bands(curve)
    try:
        fit = fit_points(fitted_points(curve, bands))
    except UnusableObject as problem:
        return DrawnCurve(curve, wavelengths, problem=str(problem))
    observed = fit.points.mjd
    even = np.linspace(observed[0] - _MARGIN_DAYS, observed[-1] + _MARGIN_DAYS, _SAMPLES)
    mjd = np.union1d(even, observed.round())  # a short event in a long curve stays sharp
    is_known = np.isfinite(wavelengths)[:, None]
    grid = (mjd, np.nan_to_num(wavelengths)[:, None])
    drawn = DrawnFit(
        mjd,
        np.where(is_known, fit.mean(*grid), np.nan),
        np.where(is_known, fit.uncertainty(*grid), np.nan),
        f"time scale {fit.time_scale:.0f} d, reduced χ² {fit.reduced_chi2:.2f}",
    )
    return DrawnCurve(curve, wavelengths, drawn)
