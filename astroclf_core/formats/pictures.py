"""PNG, JPEG and TIFF."""

import warnings
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageOps

from astroclf_core.domain.image import Image
from astroclf_core.formats.limits import check_pixel_count

_DEEP_MODES = ("I", "F", "I;16", "I;16B", "I;16L", "I;16N")
_GREY_MODES = ("1", "L", "LA", "La")


def read_picture(path: Path) -> Image:
    with (
        warnings.catch_warnings(action="ignore"),
        # Some archives serve a GIF under the name of a PNG.
        PIL.Image.open(path, formats=("PNG", "JPEG", "TIFF", "GIF")) as picture,
    ):
        is_single = picture.mode in _DEEP_MODES + _GREY_MODES
        check_pixel_count(path, (1 if is_single else 3, picture.height, picture.width))
        PIL.ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode in _DEEP_MODES:
            return Image(np.asarray(picture, np.float32)[None], ("grey",))
        if is_single:
            grey = np.asarray(picture.convert("L"), np.float32)
            return Image(grey[None], ("grey",), is_stretched=True)
        blue_first = np.asarray(picture.convert("RGB")).transpose(2, 0, 1)[::-1]
        return Image(blue_first.astype(np.float32, order="C"), ("B", "G", "R"), is_stretched=True)
