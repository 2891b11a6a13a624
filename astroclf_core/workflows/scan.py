"""Finding the files to import."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from astroclf_core.domain.errors import FileError, cause_of
from astroclf_core.formats.names import Format, split_name
from astroclf_core.jobs import Job

Paths = Iterable[Path | str] | Path | str

_SURROGATE = re.compile("[\ud800-\udfff]")
_CLUTTER = ("__MACOSX", "Thumbs.db", "desktop.ini")
_PROJECT_PARTS = (
    "project.sqlite",
    "bulk.sqlite",
    "bands.toml",
    "models",
    "cache",
    "backups",
    "weights",
)


def find_files(paths: Paths, job: Job) -> tuple[list[str], list[FileError]]:
    """Absolute paths in a stable order, and the folders that could not be listed.

    The first file read decides what a new project holds, so the commoner kind comes first:
    one stray plot among light curves does not make an image project.
    """
    found: list[str] = []  # a million Path objects would take several times the memory
    problems: list[FileError] = []
    for path in [paths] if isinstance(paths, str | Path) else paths:
        absolute = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
        if absolute.is_dir():
            _walk(absolute.resolve(), found, problems, set(), job)
        else:
            found.append(str(absolute.parent.resolve() / absolute.name))
    images: list[str] = []
    others: list[str] = []
    curves = 0
    for name in dict.fromkeys(found):
        job.check()
        file_format = split_name(name.rpartition(os.sep)[2])[1]
        # Python marks bytes that are not text with lone surrogates, which no database can hold.
        if _SURROGATE.search(name):
            problems.append(FileError(ascii(name), "its name is not valid text"))
        elif file_format in (Format.FITS, Format.PICTURE):
            images.append(name)
        else:
            others.append(name)
            curves += file_format is not None
    return images + others if len(images) >= curves else others + images, problems


def _walk(
    folder: Path, found: list[str], problems: list[FileError], seen: set[Path], job: Job
) -> None:
    job.check()
    seen.add(folder.resolve())  # a link may lead back up
    try:
        entries = sorted((entry.path, entry.is_dir()) for entry in os.scandir(folder))
    except OSError as error:
        problems.append(FileError(folder, cause_of(error)))
        return
    ignored = _CLUTTER + _PROJECT_PARTS if (folder / _PROJECT_PARTS[0]).exists() else _CLUTTER
    for path, is_folder in entries:
        if (name := path.rpartition(os.sep)[2]).startswith(".") or name in ignored:
            continue
        if not is_folder:
            found.append(path)
        elif Path(path).resolve() not in seen:
            _walk(Path(path), found, problems, seen, job)
