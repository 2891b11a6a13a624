"""What solar files say beyond their pixels: the active region, the time and the limb."""

import re
from collections.abc import Callable

import numpy as np

from astroclf_core.domain.arrays import Bools, Floats
from astroclf_core.domain.objects import REGION_COLUMN, TIME_COLUMN, CatalogueValue

_SHARP_NAME = re.compile(r"(?<![^.])(\d+)\.(\d{8}_\d{6})_TAI", re.IGNORECASE)
_DARKER_THAN_ANY_SPOT = 0.04

Keyword = Callable[[str], str | None]


def values_in_name(name: str) -> dict[str, CatalogueValue]:
    match = _SHARP_NAME.search(name)
    return {REGION_COLUMN: str(int(match[1])), TIME_COLUMN: _iso(match[2])} if match else {}


def values_in_header(keyword: Keyword) -> dict[str, CatalogueValue]:
    harp, noaa = keyword("HARPNUM"), (keyword("NOAA_AR") or "").lstrip("0")
    if not harp and not noaa:
        return {}
    time = _iso(keyword("T_REC") or keyword("DATE-OBS") or "")
    values = {REGION_COLUMN: harp or f"NOAA {noaa}", TIME_COLUMN: time, "noaa": noaa}
    return {name: value for name, value in values.items() if value}


def beyond_the_limb(continuum: Floats) -> Bools:
    """Blank pixels, and black ones that reach the patch's edge, as no umbra does."""
    from scipy import ndimage

    is_blank = np.isnan(continuum)
    is_dark = is_blank | (continuum <= _DARKER_THAN_ANY_SPOT * np.nanmax(continuum, initial=0))
    if not is_dark.any():
        return is_dark
    islands = ndimage.label(is_dark)[0]
    at_edge = np.concatenate([islands[0], islands[-1], islands[:, 0], islands[:, -1]])
    beyond: Bools = is_blank | np.isin(islands, at_edge[at_edge > 0])
    return beyond


def _iso(text: str) -> str:
    digits = re.sub(r"\D", "", text)[:14]
    if len(digits) < 8:
        return ""
    return "{}-{}-{}T{}:{}:{}".format(digits[:4], *re.findall("..", digits[4:].ljust(10, "0")))
