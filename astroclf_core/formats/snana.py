"""SNANA text light curves, old and new."""

import math
import re
from pathlib import Path

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.errors import FileError
from astroclf_core.domain.lightcurve import MICROJANSKY_ZERO_POINT, CurveEntry, LightCurve
from astroclf_core.domain.objects import CatalogueValue, Position

FLUXCAL_ZERO_POINT = 27.5
MICROJANSKY_PER_FLUXCAL = 10 ** (0.4 * (MICROJANSKY_ZERO_POINT - FLUXCAL_ZERO_POINT))

_VARLIST = re.compile(r"^[ \t]*VARLIST:(.*)", re.MULTILINE | re.IGNORECASE)
_OBSERVATION = re.compile(r"\n[ \t]*OBS:([^\n#]*)", re.IGNORECASE)
_KEYWORD = re.compile(r"^[ \t]*(#?)[ \t]*([A-Za-z][\w-]*):[ \t]*([^\n#]*)", re.MULTILINE)

# Only these keywords become columns. The SIM_* answers of a simulation never enter a project.
_NUMERIC_COLUMNS = {
    "redshift": ("REDSHIFT_FINAL", "REDSHIFT_CMB", "REDSHIFT_HELIO", "REDSHIFT"),
    "redshift_spec": ("REDSHIFT_SPEC", "HOSTGAL_SPECZ"),
    "host_photoz": ("HOSTGAL_PHOTOZ", "HOST_GALAXY_PHOTO-Z"),
    "host_logmass": ("HOSTGAL_LOGMASS",),
    "mwebv": ("MWEBV", "MW_EBV"),
}
_MISSING_AT_OR_BELOW = -9
_NO_VALUE = ("", "none", "null", "unknown")


def is_snana(text: str) -> bool:
    return _VARLIST.search(text) is not None


def parse_snana(path: Path, text: str) -> CurveEntry:
    """`text` has newline line ends and passes `is_snana`."""
    varlist, *others = _VARLIST.finditer(text)
    if others:
        raise FileError(path, "has several VARLIST lines; give each light curve its own file")
    keywords = _keywords(text[: varlist.start()])
    rows = [row.split() for row in _OBSERVATION.findall(text, varlist.end())]
    if not rows:
        raise FileError(path, "has no OBS: rows")
    promised = _number(keywords, "NOBS") or 0
    if len(rows) < promised and "END" not in text[varlist.end() :].upper():
        raise FileError(path, f"it ends after {len(rows)} of its {promised:g} rows")
    survey = keywords.get("SURVEY", "")
    curve = _photometry(path, varlist[1].split("#")[0].upper().split(), rows, survey)

    values: dict[str, CatalogueValue] = {"survey": survey} if survey else {}
    for column, names in _NUMERIC_COLUMNS.items():
        if (number := _number(keywords, *names, above=_MISSING_AT_OR_BELOW)) is not None:
            values[column] = number
    ra, dec = _number(keywords, "RA"), _number(keywords, "DEC", "DECL")
    name = keywords.get("SNID") or keywords.get("NAME")
    return CurveEntry(
        curve,
        name=name.split()[0] if name else None,
        position=None if ra is None or dec is None or abs(dec) > 90 else Position(ra % 360, dec),
        header_label=_label(keywords),
        values=values,
    )


def _keywords(header: str) -> dict[str, str]:
    """Some brokers write every keyword as a comment. A live keyword outranks such a one."""
    found = sorted(_KEYWORD.findall(header), key=lambda match: not match[0])
    stripped = ((name.upper(), value.strip()) for _, name, value in found)
    return {name: value for name, value in stripped if value.lower() not in _NO_VALUE}


def _number(keywords: dict[str, str], *names: str, above: float = -math.inf) -> float | None:
    for name in names:
        try:
            number = float(keywords[name].split()[0])
        except (KeyError, ValueError):
            continue
        if above < number < math.inf:
            return number
    return None


def _label(keywords: dict[str, str]) -> str | None:
    code = _number(keywords, "SNTYPE", "TYPE", above=0)
    if code is None:
        return keywords.get("BEST_SPEC_CLASS")
    if code == 1:
        return "Ia"
    family = code // 10 if code >= 10 else code
    return {2: "II", 3: "Ibc"}.get(int(family), f"type {code:g}")


def _photometry(path: Path, names: list[str], rows: list[list[str]], survey: str) -> LightCurve:
    for number, row in enumerate(rows, start=1):
        if len(row) != len(names):
            raise FileError(
                path, f"OBS row {number} has {len(row)} values, but VARLIST names {len(names)}"
            )
    columns = dict(zip(names, zip(*rows, strict=True), strict=True))

    def column(*aliases: str) -> tuple[str, ...]:
        for alias in aliases:
            if alias in columns:
                return columns[alias]
        raise FileError(path, f"VARLIST has no {' or '.join(aliases)} column")

    def numbers(name: str) -> Floats:
        cells = column(name)
        try:
            return np.array(cells, float)
        except ValueError:
            pass
        try:
            return np.array(["nan" if cell.lower() in _NO_VALUE else cell for cell in cells], float)
        except ValueError as error:
            raise FileError(path, f"column {name}: {error}") from error

    return LightCurve.from_columns(
        numbers("MJD"),
        column("BAND", "FLT"),
        numbers("FLUXCAL") * MICROJANSKY_PER_FLUXCAL,
        numbers("FLUXCALERR") * MICROJANSKY_PER_FLUXCAL,
        survey=survey,
    )
