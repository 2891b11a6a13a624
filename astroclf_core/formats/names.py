"""What a file's name says: its format, and the id of its object."""

import bz2
import gzip
import os
from enum import Enum, auto
from pathlib import Path
from typing import Any

from astroclf_core.domain.errors import FileError
from astroclf_core.formats.limits import MAX_ROWS, MAX_TEXT_BYTES, check_table_size


class Format(Enum):
    FITS = auto()
    PICTURE = auto()
    TEXT = auto()
    ECSV = auto()
    VOTABLE = auto()


_FORMATS = {
    **dict.fromkeys((".fits", ".fit", ".fts"), Format.FITS),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".tif", ".tiff"), Format.PICTURE),
    **dict.fromkeys((".dat", ".txt", ".snana", ".csv", ".tsv"), Format.TEXT),
    ".ecsv": Format.ECSV,
    **dict.fromkeys((".vot", ".votable", ".xml"), Format.VOTABLE),
}
_UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
_COMPRESSIONS = (*_UNPACKERS, ".fz")


def split_name(name: str) -> tuple[str, Format | None]:
    """`a.b.fits.gz` gives `a.b` and FITS. A name of no known format stays whole."""
    stem, suffix = _last_suffix(name)
    is_tiled = suffix == ".fz"
    bare = stem if suffix in _COMPRESSIONS else name
    stem, suffix = _last_suffix(bare)
    if suffix in _FORMATS:
        return stem, _FORMATS[suffix]
    return (bare, Format.FITS) if is_tiled else (name, None)


def _last_suffix(name: str) -> tuple[str, str]:
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix.lower()) if stem else (name, "")


def is_packed(path: Path) -> bool:
    return path.suffix.lower() in _UNPACKERS


def read_at_most(path: Path, limit: int) -> bytes:
    """The bytes of a file, unpacked if it is compressed."""
    unpacker = _UNPACKERS.get(path.suffix.lower())
    with (unpacker or open)(path, "rb") as stream:
        # Asking a plain file for the whole limit would set that much memory aside each time.
        expected = limit if unpacker else min(os.fstat(stream.fileno()).st_size, limit)
        content: bytes = stream.read(expected + 1)
    if len(content) > limit:
        raise FileError(path, f"it holds more than the limit of {limit >> 20:,} MB")
    return content


def read_unpacked(path: Path) -> bytes:
    """The bytes of a text file, which may be compressed."""
    content = read_at_most(path, MAX_TEXT_BYTES)
    if len(content) > MAX_ROWS:
        rows = max(map(content.count, (b"\n", b"\r")))
        check_table_size(path, rows, max(map(content.count, (b",", b";", b"\t", b"|"))))
    return content
