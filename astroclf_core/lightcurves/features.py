"""The numbers that describe a fitted light curve, the same for every survey."""

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.lightcurve import MICROJANSKY_ZERO_POINT
from astroclf_core.lightcurves.gp import Fit
from astroclf_core.lightcurves.points import DETECTION_SIGMA

FEATURE_COUNT = 141
WAVELENGTHS = np.array([[4800.0], [6400.0], [7800.0], [9150.0]])
PHASES = np.array([-40.0, -25, -17, -12, -8, -4, 0, 4, 8, 12, 17, 22, 28, 35, 45, 60, 80])
"""Days from the peak."""

_AT_PEAK = int(np.flatnonzero(PHASES == 0)[0])
_COLOUR_PHASES = np.isin(PHASES, (-8, 0, 8, 17, 28, 45))
_ERROR_PHASES = np.array([-15.0, 0, 15, 40])
_COVERAGE_EDGES = np.array([-50.0, -20, -5, 5, 20, 50, 100])
_PEAK_SEARCH = np.linspace(-1, 1, 9)
_BRIGHTEST_TRIED = 12


def curve_features(fit: Fit) -> Floats:
    mjd, _, flux, error = fit.points
    signal = flux / error
    peak_mjd = peak_time(fit)
    grid = fit.mean(peak_mjd + PHASES, WAVELENGTHS)
    peak = max(float(grid[:, _AT_PEAK].max()), float(error.min()))
    shape = grid / peak

    magnitudes = np.arcsinh(shape / 0.1)  # logarithmic where bright, linear in the noise
    decline = magnitudes - magnitudes[:, _AT_PEAK, None]
    colours = np.diff(magnitudes[:, _COLOUR_PHASES], axis=0)
    errors = np.log(fit.uncertainty(peak_mjd + _ERROR_PHASES, WAVELENGTHS) / peak + 0.01)

    phase = mjd - peak_mjd
    detected = phase[signal > DETECTION_SIGMA]
    first, last = (detected[0], detected[-1]) if len(detected) else (0.0, 0.0)
    coverage = np.log1p(np.diff(np.searchsorted(phase, _COVERAGE_EDGES)))
    summary = [
        np.log(fit.time_scale),
        np.log(fit.scatter + 0.05),
        np.arcsinh(signal.max()),
        np.log1p(len(detected)),
        *np.arcsinh(np.array([phase[0], phase[-1], first, last]).clip(-150, 150) / 10),
        MICROJANSKY_ZERO_POINT - 2.5 * np.log10(peak),
    ]
    parts = (shape.clip(-1, 2), decline[:, _COLOUR_PHASES], colours, errors, coverage, summary)
    return np.concatenate([np.ravel(part) for part in parts]).astype(np.float32)


def peak_magnitude(features: Floats) -> Floats:
    return features[:, FEATURE_COUNT - 1]


def peak_time(fit: Fit) -> float:
    """When the fit is brightest, averaged over the observed wavelengths.

    The search starts from the points that are surely bright, so it finds the right season
    of a long curve, and it stays between the first and last observation.
    """
    mjd, wavelength, flux, error = fit.points
    observed = np.linspace(wavelength.min(), wavelength.max(), 5)[1:4, None]
    times = mjd[np.argsort(flux - 2 * error)[-_BRIGHTEST_TRIED:]]
    best = times[fit.mean(times, observed).sum(axis=0).argmax()]
    for reach in (16.0, 3.0):
        times = (best + reach * _PEAK_SEARCH).clip(mjd[0], mjd[-1])
        best = times[fit.mean(times, observed).sum(axis=0).argmax()]
    return float(best)
