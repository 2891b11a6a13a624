"""From a path to an image or to light curves. A new reader gets a line in `_READERS`."""

import hashlib
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path

from astroclf_core.domain.errors import FileError, NotALightCurve, SettingError, cause_of
from astroclf_core.domain.image import Image
from astroclf_core.domain.lightcurve import CurveEntry
from astroclf_core.formats.curve_tables import ROLES, curves_in, point_counter
from astroclf_core.formats.limits import check_point_count
from astroclf_core.formats.names import Format, read_unpacked, split_name
from astroclf_core.formats.pictures import read_picture
from astroclf_core.formats.snana import parse_snana
from astroclf_core.formats.tables import read_table

Content = Image | list[CurveEntry]
Columns = Mapping[str, str]
"""For tables of photometry: the column that plays each role, where its name does not say."""

_HASHED_AT_ONCE = 2**16


def _read_fits(path: Path, columns: Columns) -> Content:
    from astroclf_core.formats import fits_images, snana_fits  # astropy is slow to import

    # Archives break the standard in harmless ways, and astropy warns of each.
    with warnings.catch_warnings(action="ignore"), fits_images.open_fits(path) as units:
        if image := fits_images.image_in(path, units):
            return image
        if len(units) < 2 or units[1].is_image:
            raise FileError(path, "holds no table, and no image with two or more axes")
        if snana_fits.is_head(units[1]):
            return snana_fits.read_snana_pair(path, units)
        if snana_fits.is_phot(units[1]):
            raise FileError(path, "an SNANA PHOT file, which is read through its HEAD file")
    return _read_curve_table(path, columns)


def _read_text(path: Path, columns: Columns) -> Content:
    # Stray bytes in an SNANA comment are no reason to refuse the numbers.
    entry = parse_snana(path, read_unpacked(path).decode("utf-8-sig", errors="replace"))
    return [entry] if entry else _read_curve_table(path, columns)


def _read_curve_table(path: Path, columns: Columns) -> Content:
    return curves_in(read_table(path, point_counter(columns)), columns)


_READERS: dict[Format | None, Callable[[Path, Columns], Content]] = {
    Format.FITS: _read_fits,
    Format.PICTURE: lambda path, _: read_picture(path),
    Format.TEXT: _read_text,
    Format.ECSV: _read_curve_table,
    Format.VOTABLE: _read_curve_table,
}


def checked_columns(columns: Columns | None) -> Columns:
    for role in columns or {}:
        if role not in ROLES:
            raise SettingError(f"a column cannot be the '{role}'; choose from {', '.join(ROLES)}")
    return dict(columns or {})


def read_file(path: Path, columns: Columns | None = None) -> Content:
    """Raises `FileError`, and nothing else, for a file that cannot be read."""
    try:
        if path.stat().st_size == 0:
            raise FileError(path, "the file is empty")
        reader = _READERS.get(split_name(path.name)[1])
        if reader is None:
            raise FileError(path, "its name ends in no known format of image or light curve")
        content = reader(path, columns or {})
    except FileError:
        raise
    except Exception as error:  # decoders raise every kind of exception on damaged files
        raise FileError(path, cause_of(error)) from error
    for entry in content if isinstance(content, list) else ():
        check_point_count(path, len(entry.curve))
    return content


def is_catalogue(path: Path) -> bool:
    """Whether a file is a table about objects, and not the objects themselves."""
    if split_name(path.name)[1] in (None, Format.PICTURE) or not path.is_file():
        return False
    try:
        read_file(path)
    except FileError as error:
        return isinstance(error, NotALightCurve)
    return False


def read_image(path: Path) -> Image:
    content = read_file(path)
    if not isinstance(content, Image):
        raise FileError(path, "holds light curves, not an image")
    return content


def file_hash(path: Path) -> str:
    digest = hashlib.sha256()
    # `hashlib.file_digest` sets up a buffer that costs more than a small file's hash.
    try:
        with path.open("rb", buffering=0) as stream:
            while chunk := stream.read(_HASHED_AT_ONCE):
                digest.update(chunk)
    except OSError as error:
        raise FileError(path, cause_of(error)) from error
    return digest.hexdigest()[:32]
