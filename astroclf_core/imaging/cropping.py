"""Square windows on an image: finding the object's, and resampling one."""

from typing import NamedTuple

import numpy as np
import PIL.Image
from scipy import ndimage

from astroclf_core.domain.arrays import Floats
from astroclf_core.imaging.sky import shrunk, sky_and_noise

_SEARCH_SIDE = 72
_SMALLEST_SHARE = 0.25
_MARGIN = 1.25


class Window(NamedTuple):
    """Centred on the image."""

    side: float

    def of(self, pixels: Floats, side: int) -> Floats:
        """(bands, side, side), smoothed before it is shrunk, and zero beyond the image."""
        _, height, width = pixels.shape
        down, across = (int(np.ceil(max(self.side - each, 0) / 2)) for each in (height, width))
        if down or across:
            pixels = np.pad(pixels, ((0, 0), (down, down), (across, across)))
        left, top = (width - self.side) / 2 + across, (height - self.side) / 2 + down
        box = (left, top, left + self.side, top + self.side)
        planes, bicubic = map(PIL.Image.fromarray, pixels), PIL.Image.Resampling.BICUBIC
        return np.array([np.asarray(each.resize((side, side), bicubic, box)) for each in planes])


def object_window(pixels: Floats) -> Window:
    """Around the source in the middle, and any as bright near it, such as radio lobes."""
    full = min(pixels.shape[1:])
    grey = np.nan_to_num(shrunk(pixels, _SEARCH_SIDE).mean(axis=0))
    sky, noise = sky_and_noise(grey)
    light = ndimage.gaussian_filter(grey - sky, 1.0)
    offsets = np.indices(light.shape) - (np.array(light.shape)[:, None, None] - 1) / 2
    radius = np.hypot(*offsets) / min(light.shape)
    is_middle = radius < 0.1
    peak = light[is_middle].max(initial=0)
    islands, count = ndimage.label(light > max(1.5 * noise, 0.04 * peak))
    central = np.setdiff1d(islands[is_middle], 0)
    if not len(central):
        return Window(full)
    fluxes = np.bincount(islands.ravel(), np.where(radius < 0.4, light, 0).ravel(), count + 1)
    companions = np.flatnonzero(fluxes[1:] > 0.4 * fluxes[central].max()) + 1
    reach = np.percentile(radius[np.isin(islands, [*central, *companions])], 98)
    return Window(full * float(np.clip(2 * _MARGIN * reach, _SMALLEST_SHARE, 1)))
