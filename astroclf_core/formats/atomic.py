"""Writing a file so that a failure leaves the old one as it was."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from astroclf_core.domain.errors import FileError, cause_of


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft path to write, which becomes `path` if nothing goes wrong."""
    draft = path.with_name(f".{os.getpid()}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        raise FileError(path, f"cannot be written: {cause_of(error)}") from error
    finally:
        with suppress(OSError):
            draft.unlink()
