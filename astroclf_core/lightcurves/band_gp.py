"""The published fit: a zero-mean Gaussian process for each band, optimised by L-BFGS-B.

Left free, the optimiser sometimes takes the time scale to nothing or to infinity, and the fit
collapses to a constant. Bounds on the time scale and a floor under the amplitude prevent that.
"""

from typing import NamedTuple

import george
import numpy as np
from scipy import optimize, special

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.errors import UnusableObject
from astroclf_core.domain.fits import KernelName
from astroclf_core.domain.lightcurve import LightCurve
from astroclf_core.formats.fluxes import FLUXCAL_ZERO_POINT, microjansky
from astroclf_core.lightcurves.bands import BandTable
from astroclf_core.lightcurves.cuts import Cuts
from astroclf_core.lightcurves.gp import chi2_and_freedom, unit_uncertainty
from astroclf_core.lightcurves.kernels import UnitKernel, unit_kernel
from astroclf_core.lightcurves.points import Points, fitted_points

SAMPLES = 100

_FIRST_AMPLITUDE = 500 * float(microjansky(FLUXCAL_ZERO_POINT))
_FIRST_DAYS = 20.0
_DAYS_BOUNDS = (5.0, 50.0)
_AMPLITUDE_BOUNDS = (0.3, 30.0)
"""In units of the best-measured flux."""
_SEASON_DAYS = np.array([-80.0, 170.0])
_SAME_BAND = 0.12
"""How far a band's wavelength may be from the wanted one, as a share of it."""


class Method(NamedTuple):
    wavelengths: tuple[float, ...]
    kernel: KernelName = "squared-exponential"
    cuts: Cuts = Cuts()
    is_bounded: bool = True
    is_non_negative: bool = False


class BandFits(NamedTuple):
    days: Floats
    """Since the object's first point."""
    mean: Floats
    """(bands, days); zero for a band with no points."""
    uncertainty: Floats
    reduced_chi2: float
    points: list[Points]
    """What was fitted in each band."""


def measure(method: Method, bands: BandTable, curve: LightCurve, extras: Floats) -> Floats:
    """A recipe's step: each band's fit, then the reduced χ²."""
    fits = fit_bands(fitted_points(curve, bands), method)
    return np.append(fits.mean, fits.reduced_chi2)


def fit_bands(points: Points, method: Method) -> BandFits:
    if np.ptp(points.mjd) > np.ptp(_SEASON_DAYS):  # over years, 100 samples would miss the event
        first, last = points.mjd[np.argmax(points.flux / points.error)] + _SEASON_DAYS
        points = points.select((points.mjd >= first) & (points.mjd <= last))
    points = points._replace(mjd=points.mjd - points.mjd[0])
    days = np.linspace(0, points.mjd[-1], SAMPLES)
    distance = np.abs(np.log(points.wavelength / np.array(method.wavelengths)[:, None]))
    nearest = np.where(distance.min(axis=0) < _SAME_BAND, distance.argmin(axis=0), -1)
    by_band = [method.cuts.apply(points.select(nearest == n)) for n in range(len(distance))]
    mean, uncertainty = np.zeros((2, len(by_band), SAMPLES))
    totals = np.zeros(2)
    for band, own in enumerate(by_band):
        if len(own.mjd):
            mean[band], uncertainty[band], chi2 = _fit_band(own, days, method)
            totals += chi2
    if not totals[1] > 0:
        raise UnusableObject("no points are left in the recipe's bands")
    if method.is_non_negative:
        mean[:] = _truncated_at_zero(mean, uncertainty)
    return BandFits(days, mean, uncertainty, float(totals[0] / totals[1]), by_band)


def _fit_band(points: Points, days: Floats, method: Method) -> tuple[Floats, Floats, Floats]:
    kernel, start, bounds = unit_kernel(method.kernel, 1), [_FIRST_AMPLITUDE, _FIRST_DAYS], None
    if method.is_bounded:
        best = np.argmax(np.abs(points.flux) / points.error)
        flux = max(abs(points.flux[best]), points.error[best])
        bounds = np.log([np.multiply(flux, _AMPLITUDE_BOUNDS), _DAYS_BOUNDS])
    try:
        with np.errstate(all="ignore"):  # an unbounded search strays far
            found = optimize.minimize(
                _cost, np.log(start), (points, kernel), "L-BFGS-B", jac=True, bounds=bounds
            )
            amplitude, time_scale = np.exp(found.x)
            solver, inputs, error = _factorised(found.x, points, kernel)
    except (np.linalg.LinAlgError, ValueError) as failure:
        raise UnusableObject("the Gaussian process could not be fitted") from failure
    weights = solver.apply_inverse(points.flux / amplitude)
    covariance = kernel.get_value(days[:, None] / time_scale, inputs)
    return (
        amplitude * (covariance @ weights),
        amplitude * unit_uncertainty(solver, covariance),
        chi2_and_freedom(solver, error, weights),
    )


def _factorised(
    logs: Floats, points: Points, kernel: UnitKernel
) -> tuple[george.BasicSolver, Floats, Floats]:
    """`logs` are of the amplitude and the time scale. Fluxes are in units of the amplitude."""
    amplitude, time_scale = np.exp(logs)
    inputs, error = points.mjd[:, None] / time_scale, np.hypot(points.error / amplitude, 1e-6)
    solver = george.BasicSolver(kernel)
    solver.compute(inputs, error)
    return solver, inputs, error


def _cost(logs: Floats, points: Points, kernel: UnitKernel) -> tuple[float, Floats]:
    """Minus the log likelihood, and its gradient."""
    try:
        solver, inputs, error = _factorised(logs, points, kernel)
    except (np.linalg.LinAlgError, ValueError):
        return 1e25, np.zeros(2)
    flux, inverse = points.flux / np.exp(logs[0]), solver.get_inverse()
    weights = inverse @ flux
    cost = (flux @ weights + solver.log_determinant) / 2 + len(flux) * logs[0]
    pull = inverse - np.outer(weights, weights)
    by_amplitude = len(flux) - flux @ weights - error**2 @ pull.diagonal()
    return float(cost), np.array([by_amplitude, np.sum(pull * kernel.scale_gradient(inputs))])


def _truncated_at_zero(mean: Floats, deviation: Floats) -> Floats:
    """The mean of each sample's normal distribution, given that flux cannot be negative."""
    sigmas = mean / np.maximum(deviation, 1e-30)
    lift: Floats = deviation * np.sqrt(2 / np.pi) / special.erfcx(-np.minimum(sigmas, 30) / 2**0.5)
    return np.maximum(mean + lift, 0)
