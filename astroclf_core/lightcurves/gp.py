"""One Gaussian process over time and wavelength.

The amplitude is tied to the best-measured flux and the wavelength scale is fixed, so the fit cannot
collapse to a constant. That leaves the time scale, which a parabola through three trials finds.
"""

from dataclasses import dataclass
from typing import NamedTuple

import george
import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.errors import UnusableObject
from astroclf_core.domain.lightcurve import LightCurve
from astroclf_core.lightcurves.bands import BandTable

WAVELENGTH_SCALE = 6000.0
MIN_POINTS = 3
MAX_POINTS = 600
"""The cost grows with the cube of the points, so longer curves are averaged down to this."""

_PRIOR_DAYS = 35.0
_PRIOR_WIDTH = 0.6
_TRIAL_STEP = 0.7
_EVENT_DAYS = np.array([-60.0, 100.0])
_ERROR_FLOOR = 0.01
"""Of the flux: no survey is calibrated better, and it keeps the matrix well conditioned."""


class Points(NamedTuple):
    """What is fitted: usable rows in known bands, sorted by time."""

    mjd: Floats
    wavelength: Floats
    flux: Floats
    error: Floats


class _UnitKernel:
    """Matérn 3/2 with unit scales. george would rebuild its compiled kernel on every call."""

    def __init__(self) -> None:
        self._compiled = george.kernels.Matern32Kernel(1.0, ndim=2).kernel

    def get_value(self, x: Floats, other: Floats | None = None) -> Floats:
        compiled = self._compiled
        values: Floats = (
            compiled.value_symmetric(x) if other is None else compiled.value_general(x, other)
        )
        return values


_KERNEL = _UnitKernel()


@dataclass(frozen=True, eq=False)
class Fit:
    points: Points
    amplitude: float
    time_scale: float
    reduced_chi2: float
    _solver: george.BasicSolver
    _inputs: Floats
    _weights: Floats

    def mean(self, mjd: Floats, wavelength: Floats) -> Floats:
        """The fitted flux. The arguments broadcast: a row and a column give a grid."""
        covariance, shape = self._covariance(mjd, wavelength)
        flux: Floats = self.amplitude * (covariance @ self._weights)
        return flux.reshape(shape)

    def uncertainty(self, mjd: Floats, wavelength: Floats) -> Floats:
        """The standard deviation of `mean`."""
        covariance, shape = self._covariance(mjd, wavelength)
        explained = np.einsum("ij,ji->i", covariance, self._solver.apply_inverse(covariance.T))
        deviation: Floats = self.amplitude * np.sqrt(np.maximum(1 - explained, 0))
        return deviation.reshape(shape)

    def _covariance(self, mjd: Floats, wavelength: Floats) -> tuple[Floats, tuple[int, ...]]:
        shape = np.broadcast(mjd, wavelength).shape
        inputs = np.empty((*shape, 2))
        inputs[..., 0] = mjd / self.time_scale
        inputs[..., 1] = wavelength / WAVELENGTH_SCALE
        return _KERNEL.get_value(inputs.reshape(-1, 2), self._inputs), shape


def fitted_points(curve: LightCurve, bands: BandTable) -> Points:
    wavelength = bands.of_bands(curve)[curve.band_index]
    known = np.isfinite(wavelength)
    keep = curve.is_usable & known
    keep[1:] &= curve.points[1:] != curve.points[:-1]  # a repeated row is not a new measurement
    if keep.sum() < MIN_POINTS:
        if not known.all():
            unknown = ", ".join(np.unique(curve.band[~known]))
            raise UnusableObject(f"unknown bands ({unknown}): add them to the project's bands.toml")
        raise UnusableObject(f"fewer than {MIN_POINTS} usable points")
    columns = (curve.mjd, wavelength, curve.flux, curve.error)
    points = Points(*(column[keep].astype(float) for column in columns))
    binned, days = points, 0.5
    while len(binned.mjd) > MAX_POINTS and days < 1e5:
        binned, days = _averaged(points, days), days * 1.5
    return binned


def _averaged(points: Points, days: float) -> Points:
    cells = np.column_stack([(points.mjd - points.mjd[0]) // days, points.wavelength])
    unique, cell = np.unique(cells, axis=0, return_inverse=True)
    weight = points.error**-2
    total = np.bincount(cell, weight)
    mjd, flux = (np.bincount(cell, weight * values) / total for values in (points.mjd, points.flux))
    order = np.argsort(mjd, kind="stable")
    return Points(mjd[order], unique[order, 1], flux[order], total[order] ** -0.5)


def fit_points(points: Points) -> Fit:
    best = np.argmax(np.abs(points.flux) / points.error)
    amplitude = float(max(abs(points.flux[best]), points.error[best]))
    flux = points.flux / amplitude
    error = np.hypot(points.error / amplitude, _ERROR_FLOOR * np.maximum(np.abs(flux), 0.01))
    unscaled = np.column_stack([points.mjd, points.wavelength / WAVELENGTH_SCALE])

    def factorised(log_stretch: float, rows: slice) -> tuple[george.BasicSolver, Floats]:
        inputs = unscaled[rows] / (_PRIOR_DAYS * np.exp(log_stretch), 1.0)
        solver = george.BasicSolver(_KERNEL)
        solver.compute(inputs, error[rows])
        return solver, inputs

    # Quiet seasons would argue for a long time scale, and smooth the event away.
    event = slice(*np.searchsorted(points.mjd, points.mjd[best] + _EVENT_DAYS))

    def cost(log_stretch: float) -> float:
        solver, _ = factorised(log_stretch, event)
        prior = (log_stretch / _PRIOR_WIDTH) ** 2
        return float(solver.dot_solve(flux[event]) + solver.log_determinant + prior)

    try:
        log_stretch = _lowest_point(*(cost(step * _TRIAL_STEP) for step in (-1, 0, 1)))
        solver, inputs = factorised(log_stretch, slice(None))
    except (np.linalg.LinAlgError, ValueError) as failure:
        raise UnusableObject("the Gaussian process could not be fitted") from failure
    weights = solver.apply_inverse(flux)
    # At the data, flux minus fit equals error² × weight.
    reduced_chi2 = float(np.mean((error * weights) ** 2))
    time_scale = float(_PRIOR_DAYS * np.exp(log_stretch))
    return Fit(points, amplitude, time_scale, reduced_chi2, solver, inputs, weights)


def _lowest_point(below: float, middle: float, above: float) -> float:
    curvature = below - 2 * middle + above
    steps = (below - above) / (2 * curvature) if curvature > 0 else 2 * np.sign(below - above)
    return _TRIAL_STEP * float(min(max(steps, -2), 2))
