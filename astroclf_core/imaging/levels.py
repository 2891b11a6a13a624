"""Pixels on the scale that models are fed, whatever the file's unit."""

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.errors import UnusableObject
from astroclf_core.imaging.sky import sky_and_noise

_SHORTEST_SIDE = 5


def check_measurable(planes: Floats) -> None:
    if min(planes.shape[1:]) < _SHORTEST_SIDE:
        raise UnusableObject("the image is too small or too narrow")
    if not np.isfinite(planes).any():
        raise UnusableObject("every pixel is blank")


def levelled(planes: Floats, is_stretched: bool) -> Floats:
    """Sky at 0 and the object's peak near 1, on a scale that shows faint and bright parts."""
    check_measurable(planes)
    skies, noises = np.array([sky_and_noise(plane) for plane in planes], np.float32).T
    planes = planes - skies[:, None, None]
    np.nan_to_num(planes, copy=False)
    if is_stretched:
        return np.asarray(planes / 255)
    _, height, width = planes.shape
    middle = np.abs(planes[:, height // 4 : -(height // 4), width // 4 : -(width // 4)])
    peak = float(middle.mean(axis=0).max()) or float(np.abs(planes).max()) or 1.0
    softening = max(3 * float(noises.mean()), peak / 300)
    stretched: Floats = np.arcsinh(planes / softening) / np.float32(np.arcsinh(peak / softening))
    return stretched
