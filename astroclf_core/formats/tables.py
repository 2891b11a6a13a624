"""The one table reader: delimited text, ECSV, FITS and VOTable."""

import io
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from astroclf_core.domain.errors import FileError, cause_of
from astroclf_core.formats.names import Format, read_unpacked, split_name
from astroclf_core.formats.table import Table
from astroclf_core.formats.text_tables import IsId, OnPage, parse_table

_ASTROPY_FORMATS = {Format.FITS: "fits", Format.ECSV: "ascii.ecsv", Format.VOTABLE: "votable"}
_OWN_NAMES = ("name", "ID", "EXTNAME")  # of the table, not of an object
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


def read_table(path: Path, on_page: OnPage | None = None, is_id: IsId | None = None) -> Table:
    file_format = split_name(path.name)[1]
    try:
        if path.suffix.lower() in _SPREADSHEETS:
            raise FileError(path, "a spreadsheet; save it as CSV UTF-8")
        if file_format in _ASTROPY_FORMATS:
            return _read_typed(path, file_format)
        return parse_table(path, read_unpacked(path).decode("utf-8-sig"), on_page, is_id)
    except UnicodeDecodeError as error:
        raise FileError(path, "not UTF-8 text; save it as CSV UTF-8") from error
    except FileError:
        raise
    except Exception as error:  # decoders raise every kind of exception on damaged files
        raise FileError(path, cause_of(error)) from error


def _read_typed(path: Path, file_format: Format) -> Table:
    from astropy.table import Table as AstropyTable

    from astroclf_core.formats.fits_images import checked_units, open_fits

    options = {"use_names_over_ids": True} if file_format is Format.VOTABLE else {}
    with warnings.catch_warnings(action="ignore"):
        if file_format is Format.FITS:
            with open_fits(path) as units:
                typed = AstropyTable.read(checked_units(path, units), format="fits")
        else:
            content = read_unpacked(path)
            source = io.BytesIO(content) if options else content.decode("utf-8-sig").splitlines()
            typed = AstropyTable.read(source, format=_ASTROPY_FORMATS[file_format], **options)
    columns, units = {}, {}
    for name in typed.colnames:
        values = np.ma.asarray(typed[name]).reshape(len(typed), -1 if len(typed) else 1)
        for index, part in enumerate(values.T, start=1):
            title = name if values.shape[1] == 1 else f"{name}_{index}"
            columns[title] = _as_text(part)
            units[title] = str(getattr(typed[name], "unit", None) or "")
    keywords = {str(key): str(value) for key, value in typed.meta.items() if key not in _OWN_NAMES}
    return Table(path, columns, list(range(1, len(typed) + 1)), units, keywords=keywords)


def _as_text(values: Any) -> list[str]:
    data = np.asarray(values.data)
    texts = np.char.decode(data, "utf-8") if data.dtype.kind == "S" else data.astype(str)
    return [text.strip() for text in np.where(np.ma.getmaskarray(values), "", texts).tolist()]
