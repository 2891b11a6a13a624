"""From a path to an image or to light curves. A new reader gets a line in `_READERS`."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from astroclf_core.domain.errors import FileError, cause_of
from astroclf_core.domain.image import Image
from astroclf_core.domain.lightcurve import CurveEntry
from astroclf_core.formats.names import Format, read_unpacked, split_name
from astroclf_core.formats.pictures import read_picture
from astroclf_core.formats.snana import is_snana, parse_snana

Content = Image | list[CurveEntry]


def _read_fits(path: Path) -> Content:
    from astroclf_core.formats.fits_images import read_fits_image  # astropy is slow to import

    return read_fits_image(path)


def _read_text(path: Path) -> Content:
    # Stray bytes in a comment are no reason to refuse the numbers.
    text = "\n".join(read_unpacked(path).decode("utf-8-sig", errors="replace").splitlines())
    if not is_snana(text):
        raise FileError(path, "not an SNANA light curve (no VARLIST line in UTF-8 text)")
    return [parse_snana(path, text)]


_READERS: dict[Format | None, Callable[[Path], Content]] = {
    Format.FITS: _read_fits,
    Format.PICTURE: read_picture,
    Format.TEXT: _read_text,
}


def read_file(path: Path) -> Content:
    """Raises `FileError`, and nothing else, for a file that cannot be read."""
    try:
        if path.stat().st_size == 0:
            raise FileError(path, "the file is empty")
        reader = _READERS.get(split_name(path.name)[1])
        if reader is None:
            raise FileError(path, "not a FITS, PNG, JPEG, TIFF or SNANA text file, by its name")
        return reader(path)
    except Exception as error:  # decoders raise every kind of exception on damaged files
        raise FileError(path, cause_of(error)) from error


def is_catalogue(path: Path) -> bool:
    """Whether a file is a table about objects, and not the objects themselves."""
    file_format = split_name(path.name)[1]
    if file_format in (None, Format.PICTURE) or not path.is_file():
        return False
    try:
        read_file(path)
    except FileError:
        return True
    return False


def read_image(path: Path) -> Image:
    content = read_file(path)
    if not isinstance(content, Image):
        raise FileError(path, "holds light curves, not an image")
    return content


def file_hash(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:32]
    except OSError as error:
        raise FileError(path, cause_of(error)) from error
