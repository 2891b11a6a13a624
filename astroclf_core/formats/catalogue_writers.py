"""Writing a catalogue as CSV, ECSV, FITS or VOTable."""

import csv
import io
import json
import re
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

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
_FITS_BLOCK, _LONGEST_FITS_NAME = 2880, 68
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
        # astropy writes each page, and the pages are spliced, so memory does not grow with them.
        remaining = iter(pages)
        first = next(remaining, [[] for _ in fields])
        tables = (_as_table(fields, page) for page in chain([first], remaining))
        with draft.open("wb") as stream:
            if file_format == "ECSV":
                _write_ecsv(stream, tables, header)
            elif file_format == "FITS":
                _write_fits(stream, (_ascii_only(path, table) for table in tables), header)
            else:
                _write_votable(stream, tables, header)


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


def _as_table(fields: Sequence[Field], page: Page) -> Any:
    from astropy import units
    from astropy.table import Column, MaskedColumn, Table

    table = Table()
    for (name, kind, unit), values in zip(fields, page, strict=True):
        mask = [value is None for value in values]
        data: Any = np.array([_FILLERS[kind] if value is None else value for value in values], kind)
        parsed = units.Unit(unit, parse_strict="silent") if unit else None
        table[name] = (
            MaskedColumn(data, mask=mask, unit=parsed, fill_value=_FILLERS[kind])
            if any(mask) or kind is int
            else Column(data, unit=parsed)
        )
    return table


def _ascii_only(path: Path, table: Any) -> Any:
    for name in table.colnames:
        texts = np.asarray(table[name]).tolist() if table[name].dtype.kind == "U" else []
        if len(name) > _LONGEST_FITS_NAME:
            raise FileError(
                path, f"the column name '{name}' is too long for FITS; use .ecsv or .vot"
            )
        for text in (name, *texts):
            if not text.isascii():
                raise FileError(path, f"FITS holds only ASCII, not '{text}'; use .ecsv or .vot")
    return table


def _flat(value: Any) -> Any:
    return value if isinstance(value, bool | int | float) else json.dumps(value).strip('"')


def _write_ecsv(stream: IO[bytes], tables: Iterator[Any], header: Mapping[str, Any]) -> None:
    for number, table in enumerate(tables):
        table.meta.update({} if number else header)
        for column in table.itercols():
            if column.dtype.kind == "U" and len(column):  # astropy cannot read these back
                np.asarray(column)[:] = np.char.replace(
                    np.char.replace(np.asarray(column), "\n", " "), "\r", " "
                )
        table.write(text := io.StringIO(), format="ascii.ecsv")
        head, names, body = re.split(r"(?m)^(?!#)(.*\n)", text.getvalue(), maxsplit=1)
        # A row that begins with a hash mark would be read as a comment.
        body = re.sub(r"(?m)^#\S*", lambda cell: f'"{cell[0]}"', body)
        stream.write((body if number else head + names + body).encode())


def _write_votable(stream: IO[bytes], tables: Iterator[Any], header: Mapping[str, Any]) -> None:
    from astropy.io.votable import from_table, tree

    ending = b""
    for number, table in enumerate(tables):
        document = from_table(table)
        for field in document.get_first_table().fields:
            if field.datatype in ("char", "unicodeChar"):  # a later page may hold longer text
                field.arraysize = "*"
        for key, value in header.items():
            document.resources[0].infos.append(tree.Info(name=key, value=str(_flat(value))))
        document.to_xml(packed := io.BytesIO())
        head, opening, rest = packed.getvalue().partition(b"<TABLEDATA>")
        body, closing, tail = rest.partition(b"</TABLEDATA>")
        stream.write(body if number else head + opening + body)
        ending = closing + tail
    stream.write(ending)


def _write_fits(stream: IO[bytes], tables: Iterator[Any], header: Mapping[str, Any]) -> None:
    """Text columns are as wide as their longest cell, so pages wait on disk until that is known."""
    from astropy.io import fits

    with tempfile.TemporaryFile(dir=Path(stream.name).parent) as spool:
        counts, kinds = [], []
        for table in tables:
            np.save(spool, rows := np.ma.filled(table.as_array()))
            counts.append(len(rows))
            kinds.append(rows.dtype)
        widest = np.result_type(*kinds)
        layout = table[:0]
        for name in layout.colnames:
            layout[name] = layout[name].astype(widest[name])
        layout.meta.update({key.upper(): _flat(value) for key, value in header.items()})
        cards = fits.table_to_hdu(layout).header
        cards["NAXIS2"] = sum(counts)
        for number, column in enumerate(layout.itercols(), start=1):
            if column.unit is not None and str(column.unit).isascii():  # such as FITS does not know
                cards.setdefault(f"TUNIT{number}", str(column.unit))
        stream.write((fits.PrimaryHDU().header.tostring() + cards.tostring()).encode("ascii"))
        spool.seek(0)
        for _ in counts:
            stream.write(_as_fits_rows(np.load(spool), widest).tobytes())
    stream.write(bytes(-stream.tell() % _FITS_BLOCK))


def _as_fits_rows(rows: Any, widest: Any) -> Any:
    """Big-endian numbers, ASCII text, and T or F for a truth value."""
    columns = []
    for name in rows.dtype.names:
        values = (
            np.where(rows[name], "T", "F")
            if widest[name].kind == "b"
            else rows[name].astype(widest[name])
        )
        is_text = values.dtype.kind == "U"
        columns.append(
            values.astype(f"S{values.itemsize // 4}" if is_text else values.dtype.newbyteorder(">"))
        )
    return np.rec.fromarrays(columns)
