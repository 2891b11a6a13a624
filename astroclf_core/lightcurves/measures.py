"""The steps that `gp-ensemble` runs on each light curve. They run in worker processes.

`extras` begin with the V-band extinction. A result is a table, flattened.
"""

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.lightcurve import LightCurve
from astroclf_core.lightcurves.augment import Donor, Survey, copies_of
from astroclf_core.lightcurves.bands import BandTable
from astroclf_core.lightcurves.features import FEATURE_COUNT, curve_features
from astroclf_core.lightcurves.gp import Fit, fit_points
from astroclf_core.lightcurves.points import MIN_POINTS, Points, fitted_points

__all__ = ["FEATURE_COUNT", "as_donor", "copy_features", "features", "young_features"]


def _points(bands: BandTable, curve: LightCurve, extras: Floats) -> Points:
    return fitted_points(curve, bands).without_extinction(extras[0])


def _fit(bands: BandTable, curve: LightCurve, extras: Floats) -> Fit:
    return fit_points(_points(bands, curve, extras))


def features(bands: BandTable, curve: LightCurve, extras: Floats) -> Floats:
    """The features, then the reduced χ²."""
    fit = _fit(bands, curve, extras)
    return np.append(curve_features(fit), fit.reduced_chi2)


def young_features(
    ages: tuple[int, ...], bands: BandTable, curve: LightCurve, extras: Floats
) -> Floats:
    """A row of features for each age in days; NaN where there were too few points by then."""
    points = _points(bands, curve, extras)
    rows = np.full((len(ages), FEATURE_COUNT), np.nan)
    for row, age in enumerate(ages):
        if len((known := points.until(age)).mjd) >= MIN_POINTS:
            rows[row] = curve_features(fit_points(known))
    return rows.ravel()


def as_donor(bands: BandTable, curve: LightCurve, extras: Floats) -> Floats:
    return Donor.packed(_fit(bands, curve, extras))


def copy_features(
    survey: Survey, count: int, seed: int, bands: BandTable, curve: LightCurve, extras: Floats
) -> Floats:
    """A row for each copy: its features, redshift and donor. `extras[1]` is the redshift."""
    rng = np.random.default_rng([seed, int(curve.fingerprint, 16)])
    copies = copies_of(_fit(bands, curve, extras), extras[1], survey, count, rng)
    return np.ravel([[*curve_features(fit_points(points)), *about] for points, *about in copies])
