"""Simulated active regions as SHARP-style pairs. Only the layout of polarities gives the class.

Spots are placed and sized before any class is drawn, so the classes overlap in area and in flux.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from astropy.io import fits
from scipy import ndimage

from astroclf_core.domain.arrays import Floats

SHARES = {"alpha": 4709 / 14_469, "beta": 7353 / 14_469, "betax": 2407 / 14_469}

_FRAMES = 5
_CADENCE = timedelta(minutes=96 * 5)
_FIRST_DAY = datetime(2012, 1, 1)
_EVOLVING_SHARE = 0.25
_QUIET_SUN = 55_000.0


def write_regions(
    folder: Path, count: int, rng: np.random.Generator
) -> Iterator[tuple[str, str, dict[str, float]]]:
    """Each frame's name, class and catalogue values."""
    classes = list(SHARES)
    for first in range(0, count, _FRAMES):
        region, stage = 1 + first // _FRAMES, rng.choice(len(classes), p=list(SHARES.values()))
        # Some regions gain or lose complexity midway. Equal flows each way keep the class shares.
        other = int(np.clip(stage + rng.choice([-1, 1]), 0, len(classes) - 1))
        odds = min(SHARES[classes[other]] / SHARES[classes[stage]], 1)
        turn = rng.integers(1, _FRAMES) if rng.random() < _EVOLVING_SHARE * odds else _FRAMES
        spots = _Spots(rng)
        for frame in range(min(_FRAMES, count - first)):
            kind = classes[stage if frame < turn else other]
            time = _FIRST_DAY + timedelta(days=3 * region) + frame * _CADENCE
            name = f"simulated.sharp_720s.{region}.{time:%Y%m%d_%H%M%S}_TAI"
            continuum, field = spots.next_frame(kind)
            for channel, unit, pixels in (
                ("continuum", "DN/s", continuum),
                ("magnetogram", "Mx/cm^2", field),
            ):
                cards = {"HARPNUM": region, "T_REC": f"{time:%Y.%m.%d_%H:%M:%S}_TAI", "BUNIT": unit}
                header = fits.Header(
                    {**cards, "COMMENT": "Simulated by astroclf. This is not the Sun."}
                )
                fits.writeto(folder / f"{name}.{channel}.fits", pixels.astype(np.float32), header)
            area = float(np.sum(continuum < 0.85 * np.median(continuum)))
            yield name, kind, {"area": area, "total_flux": round(float(np.abs(field).sum()))}


class _Spots:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, count = rng, rng.integers(4, 9)
        self._shape = height, width = int(rng.integers(48, 72)), int(rng.integers(80, 128))
        along = np.linspace(-1, 1, count) + rng.normal(0, 0.07, count)
        across = rng.normal(0, 0.13, count) + rng.normal(0, 0.12) * along
        self._where = np.array(
            [height * (0.5 + across.clip(-0.35, 0.35)), width * (0.5 + 0.3 * along)]
        )
        self._radius = rng.uniform(2.2, 4.5, count) * rng.uniform(0.8, 1.25)
        self._leading = rng.choice([-1, 1])
        self._divide = rng.integers(count // 3, count - count // 3 + 1)
        self._tangled = np.cumprod(np.where(rng.random(count) < 0.8, -1, 1))
        self._tangled[:3] = self._tangled[2] * np.array([1, -1, 1])

    def next_frame(self, kind: str) -> tuple[Floats, Floats]:
        rng, order = self._rng, np.arange(len(self._radius))
        self._where += rng.normal(0, 0.8, self._where.shape)
        self._radius = (self._radius * rng.lognormal(0, 0.07, len(order))).clip(1.8, 6.5)
        two_sided = np.where(order < np.clip(self._divide, 1, len(order) - 1), 1, -1)
        signs = (
            self._leading
            * {"alpha": np.ones(len(order)), "beta": two_sided, "betax": self._tangled}[kind]
        )
        rows, columns = np.indices(self._shape) + 1.2 * self._texture(2.5, 2)
        offsets = np.hypot(
            rows - self._where[0, :, None, None], columns - self._where[1, :, None, None]
        )
        distance = offsets / self._radius[:, None, None]
        darkness = (0.25 / (1 + distance**8) + 0.5 / (1 + (distance / 0.45) ** 6)).max(axis=0)
        field = np.tensordot(signs, 1800 * np.exp(-(distance**2) / 1.1), 1)
        network = self._texture(1.1, 1)[0]
        field += 250 * np.sign(network) * (np.abs(network) - 1.5).clip(0) + rng.normal(
            0, 12, self._shape
        )
        limb = 1 - rng.uniform(0, 0.12) * columns / self._shape[1]
        return _QUIET_SUN * limb * (1 - darkness) * (1 + 0.02 * self._texture(0.7, 1)[0]), field

    def _texture(self, pixels: float, planes: int) -> Floats:
        noise = ndimage.gaussian_filter(
            self._rng.normal(size=(planes, *self._shape)), (0, pixels, pixels)
        )
        texture: Floats = noise / noise.std()
        return texture
