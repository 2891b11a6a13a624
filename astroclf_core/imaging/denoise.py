"""Edge-guided non-local means, as GMC-net uses."""

from itertools import product

import numpy as np
from scipy import ndimage

from astroclf_core.domain.arrays import Floats
from astroclf_core.imaging.sky import sky_and_noise

_REACH = 3
_PATCH = 3
_EDGE_WEIGHT = 0.5
_STRENGTH = 1.6
"""In units of the sky's noise."""


def denoised(pixels: Floats) -> Floats:
    """Each pixel becomes a mean of those nearby whose patches, and whose edges, look alike."""
    grey = pixels.mean(axis=0)
    noise = sky_and_noise(grey)[1]
    if not noise:
        return pixels
    second_order = (ndimage.sobel(ndimage.sobel(grey, axis), axis) for axis in (0, 1))
    edges = _EDGE_WEIGHT * np.hypot(*second_order) / 16
    stack = np.concatenate([pixels, [grey, edges]])
    padded = np.pad(stack, ((0, 0), (_REACH, _REACH), (_REACH, _REACH)), "reflect")
    height, width = grey.shape
    total, weights = np.zeros_like(pixels), np.zeros_like(grey)
    for down, across in product(range(2 * _REACH + 1), repeat=2):
        other = padded[:, down : down + height, across : across + width]
        distance = ndimage.uniform_filter(((other[-2:] - stack[-2:]) ** 2).sum(axis=0), _PATCH)
        weight = np.exp(-distance / np.float32((_STRENGTH * noise) ** 2))
        total += weight * other[:-2]
        weights += weight
    return np.asarray(total / weights)
