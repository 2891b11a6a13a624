"""Which files make one object: a sunspot's continuum and magnetogram, or a galaxy's bands."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from astroclf_core.domain.errors import SettingError
from astroclf_core.domain.image import (
    BAND_LETTERS,
    CONTINUUM,
    MAGNETOGRAM,
    SOLAR_CHANNELS,
    band_order,
)
from astroclf_core.formats.names import Format, split_name

NO_JOINING = "none"

_SOLAR_WORDS = {CONTINUUM: CONTINUUM, MAGNETOGRAM: MAGNETOGRAM, "br": MAGNETOGRAM}
_SUFFIXED = re.compile(r"(?P<id>.+)[._-](?P<channel>continuum|magnetogram|br|[a-z])", re.IGNORECASE)
_FIELDS = {"{id}": r"(?P<id>[^/]+)", "{channel}": r"(?P<channel>[^/]+?)", "*": r"[^/]*?"}


class Part(NamedTuple):
    path: Path
    channel: str = ""
    """Empty for a file that is whole in itself."""


class FileSet(NamedTuple):
    parts: tuple[Part, ...]
    name: str = ""
    """Empty for a whole file, whose own name or content decides."""
    missing: tuple[str, ...] = ()


class Naming:
    """Reads an object's name and a channel from a path, by a pattern or by the usual namings."""

    def __init__(self, pattern: str | None = None) -> None:
        self._is_off, self._pattern = pattern == NO_JOINING, None
        if pattern and not self._is_off:
            if any(pattern.count(field) != 1 for field in ("{id}", "{channel}")):
                example = "as {id}-{channel} or {channel}/{id}"
                raise SettingError(
                    f"channels '{pattern}': use {{id}} and {{channel}} once each, {example}"
                )
            pieces = re.split(r"(\{id\}|\{channel\}|\*)", split_name(pattern)[0])
            regex = "".join(_FIELDS.get(piece) or re.escape(piece) for piece in pieces)
            self._pattern = re.compile(f"(?:.*/)?{regex}", re.IGNORECASE)

    def read(self, path: Path) -> tuple[str, str] | None:
        return self._read_text(str(path))

    def _read_text(self, path: str) -> tuple[str, str] | None:
        folder, _, name = path.replace(os.sep, "/").rpartition("/")
        stem, file_format = split_name(name)
        if self._is_off or file_format not in (Format.FITS, Format.PICTURE):
            return None
        if self._pattern:
            match = self._pattern.fullmatch(f"{folder}/{stem}")
            return match and (
                match["id"],
                _SOLAR_WORDS.get(match["channel"].lower(), match["channel"]),
            )
        if match := _SUFFIXED.fullmatch(stem):
            return match["id"], _SOLAR_WORDS.get(channel := match["channel"].lower(), channel)
        return (stem, channel) if (channel := _solar_folder(folder)) else None

    def in_batches(self, paths: Sequence[str], size: int) -> Iterator[list[Path]]:
        """Of about that size, with each object's files in one batch."""
        together: defaultdict[str, list[str]] = defaultdict(list)
        names = [found and found[0].casefold() for found in map(self._read_text, paths)]
        for path, name in zip(paths, names, strict=True):
            if name:
                together[name].append(path)
        batch: list[Path] = []
        for path, name in zip(paths, names, strict=True):
            batch += map(Path, together.pop(name, ()) if name else (path,))
            if len(batch) >= size:
                yield batch
                batch = []
        yield batch

    def former_names(self, path: Path) -> list[str]:
        """What the file's object may be called in a project that had only some of its files."""
        if (found := self.read(path)) is None:
            return []
        return [found[0], *(f"{found[0]}{mark}{band}" for mark in "._-" for band in BAND_LETTERS)]

    def sources(self, paths: Iterable[Path]) -> list[FileSet]:
        """In the order of `paths`."""
        paths = list(paths)
        by_name: defaultdict[str, list[tuple[str, Part]]] = defaultdict(list)
        for path in paths:
            if found := self.read(path):
                by_name[found[0].casefold()].append((found[0], Part(path, found[1])))
        groups = [
            (named[0][0], parts)
            for named in by_name.values()
            for parts in self._objects([part for _, part in named])
        ]
        sets = Counter(
            tuple(part.channel for part in parts) for _, parts in groups if len(parts) > 1
        )
        usual = max(sets, key=lambda channels: (sets[channels], len(channels)), default=())
        joined = {}
        for name, parts in groups:
            own = [part.channel for part in parts]
            wanted = SOLAR_CHANNELS if own[0] in SOLAR_CHANNELS else usual
            is_lone_br = len(parts) == 1 and _is_br(parts[0]) and "_tai" not in name.lower()
            if (len(parts) > 1 or own[0] in wanted or self._pattern) and not is_lone_br:
                source = FileSet(parts, name, tuple(each for each in wanted if each not in own))
                joined.update(dict.fromkeys((part.path for part in parts), source))
        return list(dict.fromkeys(joined.get(path) or FileSet((Part(path),)) for path in paths))

    def _objects(self, parts: Sequence[Part]) -> list[tuple[Part, ...]]:
        """Files of one name may still be several objects: in other folders, or other formats."""
        channels = [part.channel for part in parts]
        is_certain = self._pattern is not None or set(channels) <= set(SOLAR_CHANNELS)
        if not is_certain and not set(channels) <= set(BAND_LETTERS):
            return []  # a series lettered a, b, c
        by_place: defaultdict[object, dict[str, Part]] = defaultdict(dict)
        is_one = is_certain and len(set(channels)) == len(channels)
        for part in sorted(parts, key=_is_br):  # of the two kinds of field, Br comes second
            place = None if is_one else (_place(part), split_name(part.path.name)[1])
            by_place[place].setdefault(part.channel, part)
        ordered = (dict(sorted(found.items())) for found in by_place.values())
        return [tuple(list(each.values())[n] for n in band_order(tuple(each))) for each in ordered]


def without_channel(stem: str) -> str:
    return match["id"] if (match := _SUFFIXED.fullmatch(stem)) else stem


def class_folder(part: Part) -> str:
    """The name of the file's folder, or of the one above if that only names the channel."""
    words = re.split(r"[\W_]|bands?", part.path.parent.name.lower())
    names_channel = part.channel and part.channel.lower() in (_SOLAR_WORDS.get(w, w) for w in words)
    return (part.path.parent.parent if names_channel else part.path.parent).name.strip()


@lru_cache(64)
def _solar_folder(folder: str) -> str:
    """The channel that a folder, or the one above it, is named after."""
    return next((each for each in folder.lower().split("/")[:-3:-1] if each in SOLAR_CHANNELS), "")


def _is_br(part: Part) -> bool:
    return part.channel == MAGNETOGRAM and split_name(part.path.name)[0].lower().endswith("br")


def _place(part: Part) -> str:
    """The same for parallel folders, such as img-g and img-r."""
    words = "|".join([*_SOLAR_WORDS, re.escape(part.channel.lower()), *BAND_LETTERS])
    whole_word = f"(?<![a-z])(?:bands?)?(?:{words})(?:bands?)?(?![a-z])"
    return re.sub(whole_word, "", part.path.parent.as_posix().lower())
