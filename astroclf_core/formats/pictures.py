"""PNG, JPEG and TIFF."""

import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import PIL.ImageOps

from astroclf_core.domain.arrays import Floats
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
        if not is_single and (planes := _deep_colour(path, picture)) is not None:
            return Image(planes, ("B", "G", "R") if len(planes) == 3 else ("grey",))
        PIL.ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode in _DEEP_MODES:
            return Image(np.asarray(picture, np.float32)[None], ("grey",))
        if is_single:
            grey = np.asarray(picture.convert("L"), np.float32)
            return Image(grey[None], ("grey",), is_stretched=True)
        blue_first = np.asarray(picture.convert("RGB")).transpose(2, 0, 1)[::-1]
        return Image(blue_first.astype(np.float32, order="C"), ("B", "G", "R"), is_stretched=True)


def _deep_colour(path: Path, picture: Any) -> Floats | None:
    """Pillow keeps only the high byte of 16-bit colour, so it is decoded again for the low one."""
    arguments = picture.tile[0].args if picture.tile else ""
    layout = str(arguments if isinstance(arguments, str) else arguments[0])
    bands, _, order = layout.partition(";16")
    if not order:
        return None
    is_big = order == "B" or (order == "N" and sys.byteorder == "big")

    def decoded(raw: str) -> Floats:
        with PIL.Image.open(path) as again:
            changed = (
                raw if isinstance(each.args, str) else (raw, *each.args[1:])
                for each in picture.tile
            )
            again.tile = [
                each._replace(args=new) for each, new in zip(again.tile, changed, strict=True)
            ]
            return np.asarray(PIL.ImageOps.exif_transpose(again), np.float32).transpose(2, 0, 1)

    if bands == "LA":  # its four bytes, read as if they were colours
        high, low = decoded("RGBA")[:2, None]
    else:
        high, low = (
            decoded(each)[2::-1] for each in (layout, f"{bands};16{'L' if is_big else 'B'}")
        )
    planes: Floats = np.ascontiguousarray(256 * high + low)
    return planes
