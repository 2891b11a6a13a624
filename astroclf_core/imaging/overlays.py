"""What is drawn over an image or in its place: field contours, Grad-CAM and feature maps."""

import numpy as np
import PIL.Image

from astroclf_core.domain.arrays import Bytes, Floats
from astroclf_core.domain.image import Image
from astroclf_core.imaging.sky import shrunk
from astroclf_core.imaging.solar import field_of

_CONTOUR_GAUSS = (300, 1000)
_CONTOUR_SIDE = 500
_CONTOUR_COLOURS = {1: (225, 30, 40, 255), -1: (20, 90, 230, 255)}
_HEAT_COLOURS = np.array(
    [(40, 0, 90, 110), (190, 40, 90, 110), (255, 150, 20, 120), (255, 255, 170, 130)]
)
_MAPS_ACROSS, _MAP_SIDE = 5, 96


def field_contours(image: Image) -> Bytes:
    """RGBA, red for a positive field and blue for a negative one. It has a size of its own."""
    coarse = shrunk(np.nan_to_num(field_of(image))[None], _CONTOUR_SIDE // 2)[0]
    size = (np.array(coarse.shape[::-1]) * _CONTOUR_SIDE // max(coarse.shape)).clip(1).tolist()
    gauss = np.asarray(PIL.Image.fromarray(coarse).resize(size, PIL.Image.Resampling.BICUBIC))
    lines = np.zeros((*gauss.shape, 4), np.uint8)
    for sign, colour in _CONTOUR_COLOURS.items():
        level = sum((sign * gauss > each).view(np.int8) for each in _CONTOUR_GAUSS)
        steps = (
            np.diff(level, axis=axis, prepend=np.take(level, [0], axis)) != 0 for axis in (0, 1)
        )
        lines[np.logical_or(*steps)] = colour
    return lines


def heat_colours(heat: Floats) -> Bytes:
    """RGBA for values from 0 to 1."""
    stops = np.linspace(0, 1, len(_HEAT_COLOURS))
    return np.dstack([np.interp(heat, stops, channel) for channel in _HEAT_COLOURS.T]).astype(
        np.uint8
    )


def montage(maps: Floats) -> Bytes:
    """The first feature maps as one RGB sheet, each on its own scale."""
    step = _MAP_SIDE + 4
    sheet = PIL.Image.new("L", (_MAPS_ACROSS * step - 4, (_MAPS_ACROSS - 1) * step - 4))
    for place, plane in enumerate(maps[: _MAPS_ACROSS * (_MAPS_ACROSS - 1)]):
        levels = (255 * (plane - plane.min()) / (np.ptp(plane) or 1)).astype(np.uint8)
        tile = PIL.Image.fromarray(levels).resize(
            (_MAP_SIDE, _MAP_SIDE), PIL.Image.Resampling.NEAREST
        )
        sheet.paste(tile, (place % _MAPS_ACROSS * step, place // _MAPS_ACROSS * step))
    return np.asarray(sheet.convert("RGB"))
