"""Copies of a supernova, as the survey would have seen it elsewhere.

Labels come from spectra of bright, near objects, and the objects to classify are faint and far.
A copy takes the redshift, cadence and errors of a donor, which is any object of the survey.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.lightcurves.cosmology import distance_modulus
from astroclf_core.lightcurves.features import peak_time
from astroclf_core.lightcurves.gp import Fit
from astroclf_core.lightcurves.points import MIN_POINTS, Points

_MOST_STRETCH = 1.7
"""Of wavelengths. Beyond it, a copy would rest on ultraviolet light that was never observed."""
_MOST_BRIGHTENING = 0.6
"""Magnitudes. A copy much nearer than its parent would show the parent's noise as signal."""
_ULTRAVIOLET_FADE = 0.46
_LUMINOSITY_SCATTER = 0.1
_COLOUR_SCATTER = 0.15
_PHASE_SCATTER_DAYS = 4.0
_TRIES_PER_COPY = 6
_YOUNG_EVERY = 6
_OLDEST_YOUNG_DAYS = 35.0
_ALERT_SIGMA = 3.0


class Donor(NamedTuple):
    points: Points
    """Times are days from its peak."""
    redshift: float

    @classmethod
    def packed(cls, fit: Fit) -> Floats:
        return np.ravel(fit.points._replace(mjd=fit.points.mjd - peak_time(fit)))

    @classmethod
    def unpacked(cls, values: Floats, redshift: float) -> "Donor":
        return cls(Points(*values.astype(float).reshape(4, -1)), redshift)


class Copy(NamedTuple):
    points: Points
    redshift: float
    donor: int


@dataclass(frozen=True, eq=False)
class Survey:
    donors: Sequence[Donor]

    @cached_property
    def redshifts(self) -> Floats:
        return np.array([donor.redshift for donor in self.donors])

    @cached_property
    def threshold(self) -> float:
        """How clear a detection must be for this survey to list the object."""
        return float(np.quantile([_clarity(donor.points) for donor in self.donors], 0.01))


def copies_of(
    fit: Fit, redshift: float, survey: Survey, count: int, rng: np.random.Generator
) -> Iterator[Copy]:
    """Up to `count` copies that the survey would have detected. `redshift` may be NaN."""
    peak = peak_time(fit)
    with np.errstate(invalid="ignore"):
        is_too_far = (1 + survey.redshifts) / (1 + redshift) > _MOST_STRETCH
        nearer = distance_modulus(redshift) - distance_modulus(survey.redshifts)
    suitable = np.flatnonzero(~(is_too_far | (nearer > _MOST_BRIGHTENING)))
    made = 0
    for index in rng.choice(suitable, count * _TRIES_PER_COPY) if len(suitable) else ():
        donor = survey.donors[index]
        target = donor.redshift if donor.redshift > 0 else redshift * rng.uniform(0.9, 1.8)
        target = min(target, _MOST_STRETCH * (1 + redshift) - 1) if redshift > 0 else np.nan
        points = _observed(fit, peak, redshift, target, donor, rng)
        if len(points.mjd) < MIN_POINTS or _clarity(points) < survey.threshold:
            continue
        if made % _YOUNG_EVERY == _YOUNG_EVERY - 1:  # at the telescope, curves are still rising
            points = points.until(_OLDEST_YOUNG_DAYS * rng.random() ** 1.5)
        if len(points.mjd) >= MIN_POINTS:
            yield Copy(points, target, int(index))
            made += 1
            if made == count:
                return


def _observed(
    fit: Fit, peak: float, redshift: float, target: float, donor: Donor, rng: np.random.Generator
) -> Points:
    if redshift > 0:
        squeeze = (1 + redshift) / (1 + target)
        dimming = float(distance_modulus(target) - distance_modulus(redshift))
    else:
        squeeze, dimming = 1.0, rng.uniform(0, 1)
    gain = 10 ** (-0.4 * rng.normal(dimming, _LUMINOSITY_SCATTER)) / squeeze
    own, visits = fit.points, donor.points
    is_alerts_only = _holds_only_detections(visits)
    if is_alerts_only:
        visits = _own_visits(own, peak, squeeze, gain, visits, rng)
    shift = 0.0 if is_alerts_only else rng.normal(0, _PHASE_SCATTER_DAYS)
    mjd = peak + (visits.mjd - shift) * squeeze
    # Only times that the parent covers, or those before a rise that it saw from the start.
    has_baseline = own.mjd[0] < peak - 25 * (1 + np.nan_to_num(redshift))
    is_covered = (mjd < own.mjd[-1] + 3) & ((mjd > own.mjd[0] - 3) | has_baseline)
    visits, mjd = visits.select(is_covered), mjd[is_covered]
    if not len(mjd):
        return visits

    wavelength = visits.wavelength * squeeze
    # Bluer than the parent was observed, a GP would keep the flux up; a supernova's falls.
    beyond = np.maximum(1 - wavelength / own.wavelength.min(), 0)
    tilt = (visits.wavelength / 7000) ** rng.normal(0, _COLOUR_SCATTER)
    flux = gain * tilt * np.exp(-((beyond / _ULTRAVIOLET_FADE) ** 2)) * fit.mean(mjd, wavelength)
    error = np.hypot(visits.error, gain * fit.uncertainty(mjd, wavelength))
    points = visits._replace(flux=rng.normal(flux, error), error=error)
    return points.select(points.flux > _ALERT_SIGMA * error) if is_alerts_only else points


def _own_visits(
    own: Points, peak: float, squeeze: float, gain: float, depth: Points, rng: np.random.Generator
) -> Points:
    """Where only detections are listed, a donor's dates say how long it shone, not when the
    survey looked. So the copy keeps some of its parent's dates, at the donor's depth."""
    kept = own.select(rng.random(len(own.mjd)) < rng.uniform(0.4, 1))
    error = np.maximum(rng.choice(depth.error, len(kept.mjd)) / 2, gain * kept.error / 2)
    return kept._replace(mjd=(kept.mjd - peak) / squeeze, error=error)


def _holds_only_detections(points: Points) -> bool:
    return bool(np.mean(points.flux > _ALERT_SIGMA * points.error) > 0.97)


def _clarity(points: Points) -> float:
    """The second-best signal-to-noise ratio: one bright point may be a cosmic ray."""
    return float(np.sort(points.flux / points.error)[-2])
