"""How an active region's polarities are laid out. Turning it, or swapping them, changes nothing."""

import numpy as np
from scipy import ndimage

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.image import Image
from astroclf_core.imaging.sky import shrunk
from astroclf_core.imaging.solar import by_polarity

_LONGEST_SIDE = 128
_STRONG = (0.35, 0.6, 0.8)
"""On the scale of `solar_planes`: about 250, 600 and 1,100 gauss."""
_BLURS = (0.015, 0.04, 0.09)
"""As shares of the patch's longer side."""


def polarity_features(image: Image) -> Floats:
    positive, darkness, negative = shrunk(by_polarity(image), _LONGEST_SIDE)
    field, spots = positive - negative, (darkness - 0.1).clip(0)
    weights = [*((np.abs(field) - level).clip(0) for level in _STRONG), spots]
    layouts = [_layout(each * (field > 0), each * (field < 0)) for each in weights]
    sizes = [np.log1p(each.sum()) for each in (*weights, spots > 0, spots > 0.35)]
    return np.array([*sizes, np.log1p(ndimage.label(spots > 0)[1]), *np.ravel(layouts)], np.float32)


def _layout(north: Floats, south: Floats) -> list[float]:
    """Balance, how far the two sit apart, and how much they cancel when blurred."""
    total, side = north.sum() + south.sum() + 1e-6, max(north.shape)
    where = np.indices(north.shape).reshape(2, -1) / side
    middle = where @ (north + south).ravel() / total
    offsets = where - middle[:, None]
    spread = np.sqrt((offsets**2).sum(axis=0) @ (north + south).ravel() / total) + 1e-3
    first, second = (offsets @ each.ravel() / (each.sum() + 1e-6) for each in (north, south))
    balance = 2 * min(north.sum(), south.sum()) / total
    blurred = [
        ndimage.gaussian_filter(north - south, blur * side, mode="constant") for blur in _BLURS
    ]
    islands = [
        np.log1p(ndimage.label(np.abs(each) > 0.15 * np.abs(each).max())[1]) for each in blurred
    ]
    left = [np.abs(each).sum() / total for each in blurred]
    dipole = np.linalg.norm(offsets @ (north - south).ravel()) / total / spread
    apart = np.linalg.norm(first - second) / spread * min(10 * balance, 1)
    return [balance, balance**0.5, apart, dipole, balance - dipole, *left, *islands]
