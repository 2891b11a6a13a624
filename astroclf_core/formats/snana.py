"""SNANA text light curves, old and new."""

import re
from pathlib import Path

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.errors import FileError
from astroclf_core.domain.lightcurve import CurveEntry, LightCurve
from astroclf_core.formats.fluxes import FLUXCAL_ZERO_POINT, microjansky, to_ab
from astroclf_core.formats.limits import MAX_POINTS_PER_CURVE, check_point_count
from astroclf_core.formats.transients import Keywords

_MICROJANSKY_PER_FLUXCAL = microjansky(FLUXCAL_ZERO_POINT)
_VARLIST = re.compile(r"\n[ \t]*VARLIST:(.*)", re.IGNORECASE)
_OBSERVATION = re.compile(r"\n[ \t]*OBS:([^\n#]*)", re.IGNORECASE)
_KEYWORD = re.compile(r"\n[ \t]*(#?)[ \t]*(?!SIM_)([A-Za-z][\w-]*):[ \t]*([^\n#]*)")
_NO_NUMBER = ("none", "null")


def parse_snana(path: Path, text: str) -> CurveEntry | None:
    """None if the text is not in this format."""
    text = "\n" + text.replace("\r", "\n")
    varlist = _VARLIST.search(text)
    if varlist is None:
        return None
    body = text[varlist.end() :]
    if len(body) > MAX_POINTS_PER_CURVE:
        check_point_count(path, body.upper().count("OBS:"))
    if _VARLIST.search(body):
        raise FileError(path, "has several VARLIST lines; give each light curve its own file")
    # Some brokers write every keyword as a comment. A live keyword outranks such a one.
    found = sorted(_KEYWORD.findall(text, 0, varlist.start()), key=lambda match: not match[0])
    keywords = Keywords({name: value for _, name, value in found})
    rows = _OBSERVATION.findall(body)
    if not rows:
        raise FileError(path, "has no OBS: rows")
    promised = keywords.number("nobs") or 0
    if len(rows) < promised and "END" not in body.upper():
        raise FileError(path, f"it ends after {len(rows)} of its {promised:g} rows")
    names = varlist[1].split("#")[0].upper().split()
    return keywords.entry(_photometry(path, names, rows, keywords))


def _cells(path: Path, rows: list[str], width: int) -> list[str]:
    """Row after row, with a `#` between them, which no row holds. One split is twice as fast."""
    cells = " # ".join(rows).split()
    if len(cells) + 1 != len(rows) * (width + 1) or set(cells[width :: width + 1]) - {"#"}:
        lengths = enumerate((len(row.split()) for row in rows), start=1)
        number, length = next(pair for pair in lengths if pair[1] != width)
        raise FileError(path, f"OBS row {number} has {length} values, but VARLIST names {width}")
    return cells


def _photometry(path: Path, names: list[str], rows: list[str], header: Keywords) -> LightCurve:
    table = _cells(path, rows, len(names))
    places = {name: place for place, name in enumerate(names)}

    def column(*aliases: str) -> list[str]:
        for alias in aliases:
            if alias in places:
                return table[places[alias] :: len(names) + 1]
        raise FileError(path, f"VARLIST has no {' or '.join(aliases)} column")

    def numbers(name: str) -> Floats:
        cells = column(name)
        try:
            return np.fromiter(map(float, cells), float, len(cells))
        except ValueError:
            pass
        try:
            return np.array(["nan" if c.lower() in _NO_NUMBER else c for c in cells], float)
        except ValueError as error:
            raise FileError(path, f"column {name}: {error}") from error

    bands, scale = column("BAND", "FLT"), _MICROJANSKY_PER_FLUXCAL
    if (header.text("magref") or "").lower().startswith("vega"):
        scale = scale * to_ab(path, ["vega"] * len(bands), bands)
    flux, error = numbers("FLUXCAL") * scale, numbers("FLUXCALERR") * scale
    survey = header.text("survey") or ""
    return LightCurve.from_columns(numbers("MJD"), bands, flux, error, survey=survey)
