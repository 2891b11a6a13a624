"""PNG, JPEG and TIFF."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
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


@contextmanager
def open_picture(path: Path) -> Iterator[Any]:
    """Its header is read, and its pixels are not yet."""
    with (
        warnings.catch_warnings(action="ignore"),
        # Some archives serve a GIF under the name of a PNG.
        PIL.Image.open(path, formats=("JPEG", "PNG", "TIFF", "GIF")) as picture,
    ):
        is_single = picture.mode in _DEEP_MODES + _GREY_MODES
        check_pixel_count(path, (1 if is_single else 3, picture.height, picture.width))
        yield picture


def read_picture(path: Path) -> Image:
    with open_picture(path) as picture:
        if is_eight_bit(picture):
            values = np.atleast_3d(np.asarray(upright(picture))).transpose(2, 0, 1)[::-1]
            planes = values.astype(np.float32, order="C")
            return Image(planes, _band_names(planes), is_stretched=True)
        if picture.mode in _DEEP_MODES:
            planes = np.asarray(PIL.ImageOps.exif_transpose(picture), np.float32)[None]
        else:
            planes = _deep_colour(path, picture)
        return Image(planes, _band_names(planes))


def is_eight_bit(picture: Any) -> bool:
    if picture.mode in _DEEP_MODES + _GREY_MODES:
        return picture.mode in _GREY_MODES
    return not _layout(picture).partition(";16")[2]  # deep layouts go on to name a byte order


def upright(picture: PIL.Image.Image) -> PIL.Image.Image:
    """An 8-bit picture, decoded as grey or RGB and turned as its EXIF data say."""
    PIL.ImageOps.exif_transpose(picture, in_place=True)
    mode = "L" if picture.mode in _GREY_MODES else "RGB"
    return picture if picture.mode == mode else picture.convert(mode)


def _band_names(planes: Floats) -> tuple[str, ...]:
    return ("B", "G", "R") if len(planes) == 3 else ("grey",)


def _layout(picture: Any) -> str:
    """Pillow's name for how the file stores a pixel."""
    arguments = picture.tile[0].args if picture.tile else ""
    return str(arguments if isinstance(arguments, str) else arguments[0])


def _deep_colour(path: Path, picture: Any) -> Floats:
    """Pillow keeps only the high byte of 16-bit colour, so it is decoded again for the low one."""
    layout = _layout(picture)
    bands, _, order = layout.partition(";16")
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
