"""A light curve and its fit, ready to draw."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Bools, Floats
from astroclf_core.domain.errors import UnusableObject
from astroclf_core.domain.fits import KernelName
from astroclf_core.domain.lightcurve import MICROJANSKY_ZERO_POINT, LightCurve
from astroclf_core.formats.fluxes import LIMIT_SIGMA
from astroclf_core.lightcurves.bands import BandTable
from astroclf_core.lightcurves.points import Points, fitted_points

_SAMPLES = 240
_MARGIN_DAYS = 15.0
_LEAST_SIGMA_FOR_A_MAGNITUDE = 2


@dataclass(frozen=True, eq=False)
class DrawnFit:
    mjd: Floats
    mean: Floats
    """(bands, times); NaN for a band that was not fitted."""
    uncertainty: Floats
    residuals: Floats
    """For each of the curve's points, in errors; NaN where it was not fitted."""
    extrapolated: list[tuple[float, float]]
    """Spans of time with no point near enough to hold the fit."""
    time_scale: float
    reduced_chi2: float

    def lines(self, band: int, in_magnitudes: bool) -> tuple[Floats, Floats, Floats]:
        """The mean and the edges of its error band. Lost in the noise, it has no magnitude."""
        mean, spread = self.mean[band], self.uncertainty[band]
        if not in_magnitudes:
            return mean, mean - spread, mean + spread
        is_clear = mean > _LEAST_SIGMA_FOR_A_MAGNITUDE * spread
        line, spread = np.where(is_clear, magnitudes(mean), np.nan), spread * is_clear
        return line, magnitudes(mean - spread), magnitudes(mean + spread)


class Marks(NamedTuple):
    """Where each of a curve's points is drawn, on either axis."""

    value: Floats
    low: Floats
    high: Floats
    is_limit: Bools


@dataclass(frozen=True, eq=False)
class DrawnCurve:
    curve: LightCurve
    wavelengths: Floats
    """For each band; NaN where unknown."""
    fit: DrawnFit | None = None
    overlay: DrawnFit | None = None
    problem: str = ""

    def marks(self, in_magnitudes: bool) -> Marks:
        """A flux too faint to have a magnitude is shown as a limit there."""
        flux, error, is_limit = self.curve.flux, self.curve.error, self.curve.is_limit
        if in_magnitudes:
            is_limit = is_limit | (flux < _LEAST_SIGMA_FOR_A_MAGNITUDE * error)
        flux, error = np.where(is_limit, LIMIT_SIGMA * error, flux), np.where(is_limit, 0, error)
        values = (flux, flux - error, flux + error)
        value, low, high = map(magnitudes, values) if in_magnitudes else values
        return Marks(value, low, high, is_limit)


def magnitudes(flux: Floats) -> Floats:
    """Very faint where the flux is zero or less."""
    values: Floats = MICROJANSKY_ZERO_POINT - 2.5 * np.log10(np.maximum(flux, 1e-6))
    return values


def with_fit(curve: LightCurve, bands: BandTable, overlay: KernelName | None = None) -> DrawnCurve:
    """The fit that `gp-ensemble` makes, and optionally the same with another kernel."""
    wavelengths = bands.of_bands(curve)
    try:
        points = fitted_points(curve, bands)
        fit = _drawn_fit(curve, wavelengths, points, None)
        other = _drawn_fit(curve, wavelengths, points, overlay) if overlay else None
    except UnusableObject as problem:
        return DrawnCurve(curve, wavelengths, problem=str(problem))
    return DrawnCurve(curve, wavelengths, fit, other)


def _drawn_fit(
    curve: LightCurve, wavelengths: Floats, points: Points, kernel: KernelName | None
) -> DrawnFit:
    from astroclf_core.lightcurves.gp import DEFAULT_KERNEL, fit_points  # george is slow to import

    fit, observed = fit_points(points, kernel or DEFAULT_KERNEL), points.mjd
    first, last = observed[0] - _MARGIN_DAYS, observed[-1] + _MARGIN_DAYS
    # With the observed days added, a short event in a long curve stays sharp.
    mjd = np.union1d(np.linspace(first, last, _SAMPLES), observed.round())
    grid = (mjd, wavelengths[:, None])
    at_points = fit.mean(curve.mjd, wavelengths[curve.band_index])
    residuals = np.where(curve.is_usable, curve.flux - at_points, np.nan) / np.abs(curve.error)
    reach = fit.time_scale / 2
    gaps = np.flatnonzero(np.diff(observed) > 2 * reach)
    spans = [(observed[gap] + reach / 2, observed[gap + 1] - reach / 2) for gap in gaps]
    return DrawnFit(
        mjd,
        fit.mean(*grid),
        fit.uncertainty(*grid),
        residuals,
        [(first, observed[0]), *spans, (observed[-1], last)],
        fit.time_scale,
        fit.reduced_chi2,
    )
