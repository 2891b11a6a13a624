"""Sizes past which a file is refused before it is decoded."""

import math
from collections.abc import Sequence
from pathlib import Path

from astroclf_core.domain.errors import FileError

MAX_PIXELS = 150_000_000
MAX_TEXT_BYTES = 512 * 2**20
MAX_UNPACKED_FITS_BYTES = 1200 * 2**20
MAX_ROWS = 10_000_000
MAX_CELLS = 100_000_000
MAX_POINTS_PER_CURVE = 1_000_000


def check_pixel_count(path: Path, shape: Sequence[int]) -> None:
    _check(path, math.prod(shape), MAX_PIXELS, f"{' × '.join(map(str, shape))} pixels")


def check_table_size(path: Path, rows: int, cells: int) -> None:
    _check(path, rows, MAX_ROWS, f"{rows:,} rows")
    _check(path, cells, MAX_CELLS, f"{cells:,} cells")


def check_point_count(path: Path, points: int) -> None:
    _check(path, points, MAX_POINTS_PER_CURVE, f"a light curve of {points:,} points")


def _check(path: Path, size: int, limit: int, what: str) -> None:
    if size > limit:
        raise FileError(path, f"{what} is more than the limit of {limit:,}")
