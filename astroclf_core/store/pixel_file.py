"""Arrays of one shape in a file that only grows, so that it can be memory-mapped."""

import math
import os
import secrets
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.errors import FileError, cause_of

_STORED_AS = np.dtype("<f2")


class PixelFile:
    """Slot 0 holds zeros. Only one writer may append at a time: the cache's lock sees to that."""

    def __init__(self, folder: Path, name: str, shape: tuple[int, ...]) -> None:
        # A new file gets a new name, so that no stored slot can point into the wrong one.
        fresh = folder / f"{name}-{secrets.token_hex(4)}.pixels"
        self.path = min(folder.glob(f"{name}-*.pixels"), default=fresh)
        self._shape, self._stride = shape, math.prod(shape) * _STORED_AS.itemsize

    def __len__(self) -> int:
        return self.path.stat().st_size // self._stride if self.path.exists() else 0

    def stored(self, arrays: Sequence[bytes]) -> list[bytes]:
        """Append float32 arrays, and give the slot of each."""
        first = max(len(self), 1)
        try:
            self.path.touch()
            with self.path.open("r+b") as stream:
                stream.seek(first * self._stride)  # over whatever a crash left half written
                stream.writelines(
                    np.frombuffer(each, "<f4").astype(_STORED_AS).data for each in arrays
                )
                stream.flush()
                os.fsync(stream.fileno())
        except OSError as error:
            raise FileError(self.path, f"cannot be written: {cause_of(error)}") from error
        return [slot.to_bytes(8) for slot in range(first, first + len(arrays))]

    def mapped(self) -> Floats:
        if not len(self):
            return np.zeros((1, *self._shape), _STORED_AS)
        return np.memmap(self.path, _STORED_AS, "r", shape=(len(self), *self._shape))
