"""The empty sky of an image, and shrinking an image without aliasing."""

from functools import reduce

import numpy as np

from astroclf_core.domain.arrays import Floats


def sky_and_noise(plane: Floats) -> tuple[float, float]:
    """The median of the pixels near the edge, and their spread. Blanks are ignored."""
    border = max(1, min(plane.shape) // 6)
    edges = (plane[:border], plane[-border:], plane[:, :border], plane[:, -border:])
    values = np.concatenate([edge.ravel() for edge in edges])
    values = values[np.isfinite(values)]
    if not len(values):
        values = plane[np.isfinite(plane)]
    if not len(values):
        return 0.0, 0.0
    low, sky = np.percentile(values, (15.87, 50))  # sources only pollute the upper side
    return float(sky), float(sky - low)


def as_colour(pixels: Floats) -> Floats:
    """Any number of bands as three, or one as it is."""
    if len(pixels) in (1, 3):
        return pixels
    if len(pixels) == 2:
        return np.stack([pixels[0], pixels.mean(axis=0), pixels[1]])
    return np.stack([third.mean(axis=0) for third in np.array_split(pixels, 3)])


def shrunk(pixels: Floats, longest_side: int) -> Floats:
    """Block averages of (bands, height, width), centred, with no side over `longest_side`."""
    _, height, width = pixels.shape
    factor = -(-max(height, width) // longest_side)
    if factor == 1:
        return pixels
    for axis, length in ((1, height), (2, width)):
        step = min(factor, length)
        start, stop = length % step // 2, length - (length % step + 1) // 2
        lines = np.moveaxis(pixels, axis, 0)
        total = reduce(np.add, (lines[start + offset : stop : step] for offset in range(step)))
        pixels = np.moveaxis(total / np.float32(step), 0, axis)
    return pixels
