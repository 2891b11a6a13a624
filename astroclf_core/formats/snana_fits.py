"""SNANA's pairs of FITS tables: HEAD has a row for each object, and PHOT has all their points."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from astropy.io import fits

from astroclf_core.domain.errors import FileError
from astroclf_core.domain.lightcurve import CurveEntry, LightCurve
from astroclf_core.formats.fits_images import checked_units, open_fits
from astroclf_core.formats.fluxes import FLUXCAL_ZERO_POINT, microjansky
from astroclf_core.formats.transients import Keywords

_SEPARATOR_MJD = -777


def is_head(table: Any) -> bool:
    return "PTROBS_MIN" in table.columns.names


def is_phot(table: Any) -> bool:
    return {"MJD", "FLUXCAL"} <= set(table.columns.names) and _SEPARATOR_MJD in table.data["MJD"]


def read_snana_pair(path: Path, units: fits.HDUList) -> list[CurveEntry]:
    head, survey = units[1].data, str(units[0].header.get("SURVEY", ""))
    with open_fits(partner := _partner(path)) as others:
        points = checked_units(partner, others)[1].data
    bands = np.char.strip(points["BAND" if "BAND" in points.names else "FLT"])
    scale = microjansky(FLUXCAL_ZERO_POINT)
    columns = (points["MJD"], bands, points["FLUXCAL"] * scale, points["FLUXCALERR"] * scale)
    texts = {
        name: head[name].astype(str).tolist()
        for name in head.names
        if head[name].ndim == 1 and not name.startswith("SIM_")
    }
    entries = []
    for row, (first, last) in enumerate(zip(head["PTROBS_MIN"], head["PTROBS_MAX"], strict=True)):
        if first < 1 or last > len(points):
            raise FileError(path, f"row {row + 1} points past the end of its PHOT file")
        curve = LightCurve.from_columns(*(c[first - 1 : last] for c in columns), survey=survey)
        entries.append(Keywords({name: cells[row] for name, cells in texts.items()}).entry(curve))
    return entries


def _partner(path: Path) -> Path:
    """By name: the PHOTFILE card goes stale when files are renamed or compressed."""
    stem = re.sub(r"head(?!.*head).*", "phot.", path.name.lower())
    for other in sorted(path.parent.iterdir()):
        if other != path and other.name.lower().startswith(stem):
            return other
    raise FileError(path, "its PHOT file is not beside it")
