"""Features on rings about an image's centre. Rotating the object does not change them."""

from functools import cache

import numpy as np
from scipy import ndimage

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.image import Image
from astroclf_core.imaging.levels import levelled
from astroclf_core.imaging.sky import shrunk

_LONGEST_SIDE = 160
_RINGS = 12
_CIRCLES_PER_RING = 3
_ANGLES = 64
_MODES = 6


def polar_features(image: Image) -> Floats:
    """The same number of features for any size, flux scale and number of bands."""
    planes = levelled(shrunk(image.pixels, _LONGEST_SIDE), image.is_stretched)
    brightness = planes.mean(axis=0)
    colour, curvature = np.tensordot(_colour_axes(len(planes)), planes, 1)
    smooth = ndimage.gaussian_filter(brightness, 0.8)
    fine = brightness - smooth
    coarse = smooth - ndimage.gaussian_filter(smooth, 2.0)
    maps = np.stack([brightness, colour, curvature, fine, coarse])

    radius = min(brightness.shape) / 2 - 1
    centre, axes = _outline(smooth, radius)
    circles = _sample(maps, centre, radius * np.eye(2), 1 / 40, 1)
    ellipses = _sample(maps, centre, axes, 0.2, 3.5)
    major, minor = np.linalg.norm(axes, axis=0)
    outline = [np.log(major / radius), minor / major]
    return np.concatenate(
        [_ring_statistics(circles), _ring_statistics(ellipses), _winding(ellipses), outline]
    ).astype(np.float32)


@cache
def _colour_axes(bands: int) -> Floats:
    """Weights that give the slope and the curvature of the spectrum: (2, bands)."""
    position = np.linspace(-1, 1, bands)
    axes = np.stack([position, position**2])
    axes -= axes.mean(axis=1, keepdims=True)
    norm = np.maximum(np.abs(axes).sum(axis=1, keepdims=True), 1e-9)
    weights: Floats = (2 * axes / norm).astype(np.float32)
    return weights


def _outline(brightness: Floats, radius: float) -> tuple[Floats, Floats]:
    """The central object's centre (row, column), and its half axes as the columns of a matrix.

    Moments are taken under a window that adapts to the object, so neighbours count for little.
    """
    middle = (np.array(brightness.shape) - 1) / 2
    rows, columns = np.nonzero(brightness > 0.03 * brightness.max())
    light = brightness[rows, columns]
    where = np.stack([rows, columns]).astype(float)
    centre, spread = middle, np.eye(2) * (radius / 4) ** 2
    for _ in range(5):
        offset = where - centre[:, None]
        weight = light * np.exp(-0.25 * ((np.linalg.inv(spread) @ offset) * offset).sum(axis=0))
        if weight.sum() <= 1e-9:
            break
        weight /= weight.sum()
        centre = np.clip(where @ weight, middle - radius / 3, middle + radius / 3)
        offset = where - centre[:, None]
        spread = 1.2 * (offset * weight) @ offset.T + 0.5 * np.eye(2)
    variances, directions = np.linalg.eigh(spread)
    major = directions[:, 1]
    minor = np.array([-major[1], major[0]])  # a rotation, never a reflection: handedness is kept
    return centre, np.column_stack([major, minor]) * np.sqrt(variances[::-1])


def _sample(maps: Floats, centre: Floats, axes: Floats, inner: float, outer: float) -> Floats:
    """Bilinear samples on log-spaced ellipses: (maps, circles, angles)."""
    radii = np.geomspace(inner, outer, _RINGS * _CIRCLES_PER_RING)
    angles = np.linspace(0, 2 * np.pi, _ANGLES, endpoint=False)
    directions = axes @ np.stack([np.cos(angles), np.sin(angles)])
    where = centre[:, None, None] + directions[:, None, :] * radii[:, None]
    return np.stack([ndimage.map_coordinates(plane, where, order=1) for plane in maps])


def _ring_statistics(samples: Floats) -> Floats:
    rings = np.sort(samples.reshape(len(samples), _RINGS, -1), axis=2)
    count = rings.shape[2]
    low, median, high = (rings[..., int(count * share)] for share in (0.1, 0.5, 0.9))
    spread = np.sqrt(rings.std(axis=2))
    around = samples[0].reshape(_RINGS, _CIRCLES_PER_RING, _ANGLES).mean(axis=1)
    modes = np.sqrt(np.abs(np.fft.rfft(around, axis=1)[:, 1 : _MODES + 1]) / _ANGLES)
    slope = np.diff(np.log(np.maximum(median[0], 0) + 0.02))
    parts = (median, spread, np.sqrt(high - low), modes, slope)
    return np.concatenate([part.ravel() for part in parts])


def _winding(samples: Floats) -> Floats:
    """How strongly the structure twists with radius, and which way: spiral arms."""
    modes = np.fft.rfft(samples[[0, 4]], axis=2)[..., 1:5] / _ANGLES
    twist = (modes[:, 2:] * modes[:, :-2].conj())[:, -24:].reshape(2, 3, 8, -1).mean(axis=2)
    turning = np.concatenate([twist.imag.ravel(), twist.imag.sum(axis=(1, 2))])
    root = np.abs(turning) ** 0.25
    return np.concatenate([np.sign(turning) * root, root])
