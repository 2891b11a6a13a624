"""Simulated supernovae: cooling black bodies, in a griz survey that loses nights to weather."""

from pathlib import Path

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.formats.fluxes import FLUXCAL_ZERO_POINT
from astroclf_core.lightcurves.bands import BandTable
from astroclf_core.lightcurves.cosmology import distance_modulus

SHARES = {"Ia": 0.45, "II": 0.37, "Ibc": 0.18}

_SKY_NOISE = {"g": 2.5, "r": 2.2, "i": 3.0, "z": 3.8}  # FLUXCAL, on a good night
_SEASON_START, _SEASON_DAYS = 60_550.0, 150
_HC_OVER_K = 1.4388e8  # Å K
# Absolute magnitude and its scatter; rise and fall in days; first and last temperature in K.
_TYPES = {
    "Ia": (-19.3, 0.2, 2.8, 17.0, 15_000, 5200),
    "II": (-17.6, 0.6, 1.6, 80.0, 14_000, 5500),
    "Ibc": (-17.9, 0.6, 3.2, 21.0, 9000, 4600),
}
_BANDS = BandTable.load()


def write_supernova(
    folder: Path, name: str, kind: str, rng: np.random.Generator
) -> dict[str, float]:
    """Write an SNANA text file. Its header holds the catalogue values, so none are returned."""
    redshift = (0.75 if kind == "Ia" else 0.42) * rng.uniform(0.01, 1) ** (1 / 2.2)
    nights = _SEASON_START + np.cumsum(rng.integers(3, 9, _SEASON_DAYS // 6))
    visits = [(night, band) for night in nights for band in _SKY_NOISE if rng.random() < 0.85]
    mjd = np.array([night for night, _ in visits]) + np.arange(len(visits)) % 4 * 0.01
    bands = [band for _, band in visits]
    wavelength = np.array([_BANDS.wavelength("", band) for band in bands])

    phase = (mjd - _SEASON_START - rng.uniform(15, _SEASON_DAYS - 45)) / (1 + redshift)
    magnitude, shape = _rest_frame(kind, phase, wavelength / (1 + redshift), rng)
    magnitude += float(distance_modulus(redshift))
    flux = shape * (1 + redshift) * 10 ** (0.4 * (FLUXCAL_ZERO_POINT - magnitude))
    moon = 1 + 1.5 * np.sin(np.pi * mjd / 29.53) ** 4 * (4800 / wavelength) ** 2
    sky = np.array([_SKY_NOISE[band] for band in bands]) * moon * rng.lognormal(0, 0.25, len(mjd))
    error = np.sqrt(sky**2 + 0.05 * flux + (0.01 * flux) ** 2)
    flux = rng.normal(flux, error)

    lines = [
        "# Simulated by astroclf. This is not a real supernova.",
        "SURVEY: SIMULATED",
        f"SNID: {name}",
        f"RA: {rng.uniform(34, 56):.6f}",
        f"DEC: {rng.uniform(-30, -4):.6f}",
        f"HOSTGAL_PHOTOZ: {abs(rng.normal(redshift, 0.02 * (1 + redshift))):.4f}",
        "VARLIST: MJD BAND FLUXCAL FLUXCALERR",
        *map("OBS: {:.3f} {} {:.3f} {:.3f}".format, mjd, bands, flux, error),
        "END:\n",
    ]
    (folder / f"{name}.dat").write_text("\n".join(lines), encoding="utf-8")
    return {}


def _rest_frame(
    kind: str, phase: Floats, wavelength: Floats, rng: np.random.Generator
) -> tuple[float, Floats]:
    """The peak absolute magnitude, and the flux at each point as a share of that peak."""
    magnitude, scatter, rise, fall, hot, cold = _TYPES[kind]
    stretch = rng.lognormal(0, 0.1 if kind == "Ia" else 0.25)
    time = phase / stretch
    brightness = 1.5 * np.exp(-time / fall - np.logaddexp(0, -time / rise))
    if kind == "II":  # the plateau ends
        brightness *= 0.15 + 0.85 / (1 + np.exp((time - 85) / 6))
    temperature = (cold + (hot - cold) * np.exp(-(time + 5).clip(0) / 18)) * rng.lognormal(0, 0.1)
    planck = (5500 / wavelength) ** 3 * (
        np.expm1(_HC_OVER_K / (5500 * temperature))
        / np.expm1(_HC_OVER_K / (wavelength * temperature))
    )
    if kind == "Ia":  # the second maximum in the red
        brightness += 0.2 * np.exp(-(((time - 30) / 8) ** 2)) * ((wavelength - 6000) / 2000).clip(0)
    if kind != "II":  # iron lines absorb the ultraviolet
        planck /= 1 + np.exp((3300 - wavelength) / 250)
    return magnitude + scatter * rng.normal(), brightness * planck
