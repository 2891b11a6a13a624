"""When a fit has collapsed: the points clearly show an event, and the fit is nearly flat."""

import numpy as np

from astroclf_core.lightcurves.band_gp import fit_bands
from astroclf_core.lightcurves.gp import fit_points


def is_collapsed(points, fitted):
    """`points` are one band's: at least one is a 5σ detection, and they swing beyond 2σ each way.

    The fit is flat if its middle 96% spans under a tenth of that swing, so a fit that spikes at
    each point and is zero between them counts as flat too. A point whose error is five times the
    usual one does not count: a good fit passes such an outlier by.
    """
    if len(points.mjd):
        points = points.select(
            (points.error < 5 * np.median(points.error)) | (points.flux > 5 * points.error)
        )
    if not np.any(points.flux > 5 * points.error):
        return False
    swing = np.max(points.flux - 2 * points.error) - np.min(points.flux + 2 * points.error)
    return swing > np.median(points.error) and np.ptp(np.percentile(fitted, (2, 98))) < 0.1 * swing


def collapses_by_band(points, method):
    fits = fit_bands(points, method)
    return any(map(is_collapsed, fits.points, fits.mean))


def collapses_jointly(points):
    fit = fit_points(points)
    best = points.mjd[np.argmax(points.flux / points.error)]
    season = points.select(np.abs(points.mjd - best) < 150)
    days = np.linspace(season.mjd[0], season.mjd[-1], 100)
    return any(
        is_collapsed(season.select(season.wavelength == wavelength), fit.mean(days, wavelength))
        for wavelength in np.unique(season.wavelength)
    )
