"""What a catalogue's columns mean: positions, numbers or text."""

import re
from pathlib import Path

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.errors import FileError
from astroclf_core.domain.objects import CatalogueValue, Column, Position
from astroclf_core.formats.aliases import columns_for, plain_name
from astroclf_core.formats.table import Table

_SEXAGESIMAL = re.compile(
    r"([+-]?)\s*(\d{1,3})\s*([:hd° ])\s*(\d\d?(?:\.\d*)?)"
    r"(?:\s*[:m'′ ]\s*(\d\d?(?:\.\d*)?))?[ms'\"′″]*"
)
# Leading zeros, or more digits than a float holds.
_IDENTIFIER = re.compile(r"0\d+|-?\d{16,}")
_MAGNITUDE_NAME = re.compile(r".*mag.*|[ugrizybvjhk]|w[1-4]|[fn]uv|ks")
_NO_MAGNITUDE = (99, 99.9, 99.99, 99.999, 999, 9999)
_DEGREES_PER_UNIT = {"rad": 180 / np.pi, "hourangle": 15.0, "h": 15.0}


def typed_column(table: Table, name: str) -> tuple[Column, list[CatalogueValue | None]]:
    """A column is numeric if every cell is a number or missing, and none looks like an id."""
    unit = table.units.get(name, "")
    try:
        if not any(map(_IDENTIFIER.fullmatch, table.columns[name])):
            numbers = _without_sentinels(table.numbers(name), name, unit)
            values = [number if np.isfinite(number) else None for number in numbers.tolist()]
            return Column(name, True, unit), values
    except FileError:
        pass
    return Column(name, False, unit), list(table.texts(name))


def _without_sentinels(numbers: Floats, name: str, unit: str) -> Floats:
    """Catalogues write 99 or −99 for a magnitude that was not measured."""
    is_sentinel = np.isin(np.abs(numbers), _NO_MAGNITUDE)
    others = numbers[~is_sentinel & np.isfinite(numbers)]
    looks_like_magnitudes = ((others > 5) & (others < 35)).all() and (others % 1).any()
    if unit == "mag" or _MAGNITUDE_NAME.fullmatch(plain_name(name)) or looks_like_magnitudes:
        return np.where(is_sentinel, np.nan, numbers)
    return numbers


def sky_columns(table: Table) -> tuple[tuple[str, ...], Floats | None]:
    """The names of the columns that give positions, and those positions."""
    ra, dec = columns_for("ra", table.columns), columns_for("dec", table.columns)
    return ((ra[0], dec[0]), positions(table, ra[0], dec[0])) if ra and dec else ((), None)


def positions(table: Table, ra_name: str, dec_name: str) -> Floats:
    """(rows, 2) degrees, NaN where missing. Sexagesimal right ascension is in hours."""
    ra, dec = _degrees(table, ra_name, is_ra=True), _degrees(table, dec_name, is_ra=False)
    is_sentinel = np.isin(dec, (-99, 99, -999, -9999))
    for name, is_wrong in ((ra_name, np.abs(ra) > 360), (dec_name, np.abs(dec) > 90)):
        for row in np.flatnonzero(is_wrong & ~is_sentinel)[:1]:
            raise table.error(name, int(row), "is not on the sky")
    is_missing = is_sentinel | np.isnan(ra + dec)
    return np.where(is_missing[:, None], np.nan, np.column_stack([ra % 360, dec]))


def _degrees(table: Table, name: str, is_ra: bool) -> Floats:
    texts = [text and text.replace("−", "-").replace(",", ".") for text in table.texts(name)]
    if not any(text and _SEXAGESIMAL.fullmatch(text) for text in texts):
        return table.numbers(name) * _DEGREES_PER_UNIT.get(table.units.get(name, ""), 1.0)
    degrees = np.full(len(texts), np.nan)
    for row, text in enumerate(texts):
        if match := _SEXAGESIMAL.fullmatch(text or ""):
            sign, whole, mark, minutes, seconds = match.groups(default="0")
            value = int(whole) + float(minutes) / 60 + float(seconds) / 3600
            degrees[row] = (-value if sign == "-" else value) * (
                15 if is_ra and mark not in "d°" else 1
            )
        elif text:
            try:
                degrees[row] = float(text)
            except ValueError:
                raise table.error(name, row, "is not an angle") from None
    return degrees


def parse_position(text: str) -> Position | None:
    """Right ascension and declination as someone types them, or None if that is not what it is."""
    words = text.replace(",", " ").split()
    if len(words) not in (2, 4, 6):
        return None
    halves = {
        "ra": [" ".join(words[: len(words) // 2])],
        "dec": [" ".join(words[len(words) // 2 :])],
    }
    try:
        ra, dec = positions(Table(Path(), halves, [1]), "ra", "dec")[0].tolist()
    except FileError:
        return None
    return None if np.isnan(ra) else Position(ra, dec)
