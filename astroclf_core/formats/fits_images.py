"""FITS images."""

import io
import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from astropy.io import fits

from astroclf_core.domain.errors import FileError
from astroclf_core.domain.image import Image, band_order
from astroclf_core.formats.fits_keywords import keyword_in
from astroclf_core.formats.fits_sky import sky_of
from astroclf_core.formats.limits import (
    MAX_UNPACKED_FITS_BYTES,
    check_pixel_count,
    check_table_size,
)
from astroclf_core.formats.names import is_packed, read_at_most
from astroclf_core.formats.solar import values_in_header

_SCIENCE_NAMES = ("SCI", "SCIENCE", "IMAGE", "FLUX", "DATA")
_COMPANION_NAMES = ("ERR", "ERROR", "DQ", "MASK", "VAR", "VARIANCE", "IVAR", "WHT", "WEIGHT")
_BYTES_A_CELL = 8
_LABEL_KEYWORDS = ("LABEL", "CLASS")


def open_fits(path: Path) -> fits.HDUList:
    """Left to itself, astropy unpacks all of a compressed file before it gives the first header."""
    if not is_packed(path):
        return fits.open(path, memmap=False)
    return fits.open(io.BytesIO(read_at_most(path, MAX_UNPACKED_FITS_BYTES)))


def checked_units(path: Path, units: fits.HDUList) -> fits.HDUList:
    """Each is checked by its header, before any data are read."""
    for unit in units:
        if "EXTNAME" in unit.header:
            unit.header.cards["EXTNAME"].verify("silentfix+ignore")  # astropy itself reads it
        if unit.is_image:
            check_pixel_count(path, unit.shape)
        else:
            rows, width, heap = (
                int(unit.header.get(name, 0)) for name in ("NAXIS2", "NAXIS1", "PCOUNT")
            )
            check_table_size(path, rows, (rows * width + heap) // _BYTES_A_CELL)
    return units


def science_unit(units: fits.HDUList) -> Any:
    images = [unit for unit in units if unit.is_image and len(unit.shape) > 1 and all(unit.shape)]
    images = [unit for unit in images if _name(unit) != "APERTURE"]  # beside a light curve
    return min(images, key=_distance_from_science, default=None)


def image_in(path: Path, units: fits.HDUList) -> Image | None:
    if (unit := science_unit(checked_units(path, units))) is None:
        return None
    *leading, height, width = unit.shape
    if sum(length > 1 for length in leading) > 1:
        raise FileError(path, f"its shape {unit.shape} has more than three real axes")
    try:
        stored = unit.data.reshape(-1, height, width)
    except (TypeError, ValueError) as error:
        raise FileError(path, "the file ends before its pixels do") from error
    pixels = np.ascontiguousarray(stored[:, ::-1], np.float32)  # FITS rows run upwards
    # astropy applies BLANK except where it returns integers: unsigned and compressed data.
    if stored.dtype.kind in "iu" and isinstance(blank := unit.header.get("BLANK"), int):
        pixels[stored[:, ::-1] == blank + unit.header.get("BZERO", 0)] = np.nan
    pixels[np.isinf(pixels)] = np.nan
    headers = (unit.header, units[0].header)
    bands, sky = _band_names(headers, len(pixels)), sky_of(unit.header, height, width)
    order = band_order(bands)
    if sky.is_mirrored or order != sorted(order):
        pixels = np.ascontiguousarray(pixels[order, :, :: -1 if sky.is_mirrored else 1])
    return Image(
        pixels,
        tuple(bands[index] for index in order),
        position=sky.centre,
        header_label=keyword_in(headers, *_LABEL_KEYWORDS),
        unit=keyword_in(headers, "BUNIT") or "",
        pixel_scale=sky.pixel_scale,
        values=values_in_header(partial(keyword_in, headers)),
    )


def _distance_from_science(unit: Any) -> tuple[bool, bool]:
    return _name(unit) not in _SCIENCE_NAMES, _name(unit) in _COMPANION_NAMES


def _name(unit: Any) -> str:
    return (keyword_in((unit.header,), "EXTNAME") or "").upper()


def _band_names(headers: tuple[fits.Header, ...], count: int) -> tuple[str, ...]:
    listed = keyword_in(headers, "BANDS", "FILTER", "BAND") or ""
    for names in (re.split(r"[,\s]+", listed), list(listed)):
        if listed and len(names) == count:
            return tuple(names)
    return tuple(str(number) for number in range(1, count + 1))
