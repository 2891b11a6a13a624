"""Writing a catalogue as CSV, ECSV, FITS or VOTable."""

import csv
import json
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from astroclf_core.domain.errors import FileError
from astroclf_core.formats.atomic import replacing

FORMATS = {
    ".csv": "CSV",
    ".ecsv": "ECSV",
    **dict.fromkeys((".fits", ".fit", ".fts"), "FITS"),
    **dict.fromkeys((".vot", ".votable", ".xml"), "VOTable"),
}

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_PLAIN_NUMBER = re.compile(r"[+-]?[\d.]*([eE][+-]?\d+)?")
_FILLERS: dict[type, Any] = {str: "", float: np.nan, int: -1, bool: False}


class Field(NamedTuple):
    name: str
    kind: type
    """str, float, int or bool."""
    unit: str = ""


Page = Sequence[Sequence[Any]]
"""Some rows, as one sequence for each field. None is a missing value."""


def write_catalogue(
    path: Path, fields: Sequence[Field], pages: Iterable[Page], header: Mapping[str, Any]
) -> None:
    """`header` has keys of at most eight letters, for FITS. CSV has no place for it."""
    file_format = FORMATS.get(path.suffix.lower())
    if file_format is None:
        raise FileError(path, "the name must end in .csv, .ecsv, .fits or .vot")
    with replacing(path) as draft, warnings.catch_warnings(action="ignore"):
        if file_format == "CSV":
            _write_csv(draft, fields, pages)
            return
        table = _as_table(fields, pages)
        if file_format == "ECSV":
            table.meta.update(header)
            table.write(draft, format="ascii.ecsv", overwrite=True)
        elif file_format == "FITS":
            _check_ascii(path, table)
            table.meta.update({key.upper(): _flat(value) for key, value in header.items()})
            table.write(draft, format="fits", overwrite=True)
        else:
            _write_votable(draft, table, header)


def _write_csv(path: Path, fields: Sequence[Field], pages: Iterable[Page]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(_guarded(field.name) for field in fields)
        for page in pages:
            columns = (
                map(_guarded, values) if field.kind is str else values
                for field, values in zip(fields, page, strict=True)
            )
            writer.writerows(zip(*columns, strict=True))


def _guarded(text: str | None) -> str | None:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    if text and _FORMULA.match(text) and not _PLAIN_NUMBER.fullmatch(text):
        return "'" + text
    return text


def _as_table(fields: Sequence[Field], pages: Iterable[Page]) -> Any:
    from astropy import units
    from astropy.table import Column, MaskedColumn, Table

    columns: list[list[Any]] = [[] for _ in fields]
    for page in pages:
        for column, values in zip(columns, page, strict=True):
            column.extend(values)
    table = Table()
    for (name, kind, unit), values in zip(fields, columns, strict=True):
        mask = [value is None for value in values]
        data: Any = np.array([_FILLERS[kind] if value is None else value for value in values], kind)
        parsed = units.Unit(unit, parse_strict="silent") if unit else None
        table[name] = (
            MaskedColumn(data, mask=mask, unit=parsed, fill_value=_FILLERS[kind])
            if any(mask)
            else Column(data, unit=parsed)
        )
    return table


def _check_ascii(path: Path, table: Any) -> None:
    for name in table.colnames:
        texts = np.asarray(table[name]).tolist() if table[name].dtype.kind == "U" else []
        for text in (name, *texts):
            if not text.isascii():
                raise FileError(path, f"FITS holds only ASCII, not '{text}'; use .ecsv or .vot")


def _flat(value: Any) -> Any:
    return value if isinstance(value, bool | int | float) else json.dumps(value).strip('"')


def _write_votable(path: Path, table: Any, header: Mapping[str, Any]) -> None:
    from astropy.io.votable import from_table, tree

    document = from_table(table)
    for key, value in header.items():
        document.resources[0].infos.append(tree.Info(name=key, value=str(_flat(value))))
    document.to_xml(str(path))
