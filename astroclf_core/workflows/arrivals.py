"""Reading the files of an import. This runs in worker processes."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from astroclf_core.domain.errors import FileError
from astroclf_core.domain.image import Image
from astroclf_core.domain.lightcurve import LightCurve
from astroclf_core.domain.objects import CatalogueValue, Kind, Position
from astroclf_core.formats.channels import FileSet, Part
from astroclf_core.formats.joined import NotOneBand, read_parts
from astroclf_core.formats.names import Format, split_name
from astroclf_core.formats.readers import Columns, file_hash, read_file
from astroclf_core.formats.solar import values_in_name
from astroclf_core.imaging.thumbnails import picture_thumbnail, thumbnail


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
    is_named_inside: bool = False

    @property
    def path(self) -> Path:
        return self.parts[0].path

    @property
    def kind(self) -> Kind:
        return Kind.LIGHTCURVE if isinstance(self.content, LightCurve) else Kind.IMAGE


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
    stem, file_format = split_name(path.name)
    name = source.name or stem
    if file_format is Format.PICTURE and not parts[0].channel:
        with suppress(Exception):  # the full reading below names what is wrong with the file
            if jpeg := picture_thumbnail(path):
                hashes = (file_hash(path),)
                return [Arrival(parts, hashes, name, jpeg, None, None, values_in_name(name))]
    try:
        content = read_parts(parts) if source.name else read_file(path, columns)
    except NotOneBand:
        return [each for part in parts for each in _arrivals(FileSet((Part(part.path),)), columns)]
    arrival = partial(Arrival, parts, tuple(file_hash(part.path) for part in parts))
    if isinstance(content, Image):
        values = {**content.values, **values_in_name(name)}
        return [arrival(name, thumbnail(content), content.position, content.header_label, values)]
    return [
        arrival(
            entry.name or name,
            entry.curve,
            entry.position,
            entry.header_label,
            dict(entry.values),
            is_named_inside=bool(entry.name),
        )
        for entry in content
    ]
