"""Writing a file or a folder so that a failure leaves things as they were."""

import os
import shutil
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


@contextmanager
def filling(folder: Path) -> Iterator[None]:
    """For a folder that was empty. Half of its content would mislead, and block another try."""
    try:
        yield
    except BaseException as error:
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, OSError):
            raise FileError(error.filename or folder, cause_of(error)) from error
        raise
