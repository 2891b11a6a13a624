"""Simulated galaxies: Sérsic bulges, discs with arms, clumps, a PSF and noise."""

from pathlib import Path

import numpy as np
from astropy.io import fits
from scipy import ndimage

from astroclf_core.domain.arrays import Floats

SHARES = {"spiral": 0.45, "elliptical": 0.22, "lenticular": 0.2, "irregular": 0.13}

_SIDE = 80
_PIXEL_DEGREES = 0.4 / 3600
_OLD_STARS = np.array([0.55, 1.0, 1.4])[:, None, None]  # g, r, i
_YOUNG_STARS = np.array([1.15, 1.0, 0.95])[:, None, None]
_BULGE_SHARE = {
    "elliptical": (0.8, 1.0),
    "lenticular": (0.3, 0.7),
    "spiral": (0.05, 0.35),
    "irregular": (0.0, 0.04),
}


def write_galaxy(folder: Path, name: str, kind: str, rng: np.random.Generator) -> dict[str, float]:
    """Write a g, r, i cube, and return the galaxy's catalogue values."""
    magnitude = rng.uniform(14.5, 17.0)
    light = _starlight(kind, rng) * 10 ** (0.4 * (22.5 - magnitude))  # nanomaggies
    colour = float(-2.5 * np.log10(light[0].sum() / light[1].sum()))
    for _ in range(rng.poisson(1.2)):  # foreground stars
        light[:, rng.integers(_SIDE), rng.integers(_SIDE)] += rng.lognormal(2.3, 1, 1) * (
            rng.uniform(0.6, 1.4) ** np.arange(3)
        )
    seeing = rng.uniform(0.9, 1.5)
    pixels = ndimage.gaussian_filter(light, (0, seeing, seeing))
    pixels += rng.normal(0, 0.025, pixels.shape)

    header = fits.Header({"OBJECT": name, "BANDS": "gri", "BUNIT": "nanomaggy", "RADESYS": "ICRS"})
    header["COMMENT"] = "Simulated by astroclf. This is not a real galaxy."
    sky = (("RA---TAN", rng.uniform(130, 230), -1), ("DEC--TAN", rng.uniform(0, 55), 1))
    for axis, (projection, value, sign) in enumerate(sky, start=1):
        header[f"CTYPE{axis}"], header[f"CRVAL{axis}"] = projection, value
        header[f"CRPIX{axis}"], header[f"CDELT{axis}"] = (_SIDE + 1) / 2, sign * _PIXEL_DEGREES
    fits.writeto(folder / f"{name}.fits", pixels.astype(np.float32), header)
    return {"r": round(magnitude, 2), "g_r": round(colour, 2)}


def _starlight(kind: str, rng: np.random.Generator) -> Floats:
    """(3, side, side), whose r band sums to 1."""
    rows, columns = np.indices((_SIDE, _SIDE)) - (_SIDE - 1) / 2 + rng.normal(0, 0.7, (2, 1, 1))
    angle = rng.uniform(0, np.pi)
    along = columns * np.cos(angle) + rows * np.sin(angle)
    across = rows * np.cos(angle) - columns * np.sin(angle)
    size = rng.uniform(8, 14)

    is_elliptical = kind == "elliptical"
    bulge_radius = np.hypot(along, across / rng.uniform(0.6, 1))
    bulge = _sersic(
        bulge_radius / (size * (0.8 if is_elliptical else 0.3)),
        rng.uniform(3, 4.5) if is_elliptical else rng.uniform(1.5, 3.5),
    )

    across = across / rng.uniform(0.3, 1)
    radius, azimuth = np.hypot(along, across), np.arctan2(across, along)
    disc = _sersic(radius / size, 1.0)
    youth = rng.uniform(0, 0.25)
    if kind == "spiral":
        winding = rng.choice([-1, 1]) / np.tan(np.radians(rng.uniform(14, 30)))
        arms = np.cos(rng.choice([2, 2, 3]) * (azimuth - winding * np.log(radius + 1)))
        disc = disc * (1 + rng.uniform(0.2, 0.9) * arms * np.tanh(radius / (0.5 * size)))
        disc, youth = disc * _clumps(rng, 0.35, 1.2), rng.uniform(0.3, 1)
    elif kind == "irregular":
        disc = disc * _clumps(rng, 0.5, 1.3) * _clumps(rng, 0.5, 5)
        youth = rng.uniform(0.7, 1.2)

    share = rng.uniform(*_BULGE_SHARE[kind])
    disc_colour = youth * _YOUNG_STARS + (1 - youth) * _OLD_STARS
    light: Floats = share * _OLD_STARS * bulge + (1 - share) * disc_colour * disc / disc.sum()
    return light


def _sersic(radius: Floats, index: float) -> Floats:
    """`radius` is in half-light radii. The cusp is softened, as a pixel would average it."""
    profile: Floats = np.exp(-(2 * index - 1 / 3) * np.hypot(radius, 0.06) ** (1 / index))
    return profile / float(profile.sum())


def _clumps(rng: np.random.Generator, strength: float, pixels: float) -> Floats:
    field = ndimage.gaussian_filter(rng.normal(size=(_SIDE, _SIDE)), pixels)
    clumps: Floats = np.exp(strength * field / field.std())
    return clumps
