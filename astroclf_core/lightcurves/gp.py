"""One Gaussian process over time and wavelength.

The amplitude is tied to the best-measured flux and the wavelength scale is fixed, so the fit cannot
collapse to a constant. That leaves the time scale, which a parabola through three trials finds.
"""

from dataclasses import dataclass

import george
import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.errors import UnusableObject
from astroclf_core.domain.fits import KernelName
from astroclf_core.lightcurves.kernels import unit_kernel
from astroclf_core.lightcurves.points import Points

WAVELENGTH_SCALE = 6000.0
DEFAULT_KERNEL: KernelName = "matern-3/2"

_PRIOR_DAYS = 35.0
_PRIOR_WIDTH = 0.6
_TRIAL_STEP = 0.7
_EVENT_DAYS = np.array([-60.0, 100.0])
_ERROR_FLOOR = 0.01
"""Of the flux: no survey is calibrated better, and it keeps the matrix well conditioned."""


@dataclass(frozen=True, eq=False)
class Fit:
    points: Points
    amplitude: float
    time_scale: float
    _solver: george.BasicSolver
    _inputs: Floats
    _error: Floats
    _weights: Floats

    @property
    def scatter(self) -> float:
        """The mean squared residual, in errors. At the data, flux minus fit is error² × weight."""
        return float(np.mean((self._error * self._weights) ** 2))

    @property
    def reduced_chi2(self) -> float:
        chi2, freedom = chi2_and_freedom(self._solver, self._error, self._weights)
        return float(chi2 / freedom)

    def mean(self, mjd: Floats, wavelength: Floats) -> Floats:
        """The fitted flux. The arguments broadcast: a row and a column give a grid."""
        covariance, shape = self._covariance(mjd, wavelength)
        flux: Floats = self.amplitude * (covariance @ self._weights)
        return flux.reshape(shape)

    def uncertainty(self, mjd: Floats, wavelength: Floats) -> Floats:
        """The standard deviation of `mean`."""
        covariance, shape = self._covariance(mjd, wavelength)
        return self.amplitude * unit_uncertainty(self._solver, covariance).reshape(shape)

    def _covariance(self, mjd: Floats, wavelength: Floats) -> tuple[Floats, tuple[int, ...]]:
        shape = np.broadcast(mjd, wavelength).shape
        inputs = np.empty((*shape, 2))
        inputs[..., 0] = mjd / self.time_scale
        inputs[..., 1] = wavelength / WAVELENGTH_SCALE
        return self._solver.kernel.get_value(inputs.reshape(-1, 2), self._inputs), shape


def unit_uncertainty(solver: george.BasicSolver, covariance: Floats) -> Floats:
    """`covariance` is (wanted points, fitted points), from a kernel of amplitude 1."""
    explained = np.einsum("ij,ji->i", covariance, solver.apply_inverse(covariance.T))
    deviation: Floats = np.sqrt(np.maximum(1 - explained, 0))
    return deviation


def chi2_and_freedom(solver: george.BasicSolver, error: Floats, weights: Floats) -> Floats:
    """A flexible fit uses up degrees of freedom. Those left are Σ error² × diag(K⁻¹)."""
    return np.array([np.sum((error * weights) ** 2), error**2 @ solver.get_inverse().diagonal()])


def fit_points(points: Points, kernel: KernelName = DEFAULT_KERNEL) -> Fit:
    best = np.argmax(np.abs(points.flux) / points.error)
    amplitude = float(max(abs(points.flux[best]), points.error[best]))
    flux = points.flux / amplitude
    error = np.hypot(points.error / amplitude, _ERROR_FLOOR * np.maximum(np.abs(flux), 0.01))
    unscaled = np.column_stack([points.mjd, points.wavelength / WAVELENGTH_SCALE])

    def factorised(log_stretch: float, rows: slice) -> tuple[george.BasicSolver, Floats]:
        inputs = unscaled[rows] / (_PRIOR_DAYS * np.exp(log_stretch), 1.0)
        solver = george.BasicSolver(unit_kernel(kernel, 2))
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
    time_scale = float(_PRIOR_DAYS * np.exp(log_stretch))
    return Fit(points, amplitude, time_scale, solver, inputs, error, solver.apply_inverse(flux))


def _lowest_point(below: float, middle: float, above: float) -> float:
    curvature = below - 2 * middle + above
    steps = (below - above) / (2 * curvature) if curvature > 0 else 2 * np.sign(below - above)
    return _TRIAL_STEP * float(min(max(steps, -2), 2))
