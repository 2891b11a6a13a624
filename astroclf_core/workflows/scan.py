"""Finding the files to import, and reading them. Reading runs in worker processes."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from astroclf_core.domain.errors import FileError, cause_of
from astroclf_core.domain.image import Image
from astroclf_core.domain.lightcurve import CurveEntry, LightCurve
from astroclf_core.domain.objects import CatalogueValue, Kind, Position
from astroclf_core.formats.channels import FileSet, Part
from astroclf_core.formats.joined import NotOneBand, read_parts
from astroclf_core.formats.names import Format, split_name
from astroclf_core.formats.readers import Columns, file_hash, read_file
from astroclf_core.formats.solar import values_in_name
from astroclf_core.imaging.display import thumbnail
from astroclf_core.jobs import Job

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


class Arrival(NamedTuple):
    """One object as its files give it."""

    parts: tuple[Part, ...]
    hashes: tuple[str, ...]
    name: str
    content: bytes | LightCurve
    """An image's thumbnail, or the photometry."""
    position: Position | None
    header_label: str | None
    values: dict[str, CatalogueValue]

    @property
    def path(self) -> Path:
        return self.parts[0].path

    @property
    def kind(self) -> Kind:
        return Kind.LIGHTCURVE if isinstance(self.content, LightCurve) else Kind.IMAGE


def find_files(paths: Iterable[Path], job: Job) -> tuple[list[Path], list[FileError]]:
    """Files in a stable order, and the folders that could not be listed.

    The first file read decides what a new project holds, so the commoner kind comes first:
    one stray plot among light curves does not make an image project.
    """
    found: list[Path] = []
    problems: list[FileError] = []
    for path in paths:
        absolute = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
        if absolute.is_dir():
            _walk(absolute.resolve(), found, problems, set(), job)
        else:
            found.append(absolute.parent.resolve() / absolute.name)
    # Python marks bytes that are not text with lone surrogates, which no database can hold.
    unnamed = {path for path in found if _SURROGATE.search(str(path))}
    problems += [FileError(ascii(str(path)), "its name is not valid text") for path in unnamed]
    found = [path for path in found if path not in unnamed]
    formats = {path: split_name(path.name)[1] for path in found}
    is_image = {path: each in (Format.FITS, Format.PICTURE) for path, each in formats.items()}
    counts = Counter(is_image[path] for path, each in formats.items() if each)
    images_first = counts[True] >= counts[False]
    return sorted(formats, key=lambda path: is_image[path] != images_first), problems


def _walk(
    folder: Path, found: list[Path], problems: list[FileError], seen: set[Path], job: Job
) -> None:
    job.check()
    seen.add(folder.resolve())  # a link may lead back up
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        problems.append(FileError(folder, cause_of(error)))
        return
    is_project = any(entry.name == _PROJECT_PARTS[0] for entry in entries)
    ignored = _CLUTTER + _PROJECT_PARTS if is_project else _CLUTTER
    for entry in entries:
        if entry.name.startswith(".") or entry.name in ignored:
            continue
        if not entry.is_dir():
            found.append(folder / entry.name)
        elif Path(entry.path).resolve() not in seen:
            _walk(folder / entry.name, found, problems, seen, job)


def read_batch(columns: Columns, sources: Sequence[FileSet]) -> list[list[Arrival] | FileError]:
    results: list[list[Arrival] | FileError] = []
    for source in sources:
        try:
            results.append(_arrivals(source, columns))
        except FileError as error:
            results.append(error)
    return results


def _arrivals(source: FileSet, columns: Columns) -> list[Arrival]:
    parts, path = source.parts, source.parts[0].path
    try:
        content = read_parts(parts) if source.name else read_file(path, columns)
    except NotOneBand:
        return [each for part in parts for each in _arrivals(FileSet((Part(part.path),)), columns)]
    hashes, stem = (
        tuple(file_hash(part.path) for part in parts),
        source.name or split_name(path.name)[0],
    )
    if isinstance(content, Image):
        values = {**content.values, **values_in_name(stem)}
        return [
            Arrival(
                parts,
                hashes,
                stem,
                thumbnail(content),
                content.position,
                content.header_label,
                values,
            )
        ]

    def arrival(entry: CurveEntry) -> Arrival:
        name, values = entry.name or stem, dict(entry.values)
        return Arrival(parts, hashes, name, entry.curve, entry.position, entry.header_label, values)

    return list(map(arrival, content))
