"""Sizes past which a file is refused before it is decoded."""

import math
from collections.abc import Sequence
from pathlib import Path

from astroclf_core.domain.errors import FileError

MAX_PIXELS = 150_000_000
MAX_TEXT_BYTES = 512 * 2**20


def check_pixel_count(path: Path, shape: Sequence[int]) -> None:
    if math.prod(shape) > MAX_PIXELS:
        size = " × ".join(map(str, shape))
        raise FileError(path, f"{size} pixels is more than the limit of {MAX_PIXELS:,}")
